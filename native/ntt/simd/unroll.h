// Kernels keep small arrays of vectors in registers, which takes full inlining and unrolling.
// Debug builds leave both out: with sanitizers they would take minutes to compile.
#pragma once

#ifdef NDEBUG
#define RS_INLINE inline __attribute__((always_inline))
#define RS_UNROLL _Pragma("GCC unroll 64")
#else
#define RS_INLINE inline
#define RS_UNROLL
#endif
