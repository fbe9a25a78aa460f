/* Real numbers where whole ones are kept, and as people read them. Any thread may call. */
#pragma once

#include <glib.h>

typedef union
{
  double real;
  guint64 bits;
} WeftRealBits;

/* Its bytes in reverse, so that a round number is a small one and takes little room in a store. */
static inline guint64
weft_real_pack (double real)
{
  return __builtin_bswap64 ((WeftRealBits){ real }.bits);
}

static inline double
weft_real_unpack (guint64 packed)
{
  return (WeftRealBits){ .bits = __builtin_bswap64 (packed) }.real;
}

/* A float has fewer digits to tell than the double that holds it: this gives 0.1 for 0.1F. */
double weft_real_shorten_float (double real);
