// Multipliers on the transform of kernels/tree_transform.h. Between them they serve every ring.
#pragma once

#include <memory>

#include "ntt/backend.h"
#include "ntt/multiplier.h"
#include "ntt/ring.h"

namespace ringspark {

// A transform modulo q itself. Null unless q is a prime that splits x^n + 1 and suits a field.
RS_PER_BACKEND(std::unique_ptr<Multiplier> make_direct_ntt(const Ring &ring))

// The product over the integers, from transforms modulo several helper primes.
RS_PER_BACKEND(std::unique_ptr<Multiplier> make_helper_prime_ntt(const Ring &ring))

} // namespace ringspark
