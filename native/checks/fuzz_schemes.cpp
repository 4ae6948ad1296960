// A libFuzzer target for the decoders of keys and ciphertexts.
//
// An input picks a scheme and an operation, then damages valid arguments. Each has a buffer of
// exactly its size, so a sanitizer sees any overrun. All backends must give the same answer.
#include <fuzzer/FuzzedDataProvider.h>

#include "checks/schemes.h"

using namespace ringspark::checks;

namespace {

constexpr size_t most_rows = 5;

struct Subject {
    std::vector<const rs_kem *> kems;
    Exchange valid;
};

std::vector<Subject> &subjects() {
    static std::vector<Subject> all = [] {
        std::vector<Subject> list;
        for (const std::string &scheme : words(rs_kem_names())) {
            const std::vector<const rs_kem *> kems = on_every_backend(scheme);
            Exchange valid(kems.back(), most_rows, 0);
            valid.keygen();
            valid.encapsulate(most_rows);
            list.push_back({kems, valid});
        }
        return list;
    }();
    return all;
}

struct Argument {
    Bytes bytes;
    size_t width;
};

// The first rows of a valid argument: sometimes of another length, with runs of bytes overwritten.
Argument damaged(FuzzedDataProvider &input, const Bytes &valid, size_t rows) {
    size_t width = valid.size() / most_rows;
    if (input.ConsumeIntegral<uint8_t>() % 16 == 15) {
        width = input.ConsumeIntegralInRange<size_t>(1, 2 * width);
    }
    Bytes bytes(rows * width);
    std::copy_n(valid.begin(), std::min(valid.size(), bytes.size()), bytes.begin());
    for (int edits = input.ConsumeIntegralInRange(0, 3); edits > 0; --edits) {
        const auto start = input.ConsumeIntegralInRange<size_t>(0, bytes.size() - 1);
        const auto length = input.ConsumeIntegralInRange<size_t>(1, bytes.size() - start);
        if (input.ConsumeBool()) {
            std::fill_n(&bytes[start], length, input.ConsumeIntegral<uint8_t>());
        } else {
            input.ConsumeData(&bytes[start], length);
        }
    }
    return {bytes, width};
}

// call(kem, ciphertexts, secrets) gives a status.
template <class Call> void compare_backends(const Subject &subject, size_t rows, Call call) {
    std::tuple<rs_status, Bytes, Bytes> first;
    for (const rs_kem *kem : subject.kems) {
        Bytes ciphertexts(rows * rs_kem_ciphertext_bytes(kem));
        Bytes secrets(rows * rs_kem_shared_secret_bytes(kem));
        const rs_status status = call(kem, ciphertexts.data(), secrets.data());
        require(status == RS_OK || status == RS_ERR_KEY || status == RS_ERR_ARGUMENT,
                "bad input is blamed on the input");
        require(status == RS_OK || secrets == Bytes(secrets.size()), "a failure leaves no secret");
        const std::tuple answer(status, status == RS_OK ? ciphertexts : Bytes(), secrets);
        if (kem == subject.kems.front()) {
            first = answer;
        }
        require(answer == first, "all backends agree");
    }
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FuzzedDataProvider input(data, size);
    Subject &subject = subjects()[input.ConsumeIntegralInRange<size_t>(0, subjects().size() - 1)];
    const auto rows = input.ConsumeIntegralInRange<size_t>(1, most_rows);
    const size_t key_count = input.ConsumeBool() ? rows : 1;
    if (input.ConsumeBool()) {
        const Argument keys = damaged(input, subject.valid.public_keys, key_count);
        compare_backends(subject, rows, [&](const rs_kem *kem, uint8_t *out, uint8_t *secrets) {
            return rs_kem_encapsulate(kem, out, secrets, keys.bytes.data(), keys.width, key_count,
                                      subject.valid.encapsulate_coins.data(), rows);
        });
        return 0;
    }
    const std::vector<Bytes *> forms = subject.valid.private_forms();
    const Argument keys =
        damaged(input, input.ConsumeBool() ? *forms.back() : *forms[0], key_count);
    const Argument ciphertexts = damaged(input, subject.valid.ciphertexts, rows);
    compare_backends(subject, rows, [&](const rs_kem *kem, uint8_t * /*out*/, uint8_t *secrets) {
        return rs_kem_decapsulate(kem, secrets, keys.bytes.data(), keys.width, key_count,
                                  ciphertexts.bytes.data(), ciphertexts.width, rows);
    });
    return 0;
}
