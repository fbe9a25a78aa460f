#include "core/formats/ctf/weft-ctf-metadata.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-file.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-text-file.h"
#include "core/formats/ctf/json/weft-ctf2.h"
#include "core/formats/ctf/tsdl/weft-tsdl.h"

#define PACKET_MAGIC 0x75d11d57
#define DOS_END_OF_FILE '\x1a'

/* Bytes into the header of a metadata packet. */
enum
{
  AT_CONTENT_BITS = 24,
  AT_PACKET_BITS = 28,
  AT_SCHEMES = 32,
  AT_MAJOR = 35,
  AT_MINOR = 36,
  CTF1_HEADER_BYTES = 37,
  CTF2_HEADER_BYTES = 44,
};

WeftCtfMetadata *
weft_ctf_metadata_new (const char *name, WeftDiagnostics *diagnostics, gboolean growing)
{
  WeftCtfMetadata *self = g_new0 (WeftCtfMetadata, 1);

  self->name = g_strdup (name);
  self->diagnostics = diagnostics;
  self->growing = growing;
  self->text = g_string_new (NULL);
  return self;
}

void
weft_ctf_metadata_free (WeftCtfMetadata *self)
{
  g_clear_error (&self->error);
  g_string_free (self->text, TRUE);
  g_free (self->name);
  g_free (self);
}

static guint32
read_word (const guint8 *bytes, int byte_order)
{
  guint32 word;

  memcpy (&word, bytes, sizeof word);
  return byte_order == G_BIG_ENDIAN ? GUINT32_FROM_BE (word) : GUINT32_FROM_LE (word);
}

static gsize
measure_packet_header (WeftCtfMetadata *self, const guint8 *header)
{
  if (header[AT_MAJOR] == 2 && header[AT_MINOR] == 0)
    return CTF2_HEADER_BYTES;
  if (header[AT_MAJOR] == 1 && header[AT_MINOR] == 8)
    return CTF1_HEADER_BYTES;

  /* Previews of LTTng 2.0 have no version: the text starts in its place. */
  weft_ctf_complain (self, 0, _ ("its packets name neither version 1.8 nor 2.0"));
  return g_ascii_isprint (header[AT_MAJOR]) || g_ascii_isspace (header[AT_MAJOR])
             ? AT_MAJOR
             : CTF1_HEADER_BYTES;
}

static gboolean
join_packets (WeftCtfMetadata *self, const guint8 *bytes, gsize length)
{
  int order = self->packet_byte_order;
  gsize header_bytes, offset = 0;

  if (length < CTF1_HEADER_BYTES)
    return weft_ctf_fail_unfinished (self, 0, _ ("the file ends within its first packet’s header"));

  header_bytes = measure_packet_header (self, bytes);
  while (offset + header_bytes <= length)
    {
      const guint8 *header = bytes + offset;
      guint32 content = read_word (header + AT_CONTENT_BITS, order);
      guint32 total = read_word (header + AT_PACKET_BITS, order);

      if (read_word (header, order) != PACKET_MAGIC || content < header_bytes * 8 || content > total
          || (content | total) % 8 != 0)
        break;
      if (header[AT_SCHEMES] != 0 || header[AT_SCHEMES + 1] != 0)
        return weft_ctf_fail (self, 0, _ ("compressed or encrypted metadata is not supported"));
      if (header[AT_SCHEMES + 2] != 0 && offset == 0)
        weft_ctf_note (self, 0, _ ("the checksums of metadata packets are not verified"));
      if (content / 8 > length - offset && !self->growing)
        weft_ctf_complain (self, 0, _ ("the file ends within a packet"));

      g_string_append_len (self->text, (const char *) header + header_bytes,
                           (gssize) (MIN (content / 8, length - offset) - header_bytes));
      offset += total / 8;
    }

  if (offset == 0)
    return weft_ctf_fail (self, 0, _ ("its first packet’s sizes are impossible"));
  if (offset + header_bytes <= length)
    weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_JUNK,
                          WEFT_PLACE (self->name, (gint64) offset), length - offset, "%s",
                          _ ("no metadata packet starts here"));
  else if (offset < length && !self->growing)
    weft_ctf_note (self, 0, _ ("stray bytes follow its last packet"));
  return TRUE;
}

/* Takes `text`. */
static void
set_text (WeftCtfMetadata *self, GString *text)
{
  gsize length;

  for (length = text->len; length > 0; length--)
    if (text->str[length - 1] != '\0' && text->str[length - 1] != DOS_END_OF_FILE
        && !g_ascii_isspace (text->str[length - 1]))
      break;
  g_string_truncate (text, length);

  if (strlen (text->str) < text->len)
    {
      weft_ctf_complain (self, 0, _ ("the text has a zero byte"));
      for (gsize i = 0; i < text->len; i++)
        if (text->str[i] == '\0')
          text->str[i] = ' ';
    }
  g_string_free (self->text, TRUE);
  self->text = text;
}

gboolean
weft_ctf_metadata_set_bytes (WeftCtfMetadata *self, const guint8 *bytes, gsize length)
{
  if (length >= 4 && read_word (bytes, G_LITTLE_ENDIAN) == PACKET_MAGIC)
    self->packet_byte_order = G_LITTLE_ENDIAN;
  else if (length >= 4 && read_word (bytes, G_BIG_ENDIAN) == PACKET_MAGIC)
    self->packet_byte_order = G_BIG_ENDIAN;

  /* Only plain text can have been through an editor. */
  if (self->packet_byte_order == 0)
    set_text (self, weft_text_decode (bytes, length));
  else if (join_packets (self, bytes, length))
    set_text (self, weft_text_convert (self->text->str, self->text->len, "UTF-8"));
  else
    return FALSE;
  return self->text->len > 0 || weft_ctf_fail_unfinished (self, 0, _ ("the file is empty"));
}

gboolean
weft_ctf_metadata_read (WeftCtfMetadata *self, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WeftFile) file = weft_file_new (path, self->name, &error);
  g_autofree guint8 *bytes = NULL;

  if (file == NULL)
    return weft_ctf_fail (self, 0, "%s", error->message);
  if (file->size > WEFT_MAX_METADATA_BYTES)
    return weft_ctf_fail_limit (self, 0, _ ("the metadata exceeds the limit of %d MiB"),
                                (int) (WEFT_MAX_METADATA_BYTES / WEFT_MIB));

  bytes = g_malloc (file->size + 1);
  return weft_ctf_metadata_set_bytes (self, bytes, weft_file_read (file, 0, bytes, file->size));
}

static void
complete_clock (WeftCtfMetadata *self, WeftClock *clock, gboolean is_lttng)
{
  /* LTTng has always counted from the epoch, but has not always said so. */
  clock->absolute |= is_lttng && strcmp (clock->name, "monotonic") == 0;

  /* All events would fall on one end of the axis. */
  if (weft_clock_to_time (clock, 0) == WEFT_TIME_MAX
      || weft_clock_to_time (clock, G_MAXUINT64) == WEFT_TIME_MIN)
    {
      weft_ctf_note (
          self, 0,
          _ ("the offset of the clock “%s” lies outside the years 1896 to 2189, and is ignored"),
          clock->name);
      clock->offset_seconds = clock->offset_cycles = 0;
      clock->absolute = FALSE;
    }
}

gboolean
weft_ctf_is_lttng (const WeftSchema *schema)
{
  const char *tracer = weft_schema_get_env (schema, "tracer_name");

  return tracer != NULL && g_str_has_prefix (tracer, "lttng");
}

WeftSchema *
weft_ctf_metadata_parse (WeftCtfMetadata *self)
{
  char first = self->text->str[strspn (self->text->str, " \t\r\n")];
  gboolean is_json = first == WEFT_CTF_RECORD_SEPARATOR || first == '{';
  g_autoptr (WeftSchema) schema = weft_schema_new (is_json ? "CTF 2" : "CTF 1.8");
  g_autoptr (GError) error = NULL;
  gboolean is_lttng;

  if (is_json)
    weft_ctf2_read (self, schema);
  else
    weft_tsdl_read (self, schema);
  if (self->error == NULL && !weft_schema_seal (schema, &error))
    weft_ctf_fail_limit (self, 0, "%s", error->message);
  if (self->error != NULL)
    return NULL;

  is_lttng = weft_ctf_is_lttng (schema);
  for (guint i = 0; i < schema->clocks->len; i++)
    complete_clock (self, g_ptr_array_index (schema->clocks, i), is_lttng);
  return g_steal_pointer (&schema);
}
