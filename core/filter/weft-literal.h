/* A value in a filter, in every sense that it has: "10" is a number and also text. Private to the
 * filter. Once it is prepared, any thread may compare with it. */
#pragma once

#include <glib.h>

typedef __int128 WeftWide;

typedef enum
{
  WEFT_EQUAL,
  WEFT_UNEQUAL,
  WEFT_LESS,
  WEFT_AT_MOST,
  WEFT_GREATER,
  WEFT_AT_LEAST,
  WEFT_MATCHES,
} WeftRelation;

typedef struct
{
  char *source;  /* as written, without quotes */
  guint offset;  /* bytes into the filter */
  GString *text; /* with its escapes resolved */
  gboolean is_number;
  gboolean is_integer;
  WeftWide integer;
  double real;

  /* Private. */
  GArray *pattern; /* gint16: bytes and wildcards */
  gboolean has_wildcards;
  gboolean is_ascii;
  GRegex *regex;
} WeftLiteral;

WeftLiteral *weft_literal_new (const char *source, gsize length, gboolean quoted);
void weft_literal_free (WeftLiteral *self);
void weft_literal_set_integer (WeftLiteral *self, WeftWide value);
/* For WEFT_MATCHES. */
gboolean weft_literal_prepare_regex (WeftLiteral *self, GError **error);
/* For weft_literal_occurs_in(). */
void weft_literal_prepare_search (WeftLiteral *self);

/* Whether the value on the left stands in `relation` to the literal. */
gboolean weft_literal_test_text (const WeftLiteral *self,
                                 WeftRelation relation,
                                 const char *text,
                                 gsize length);
gboolean
weft_literal_test_real (const WeftLiteral *self, WeftRelation relation, double value, guint bits);
/* In any letter case. */
gboolean weft_literal_occurs_in (const WeftLiteral *self, const char *text, gsize length);

/* `order` is -1, 0 or 1. */
static inline gboolean
weft_relation_holds (WeftRelation relation, int order)
{
  static const guint8 accepted[] = { 2, 5, 1, 3, 4, 6, 0 }; /* bits: less, equal, greater */

  return accepted[relation] >> (order + 1) & 1;
}

static inline gboolean
weft_literal_test_integer (const WeftLiteral *self, WeftRelation relation, WeftWide value)
{
  if (G_UNLIKELY (!self->is_integer))
    return weft_literal_test_real (self, relation, (double) value, 64);
  return weft_relation_holds (relation, (value > self->integer) - (value < self->integer));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftLiteral, weft_literal_free)
