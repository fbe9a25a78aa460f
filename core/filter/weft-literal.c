#include "core/filter/weft-literal.h"

#include <math.h>

#include "core/base/weft-text.h"
#include "core/base/weft-time-text.h"

enum
{
  ANY_RUN = -1,
  ANY_CHARACTER = -2,
};

static void
add_symbol (GArray *pattern, gint16 symbol)
{
  g_array_append_val (pattern, symbol);
}

/* `p` is at a backslash. One that starts no escape stands for itself, as in a Windows path. */
static const char *
read_escape (const char *p, GString *text)
{
  static const char names[] = "\\\"'*?nrt", meanings[] = "\\\"'*?\n\r\t";
  const char *name = p[1] != '\0' ? strchr (names, p[1]) : NULL;
  guint n_digits = p[1] == 'x' ? 2 : p[1] == 'u' ? 4 : 0;
  gunichar code = 0;

  if (name != NULL)
    {
      g_string_append_c (text, meanings[name - names]);
      return p + 2;
    }
  if (n_digits == 0 || strspn (p + 2, "0123456789abcdefABCDEF") < n_digits)
    {
      g_string_append_c (text, '\\');
      return p + 1;
    }
  for (guint i = 0; i < n_digits; i++)
    code = code << 4 | g_ascii_xdigit_value (p[2 + i]);
  if (n_digits == 2)
    g_string_append_c (text, (char) code);
  else
    g_string_append_unichar (text, code);
  return p + 2 + n_digits;
}

static void
read_text (WeftLiteral *self, const char *p)
{
  g_string_truncate (self->text, 0);
  g_array_set_size (self->pattern, 0);
  while (*p != '\0')
    {
      gsize start = self->text->len;
      gint16 wildcard = *p == '*' ? ANY_RUN : *p == '?' ? ANY_CHARACTER : 0;

      if (*p == '\\')
        p = read_escape (p, self->text);
      else
        g_string_append_c (self->text, *p++);

      self->has_wildcards |= wildcard != 0;
      for (gsize i = start; i < self->text->len; i++)
        add_symbol (self->pattern,
                    (gint16) (wildcard != 0 ? wildcard : (guchar) self->text->str[i]));
    }
}

static gboolean
read_integer (const char *p, WeftWide *value)
{
  gboolean negative = *p == '-';
  int base = 10;

  p += *p == '-' || *p == '+';
  if (p[0] == '0' && p[1] != '\0' && strchr ("xXoObB", p[1]) != NULL)
    {
      base = g_ascii_tolower (p[1]) == 'x' ? 16 : g_ascii_tolower (p[1]) == 'o' ? 8 : 2;
      p += 2;
    }
  *value = 0;
  do
    {
      int digit = g_ascii_xdigit_value (*p);

      if (digit < 0 || digit >= base || *value >> 120 != 0)
        return FALSE;
      *value = *value * base + digit;
    }
  while (*++p != '\0');
  *value = negative ? -*value : *value;
  return TRUE;
}

void
weft_literal_set_integer (WeftLiteral *self, WeftWide value)
{
  self->is_number = self->is_integer = TRUE;
  self->integer = value;
  self->real = (double) value;
}

static void
read_number (WeftLiteral *self, gboolean quoted)
{
  const char *source = self->source;
  WeftWide integer;
  gint64 ns;
  char *end;

  self->real = g_ascii_strtod (source, &end);
  if (read_integer (source, &integer))
    weft_literal_set_integer (self, integer);
  else if (end > source && *end == '\0')
    self->is_number = TRUE;
  else if (end > source && weft_duration_parse (source, &ns, NULL))
    weft_literal_set_integer (self, ns);
  else if (!quoted && (g_str_equal (source, "true") || g_str_equal (source, "false")))
    weft_literal_set_integer (self, *source == 't');
}

WeftLiteral *
weft_literal_new (const char *source, gsize length, gboolean quoted)
{
  WeftLiteral *self = g_new0 (WeftLiteral, 1);

  self->source = g_strndup (source, length);
  self->text = g_string_new (NULL);
  self->pattern = g_array_new (FALSE, FALSE, sizeof (gint16));
  read_text (self, self->source);
  read_number (self, quoted);
  return self;
}

void
weft_literal_free (WeftLiteral *self)
{
  g_free (self->source);
  g_string_free (self->text, TRUE);
  g_array_unref (self->pattern);
  g_clear_pointer (&self->regex, g_regex_unref);
  g_free (self);
}

gboolean
weft_literal_prepare_regex (WeftLiteral *self, GError **error)
{
  self->regex = g_regex_new (self->source, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, error);
  return self->regex != NULL;
}

void
weft_literal_prepare_search (WeftLiteral *self)
{
  g_autofree char *folded = g_utf8_casefold (self->source, -1);
  g_autofree char *anywhere = g_strconcat ("*", folded, NULL);

  read_text (self, anywhere);
  add_symbol (self->pattern, ANY_RUN);
  self->is_ascii = g_str_is_ascii (self->source);
}

/* Goes back only to the latest star, so the cost is at most the product of the lengths. */
static inline gboolean
match_pattern (const GArray *pattern, const char *text, gsize length, gboolean fold)
{
  const gint16 *symbol = (const gint16 *) pattern->data, *last = symbol + pattern->len;
  const gint16 *after_star = NULL;
  gsize at = 0, retry = 0;

  while (at < length)
    {
      guchar byte = text[at];

      if (fold && byte >= 'A' && byte <= 'Z')
        byte += 'a' - 'A';
      if (symbol < last && *symbol == ANY_RUN)
        {
          if ((after_star = ++symbol) == last)
            return TRUE;
          retry = at;
        }
      else if (symbol < last && *symbol == ANY_CHARACTER)
        {
          for (symbol++, at++; at < length && (text[at] & 0xc0) == 0x80;)
            at++;
        }
      else if (symbol < last && *symbol == byte)
        symbol++, at++;
      else if (after_star != NULL)
        symbol = after_star, at = ++retry;
      else
        return FALSE;
    }
  while (symbol < last && *symbol == ANY_RUN)
    symbol++;
  return symbol == last;
}

static gboolean
match_regex (const GRegex *regex, const char *text, gsize length)
{
  g_autofree char *valid = weft_text_valid (text, (gssize) length);

  return g_regex_match (regex, valid, G_REGEX_MATCH_DEFAULT, NULL);
}

gboolean
weft_literal_test_text (const WeftLiteral *self,
                        WeftRelation relation,
                        const char *text,
                        gsize length)
{
  int order;

  if (relation == WEFT_MATCHES)
    return match_regex (self->regex, text, length);
  if (self->has_wildcards && relation <= WEFT_UNEQUAL)
    return match_pattern (self->pattern, text, length, FALSE) == (relation == WEFT_EQUAL);

  order = length > 0 ? memcmp (text, self->text->str, MIN (length, self->text->len)) : 0;
  if (order == 0)
    order = (length > self->text->len) - (length < self->text->len);
  return weft_relation_holds (relation, CLAMP (order, -1, 1));
}

gboolean
weft_literal_test_real (const WeftLiteral *self, WeftRelation relation, double value, guint bits)
{
  /* 0.1 must equal the float that is shown as 0.1. */
  double other = bits == 32 ? (float) self->real : self->real;

  if (!self->is_number)
    return relation == WEFT_UNEQUAL;
  if (isnan (value) || isnan (other))
    return relation == (isnan (value) && isnan (other) ? WEFT_EQUAL : WEFT_UNEQUAL);
  return weft_relation_holds (relation, (value > other) - (value < other));
}

gboolean
weft_literal_occurs_in (const WeftLiteral *self, const char *text, gsize length)
{
  g_autofree char *valid = NULL;
  g_autofree char *folded = NULL;

  if (G_LIKELY (self->is_ascii))
    return match_pattern (self->pattern, text, length, TRUE);

  valid = weft_text_valid (text, (gssize) length);
  folded = g_utf8_casefold (valid, -1);
  return match_pattern (self->pattern, folded, strlen (folded), FALSE);
}
