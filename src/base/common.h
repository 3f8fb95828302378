/* These small helpers serve every layer. */
#pragma once

#include <stddef.h>

#define TVBO_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Compiles a hot loop for several instruction sets, and picks one when the program starts. That is
 * before ThreadSanitizer has started, which would crash in it. For clang 14 to link it, the
 * function must be static, and no other such function may have its name. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define TVBO_VECTORIZED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define TVBO_VECTORIZED
#endif

static inline size_t tvbo_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t tvbo_max(size_t a, size_t b)
{
    return a > b ? a : b;
}
