#pragma once

#include <cstddef>
#include <cstdint>

#include "ntt/backend.h"

namespace ringspark {

// Fills out with secret random bytes, or throws. Every call asks the operating system afresh and
// keeps nothing, so no thread, fork or retried task can repeat another's bytes.
void random_bytes(Backend backend, uint8_t *out, size_t bytes);

} // namespace ringspark
