#include "ntt/kernels/direct_ntt.h"
#include "ntt/kernels/small_field.h"

namespace ringspark::RS_ISA {

std::unique_ptr<Multiplier> make_small_ntt(const Ring &ring) {
    return ring.coefficient_bytes == 2 ? make_if_served<SmallField, uint16_t>(ring)
                                       : make_if_served<SmallField, uint32_t>(ring);
}

} // namespace ringspark::RS_ISA
