// The byte formats of NTRU round 3. Each stores coefficients 0 to n - 2.
#pragma once

#include <array>

#include "kem/kernels/bit_fields.h"
#include "kem/ntru/polynomial.h"

namespace ringspark::RS_ISA::ntru {

// ---- Ternary polynomials: five base-3 digits in a byte, the first one least significant. ----

template <class P> constexpr size_t ternary_bytes = (P::n - 1 + 4) / 5;

template <class P> void pack_ternary(uint8_t *__restrict out, const Polynomial<P> &a) {
    Polynomial<P> digits;
    for (size_t i = 0; i < P::n - 1; ++i) {
        digits.c[i] = to_digit(a.c[i]);
    }
    digits.clear_from(P::n - 1);
    // The top field of this product is d0 + 3 d1 + 9 d2 + 27 d3.
    constexpr uint64_t weights = 0x000100030009001b;
    for (size_t i = 0; i < ternary_bytes<P>; ++i) {
        const uint16_t *five = digits.c + 5 * i;
        out[i] = static_cast<uint8_t>((load_word(five) * weights >> 48) + uint64_t{81} * five[4]);
    }
}

// Entry i is 2^16 / 3^(k + 1), rounded up, for the k-th digit of a byte. A byte times that is a
// 16-bit fraction whose first base-3 digit is the one wanted.
template <size_t Count> constexpr std::array<uint16_t, Count> digit_fractions() {
    constexpr uint16_t fractions[] = {21846, 7282, 2428, 810, 270};
    std::array<uint16_t, Count> table{};
    for (size_t i = 0; i < Count; ++i) {
        table[i] = fractions[i % 5];
    }
    return table;
}

template <class P> void unpack_ternary(Polynomial<P> &__restrict a, const uint8_t *in) {
    static constexpr auto fractions = digit_fractions<P::n - 1>();
    for (size_t i = 0; i < ternary_bytes<P>; ++i) {
        store_word(a.c + 5 * i, in[i] * each_field);
        a.c[5 * i + 4] = in[i];
    }
    for (size_t i = 0; i < P::n - 1; ++i) {
        a.c[i] = from_digit<P>(multiply_high(static_cast<uint16_t>(a.c[i] * fractions[i]), 3));
    }
    a.c[P::n - 1] = 0;
}

// Zero if pack_ternary could have written these bytes.
template <class P> uint16_t packed_ternary_fault(const uint8_t *in) {
    constexpr size_t last = ternary_bytes<P> - 1;
    constexpr uint16_t greatest_with_digits[] = {0, 2, 8, 26, 80, 242};
    auto borrows = static_cast<uint16_t>(greatest_with_digits[P::n - 1 - 5 * last] - in[last]);
    for (size_t i = 0; i < last; ++i) {
        borrows |= greatest_with_digits[5] - in[i];
    }
    return borrows >> 15;
}

// ---- Residues: a stream of log2(q)-bit values, least significant bit first. ----

template <class P> constexpr size_t residue_bytes = ((P::n - 1) * P::log_q + 7) / 8;

// The stream, with room for whole vectors.
template <class P> using ResidueStream = uint8_t[residue_bytes<P> + 2 * sizeof(I16)];

// Clears coefficient n - 1 of a.
template <class P> void pack_residues(uint8_t *out, Polynomial<P> &a) {
    using Fields = BitFields<P::log_q>;
    a.clear_from(P::n - 1);
    ResidueStream<P> stream;
    for (size_t i = 0, place = 0; i < P::n - 1; i += I16::lanes, place += Fields::vector_bytes) {
        Fields::store(stream + place, I16::load(a.c + i));
    }
    std::memcpy(out, stream, residue_bytes<P>);
}

// Coefficient n - 1 becomes 0.
template <class P> void unpack_residues(Polynomial<P> &a, const uint8_t *in) {
    using Fields = BitFields<P::log_q>;
    ResidueStream<P> stream;
    std::memcpy(stream, in, residue_bytes<P>);
    std::memset(stream + residue_bytes<P>, 0, sizeof stream - residue_bytes<P>);
    for (size_t i = 0, place = 0; i < P::n - 1; i += I16::lanes, place += Fields::vector_bytes) {
        Fields::load(stream + place).store(a.c + i);
    }
    a.c[P::n - 1] = 0;
}

// Public keys and ciphertexts are multiples of x - 1, which fixes the coefficient left out.
template <class P> void unpack_summing_to_zero(Polynomial<P> &a, const uint8_t *in) {
    unpack_residues(a, in);
    a.c[P::n - 1] = -sum_below(a, P::n - 1) & P::minus_one;
}

// The unused bits of the last byte: zero if pack_residues could have written it.
template <class P> uint16_t padding_fault(const uint8_t *in) {
    constexpr size_t last = residue_bytes<P> - 1;
    return in[last] >> ((P::n - 1) * P::log_q - 8 * last);
}

} // namespace ringspark::RS_ISA::ntru
