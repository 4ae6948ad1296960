// The transform modulo x^N + 1, two layers to a pass.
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
// The arithmetic is a Field's (small_field.h, float_field.h, word_field.h), which also argues the
// bounds. Its make_room() reduces a value that no product will, if the field needs that, and its
// make_storable() readies a sum of two products for store().
#pragma once

#include <algorithm>
#include <cassert>

#include "ntt/memory.h"
#include "ntt/root_tree.h"
#include "ntt/simd/unroll.h"
#include "ntt/words.h"

namespace ringspark::RS_ISA {

template <class Field> class TreeTransform {
  public:
    using Vector = typename Field::Vector;

    // The inverse's results come out multiplied by `scale`.
    TreeTransform(uint64_t prime, size_t length, uint64_t scale)
        : field_(prime), vectors_(length / 4), roots_(vectors_) {
        const uint64_t undone =
            static_cast<uint64_t>(uint128{scale} * field_.leaf_divisor() % prime);
        const RootTree tree(prime, length, undone);
        for (size_t node = 0; node < 4; ++node) {
            top_[node] = field_.roots(tree.top(node));
            scaled_top_[node] = field_.roots(tree.scaled_top(node));
        }
        for (size_t node = 1; node < vectors_; ++node) {
            roots_[node] = field_.roots(tree.subtrees(node));
        }
    }

    const Field &field() const { return field_; }

    // source(i) gives lanes i to i + 3.
    template <class Source> void forward(Vector *out, Source source) const {
        const Field field = field_;
        const size_t quarter = vectors_;
        const Factors w{field.factor(top_[1]), field.factor(top_[2]), field.factor(top_[3])};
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
    void multiply_pointwise(Vector *out, const Vector *a, const Vector *b, size_t terms,
                            size_t stride) const {
        const Field field = field_;
        const size_t count = vectors_;
        const Roots *parents = &roots_[count / 2];
        for (size_t i = 0; i < count; i += 2) {
            const auto products = field.multiply_leaves(a + i, b + i, parents[i / 2]);
            out[i] = products[0];
            out[i + 1] = products[1];
        }
        for (size_t at = stride; at < terms * stride; at += stride) {
            for (size_t i = 0; i < count; i += 2) {
                const auto products = field.multiply_leaves(a + at + i, b + at + i, parents[i / 2]);
                out[i] = field.reduce(out[i] + products[0]);
                out[i + 1] = field.reduce(out[i + 1] + products[1]);
            }
        }
    }

    // Consumes `values`. sink(i, x) takes lanes i to i + 3, fit for the field's store().
    template <class Sink> void inverse(Vector *values, Sink sink) const {
        if (has_single_layer()) {
            merge_subtrees(values, vectors_ / 2, 3, 2);
            merge_two(values);
        } else {
            merge_subtrees(values, vectors_, 1, 1);
        }
        const Field field = field_;
        const size_t quarter = vectors_;
        const Factor scale = field.factor(scaled_top_[0]);
        const Factor outer = field.factor(top_[1]);
        const Factors scaled{field.factor(scaled_top_[1]), field.factor(scaled_top_[3]),
                             field.factor(scaled_top_[2])};
        for (size_t i = 0; i < quarter; i += 4) {
            Quad x = gather(values + i, 1);
            transpose(x);
            assert(std::all_of(x.begin(), x.end(), [&](Vector v) { return field.can_merge(v); }));
            const Vector left_sum = x[0] + x[1];
            const Vector right_sum = x[2] + x[3];
            const Vector left = field.multiply(x[1] - x[0], scaled.left);
            const Vector right = field.multiply(x[3] - x[2], scaled.right);
            sink(i, field.multiply(left_sum + right_sum, scale));
            sink(i + quarter, field.make_storable(left + right));
            sink(i + 2 * quarter, field.multiply(right_sum - left_sum, scaled.parent));
            sink(i + 3 * quarter, field.multiply(right - left, outer));
        }
    }

  private:
    using Roots = typename Field::Roots;
    using Factor = typename Field::Factor;
    using Quad = std::array<Vector, 4>;

    struct Factors {
        Factor parent;
        Factor left;
        Factor right;
    };

    // A subtree this small, 16 KB, is finished level by level while it stays in the L1 cache.
    static constexpr size_t cached_vectors = 512;

    bool has_single_layer() const { return floor_log2(vectors_) % 2 == 1; }

    RS_INLINE static Quad gather(const Vector *at, size_t stride) {
        return {at[0], at[stride], at[2 * stride], at[3 * stride]};
    }

    RS_INLINE static void scatter(Vector *at, size_t stride, const Quad &x) {
        at[0] = x[0];
        at[stride] = x[1];
        at[2 * stride] = x[2];
        at[3 * stride] = x[3];
    }

    RS_INLINE static void split(const Field &field, Quad &x, const Factors &w) {
        assert(std::all_of(x.begin(), x.end(), [&](Vector v) { return field.can_split(v); }));
        const Vector kept = field.make_room(x[0]);
        const Vector even = field.multiply(x[2], w.parent);
        const Vector odd = field.multiply(x[3], w.parent);
        const Vector left = field.multiply(x[1] + odd, w.left);
        const Vector right = field.multiply(x[1] - odd, w.right);
        x = {kept + even + left, kept + even - left, kept - even + right, kept - even - right};
    }

    RS_INLINE static void merge(const Field &field, Quad &x, const Factors &w) {
        assert(std::all_of(x.begin(), x.end(), [&](Vector v) { return field.can_merge(v); }));
        const Vector left_sum = x[0] + x[1];
        const Vector right_sum = x[2] + x[3];
        const Vector left = field.multiply(x[1] - x[0], w.left);
        const Vector right = field.multiply(x[3] - x[2], w.right);
        x = {field.make_room(left_sum + right_sum), field.make_room(left + right),
             field.multiply(right_sum - left_sum, w.parent),
             field.multiply(right - left, w.parent)};
    }

    void split_in_two(Vector *x) const {
        const Field field = field_;
        const Factor w = field.factor(roots_[1]);
        for (size_t i = 0, half = vectors_ / 2; i < half; ++i) {
            const Vector kept = field.make_room(x[i]);
            const Vector turned = field.multiply(x[i + half], w);
            x[i] = kept + turned;
            x[i + half] = kept - turned;
        }
    }

    void merge_two(Vector *x) const {
        const Field field = field_;
        const Factor w = field.factor(reverse_lanes(roots_[1]));
        for (size_t i = 0, half = vectors_ / 2; i < half; ++i) {
            const Vector sum = x[i] + x[i + half];
            x[i + half] = field.multiply(x[i + half] - x[i], w);
            x[i] = field.make_room(sum);
        }
    }

    // Two layers on `count` neighbouring nodes of `size` vectors each, from `node` rightwards.
    RS_INLINE void split_nodes(Vector *x, size_t size, size_t node, size_t count) const {
        const Field field = field_;
        const Roots *roots = roots_.data();
        const auto root = [&](size_t at) { return field.factor(roots[at]); };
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
    RS_INLINE void merge_nodes(Vector *x, size_t size, size_t mirror, size_t count) const {
        const Field field = field_;
        const Roots *roots = roots_.data();
        const auto root = [&](size_t at) { return field.factor(reverse_lanes(roots[at])); };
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

    void split_subtrees(Vector *x, size_t size, size_t node, size_t count) const {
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

    void merge_subtrees(Vector *x, size_t size, size_t mirror, size_t count) const {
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

    Field field_;
    size_t vectors_;
    AlignedVector<Roots> roots_;
    std::array<Roots, 4> top_{};
    std::array<Roots, 4> scaled_top_{};
};

} // namespace ringspark::RS_ISA
