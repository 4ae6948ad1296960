// Exact arithmetic modulo a prime p < 2^50, on integers held in doubles.
//
// A product is x * w - k * p, where k is x * (w / p) rounded to an integer. The estimate of
// x * w / p passes through two roundings of 2^-53 each. For |x| <= B p and |w| <= p / 2 it is
// therefore off by less than B / 8, and
//
//     |multiply(x, w)| < (1/2 + B/8) p        provided that B <= 4,
//
// which keeps k below 2^51, where adding and subtracting 1.5 * 2^52 rounds to an integer.
#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>

#include "lanes_f64.h"
#include "ntt/simd/unroll.h"

namespace ringspark::RS_ISA {

// How much of a double's 53 bits the prime leaves free, in a transform of length N.
enum class Headroom : uint8_t {
    none,     // p < 2^50: sums are reduced as they go
    sums,     // N p <= 2^50: no sum needs reducing
    products, // N p^2 <= 2^54: nor does any product need more than one double
};

// A multiplier w, about p / 2 at most, with its ratio to p.
struct FloatFactor {
    F64 value;
    F64 ratio;
};

inline bool within(F64 x, double bound) {
    std::array<double, 4> lanes{};
    x.store(lanes.data());
    return std::all_of(lanes.begin(), lanes.end(), [=](double v) { return std::abs(v) <= bound; });
}

constexpr double rounding_shift = 0x1.8p52;

// The nearest integer to a * b, for |a * b| < 2^51.
RS_INLINE F64 rounded_product(F64 a, F64 b) {
    const F64 shift = F64::all(rounding_shift);
    return mul_add(a, b, shift) - shift;
}

template <Headroom headroom> class FloatField {
  public:
    explicit FloatField(double prime)
        : prime_(prime), p_(F64::all(prime)), reciprocal_(F64::all(1 / prime)),
          shifted_p_(F64::all(rounding_shift * prime)) {}

    bool within_primes(F64 x, double primes) const { return within(x, primes * prime_); }

    // Without a fused multiply-add, the second rounding is spent there, so this may take only one.
    RS_INLINE FloatFactor factor(F64 w) const { return {w, F64::fused ? w * reciprocal_ : w / p_}; }

    RS_INLINE F64 multiply(F64 x, FloatFactor w) const {
        assert(within(x * w.ratio, 0x1p51));
        if constexpr (headroom != Headroom::products) {
            return exact_difference(x, w.value, rounded_product(x, w.ratio), p_);
        } else {
            assert(within(x * w.value, 0x1.fp52));
            if constexpr (F64::fused) {
                // shift * p - (k + shift) * p is -k * p exactly, which saves removing the shift.
                const F64 shifted_k = mul_add(x, w.ratio, F64::all(rounding_shift));
                return mul_add(x, w.value, mul_subtract_from(shifted_k, p_, shifted_p_));
            } else {
                return mul_subtract_from(rounded_product(x, w.ratio), p_, x * w.value);
            }
        }
    }

    // Within p / 2 + 2 of zero. Below this bound k * p is exact, fused or not.
    RS_INLINE F64 reduce(F64 x) const {
        assert(within(x, 0x1.cp52));
        return mul_subtract_from(rounded_product(x, reciprocal_), p_, x);
    }

    RS_INLINE F64 reduce_if_no_headroom(F64 x) const {
        return headroom == Headroom::none ? reduce(x) : x;
    }

    // From (-p, p) to [0, p).
    RS_INLINE F64 canonical(F64 x) const {
        assert(within(x, prime_ - 1));
        return add_if_negative(x, p_);
    }

  private:
    double prime_;
    F64 p_;
    F64 reciprocal_;
    F64 shifted_p_;
};

} // namespace ringspark::RS_ISA
