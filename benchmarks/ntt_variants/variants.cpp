// The variants of one instruction set, for Python to call. Each call takes a batch.
#include "transform.h"

namespace {

using namespace ringspark::RS_ISA;

enum class Operation : int { forward, inverse, product };

template <size_t Radix, class Reduction>
void run(Operation operation, uint16_t *out, const uint16_t *a, const uint16_t *b, size_t count) {
    static const Transform<Radix, Reduction> transform;
    for (size_t at = 0; at < count * n; at += n) {
        if (operation == Operation::forward) {
            transform.forward(out + at, a + at);
        } else if (operation == Operation::inverse) {
            transform.inverse(out + at, a + at);
        } else {
            transform.multiply(out + at, a + at, b + at);
        }
    }
}

} // namespace

extern "C" __attribute__((visibility("default"))) void
run_variant(int radix, bool barrett, Operation operation, uint16_t *out, const uint16_t *a,
            const uint16_t *b, size_t count) {
    const auto with_barrett = radix == 2 ? run<2, Barrett> : run<4, Barrett>;
    const auto with_montgomery = radix == 2 ? run<2, Montgomery> : run<4, Montgomery>;
    (barrett ? with_barrett : with_montgomery)(operation, out, a, b, count);
}
