#include "core/base/weft-text-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unistd.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-output.h"

/* In ICU's percent. Plain ASCII scores less, and reads the same either way. */
#define MIN_CONFIDENCE 30

/* ICU chooses among the Unicode encodings only. Its guesses at code pages go by letter frequencies,
 * which take a note in English for Latin-1 even where it is valid UTF-8. */
static const char *
ask_for_charset (const char *bytes, gsize length)
{
  UErrorCode status = U_ZERO_ERROR;
  UCharsetDetector *detector = ucsdet_open (&status);
  UEnumeration *names = ucsdet_getAllDetectableCharsets (detector, &status);
  const UCharsetMatch *match;
  const char *name;

  while ((name = uenum_next (names, NULL, &status)) != NULL)
    ucsdet_setDetectableCharset (detector, name, (UBool) g_str_has_prefix (name, "UTF"), &status);
  ucsdet_setText (detector, bytes, (int) length, &status);
  match = ucsdet_detect (detector, &status);
  name = match != NULL && ucsdet_getConfidence (match, &status) >= MIN_CONFIDENCE
             ? g_intern_string (ucsdet_getName (match, &status))
             : "windows-1252";
  uenum_close (names);
  ucsdet_close (detector);
  return name;
}

GString *
weft_text_convert (const void *bytes, gsize length, const char *charset)
{
  GString *text = g_string_sized_new (3 * length + 3);
  UErrorCode status = U_ZERO_ERROR;
  int n_bytes = ucnv_convert ("UTF-8", charset, text->str, (int) (3 * length + 3), bytes,
                              (int) length, &status);
  const char *end = text->str + n_bytes;
  char *out = text->str;

  for (const char *in = out + (g_str_has_prefix (out, "\xef\xbb\xbf") ? 3 : 0); in < end; in++)
    if (*in != '\r')
      *out++ = *in;
    else if (in[1] != '\n')
      *out++ = '\n';
  return g_string_set_size (text, out - text->str);
}

GString *
weft_text_decode (const void *bytes, gsize length)
{
  return weft_text_convert (bytes, length, ask_for_charset (bytes, length));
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
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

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
  weft_output_protect (path);
  text = read_open_file (fd, name, error);
  close (fd);
  return text;
}

static gunichar
straighten (gunichar c)
{
  if (c < 0x80)
    return c;
  if (g_utf8_strchr ("“”„‟«»″＂", -1, c) != NULL)
    return '"';
  if (g_utf8_strchr ("‘’‚‛′", -1, c) != NULL)
    return '\'';
  return g_unichar_isspace (c) || c == 0x200b || c == 0xfeff ? ' ' : c;
}

/* French sets a space inside its quotes, which moves out of them. */
static void
append_quote (GString *out, const char **p, char quote)
{
  const char *next = g_utf8_next_char (*p);

  if (g_str_has_prefix (*p, "«") && straighten (g_utf8_get_char (next)) == ' ')
    {
      g_string_append_c (out, ' ');
      *p = next;
    }
  g_string_insert_c (
      out, (gssize) out->len - (g_str_has_prefix (*p, "»") && g_str_has_suffix (out->str, " ")),
      quote);
}

static char *
straighten_all (const char *text, gboolean quoted_spaces_too)
{
  GString *out = g_string_new (NULL);
  gunichar opening = 0, previous = 0;

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p), plain = straighten (c);
      gboolean is_quote = (plain == '"' || plain == '\'' || plain == '`') && previous != '\\';
      /* An apostrophe is part of its word. */
      gboolean opens = opening == 0 && (c != 0x2019 || !g_unichar_isalnum (previous));
      gboolean closes = opening < 0x80 ? c == opening : plain == straighten (opening);

      if (is_quote && (opens || closes))
        append_quote (out, &p, (char) plain);
      else
        g_string_append_unichar (out,
                                 plain == ' ' && (opening == 0 || quoted_spaces_too) ? ' ' : c);
      opening = is_quote && opens ? c : (is_quote && closes) || c == '\n' ? 0 : opening;
      previous = previous == '\\' ? 0 : c;
    }
  return g_string_free (out, FALSE);
}

char *
weft_text_straighten (const char *text)
{
  g_autofree char *plain = straighten_all (text, FALSE);

  /* A no-break space in quotes is meant, unless the text around them was typeset too. */
  return g_str_equal (plain, text) ? g_steal_pointer (&plain) : straighten_all (text, TRUE);
}
