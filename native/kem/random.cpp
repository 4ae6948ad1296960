#include "kem/random.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <sys/random.h>

#include "kem/hash.h"
#include "kem/secret.h"
#include "ntt/error.h"

namespace ringspark {
namespace {

// The most that getentropy gives at once. Past it, stretching a key is the faster way too.
constexpr size_t most_direct_bytes = 256;

void system_random_bytes(void *out, size_t bytes) {
    if (getentropy(out, bytes) != 0) {
        throw Error(RS_ERR_RANDOMNESS, "the operating system gave no random bytes: " +
                                           std::generic_category().message(errno));
    }
}

} // namespace

void random_bytes(Backend backend, uint8_t *out, size_t bytes) {
    if (bytes <= most_direct_bytes) {
        system_random_bytes(out, bytes);
        return;
    }
    // Quarter i of the output is SHAKE256(key, i), so that the four run side by side.
    static constexpr std::array<uint8_t, 4> labels{0, 1, 2, 3};
    std::array<uint8_t, 32> key;
    system_random_bytes(key.data(), key.size());
    std::array<HashJob, labels.size()> jobs;
    const size_t quarter = (bytes + 3) / 4;
    for (size_t i = 0; i < jobs.size(); ++i) {
        const size_t share = std::min(quarter, bytes - i * quarter);
        jobs[i] = {shake256, out + i * quarter, share, {key.data(), key.size()}, {&labels[i], 1}};
    }
    RS_ON_BACKEND(backend, hash_all)(jobs.data(), jobs.size());
    wipe(key.data(), key.size());
    wipe_stack(hash_stack_bytes);
}

} // namespace ringspark
