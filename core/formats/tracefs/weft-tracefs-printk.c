/* trace_printk() stores only its arguments, as the kernel's vbin_printf() packs them. */
#include "core/formats/tracefs/weft-tracefs-private.h"

#define MAX_WIDTH 256
#define MAX_MESSAGE_BYTES 4096

typedef struct
{
  const WeftTracefsEvents *set;
  WeftTracefsInput input;
  GString *out;
} Message;

/* Each is aligned on its size, or on four bytes at most. */
static guint64
take_number (Message *self, guint size)
{
  guint align = MIN (size, 4);

  self->input.offset = (self->input.offset + align - 1) / align * align;
  return weft_tracefs_input_read_number (&self->input, size);
}

/* A width or a precision, or -1. */
static int
take_count (Message *self, const char **format)
{
  guint64 count;

  if (**format == '*')
    {
      (*format)++;
      count = take_number (self, 4);
    }
  else if (g_ascii_isdigit (**format))
    count = g_ascii_strtoull (*format, (char **) format, 10);
  else
    return -1;
  return (int) MIN (count, MAX_WIDTH);
}

static guint
take_size (const Message *self, const char **format)
{
  const char *letters = *format;

  *format += strspn (letters, "hlLzZt");
  if (*format == letters)
    return *letters == 'c' ? 1 : 4;
  if (*letters == 'h')
    return letters[1] == 'h' ? 1 : 2;
  return *letters == 'L' || letters[1] == 'l' ? 8 : self->set->long_size;
}

/* What a pointer's extension would follow, the kernel has already turned into a string. */
static char *
take_pointer (Message *self, char extension)
{
  guint64 address, start;
  const char *name;

  if (g_ascii_isalnum (extension) && strchr ("sSfFxKe", extension) == NULL)
    return weft_tracefs_input_read_string (&self->input);

  address = take_number (self, self->set->long_size);
  name = weft_kallsyms_find (self->set->kallsyms, address, &start);
  if (name == NULL || extension == '\0' || strchr ("sSfF", extension) == NULL)
    return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", address);
  return g_ascii_islower (extension)
             ? g_strdup (name)
             : g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", name, address - start);
}

static char *
take_integer (Message *self, char conversion, guint size, gboolean has_prefix, int precision)
{
  guint64 number = take_number (self, size);
  guint spare_bits = 64 - size * 8;

  switch (conversion)
    {
    case 'c':
      return g_strnfill (1, (char) number);
    case 'd':
    case 'i':
      return g_strdup_printf ("%.*" G_GINT64_FORMAT, precision,
                              (gint64) (number << spare_bits) >> spare_bits);
    case 'o':
      return g_strdup_printf ("%s%.*" G_GINT64_MODIFIER "o", has_prefix ? "0" : "", precision,
                              number);
    case 'x':
      return g_strdup_printf ("%s%.*" G_GINT64_MODIFIER "x", has_prefix ? "0x" : "", precision,
                              number);
    case 'X':
      return g_strdup_printf ("%s%.*" G_GINT64_MODIFIER "X", has_prefix ? "0X" : "", precision,
                              number);
    default:
      self->input.failed |= conversion != 'u';
      return g_strdup_printf ("%.*" G_GUINT64_FORMAT, precision, number);
    }
}

/* `format` follows a percent sign. Returns what follows the conversion. */
static const char *
convert (Message *self, const char *format)
{
  g_autofree char *flags = g_strndup (format, strspn (format, "-+ #0"));
  g_autofree char *text = NULL;
  int width, precision = -1;
  guint size;
  char conversion;

  format += strlen (flags);
  width = take_count (self, &format);
  width = MAX (width, 0);
  if (*format == '.')
    {
      format++;
      precision = take_count (self, &format);
    }
  size = take_size (self, &format);
  conversion = *format;
  format += conversion != '\0';

  if (conversion == '%')
    text = g_strdup ("%");
  else if (conversion == 's')
    text = weft_tracefs_input_read_string (&self->input);
  else if (conversion == 'p')
    for (text = take_pointer (self, *format); g_ascii_isalnum (*format);)
      format++;
  else
    text = take_integer (self, conversion, size, strchr (flags, '#') != NULL,
                         strchr (flags, '0') != NULL ? MAX (width, precision) : precision);
  if (!self->input.failed)
    g_string_append_printf (self->out, "%*.*s", strchr (flags, '-') != NULL ? -width : width,
                            conversion == 's' ? precision : -1, text);
  return format;
}

char *
weft_tracefs_format_message (const WeftTracefsEvents *set,
                             guint64 format_address,
                             const guint8 *arguments,
                             gsize size)
{
  const char *format = g_hash_table_lookup (set->strings, &format_address);
  Message self = { set, { NULL, arguments, 0, size, set->big_endian }, g_string_new (NULL) };

  while (format != NULL && *format != '\0' && !self.input.failed
         && self.out->len < MAX_MESSAGE_BYTES)
    if (*format == '%')
      format = convert (&self, format + 1);
    else
      g_string_append_c (self.out, *format++);
  return g_strchomp (g_string_free (self.out, FALSE));
}
