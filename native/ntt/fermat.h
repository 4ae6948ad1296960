#pragma once

#include <memory>

#include "ntt/backend.h"
#include "ntt/multiplier.h"
#include "ntt/ring.h"

namespace ringspark {

// A transform in 32-bit lanes for x^1024 + 1 modulo 65537. Null for any other ring.
RS_PER_BACKEND(std::unique_ptr<Multiplier> make_fermat_ntt(const Ring &ring))

} // namespace ringspark
