#pragma once

#include <array>
#include <cstdint>

#include "ntt/memory.h"

namespace ringspark {

constexpr uint64_t float_prime_limit = uint64_t{1} << 50;
constexpr size_t shortest_float_transform = 32;

// The roots of unity for a transform in doubles modulo x^length + 1, each within prime / 2 of
// zero. kernels/float_transform.h draws the tree that they label.
struct FloatRoots {
    // The prime is below float_prime_limit and 1 mod 2 * length. The inverse transform's results
    // come out multiplied by `scale`.
    FloatRoots(uint64_t modulus, size_t transform_length, uint64_t scale);

    double prime;
    size_t length;
    std::array<double, 4> top;        // nodes 1 to 3
    std::array<double, 4> scaled_top; // scale / length, then that times each of those
    AlignedVector<double> lanes;      // lane l of entry v is node v of the subtree under 4 + l
};

// The representative of value that is nearest zero.
inline double centered(uint64_t value, uint64_t prime) {
    return value > prime / 2 ? -static_cast<double>(prime - value) : static_cast<double>(value);
}

} // namespace ringspark
