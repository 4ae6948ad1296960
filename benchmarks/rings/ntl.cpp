// Negacyclic products from NTL. Only ntl_multiply is timed, so NTL pays for no conversion.
#include <NTL/ZZ_pX.h>
#include <NTL/version.h>

#include <cstdint>

namespace {

struct Operands {
    long n;
    long width;
    NTL::ZZ_pX a;
    NTL::ZZ_pX b;
    NTL::ZZ_pX full;
    NTL::vec_ZZ_p product;
};

NTL::ZZ_pX unpack(const uint8_t *packed, long n, long width) {
    NTL::ZZ_pX poly;
    for (long i = 0; i < n; ++i) {
        NTL::SetCoeff(poly, i, NTL::conv<NTL::ZZ_p>(NTL::ZZFromBytes(packed + i * width, width)));
    }
    return poly;
}

} // namespace

extern "C" const char *ntl_version() { return NTL_VERSION; }

// NTL's modulus belongs to the thread, so only one set of operands may be open at a time.
extern "C" void *ntl_open(const char *q, long n, long width, const uint8_t *a, const uint8_t *b) {
    NTL::ZZ_p::init(NTL::conv<NTL::ZZ>(q));
    auto *operands = new Operands{n, width, unpack(a, n, width), unpack(b, n, width), {}, {}};
    operands->product.SetLength(n);
    return operands;
}

extern "C" void ntl_multiply(void *handle) {
    auto &[n, width, a, b, full, product] = *static_cast<Operands *>(handle);
    NTL::mul(full, a, b);
    for (long i = 0; i < n; ++i) {
        NTL::sub(product[i], NTL::coeff(full, i), NTL::coeff(full, n + i));
    }
}

extern "C" void ntl_read(const void *handle, uint8_t *out) {
    const auto &operands = *static_cast<const Operands *>(handle);
    for (long i = 0; i < operands.n; ++i) {
        NTL::BytesFromZZ(out + i * operands.width, NTL::rep(operands.product[i]), operands.width);
    }
}

extern "C" void ntl_close(void *handle) { delete static_cast<Operands *>(handle); }
