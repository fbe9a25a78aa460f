/* What rules compute with, and what spans are keyed by: a number, a text, or nothing. */
#pragma once

#include "core/decode/weft-value.h"

typedef enum
{
  WEFT_DATUM_NONE,
  WEFT_DATUM_NUMBER,
  WEFT_DATUM_TEXT,
  WEFT_DATUM_REAL, /* never a whole number of 64 bits; `number` is from weft_real_pack() */
} WeftDatumKind;

typedef struct
{
  WeftDatumKind kind;
  gint64 number;
  const char *text; /* not owned, and not terminated; a number has one if it is an enum's */
  gsize length;
  gboolean is_hex; /* a number that the trace shows so */
} WeftDatum;

static inline WeftDatum
weft_datum_from_number (gint64 number)
{
  return (WeftDatum){ WEFT_DATUM_NUMBER, number };
}

/* What is not finite gives nothing. */
WeftDatum weft_datum_from_real (double real);
/* NULL and containers give nothing. */
WeftDatum weft_datum_from_value (const WeftValue *value);
/* The sum, or with a `sign` of -1 the difference. What is no number counts as 0. */
WeftDatum weft_datum_add (WeftDatum a, int sign, WeftDatum b);
/* An enum equals its number and its label. */
gboolean weft_datum_equal (WeftDatum a, WeftDatum b);
guint64 weft_datum_hash (WeftDatum self);
/* Appends its text if it has one, or else its number. */
void weft_datum_append (WeftDatum self, GString *out);
