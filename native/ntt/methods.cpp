#include "ntt/methods.h"

#include "ntt/error.h"
#include "ntt/narrow.h"
#include "ntt/schoolbook.h"
#include "ntt/text.h"

namespace ringspark {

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
    if (kernel != Kernel::schoolbook && ring.coefficient_bytes == 2) {
        if (auto narrow =
                RS_ON_BACKEND(backend, make_narrow_ntt)(ring.n, ring.q.word(), ring.wrap)) {
            return narrow;
        }
    }
    return make_schoolbook(ring, backend);
}

bool prefers_block_product(const Ring &, Kernel, size_t, size_t) { return true; }

} // namespace ringspark
