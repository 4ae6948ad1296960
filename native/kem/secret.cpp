#include "kem/secret.h"

#include <cstring>

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#endif

namespace ringspark {

void wipe(void *memory, size_t bytes) {
    std::memset(memory, 0, bytes);
    __asm__ volatile("" : : "r"(memory) : "memory");
}

[[gnu::noinline]] void wipe_stack(size_t bytes) { wipe(__builtin_alloca(bytes), bytes); }

void declassify([[maybe_unused]] const void *memory, [[maybe_unused]] size_t bytes) {
#ifdef VALGRIND_MAKE_MEM_DEFINED
    VALGRIND_MAKE_MEM_DEFINED(memory, bytes);
#endif
}

} // namespace ringspark
