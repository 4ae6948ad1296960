// Every scheme on every backend, as a caller of the C interface sees them.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "ringspark.h"

namespace ringspark::checks {

using Bytes = std::vector<uint8_t>;

inline void require(bool holds, const char *promise) {
    if (!holds) {
        std::fprintf(stderr, "broken: %s (last error: %s)\n", promise, rs_last_error());
        std::abort();
    }
}

inline std::vector<std::string> words(const char *text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

inline std::vector<const rs_kem *> on_every_backend(const std::string &scheme) {
    std::vector<const rs_kem *> kems;
    for (const std::string &backend : words(rs_backends())) {
        require(rs_kem_find(scheme.c_str(), backend.c_str(), &kems.emplace_back()) == RS_OK,
                "a listed scheme is found");
    }
    return kems;
}

// The buffers of `count` whole exchanges. Coins follow from `seed`.
struct Exchange {
    Exchange(const rs_kem *scheme, size_t rows, uint8_t seed)
        : kem(scheme), count(rows), keygen_coins(rows * rs_kem_keygen_coin_bytes(kem)),
          encapsulate_coins(rows * rs_kem_encapsulate_coin_bytes(kem)),
          public_keys(rows * rs_kem_public_key_bytes(kem)),
          private_keys(rows * rs_kem_private_key_bytes(kem)),
          ciphertexts(rows * rs_kem_ciphertext_bytes(kem)),
          sent(rows * rs_kem_shared_secret_bytes(kem)), received(sent.size()) {
        draw_coins(seed);
    }

    void draw_coins(uint8_t seed) {
        const uint8_t label[2] = {seed, 0};
        rs_shake256(keygen_coins.data(), keygen_coins.size(), label, 1);
        rs_shake256(encapsulate_coins.data(), encapsulate_coins.size(), label, 2);
    }

    void keygen() {
        require(rs_kem_keygen(kem, public_keys.data(), private_keys.data(), keygen_coins.data(),
                              count) == RS_OK,
                "keygen succeeds");
    }

    // key_count is `count`, or 1 to use the first key for all rows.
    void encapsulate(size_t key_count) {
        require(rs_kem_encapsulate(kem, ciphertexts.data(), sent.data(), public_keys.data(),
                                   public_keys.size() / count, key_count, encapsulate_coins.data(),
                                   count) == RS_OK,
                "encapsulate succeeds");
    }

    void decapsulate(const Bytes &keys, size_t key_count) {
        require(rs_kem_decapsulate(kem, received.data(), keys.data(), keys.size() / count,
                                   key_count, ciphertexts.data(), ciphertexts.size() / count,
                                   count) == RS_OK,
                "decapsulate succeeds");
    }

    // The private keys, and their seeds if the scheme takes those too.
    std::vector<Bytes *> private_forms() {
        if (rs_kem_seed_bytes(kem) == 0) {
            return {&private_keys};
        }
        return {&private_keys, &keygen_coins};
    }

    const rs_kem *kem;
    size_t count;
    Bytes keygen_coins, encapsulate_coins, public_keys, private_keys, ciphertexts, sent, received;
};

} // namespace ringspark::checks
