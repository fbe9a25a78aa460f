/* Makes text from a trace or a user fit to show, and builds text quickly. Any thread may call these
 * functions. A `length` of -1 means that the text ends at a zero byte. */
#pragma once

#include <glib.h>
#include <string.h>

/* Valid UTF-8: each bad byte becomes U+FFFD. */
char *weft_text_valid (const char *text, gssize length);
/* Valid UTF-8 on one line, which a terminal or a label shows as it is: control characters and those
 * that reorder text become escapes such as \n, \x1b and \u202e. */
char *weft_text_line (const char *text, gssize length);
/* The same, but line feeds and tabs stay. */
char *weft_text_safe (const char *text, gssize length);

typedef enum
{
  WEFT_ESCAPE_NONE,   /* as weft_text_valid() */
  WEFT_ESCAPE_SAFE,   /* as weft_text_safe() */
  WEFT_ESCAPE_LINE,   /* as weft_text_line() */
  WEFT_ESCAPE_QUOTED, /* a line in double quotes, with \" and \\ */
  WEFT_ESCAPE_JSON,   /* a JSON string, with its quotes */
} WeftEscape;

void weft_text_append (GString *out, const char *text, gssize length, WeftEscape escape);
/* Appends `text` only if it is printable ASCII without a comma or a double quote. */
gboolean weft_text_append_if_bare (GString *out, const char *text);
/* The terminal columns that valid UTF-8 takes. */
gsize weft_text_width (const char *text);

void weft_text_append_unsigned (GString *out, guint64 value);
void weft_text_append_signed (GString *out, gint64 value);
/* With the prefix 0b, 0o or 0x if `base` is 2, 8 or 16. */
void weft_text_append_in_base (GString *out, guint64 value, guint base);
/* Two hexadecimal digits for each byte. */
void weft_text_append_hex (GString *out, const guint8 *bytes, gsize length);
/* As seconds with nine decimals. */
void weft_text_append_seconds (GString *out, gint64 ns);
/* Few digits that read back as the same double; or nan, inf or -inf. */
void weft_text_append_real (GString *out, double value);

/* Lengthens `out`, and returns the new bytes to fill in. */
static inline char *
weft_text_extend (GString *out, gsize length)
{
  gsize start = out->len;

  if (G_UNLIKELY (start + length >= out->allocated_len))
    g_string_set_size (out, start + length);
  out->len = start + length;
  out->str[out->len] = '\0';
  return out->str + start;
}

/* g_string_append_len() without the call. */
static inline void
weft_text_put (GString *out, const char *bytes, gsize length)
{
  memcpy (weft_text_extend (out, length), bytes, length);
}

static inline void
weft_text_puts (GString *out, const char *text)
{
  weft_text_put (out, text, strlen (text));
}
