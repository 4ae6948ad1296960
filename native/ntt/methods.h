// Which way of multiplying a ring gets.
#pragma once

#include <memory>

#include "ntt/backend.h"
#include "ntt/multiplier.h"
#include "ntt/ring.h"

namespace ringspark {

enum class Kernel : uint8_t { automatic, ntt, schoolbook };

Kernel find_kernel(std::string_view name);

std::unique_ptr<Multiplier> make_multiplier(const Ring &ring, Kernel kernel, Backend backend);

// Whether blocks of these lengths are multiplied term by term rather than padded with zeros.
bool prefers_block_product(const Ring &ring, Kernel kernel, size_t a_length, size_t b_length);

} // namespace ringspark
