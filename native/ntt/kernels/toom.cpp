#include "ntt/narrow.h"

namespace ringspark::RS_ISA {

std::unique_ptr<Multiplier> make_toom(uint32_t /*n*/, uint32_t /*q*/, Wrap /*wrap*/) {
    return nullptr;
}

} // namespace ringspark::RS_ISA
