#include "core/base/weft-text.h"

#include <math.h>

#include "core/base/weft-time.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

#define EIGHT_DIGITS G_GUINT64_CONSTANT (100000000)
#define EACH_BYTE(byte) (G_GUINT64_CONSTANT (0x0101010101010101) * (byte))

static const char hex_digits[] = "0123456789abcdef";

/* Whether all eight bytes are printable ASCII, and none is a quote or `special`. Each term sets the
 * top bit of a byte that is not. */
static inline gboolean
are_plain (guint64 bytes, char special)
{
  return ((bytes | (bytes - EACH_BYTE (' ')) | (bytes + EACH_BYTE (1))
           | ((bytes ^ EACH_BYTE ('"')) - EACH_BYTE (1))
           | ((bytes ^ EACH_BYTE (special)) - EACH_BYTE (1)))
          & EACH_BYTE (0x80))
         == 0;
}

/* Copies text in which nothing needs care, as is nearly all. Short pieces overlap, to save loops.
 */
static inline gboolean
copy_if_plain (char *to, const char *text, gsize length, char special)
{
  guint32 ends[2];
  guint64 bytes;

  if (length < sizeof ends[0])
    {
      bytes = EACH_BYTE (' ');
      for (gsize i = 0; i < length; i++)
        bytes = bytes << 8 | (guchar) (to[i] = text[i]);
      return are_plain (bytes, special);
    }
  if (length < sizeof bytes)
    {
      memcpy (to, memcpy (&ends[0], text, 4), 4);
      memcpy (to + length - 4, memcpy (&ends[1], text + length - 4, 4), 4);
      return are_plain ((guint64) ends[0] << 32 | ends[1], special);
    }
  for (gsize done = 0; done < length; done += sizeof bytes)
    {
      gsize at = MIN (done, length - sizeof bytes);

      memcpy (to + at, memcpy (&bytes, text + at, sizeof bytes), sizeof bytes);
      if (!are_plain (bytes, special))
        return FALSE;
    }
  return TRUE;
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

G_GNUC_NO_INLINE static void
append_with_care (GString *out, const char *text, const char *end, WeftEscape escape)
{
  while (text < end)
    text = append_character (out, text, end, escape);
  if (escape >= WEFT_ESCAPE_QUOTED)
    weft_text_puts (out, "\"");
}

void
weft_text_append (GString *out, const char *text, gssize length, WeftEscape escape)
{
  gsize size = length < 0 ? strlen (text) : (gsize) length;
  gsize quote = escape >= WEFT_ESCAPE_QUOTED;
  char *to = weft_text_extend (out, size + 2 * quote);

  if (quote)
    to[0] = to[size + 1] = '"';
  if (G_UNLIKELY (!copy_if_plain (to + quote, text, size, '\\')))
    append_with_care (g_string_truncate (out, to + quote - out->str), text, text + size, escape);
}

gboolean
weft_text_append_if_bare (GString *out, const char *text)
{
  gsize length = strlen (text);

  if (G_LIKELY (copy_if_plain (weft_text_extend (out, length), text, length, ',')))
    return TRUE;
  g_string_truncate (out, out->len - length);
  return FALSE;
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

/* Its eight digits, the first in the lowest byte. Each step halves all groups of digits at once;
 * the products are quotients by 100 and by 10. */
static inline guint64
split_digits (guint32 value)
{
  guint64 groups = value / 10000 | (guint64) (value % 10000) << 32;
  guint64 high = groups * 10486 >> 20 & G_GUINT64_CONSTANT (0x0000007f0000007f);

  groups = high | (groups - high * 100) << 16;
  high = groups * 103 >> 10 & G_GUINT64_CONSTANT (0x000f000f000f000f);
  return high | (groups - high * 10) << 8;
}

/* Writes eight bytes at `to`, and returns the end of the digits among them. */
static inline char *
put_digits (char *to, guint32 value, gboolean keep_zeros)
{
  guint64 digits = split_digits (value);
  guint n_zeros = keep_zeros ? 0 : __builtin_ctzll (digits | G_GUINT64_CONSTANT (1) << 56) / 8;

  digits = GUINT64_TO_LE ((digits | EACH_BYTE ('0')) >> 8 * n_zeros);
  memcpy (to, &digits, sizeof digits);
  return to + 8 - n_zeros;
}

void
weft_text_append_unsigned (GString *out, guint64 value)
{
  char *to = weft_text_extend (out, 32);

  if (value < 10)
    *to++ = (char) ('0' + value);
  else if (value < EIGHT_DIGITS)
    to = put_digits (to, value, FALSE);
  else
    {
      guint64 high = value / EIGHT_DIGITS;

      if (high >= EIGHT_DIGITS)
        to = put_digits (put_digits (to, high / EIGHT_DIGITS, FALSE), high % EIGHT_DIGITS, TRUE);
      else
        to = put_digits (to, high, FALSE);
      to = put_digits (to, value % EIGHT_DIGITS, TRUE);
    }
  *to = '\0';
  out->len = to - out->str;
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
  char *to;

  weft_text_append_unsigned (out, magnitude / WEFT_NS_PER_SECOND);
  to = weft_text_extend (out, 10);
  to[0] = '.';
  to[1] = (char) ('0' + magnitude / EIGHT_DIGITS % 10);
  put_digits (to + 2, magnitude % EIGHT_DIGITS, TRUE);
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
