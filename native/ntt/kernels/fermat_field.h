// Arithmetic modulo 65537 in signed 32-bit lanes, by FMMA: 2^16 is -1, so a value reduces to its
// low half less its high half. No branch or address depends on a lane's value.
//
// One instruction multiplies both halves of a lane by w and adds them, which is a reduction and a
// product at once. It reads the halves as signed, so it is given low - 2^15 and -high - 1. Their
// sum is the lane less 32769, so a transform's lanes all carry a bias of that much.
#pragma once

#include <cassert>
#include <cstdint>

#include "lanes_i16.h"
#include "ntt/simd/unroll.h"

namespace ringspark::RS_ISA {

// Held as unsigned so that sums may wrap.
using Words [[gnu::vector_size(sizeof(I16))]] = uint32_t;

RS_INLINE I16 as_halves(Words x) { return {decltype(I16::raw)(x)}; }
RS_INLINE Words as_words(I16 x) { return Words(x.raw); }

template <int Bits> RS_INLINE Words shift_right_signed(Words x) {
    using Signed [[gnu::vector_size(sizeof(I16))]] = int32_t;
    return Words(Signed(x) >> Bits);
}

struct FermatField {
    static constexpr uint32_t q = 65537;
    using Lanes = Words;
    static constexpr size_t lanes = I16::lanes / 2;

    // A constant in each lane, once in each half.
    struct alignas(sizeof(I16)) Factor {
        int16_t halves[I16::lanes];
    };
    // w is in [0, q) and is not 2^15, the one residue that no half can hold.
    static constexpr void set(Factor &factor, size_t lane, uint32_t w) {
        factor.halves[2 * lane] = static_cast<int16_t>(w < q / 2 ? w : w - q);
        factor.halves[2 * lane + 1] = factor.halves[2 * lane];
    }

    // The same residue, in [-32767, 98303].
    static RS_INLINE Words fold(Words x) { return (x & 0xffff) - shift_right_signed<16>(x); }

    // From any value to [0, q).
    static RS_INLINE Words canonical(Words x) {
        const Words folded = fold(fold(x)); // [-1, q)
        return folded + (shift_right_signed<31>(folded) & q);
    }

    // From a value to a transform's biased lane.
    static RS_INLINE Words enter(Words x) { return x + bias; }

    // (x, y) <- (x + w * y, x - w * y), on biased lanes.
    static RS_INLINE void butterfly(Words &x, Words &y, const Factor &w) {
        const Words kept = fold(x);
        const Words turned = times(y, I16::load(w.halves));
        assert(within(turned, INT32_MAX - folded_bound));
        x = kept + turned;
        y = kept - turned;
    }

    // From a biased lane to a value within operand_bound.
    static constexpr int64_t operand_bound = 32770;
    static RS_INLINE Words operand(Words x) { return times(fold(x), I16::all(1)); }

    // The biased product of two such values.
    static RS_INLINE Words product(Words a, Words b) {
        assert(within(a, operand_bound) && within(b, operand_bound));
        return enter(a * b);
    }

    // From a biased lane to -w times its value, in [0, q).
    static RS_INLINE Words leave(Words x, const Factor &w) {
        return canonical(-times(x, I16::load(w.halves)));
    }

    static RS_INLINE void transpose(Words *v) {
        I16 rows[lanes];
        RS_UNROLL
        for (size_t i = 0; i < lanes; ++i) {
            rows[i] = as_halves(v[i]);
        }
        transpose_pairs(rows);
        RS_UNROLL
        for (size_t i = 0; i < lanes; ++i) {
            v[i] = as_words(rows[i]);
        }
    }

    // A product is within 2^30 plus half of the lane that it came from. So each layer halves the
    // distance from its bound to 2^31, and a transform ends before the distance does.
    static constexpr uint32_t bias = 32769;
    static constexpr int64_t folded_bound = 98303;
    static constexpr int64_t bound_after(int layers, int64_t bound) {
        for (; layers > 0; --layers) {
            bound = folded_bound + 32768 * (32768 + bound / 65536 + 1);
        }
        return bound;
    }

  private:
    // From a biased lane to w times its value.
    static RS_INLINE Words times(Words x, I16 w) {
        return Words(mul_pairs(as_halves(x ^ 0xffff8000), w).raw);
    }

    static bool within(Words x, uint32_t bound) {
        return is_zero(as_halves(Words(x + bound > 2 * bound)));
    }
};

// Ten layers and the last multiplication, from the largest lane that enters a transform: a product
// plus a folded sum.
static_assert(FermatField::bound_after(11, FermatField::operand_bound *FermatField::operand_bound +
                                               FermatField::folded_bound) <= INT32_MAX);

} // namespace ringspark::RS_ISA
