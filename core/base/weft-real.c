#include "core/base/weft-real.h"

#include <math.h>

double
weft_real_shorten_float (double real)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  double shorter;

  if (!isfinite (real))
    return real;
  shorter = g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.7g", real), NULL);
  if ((float) shorter == (float) real)
    return shorter;
  return g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.9g", real), NULL);
}
