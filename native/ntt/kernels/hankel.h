// Hankel products modulo 2^16: out[i] = the sum of h[i + j] * r[j], for i and j below some size.
//
//   lanes hold neighbouring values        Toom-Cook: one product becomes seven
//                                             | transposed while still in registers
//   a row's lanes hold the seven          Karatsuba, down to schoolbook products
//
// No branch or address depends on a value, and all work space is on the stack.
#pragma once

#include "ntt/kernels/karatsuba.h"
#include "ntt/kernels/toom_split.h"

namespace ringspark::RS_ISA::hankel {

constexpr size_t row = 8;
constexpr size_t rows = I16::lanes / row;

// Transposes eight vectors, each row of them as an 8 by 8 matrix.
RS_INLINE Column<row> interleaved(const Column<row> &v) {
    return {zip_low(v[0], v[4]), zip_high(v[0], v[4]), zip_low(v[1], v[5]), zip_high(v[1], v[5]),
            zip_low(v[2], v[6]), zip_high(v[2], v[6]), zip_low(v[3], v[7]), zip_high(v[3], v[7])};
}
RS_INLINE Column<row> transposed(const Column<row> &v) {
    return interleaved(interleaved(interleaved(v)));
}

// Stores every Stride-th vector, seven in all, transposed. The eighth lane is never used.
template <size_t Stride> RS_INLINE void store_in_lanes(I16 *out, const I16 *v) {
    const Column<row> lanes =
        transposed({v[0], v[Stride], v[2 * Stride], v[3 * Stride], v[4 * Stride], v[5 * Stride],
                    v[6 * Stride], v[6 * Stride]});
    RS_UNROLL
    for (size_t i = 0; i < row; ++i) {
        lanes[i].store(out + i);
    }
}

template <size_t Count> RS_INLINE Column<Count> load_column(const uint16_t *from, size_t block) {
    Column<Count> column;
    RS_UNROLL
    for (size_t i = 0; i < Count; ++i) {
        column[i] = I16::load_rows(from + i * block, block / 2);
    }
    return column;
}

// out and r hold Size values, and h twice as many. The result is times 2^Toom4::lost_bits.
template <size_t Size> void multiply(uint16_t *out, const uint16_t *h, const uint16_t *r) {
    constexpr size_t block = Size / Toom4::blocks;
    constexpr size_t vectors = block / rows;
    static_assert(vectors % row == 0);
    alignas(64) I16 matrices[2 * vectors];
    alignas(64) I16 values[vectors];
    alignas(64) I16 products[vectors];
    for (size_t i = 0; i < vectors; i += row) {
        const auto both = Toom4::matrices(load_column<2 * Toom4::blocks>(h + i, block));
        store_in_lanes<2>(matrices + i, &both[0]);
        store_in_lanes<2>(matrices + vectors + i, &both[1]);
    }
    for (size_t i = 0; i < vectors; i += row) {
        store_in_lanes<1>(values + i,
                          Toom4::values(load_column<Toom4::blocks>(r + i, block)).data());
    }
    if constexpr (rows == 1) {
        karatsuba<vectors>(products, matrices, values);
    } else {
        folded_karatsuba<vectors>(products, matrices, values);
    }
    for (size_t i = 0; i < vectors; i += row) {
        Column<row> lanes;
        RS_UNROLL
        for (size_t j = 0; j < row; ++j) {
            lanes[j] = I16::load(products + i + j);
        }
        const auto result = Toom4::combine(transposed(lanes));
        RS_UNROLL
        for (size_t j = 0; j < Toom4::blocks; ++j) {
            result[j].store_rows(out + i + j * block, block / 2);
        }
    }
}

} // namespace ringspark::RS_ISA::hankel
