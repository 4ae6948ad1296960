// Multipliers that work in 16-bit lanes, for rings with q <= 2^16.
#pragma once

#include <memory>

#include "ntt/backend.h"
#include "ntt/multiplier.h"
#include "ntt/wrap.h"

namespace ringspark {

// A transform modulo q itself. Null if the ring has none that fits 16-bit lanes.
RS_PER_BACKEND(std::unique_ptr<Multiplier> make_narrow_ntt(uint32_t n, uint32_t q, Wrap wrap))

// Toom-Cook and Karatsuba, for q a power of two. Null where a transform is faster.
RS_PER_BACKEND(std::unique_ptr<Multiplier> make_toom(uint32_t n, uint32_t q, Wrap wrap))

} // namespace ringspark
