#include "kem/hash.h"

#include <cstdlib>
#include <string_view>

namespace ringspark {

bool keccak_uses_avx512() {
#ifdef __x86_64__
    static const bool uses = [] {
        const char *setting = std::getenv("RINGSPARK_AVX512"); // NOLINT(concurrency-mt-unsafe)
        const bool refused = setting != nullptr && std::string_view(setting) == "0";
        return !refused && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl");
    }();
    return uses;
#else
    return false;
#endif
}

} // namespace ringspark
