#include "ntt/kernels/float_field.h"
#include "ntt/kernels/small_field.h"
#include "ntt/kernels/transform_multiplier.h"
#include "ntt/kernels/tree_transform.h"
#include "ntt/kernels/word_field.h"
#include "ntt/primes.h"
#include "ntt/transforms.h"

namespace ringspark::RS_ISA {
namespace {

template <class Field, class Word>
class DirectNtt final : public TransformMultiplier<typename Field::Vector> {
  public:
    using Vector = typename Field::Vector;

    DirectNtt(const Ring &ring, size_t length)
        : TransformMultiplier<Vector>(ring), vectors_(length / 4),
          transform_(ring.q.word(), length, 1) {}

    std::string method() const override { return Field::method; }
    size_t prepared_bytes() const override { return vectors_ * sizeof(Vector); }
    size_t max_terms() const override { return SIZE_MAX; }

    bool prepare(uint8_t *prepared, const uint8_t *a) const override {
        if (!this->in_range(a)) {
            return false;
        }
        transform_.forward(this->vectors(prepared), [=](size_t i) {
            return Field::template load<Word>(a + i * lane_bytes);
        });
        return true;
    }

  private:
    static constexpr size_t lane_bytes = Field::coefficients_per_lane * sizeof(Word);

    void finish(uint8_t *out, Vector *work, const Vector *a, const Vector *b,
                size_t terms) const override {
        transform_.multiply_pointwise(work, a, b, terms, vectors_);
        transform_.inverse(work, [out, field = transform_.field()](size_t i, Vector x) {
            field.template store<Word>(out + i * lane_bytes, x);
        });
    }

    size_t vectors_;
    TreeTransform<Field> transform_;
};

template <class Field, class Word> std::unique_ptr<Multiplier> make_if_served(const Ring &ring) {
    const size_t length = ring.n / Field::coefficients_per_lane;
    if (ring.coefficient_bytes != sizeof(Word) || length < shortest_transform ||
        ring.largest % (2 * length) != 0 || !Field::serves(ring.q.word(), length)) {
        return nullptr;
    }
    return std::make_unique<DirectNtt<Field, Word>>(ring, length);
}

} // namespace

std::unique_ptr<Multiplier> make_direct_ntt(const Ring &ring) {
    if (ring.wrap != Wrap::negacyclic || !is_power_of_two(ring.n) || ring.q.bits() > 64 ||
        !is_prime(ring.q)) {
        return nullptr;
    }
    // The fastest first.
    for (const auto make : {
             make_if_served<SmallField, uint16_t>,
             make_if_served<SmallField, uint32_t>,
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
