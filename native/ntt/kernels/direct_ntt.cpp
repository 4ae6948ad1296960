#include "ntt/kernels/direct_ntt.h"

#include "ntt/kernels/float_field.h"
#include "ntt/kernels/word_field.h"
#include "ntt/transforms.h"

namespace ringspark::RS_ISA {

std::unique_ptr<Multiplier> make_direct_ntt(const Ring &ring) {
    // The fastest first.
    for (const auto make : {
             make_small_ntt,
             make_if_served<FloatField<Headroom::sums>, uint32_t>,
             make_if_served<FloatField<Headroom::sums>, uint64_t>,
             make_if_served<FloatField<Headroom::none>, uint32_t>,
             make_if_served<FloatField<Headroom::none>, uint64_t>,
             make_if_served<WordField, uint64_t>,
         }) {
        if (auto made = make(ring)) {
            return made;
        }
    }
    return nullptr;
}

} // namespace ringspark::RS_ISA
