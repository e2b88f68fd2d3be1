/* HOT marks a function that a step spends much of its time in.
 *
 * With GCC on x86-64 it is compiled twice, with all that it calls in its file, and the loader picks the copy for AVX2
 * where there is that. The copy does the same arithmetic in fewer instructions, so its results are the same. The
 * sanitizers are not ready when the loader picks, so their builds have the portable copy alone. */
#ifndef GESTUS_MATH_HOT_H
#define GESTUS_MATH_HOT_H

#include <limits.h> /* for __GLIBC__ */

#if defined(__x86_64__) && defined(__GLIBC__) && defined(__OPTIMIZE__) && !defined(__clang__) &&                       \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && !defined(PLAIN_LANES)
#define HOT __attribute__((target_clones("avx2", "default"), flatten))
#else
#define HOT
#endif

#endif
