// The transform modulo x^N + 1 in doubles, two layers to a pass.
//
//                       1                 Node j holds a polynomial modulo x^2m - w[j]^2 and
//               2               3         splits it into x^m - w[j] and x^m + w[j], its
//           4       5       6       7     children 2j and 2j + 1.
//          8 9    10 11   12 13   14 15
//         lane 0  lane 1  lane 2  lane 3
//
// The first pass ends in a transpose that gives each lane one of the four subtrees, so no later
// pass moves data between lanes. 1 / w[j] is minus the root at j's mirror image in its level,
// so the inverse needs no table of its own.
//
// Bounds, in multiples of p, by the rule in float_field.h:
//   no headroom    forward keeps values below 2.25, and inverse below 1; see the butterflies.
//   with headroom  each forward layer adds about 1/2, and the inverse's sums double up to N / 2.
#pragma once

#include "ntt/float_roots.h"
#include "ntt/kernels/float_field.h"
#include "ntt/words.h"

namespace ringspark::RS_ISA {

template <Headroom headroom> class FloatTransform {
  public:
    using Field = FloatField<headroom>;

    explicit FloatTransform(const FloatRoots &roots)
        : roots_(roots), field_(roots.prime), vectors_(roots.length / 4) {}

    const Field &field() const { return field_; }

    // source(i) gives coefficients i to i + 3, each below 2.25 p (below p, with headroom).
    template <class Source> void forward(F64 *out, Source source) const {
        const Field field = field_;
        const size_t quarter = vectors_;
        const Factors w{top(roots_.top[1]), top(roots_.top[2]), top(roots_.top[3])};
        for (size_t i = 0; i < quarter; i += 4) {
            Quad x{source(i), source(i + quarter), source(i + 2 * quarter),
                   source(i + 3 * quarter)};
            split(field, x, w);
            transpose(x);
            scatter(out + i, 1, x);
        }
        if (has_single_layer()) {
            split_in_two(out);
            split_subtrees(out, vectors_ / 2, 2, 2);
        } else {
            split_subtrees(out, vectors_, 1, 1);
        }
    }

    // out = the sum of a[t] * b[t], where term t starts t * stride vectors in. out may be a.
    void multiply_pointwise(F64 *out, const F64 *a, const F64 *b, size_t terms,
                            size_t stride) const {
        const Field field = field_;
        const size_t count = vectors_;
        // Below 1/2 + 2.25/8. With headroom, (1 + log2(N) / 2)^2 < N / 2 makes reducing needless.
        const auto product = [&](size_t i) {
            return field.multiply(a[i], field.factor(field.reduce_if_no_headroom(b[i])));
        };
        for (size_t i = 0; i < count; ++i) {
            out[i] = product(i);
        }
        for (size_t t = 1; t < terms; ++t) {
            for (size_t i = 0; i < count; ++i) {
                out[i] = field.reduce(out[i] + product(t * stride + i));
            }
        }
    }

    // Consumes `values`. sink(i, x) takes coefficients i to i + 3, each in (-p, p).
    template <class Sink> void inverse(F64 *values, Sink sink) const {
        if (has_single_layer()) {
            merge_subtrees(values, vectors_ / 2, 3, 2);
            merge_two(values);
        } else {
            merge_subtrees(values, vectors_, 1, 1);
        }
        const Field field = field_;
        const size_t quarter = vectors_;
        const FloatFactor scale = top(roots_.scaled_top[0]);
        const FloatFactor outer = top(roots_.top[1]);
        const Factors scaled{top(roots_.scaled_top[1]), top(roots_.scaled_top[3]),
                             top(roots_.scaled_top[2])};
        for (size_t i = 0; i < quarter; i += 4) {
            Quad x = gather(values + i, 1);
            transpose(x);
            const F64 left_sum = x[0] + x[1];
            const F64 right_sum = x[2] + x[3];
            const F64 left = field.multiply(x[1] - x[0], scaled.left);
            const F64 right = field.multiply(x[3] - x[2], scaled.right);
            sink(i, field.multiply(left_sum + right_sum, scale));
            sink(i + quarter, field.reduce(left + right));
            sink(i + 2 * quarter, field.multiply(right_sum - left_sum, scaled.parent));
            sink(i + 3 * quarter, field.multiply(right - left, outer));
        }
    }

  private:
    using Quad = std::array<F64, 4>;

    struct Factors {
        FloatFactor parent;
        FloatFactor left;
        FloatFactor right;
    };

    // A subtree this small, 16 KB, is finished level by level while it stays in the L1 cache.
    static constexpr size_t cached_vectors = 512;

    bool has_single_layer() const { return floor_log2(vectors_) % 2 == 1; }

    FloatFactor top(double root) const { return field_.factor(F64::all(root)); }

    RS_INLINE static Quad gather(const F64 *at, size_t stride) {
        return {at[0], at[stride], at[2 * stride], at[3 * stride]};
    }

    RS_INLINE static void scatter(F64 *at, size_t stride, const Quad &x) {
        at[0] = x[0];
        at[stride] = x[1];
        at[2 * stride] = x[2];
        at[3 * stride] = x[3];
    }

    // With no headroom, from B = 2.25: a product is below 0.79, the odd sums below 3.04 and their
    // products below 0.88, so every result is below 0.51 + 0.79 + 0.88 < B.
    RS_INLINE static void split(const Field &field, Quad &x, const Factors &w) {
        assert(headroom != Headroom::none || all_within(field, x, 2.25));
        const F64 kept = field.reduce_if_no_headroom(x[0]);
        const F64 even = field.multiply(x[2], w.parent);
        const F64 odd = field.multiply(x[3], w.parent);
        const F64 left = field.multiply(x[1] + odd, w.left);
        const F64 right = field.multiply(x[1] - odd, w.right);
        x = {kept + even + left, kept + even - left, kept - even + right, kept - even - right};
    }

    // With no headroom, from B = 1: no multiplicand reaches 4, so every product is below B, and
    // the two sums are reduced.
    RS_INLINE static void merge(const Field &field, Quad &x, const Factors &w) {
        assert(headroom != Headroom::none || all_within(field, x, 1));
        const F64 left_sum = x[0] + x[1];
        const F64 right_sum = x[2] + x[3];
        const F64 left = field.multiply(x[1] - x[0], w.left);
        const F64 right = field.multiply(x[3] - x[2], w.right);
        x = {field.reduce_if_no_headroom(left_sum + right_sum),
             field.reduce_if_no_headroom(left + right),
             field.multiply(right_sum - left_sum, w.parent),
             field.multiply(right - left, w.parent)};
    }

    static bool all_within(const Field &field, const Quad &x, double primes) {
        return std::all_of(x.begin(), x.end(),
                           [&](F64 v) { return field.within_primes(v, primes); });
    }

    void split_in_two(F64 *x) const {
        const Field field = field_;
        const FloatFactor w = field.factor(F64::load(&roots_.lanes[4]));
        for (size_t i = 0, half = vectors_ / 2; i < half; ++i) {
            const F64 kept = field.reduce_if_no_headroom(x[i]);
            const F64 turned = field.multiply(x[i + half], w);
            x[i] = kept + turned;
            x[i + half] = kept - turned;
        }
    }

    void merge_two(F64 *x) const {
        const Field field = field_;
        const FloatFactor w = field.factor(reverse_lanes(F64::load(&roots_.lanes[4])));
        for (size_t i = 0, half = vectors_ / 2; i < half; ++i) {
            const F64 sum = x[i] + x[i + half];
            x[i + half] = field.multiply(x[i + half] - x[i], w);
            x[i] = field.reduce_if_no_headroom(sum);
        }
    }

    // Two layers on `count` neighbouring nodes of `size` vectors each, from `node` rightwards.
    RS_INLINE void split_nodes(F64 *x, size_t size, size_t node, size_t count) const {
        const Field field = field_;
        const double *roots = roots_.lanes.data();
        const auto root = [&](size_t at) { return field.factor(F64::load(roots + 4 * at)); };
        const size_t stride = size / 4;
        for (const size_t end = node + count; node < end; ++node, x += size) {
            const Factors w{root(node), root(2 * node), root(2 * node + 1)};
            for (size_t i = 0; i < stride; ++i) {
                Quad quad = gather(x + i, stride);
                split(field, quad, w);
                scatter(x + i, stride, quad);
            }
        }
    }

    // The reverse. `mirror` is the first node's mirror image, and so runs leftwards.
    RS_INLINE void merge_nodes(F64 *x, size_t size, size_t mirror, size_t count) const {
        const Field field = field_;
        const double *roots = roots_.lanes.data();
        const auto root = [&](size_t at) {
            return field.factor(reverse_lanes(F64::load(roots + 4 * at)));
        };
        const size_t stride = size / 4;
        for (const size_t end = mirror - count; mirror > end; --mirror, x += size) {
            const Factors w{root(mirror), root(2 * mirror + 1), root(2 * mirror)};
            for (size_t i = 0; i < stride; ++i) {
                Quad quad = gather(x + i, stride);
                merge(field, quad, w);
                scatter(x + i, stride, quad);
            }
        }
    }

    void split_subtrees(F64 *x, size_t size, size_t node, size_t count) const {
        if (count > 1 && size * count > cached_vectors) {
            split_subtrees(x, size, node, count / 2);
            split_subtrees(x + size * count / 2, size, node + count / 2, count / 2);
            return;
        }
        // The two lowest passes are inlined with constant sizes, which removes their inner loops.
        if (size == 4) {
            return split_nodes(x, 4, node, count);
        }
        if (size == 16) {
            split_nodes(x, 16, node, count);
        } else {
            split_nodes(x, size, node, count);
        }
        split_subtrees(x, size / 4, 4 * node, 4 * count);
    }

    void merge_subtrees(F64 *x, size_t size, size_t mirror, size_t count) const {
        if (count > 1 && size * count > cached_vectors) {
            merge_subtrees(x, size, mirror, count / 2);
            merge_subtrees(x + size * count / 2, size, mirror - count / 2, count / 2);
            return;
        }
        if (size == 4) {
            return merge_nodes(x, 4, mirror, count);
        }
        merge_subtrees(x, size / 4, 4 * mirror + 3, 4 * count);
        if (size == 16) {
            merge_nodes(x, 16, mirror, count);
        } else {
            merge_nodes(x, size, mirror, count);
        }
    }

    const FloatRoots &roots_;
    Field field_;
    size_t vectors_;
};

} // namespace ringspark::RS_ISA
