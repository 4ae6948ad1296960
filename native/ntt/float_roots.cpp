#include "ntt/float_roots.h"

#include "ntt/primes.h"
#include "ntt/words.h"

namespace ringspark {

FloatRoots::FloatRoots(uint64_t modulus, size_t transform_length, uint64_t scale)
    : prime(static_cast<double>(modulus)), length(transform_length), top{}, scaled_top{},
      lanes(length) {
    const auto multiply = [=](uint64_t x, uint64_t y) {
        return static_cast<uint64_t>(uint128{x} * y % modulus);
    };

    // Node j is root^reverse_bits(j), so each level is the levels above times one more root.
    const Natural root = root_of_unity(2 * length, modulus);
    std::vector<uint64_t> nodes(length, 1);
    for (size_t level = 1; level < length; level *= 2) {
        const uint64_t step = power_mod(root, length / level / 2, modulus).word();
        for (size_t i = 0; i < level; ++i) {
            nodes[level + i] = multiply(nodes[i], step);
        }
    }

    const uint64_t factor = multiply(scale, modulus - (modulus - 1) / length);
    for (size_t node = 0; node < 4; ++node) {
        top[node] = centered(nodes[node], modulus);
        scaled_top[node] = centered(multiply(nodes[node], factor), modulus);
    }
    for (size_t level = 1; level < length / 4; level *= 2) {
        for (size_t i = 0; i < level; ++i) {
            for (size_t lane = 0; lane < 4; ++lane) {
                lanes[4 * (level + i) + lane] = centered(nodes[(4 + lane) * level + i], modulus);
            }
        }
    }
}

} // namespace ringspark
