#include "ntt/methods.h"

#include "ntt/error.h"
#include "ntt/floating.h"
#include "ntt/narrow.h"
#include "ntt/schoolbook.h"
#include "ntt/text.h"
#include "ntt/words.h"

namespace ringspark {
namespace {

size_t break_even_terms_per_coefficient(const Ring &) { return 8; }

} // namespace

Kernel find_kernel(std::string_view name) {
    const std::string wanted = fold_case_and_spacing(name);
    if (wanted == "auto") {
        return Kernel::automatic;
    }
    if (wanted == "ntt") {
        return Kernel::ntt;
    }
    if (wanted == "schoolbook") {
        return Kernel::schoolbook;
    }
    throw Error(RS_ERR_ARGUMENT,
                "unknown kernel " + quoted(name) + "; choose from auto, ntt, schoolbook");
}

std::unique_ptr<Multiplier> make_multiplier(const Ring &ring, Kernel kernel, Backend backend) {
    if (kernel == Kernel::schoolbook) {
        return make_schoolbook(ring, backend);
    }
    if (ring.coefficient_bytes == 2) {
        const auto n = static_cast<uint32_t>(ring.n);
        const auto q = static_cast<uint32_t>(ring.q.word());
        if (auto narrow = RS_ON_BACKEND(backend, make_narrow_ntt)(n, q, ring.wrap)) {
            return narrow;
        }
        if (kernel == Kernel::automatic && is_power_of_two(q)) {
            if (auto toom = RS_ON_BACKEND(backend, make_toom)(n, q, ring.wrap)) {
                return toom;
            }
        }
    }
    if (auto direct = RS_ON_BACKEND(backend, make_direct_ntt)(ring)) {
        return direct;
    }
    return RS_ON_BACKEND(backend, make_helper_prime_ntt)(ring);
}

bool prefers_block_product(const Ring &ring, Kernel kernel, size_t a_length, size_t b_length) {
    if (kernel != Kernel::automatic) {
        return kernel == Kernel::schoolbook;
    }
    return a_length * b_length <= break_even_terms_per_coefficient(ring) * ring.n;
}

} // namespace ringspark
