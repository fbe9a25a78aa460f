#include "base/weft-text-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/weft-error.h"
#include "base/weft-limits.h"

/* Without a mark, the zeros around the first characters tell: these files start in ASCII. */
static const char *
find_wide_charset (const guint8 *b, gsize length)
{
  if (length < 4)
    return length == 2 && b[0] == 0xff && b[1] == 0xfe ? "UTF-16LE" : NULL;
  if (b[0] != 0 && b[2] == 0 && b[3] == 0 && (b[1] == 0 || (b[0] == 0xff && b[1] == 0xfe)))
    return "UTF-32LE";
  if (b[0] == 0 && b[1] == 0 && b[3] != 0)
    return "UTF-32BE";
  if ((b[0] == 0xff && b[1] == 0xfe) || (b[0] != 0 && b[1] == 0 && b[3] == 0))
    return "UTF-16LE";
  if ((b[0] == 0xfe && b[1] == 0xff) || (b[0] == 0 && b[1] != 0 && b[2] == 0))
    return "UTF-16BE";
  return NULL;
}

static gunichar
from_windows_1252 (guint8 byte)
{
  static const guint16 from_0x80[32] = {
    0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
    0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
    0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178,
  };

  return byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
}

GString *
weft_text_decode (const void *bytes, gsize length)
{
  const char *charset = find_wide_charset (bytes, length);
  gsize narrow_length = 0;
  g_autofree char *narrow = charset != NULL ? g_convert (bytes, (gssize) length, "UTF-8", charset,
                                                         NULL, &narrow_length, NULL)
                                            : NULL;
  const char *at = narrow != NULL ? narrow : bytes;
  const char *end = at + (narrow != NULL ? narrow_length : length);
  GString *text = g_string_sized_new (end - at);

  if (end - at >= 3 && memcmp (at, "\xef\xbb\xbf", 3) == 0)
    at += 3;

  while (at < end)
    {
      gunichar c;

      if (*at == '\r')
        {
          g_string_append_c (text, '\n');
          at += at + 1 < end && at[1] == '\n' ? 2 : 1;
        }
      else if ((guint8) *at < 0x80)
        g_string_append_c (text, *at++);
      else if (g_unichar_validate (c = g_utf8_get_char_validated (at, end - at)))
        {
          g_string_append_unichar (text, c);
          at = g_utf8_next_char (at);
        }
      else
        g_string_append_unichar (text, from_windows_1252 (*at++));
    }
  return text;
}

static GString *
read_open_file (int fd, const char *name, GError **error)
{
  g_autofree char *bytes = NULL;
  struct stat status;
  gssize got = 0;
  gsize length = 0;

  if (fstat (fd, &status) != 0 || !S_ISREG (status.st_mode))
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_METADATA, _ ("%s is not a regular file"), name);
      return NULL;
    }
  if ((guint64) status.st_size > WEFT_MAX_METADATA_BYTES)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_LIMIT, _ ("%s is larger than the limit of %u MiB"),
                   name, (guint) (WEFT_MAX_METADATA_BYTES / WEFT_MIB));
      return NULL;
    }

  bytes = g_malloc (status.st_size + 1);
  while ((got = read (fd, bytes + length, status.st_size - length)) > 0)
    length += got;
  if (got == 0)
    return weft_text_decode (bytes, length);

  g_set_error (error, WEFT_ERROR, WEFT_ERROR_METADATA, _ ("Cannot read %s: %s"), name,
               g_strerror (errno));
  return NULL;
}

GString *
weft_text_file_read (const char *path, const char *name, GError **error)
{
  /* Opening a pipe would wait for its writer. */
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  int cause = errno;
  GString *text;

  if (fd < 0)
    {
      g_set_error (error, WEFT_ERROR,
                   cause == ENOENT || cause == ENOTDIR ? WEFT_ERROR_NOT_FOUND : WEFT_ERROR_METADATA,
                   _ ("Cannot read %s: %s"), name, g_strerror (cause));
      return NULL;
    }
  text = read_open_file (fd, name, error);
  close (fd);
  return text;
}
