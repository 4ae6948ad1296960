// Ternary polynomials from random bytes. Coefficient n - 1 is always 0, and nothing is resampled.
#pragma once

#include <array>

#include "kem/ntru/polynomial.h"
#include "kem/ntru/sort.h"
#include "kem/secret.h"

namespace ringspark::RS_ISA::ntru {

template <class P> constexpr size_t iid_bytes = P::n - 1;
template <class P> constexpr size_t fixed_type_bytes = 30 * (P::n - 1) / 8;

template <class P> void sample_iid(Polynomial<P> &__restrict a, const uint8_t *coins) {
    for (size_t i = 0; i < P::n - 1; ++i) {
        a.c[i] = from_digit<P>(modulo_3(coins[i]));
    }
    a.c[P::n - 1] = 0;
}

// The same, with the even coefficients negated if neighbours are negatively correlated.
template <class P> void sample_iid_plus(Polynomial<P> &a, const uint8_t *coins) {
    static_assert(P::n < P::q / 2, "the correlation must fit a centered residue");
    sample_iid(a, coins);
    uint16_t correlation = 0;
    for (size_t i = 0; i < P::n - 1; ++i) {
        correlation += a.c[i] * a.c[i + 1];
    }
    // Negating 1 or q - 1 flips all its bits but the lowest.
    const auto negative = static_cast<uint16_t>(-(correlation >> (P::log_q - 1) & 1));
    const uint16_t flips = opaque(negative) & (P::q - 2);
    for (size_t i = 0; i < P::n - 1; i += 2) {
        a.c[i] ^= flips & -(a.c[i] & 1);
    }
}

// The two low bits of each sort key are a signed coefficient. The specification's tag 2 is 3 here,
// which orders tied keys the same way.
template <class P> constexpr std::array<uint32_t, P::n - 1> fixed_type_tags() {
    std::array<uint32_t, P::n - 1> tags{};
    for (size_t i = 0; i < P::weight; ++i) {
        tags[i] = i < P::weight / 2 ? 1 : 3;
    }
    return tags;
}

// Four 30-bit values from 15 bytes, each in the top of a key.
inline void read_sort_keys(uint32_t *keys, const uint8_t *coins) {
    const uint64_t first = load_word(coins);
    const uint64_t second = load_word(coins + 7) >> 4;
    constexpr uint64_t low_key = 0xfffffffc;
    store_word(keys, (first << 2 & low_key) | (first << 4 & low_key << 32));
    store_word(keys + 2, (second << 2 & low_key) | (second << 4 & low_key << 32));
}

// weight/2 coefficients of each sign, shuffled by sorting on random keys.
template <class P> void sample_fixed_type(Polynomial<P> &__restrict a, const uint8_t *coins) {
    constexpr size_t count = P::n - 1;
    constexpr size_t rows = sorting_rows(count);
    static constexpr auto tags = fixed_type_tags<P>();
    static_assert(count % 4 == 0);

    alignas(cache_line_bytes) uint32_t keys[rows * bits::lanes];
    for (size_t i = 0; 4 * i < count; ++i) {
        read_sort_keys(keys + 4 * i, coins + 15 * i);
    }
    for (size_t i = 0; i < count; ++i) {
        keys[i] |= tags[i];
    }
    for (size_t i = count; i < rows * bits::lanes; ++i) {
        keys[i] = INT32_MAX;
    }
    sort_down_columns<rows>(reinterpret_cast<bits::Vec *>(keys));

    // To transpose, gather the tags of four rows into a byte; one product then spreads that byte
    // over the low ends of four 16-bit fields.
    constexpr size_t blocks = rows / 4;
    uint32_t quads[blocks][bits::lanes];
    for (size_t block = 0; block < blocks; ++block) {
        const uint32_t *row = keys + 4 * block * bits::lanes;
        for (size_t lane = 0; lane < bits::lanes; ++lane) {
            quads[block][lane] = (row[lane] & 3) | (row[lane + bits::lanes] & 3) << 2 |
                                 (row[lane + 2 * bits::lanes] & 3) << 4 |
                                 (row[lane + 3 * bits::lanes] & 3) << 6;
        }
    }
    constexpr uint64_t spread = 1 | 1 << 14 | 1 << 28 | uint64_t{1} << 42;
    uint16_t *next = a.c;
    for (size_t lane = 0; lane < bits::lanes; ++lane) {
        for (size_t block = 0; block < blocks && next < a.c + count; ++block, next += 4) {
            store_word(next, quads[block][lane] * spread);
        }
    }
    for (size_t i = 0; i < count; ++i) {
        a.c[i] = static_cast<int16_t>(a.c[i] << 14) >> 14 & P::minus_one;
    }
    a.c[count] = 0;
}

} // namespace ringspark::RS_ISA::ntru
