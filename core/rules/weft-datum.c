#include "core/rules/weft-datum.h"

#include <math.h>

#include "core/base/weft-real.h"
#include "core/base/weft-text.h"

static WeftDatum
from_integer (const WeftValue *value)
{
  const GArray *labels = value->type->labels;

  for (guint i = 0; labels != NULL && !value->type->labels_are_bits && i < labels->len; i++)
    {
      const WeftLabel *label = &g_array_index (labels, WeftLabel, i);

      if (weft_type_label_applies (value->type, label, value->u))
        return (WeftDatum){ WEFT_DATUM_NUMBER, value->s, label->name, strlen (label->name) };
    }
  return (WeftDatum){ WEFT_DATUM_NUMBER, value->s,
                      .is_hex =
                          value->type->base == 16 && (value->s >= 0 || value->type->bits == 64) };
}

WeftDatum
weft_datum_from_real (double real)
{
  if (!isfinite (real))
    return (WeftDatum){ WEFT_DATUM_NONE };
  if (real == floor (real) && fabs (real) < 0x1p63)
    return weft_datum_from_number ((gint64) real);
  return (WeftDatum){ WEFT_DATUM_REAL, (gint64) weft_real_pack (real) };
}

WeftDatum
weft_datum_from_value (const WeftValue *value)
{
  WeftTypeKind kind = value != NULL ? value->type->kind : WEFT_TYPE_OPTIONAL;

  if (kind == WEFT_TYPE_BOOLEAN
      || (kind == WEFT_TYPE_INTEGER && !weft_type_is_wide_integer (value->type)))
    return from_integer (value);
  if (kind == WEFT_TYPE_REAL)
    return weft_datum_from_real (value->type->bits == 32 && value->real != floor (value->real)
                                     ? weft_real_shorten_float (value->real)
                                     : value->real);
  if (kind == WEFT_TYPE_STRING || kind == WEFT_TYPE_TEXT || kind == WEFT_TYPE_BLOB)
    return (WeftDatum){ WEFT_DATUM_TEXT, 0, value->length > 0 ? (const char *) value->bytes : "",
                        value->length };
  return (WeftDatum){ WEFT_DATUM_NONE };
}

static double
to_real (WeftDatum self)
{
  return self.kind == WEFT_DATUM_REAL ? weft_real_unpack (self.number) : (double) self.number;
}

WeftDatum
weft_datum_add (WeftDatum a, int sign, WeftDatum b)
{
  if (a.kind == WEFT_DATUM_REAL || b.kind == WEFT_DATUM_REAL)
    return weft_datum_from_real (to_real (a) + sign * to_real (b));
  return weft_datum_from_number ((gint64) ((guint64) a.number + sign * (guint64) b.number));
}

gboolean
weft_datum_equal (WeftDatum a, WeftDatum b)
{
  if (a.kind != WEFT_DATUM_TEXT && b.kind != WEFT_DATUM_TEXT)
    return a.kind == b.kind && a.number == b.number;
  return a.text != NULL && b.text != NULL && a.length == b.length
         && memcmp (a.text, b.text, a.length) == 0;
}

guint64
weft_datum_hash (WeftDatum self)
{
  /* FNV-1a, as GLib has no hash of 64 bits. */
  guint64 hash = G_GUINT64_CONSTANT (0xcbf29ce484222325);

  if (self.kind != WEFT_DATUM_TEXT)
    return self.number;
  for (gsize i = 0; i < self.length; i++)
    hash = (hash ^ (guint8) self.text[i]) * G_GUINT64_CONSTANT (0x100000001b3);
  return hash;
}

void
weft_datum_append (WeftDatum self, GString *out)
{
  if (self.text != NULL)
    weft_text_append (out, self.text, (gssize) self.length, WEFT_ESCAPE_LINE);
  else if (self.is_hex)
    weft_text_append_in_base (out, self.number, 16);
  else if (self.kind == WEFT_DATUM_NUMBER)
    weft_text_append_signed (out, self.number);
  else if (self.kind == WEFT_DATUM_REAL)
    weft_text_append_real (out, to_real (self));
}
