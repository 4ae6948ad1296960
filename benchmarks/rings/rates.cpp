// Loops of instructions that wait for nothing, to find how fast this CPU issues each kind.
// Each function runs 12 * rounds instructions.
#include <cstddef>

#define VECTOR(instruction) instruction " %%ymm0, %%ymm0, %%ymm1\n"
#define LOOP(name, repeats, instructions)                                                          \
    extern "C" void name(size_t rounds) {                                                          \
        asm volatile("vpxor %%ymm0, %%ymm0, %%ymm0\n"                                              \
                     ".p2align 6\n"                                                                \
                     "1: .rept " #repeats "\n" instructions ".endr\n"                              \
                     "dec %0; jnz 1b\n"                                                            \
                     "vzeroupper"                                                                  \
                     : "+r"(rounds)                                                                \
                     :                                                                             \
                     : "cc", "rax", "xmm0", "xmm1");                                               \
    }

LOOP(integer_multiply, 12, VECTOR("vpmullw"))
LOOP(integer_mixed, 6, VECTOR("vpmullw") VECTOR("vpaddw"))
LOOP(i32_multiply, 4, VECTOR("vpmulld") VECTOR("vpmulld") VECTOR("vmulps"))
LOOP(i32_mixed, 6, VECTOR("vmulps") VECTOR("vpaddd"))
LOOP(double_multiply, 12, VECTOR("vmulpd"))
LOOP(double_mixed, 6, VECTOR("vmulpd") VECTOR("vaddpd"))
LOOP(word_multiply, 12, "imul $7, %0, %%rax\n")
