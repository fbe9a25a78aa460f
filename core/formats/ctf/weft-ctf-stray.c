#include "core/formats/ctf/weft-ctf-stray.h"

#include <string.h>

#define SAMPLE_BYTES 1024
#define MIN_DOCUMENT_BYTES 32
#define MIN_LINE_BYTES 5
#define TAR_SIGNATURE_OFFSET 257

/* None is shorter than four bytes, so that events hardly ever start like one. */
static const char *const signatures[] = {
  "\177ELF",       "\x89PNG",          "\xff\xd8\xff\xe0", "\xff\xd8\xff\xe1", "%PDF-",
  "PK\3\4",        "\x1f\x8b\x08\x08", "\3757zXZ",         "\x28\xb5\x2f\xfd", "\xd0\xcf\x11\xe0",
  "SQLite format", "PERFILE2",         "\x57\x1d\xd1\x75", "\x75\xd1\x1d\x57",
};

static gboolean
has_signature (const char *sample)
{
  for (guint i = 0; i < G_N_ELEMENTS (signatures); i++)
    if (g_str_has_prefix (sample, signatures[i]))
      return TRUE;
  return g_str_has_prefix (sample + TAR_SIGNATURE_OFFSET, "ustar");
}

static gboolean
is_text (const guint8 *bytes, gsize length, gboolean is_utf16)
{
  gsize n_ascii = 0;

  for (gsize i = 0; i < length; i += is_utf16 ? 2 : 1)
    if (g_ascii_isprint (bytes[i]) || g_ascii_isspace (bytes[i]) || bytes[i] == '\x1b'
        || bytes[i] == '\x1e')
      n_ascii += is_utf16 ? 2 : 1;
    else if (bytes[i] < 0x80)
      return FALSE;
  return n_ascii * 2 >= length;
}

static gboolean
ends_as_text (WeftFile *file, gboolean is_utf16)
{
  guint8 bytes[SAMPLE_BYTES];
  guint64 offset = (file->size - MIN (file->size, sizeof bytes)) / 2 * 2;

  return is_text (bytes, weft_file_read (file, offset, bytes, sizeof bytes), is_utf16);
}

gboolean
weft_ctf_is_stray (WeftFile *file)
{
  char sample[SAMPLE_BYTES + 1] = { 0 };
  gsize length = weft_file_read (file, 0, sample, SAMPLE_BYTES);
  g_autofree char *name = g_path_get_basename (file->path);
  gboolean is_utf16 = g_str_has_prefix (sample, "\xff\xfe") && sample[3] == '\0';

  if (length >= MIN_DOCUMENT_BYTES && has_signature (sample))
    return TRUE;

  /* A serial capture may start with a boot log, so both ends count. */
  if (!is_text ((const guint8 *) sample, length, is_utf16) || !ends_as_text (file, is_utf16))
    return FALSE;

  /* A few events can be all letters by chance, so text needs a second sign. */
  return length == SAMPLE_BYTES || (length >= MIN_LINE_BYTES && sample[length - 1] == '\n')
         || strpbrk (name, ".~") != NULL;
}
