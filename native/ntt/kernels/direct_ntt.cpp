#include "ntt/floating.h"
#include "ntt/kernels/float_multiplier.h"
#include "ntt/kernels/float_transform.h"
#include "ntt/primes.h"

namespace ringspark::RS_ISA {
namespace {

template <Headroom headroom, class Word> class DirectNtt final : public FloatMultiplier {
  public:
    explicit DirectNtt(const Ring &ring)
        : FloatMultiplier(ring), roots_(ring.q.word(), ring.n, 1), transform_(roots_) {}

    std::string method() const override { return "direct NTT in double precision"; }
    size_t prepared_bytes() const override { return ring().n * sizeof(double); }
    size_t max_terms() const override { return SIZE_MAX; }

    bool prepare(uint8_t *prepared, const uint8_t *a) const override {
        if (!in_range(a)) {
            return false;
        }
        transform_.forward(vectors(prepared),
                           [=](size_t i) { return F64::load_words<Word>(a + i * sizeof(Word)); });
        return true;
    }

  private:
    void finish(uint8_t *out, F64 *work, const F64 *a, const F64 *b, size_t terms) const override {
        transform_.multiply_pointwise(work, a, b, terms, ring().n / 4);
        transform_.inverse(work, [out, field = transform_.field()](size_t i, F64 x) {
            field.canonical(x).template store_words<Word>(out + i * sizeof(Word));
        });
    }

    FloatRoots roots_;
    FloatTransform<headroom> transform_;
};

template <Headroom headroom, class Narrower, class Wider>
std::unique_ptr<Multiplier> make_for_width(const Ring &ring) {
    if (ring.coefficient_bytes == sizeof(Narrower)) {
        return std::make_unique<DirectNtt<headroom, Narrower>>(ring);
    }
    return std::make_unique<DirectNtt<headroom, Wider>>(ring);
}

} // namespace

std::unique_ptr<Multiplier> make_direct_ntt(const Ring &ring) {
    if (ring.wrap != Wrap::negacyclic || !is_power_of_two(ring.n) ||
        ring.n < shortest_float_transform || ring.q >= float_prime_limit ||
        ring.largest % (2 * ring.n) != 0 || !is_prime(ring.q)) {
        return nullptr;
    }
    // A 2-byte q has n < 2^15 and always takes the first branch; an 8-byte q never does.
    if (ring.q * ring.q * ring.n <= Natural::power_of_two(54)) {
        return make_for_width<Headroom::products, uint16_t, uint32_t>(ring);
    }
    if (ring.q * ring.n <= float_prime_limit) {
        return make_for_width<Headroom::sums, uint32_t, uint64_t>(ring);
    }
    return make_for_width<Headroom::none, uint32_t, uint64_t>(ring);
}

} // namespace ringspark::RS_ISA
