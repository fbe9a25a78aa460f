#include "base/weft-text.h"

#include <math.h>

#include "base/weft-time.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static const char hex_digits[] = "0123456789abcdef";

static inline gboolean
is_plain (guchar byte)
{
  return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\';
}

/* Controls, line separators, and the marks that reorder what follows them. */
static gboolean
is_control (gunichar c)
{
  return c < ' ' || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e)
         || (c >= 0x2066 && c <= 0x2069);
}

static gboolean
needs_escape (gunichar c, WeftEscape escape)
{
  if (c == '"' || c == '\\')
    return escape >= WEFT_ESCAPE_QUOTED;
  if (c == '\n' || c == '\t')
    return escape >= WEFT_ESCAPE_LINE;
  return escape != WEFT_ESCAPE_NONE && is_control (c);
}

static void
append_escaped (GString *out, gunichar c, WeftEscape escape)
{
  static const char named[] = "\"\\\n\r\t", names[] = "\"\\nrt";
  const char *found = c > 0 && c < 0x80 ? strchr (named, (int) c) : NULL;
  guint8 code[2] = { c >> 8, c & 0xff };
  gboolean one_byte = c < 0x80 && escape != WEFT_ESCAPE_JSON;

  weft_text_puts (out, "\\");
  weft_text_put (out, found != NULL ? &names[found - named] : one_byte ? "x" : "u", 1);
  if (found == NULL)
    weft_text_append_hex (out, code + one_byte, 2 - one_byte);
}

/* Returns what follows the character. */
static const char *
append_character (GString *out, const char *text, const char *end, WeftEscape escape)
{
  gunichar c = *text == '\0' ? 0 : g_utf8_get_char_validated (text, end - text);
  const char *next = g_utf8_next_char (text);

  if (c > 0x10ffff || (c == 0 && escape == WEFT_ESCAPE_NONE))
    {
      weft_text_puts (out, REPLACEMENT_CHARACTER);
      return text + 1;
    }
  if (needs_escape (c, escape))
    append_escaped (out, c, escape);
  else
    weft_text_put (out, text, next - text);
  return next;
}

void
weft_text_append (GString *out, const char *text, gssize length, WeftEscape escape)
{
  const char *end = text + (length < 0 ? strlen (text) : (gsize) length);

  if (escape >= WEFT_ESCAPE_QUOTED)
    weft_text_puts (out, "\"");
  while (text < end)
    {
      const char *run = text;

      while (text < end && is_plain (*text))
        text++;
      weft_text_put (out, run, text - run);
      if (text < end)
        text = append_character (out, text, end, escape);
    }
  if (escape >= WEFT_ESCAPE_QUOTED)
    weft_text_puts (out, "\"");
}

static char *
escape_text (const char *text, gssize length, WeftEscape escape)
{
  GString *out = g_string_new (NULL);

  weft_text_append (out, text, length, escape);
  return g_string_free (out, FALSE);
}

char *
weft_text_valid (const char *text, gssize length)
{
  return escape_text (text, length, WEFT_ESCAPE_NONE);
}

char *
weft_text_line (const char *text, gssize length)
{
  return escape_text (text, length, WEFT_ESCAPE_LINE);
}

char *
weft_text_safe (const char *text, gssize length)
{
  return escape_text (text, length, WEFT_ESCAPE_SAFE);
}

gsize
weft_text_width (const char *text)
{
  gsize width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = (guchar) *text < 0x80 ? (gunichar) *text : g_utf8_get_char (text);

      width += c < 0x80 ? 1 : g_unichar_iszerowidth (c) ? 0 : g_unichar_iswide (c) ? 2 : 1;
    }
  return width;
}

/* Fills `count` digits, two at a time. */
static inline void
fill_digits (char *digits, guint count, guint64 value)
{
  for (; count >= 2; count -= 2, value /= 100)
    {
      guint pair = value % 100;

      digits[count - 2] = (char) ('0' + pair / 10);
      digits[count - 1] = (char) ('0' + pair % 10);
    }
  if (count > 0)
    digits[0] = (char) ('0' + value);
}

void
weft_text_append_unsigned (GString *out, guint64 value)
{
  guint count = 1;

  for (guint64 power = 10; count < 20 && value >= power; power *= 10)
    count++;
  fill_digits (weft_text_extend (out, count), count, value);
}

/* Appends the sign, and returns the magnitude. */
static inline guint64
append_sign (GString *out, gint64 value)
{
  if (value >= 0)
    return value;
  weft_text_puts (out, "-");
  return -(guint64) value;
}

void
weft_text_append_signed (GString *out, gint64 value)
{
  weft_text_append_unsigned (out, append_sign (out, value));
}

void
weft_text_append_in_base (GString *out, guint64 value, guint base)
{
  guint shift = base == 2 ? 1 : base == 8 ? 3 : base == 16 ? 4 : 0;
  guint count;
  char *digits;

  if (shift == 0)
    {
      weft_text_append_unsigned (out, value);
      return;
    }
  weft_text_put (out, base == 2 ? "0b" : base == 8 ? "0o" : "0x", 2);
  count = (64 - __builtin_clzll (value | 1) + shift - 1) / shift;
  for (digits = weft_text_extend (out, count); count > 0; value >>= shift)
    digits[--count] = hex_digits[value & (base - 1)];
}

void
weft_text_append_hex (GString *out, const guint8 *bytes, gsize length)
{
  char *digits = weft_text_extend (out, 2 * length);

  for (gsize i = 0; i < length; i++)
    {
      digits[2 * i] = hex_digits[bytes[i] >> 4];
      digits[2 * i + 1] = hex_digits[bytes[i] & 0xf];
    }
}

void
weft_text_append_seconds (GString *out, gint64 ns)
{
  guint64 magnitude = append_sign (out, ns);

  weft_text_append_unsigned (out, magnitude / WEFT_NS_PER_SECOND);
  weft_text_puts (out, ".");
  fill_digits (weft_text_extend (out, 9), 9, magnitude % WEFT_NS_PER_SECOND);
}

void
weft_text_append_real (GString *out, double value)
{
  static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (!isfinite (value))
    {
      weft_text_puts (out, isnan (value) ? "nan" : value < 0 ? "-inf" : "inf");
      return;
    }
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, formats[i], value), NULL) == value)
      break;
  weft_text_puts (out, text);
  if (strpbrk (text, ".e") == NULL)
    weft_text_puts (out, ".0");
}
