/* The proposal for CTF of October 2010: a file for each section, or for each section and CPU. */
#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-text-file.h"
#include "core/formats/legacy/ctf-draft/weft-draft-schema.h"
#include "core/formats/legacy/weft-blocks.h"
#include "core/formats/weft-packet-coding.h"

#define MAGIC 0xc1fc1fc1
#define HEADER_BYTES 48
#define PAGE_BYTES 4096
/* How many packets of each stream must decode for an alignment to be believed. */
#define TRIAL_PACKETS 3
#define TRIAL_WINDOW_BYTES 65536

typedef struct
{
  WeftLoader *loader;
  GPtrArray *paths;
  gboolean big_endian;
  gboolean has_session; /* and byte order: the metadata is in packets */
  guint32 session;
  GString *text;
  char *text_name;
  gboolean text_is_cut;
  GPtrArray *streams;
} Reader;

static const WeftClock nanoseconds = { .frequency = WEFT_NS_PER_SECOND };

static gboolean
is_metadata (const char *path)
{
  g_autofree char *section = NULL;

  weft_split_file_name (path, &section);
  return g_str_equal (section, "metadata");
}

static gboolean
has_magic (const guint8 *header, gboolean *big_endian)
{
  return weft_read_uint (header, 4, *big_endian = header[1] == 0xfc) == MAGIC;
}

/* TSDL has no block of that name, but a struct may be called so. */
static gboolean
is_draft_text (const char *path)
{
  g_autoptr (GString) text = weft_text_file_read (path, path, NULL);

  return text != NULL
         && g_regex_match_simple ("(^|[;}]|\\*/)\\s*+section\\s*+{", text->str,
                                  G_REGEX_MULTILINE | G_REGEX_RAW, 0)
         && strstr (text->str, "typealias") == NULL && strstr (text->str, ":=") == NULL;
}

/* The comment or the packet that starts CTF 1.8's metadata, which spares a search of its text. */
static gboolean
is_released_ctf (const guint8 *start)
{
  return memcmp (start, "/* CTF 1", 8) == 0
         || weft_read_uint (start, 4, *start == 0x75) == 0x75d11d57;
}

static gboolean
probe_file (const char *path)
{
  guint8 start[8] = { 0 };
  gboolean big_endian;

  return weft_read_start (path, start, sizeof start) > 0
         && (has_magic (start, &big_endian) || (!is_released_ctf (start) && is_draft_text (path)));
}

static gboolean
probe (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path =
          g_str_has_prefix (name, "metadata") ? g_build_filename (folder, name, NULL) : NULL;

      if (path != NULL && is_metadata (path) && probe_file (path))
        return TRUE;
    }
  return FALSE;
}

static WeftPacketCoding
get_coding (const guint8 *header)
{
  return (WeftPacketCoding){ header[45], header[46], header[47],
                             weft_read_uint (header + 16, 4, header[1] == 0xfc), 32 };
}

static gboolean
parse_block (const guint8 *header, gconstpointer data, WeftBlock *block)
{
  const Reader *self = data;
  gboolean big = self->big_endian;

  if (weft_read_uint (header, 4, big) != MAGIC)
    return FALSE;

  *block = (WeftBlock){
    .content = weft_read_uint (header + 8, 4, big),
    .size = weft_read_uint (header + 12, 4, big),
    .sequence = weft_read_uint (header + 20, 4, big),
    .begin = weft_read_uint (header + 24, 8, big),
    .end = weft_read_uint (header + 32, 8, big),
    .lost_events = weft_read_uint (header + 40, 4, big),
    .sequence_bits = header[44],
    .flags = WEFT_PACKET_WHOLE_BYTES
             | (weft_packet_coding_is_used (get_coding (header)) ? WEFT_PACKET_CODED : 0),
  };
  if (self->has_session && weft_read_uint (header + 4, 4, big) != self->session)
    block->refusal = _ ("a packet is from another session");
  return TRUE;
}

static GByteArray *
unpack (const WeftStream *stream, guint packet, guint64 *end_bit, WeftDiagnostics *diagnostics)
{
  guint8 header[HEADER_BYTES] = { 0 };

  weft_file_read (g_ptr_array_index (stream->files, 0), weft_stream_packet (stream, packet)->offset,
                  header, sizeof header);
  return weft_packet_expand (get_coding (header), stream, packet, end_bit, diagnostics);
}

static void
scan_stream (const Reader *self, WeftStream *stream)
{
  WeftBlockFormat format = { HEADER_BYTES, PAGE_BYTES, TRUE, &nanoseconds, parse_block, self };

  stream->expand = unpack;
  weft_blocks_scan (stream, &format, self->loader->diagnostics, self->loader->cancellable);
}

/* The metadata's first packet has the say; if it is bare text, any stream's byte order will do. */
static void
identify_trace (Reader *self)
{
  for (guint i = 0; i < self->paths->len && !self->has_session; i++)
    {
      guint8 header[8] = { 0 };
      gboolean big_endian;

      weft_read_start (self->paths->pdata[i], header, sizeof header);
      if (!has_magic (header, &big_endian))
        continue;
      self->big_endian = big_endian;
      self->has_session = is_metadata (self->paths->pdata[i]);
      self->session = weft_read_uint (header + 4, 4, big_endian);
    }
}

static void
append_packets (Reader *self, const char *path)
{
  g_autoptr (WeftStream) stream = weft_legacy_stream_new (self->loader, path);
  g_autoptr (GByteArray) joined = g_byte_array_new ();
  g_autoptr (GString) text = NULL;

  if (stream == NULL)
    return;

  scan_stream (self, stream);
  for (guint i = 0; i < stream->packets->len && joined->len <= WEFT_MAX_METADATA_BYTES; i++)
    {
      guint64 end_bit;
      g_autoptr (GByteArray) bytes = unpack (stream, i, &end_bit, self->loader->diagnostics);

      if (bytes != NULL && bytes->len > HEADER_BYTES)
        g_byte_array_append (joined, bytes->data + HEADER_BYTES, bytes->len - HEADER_BYTES);
      self->text_is_cut = (weft_stream_packet (stream, i)->flags & WEFT_PACKET_GAP_AFTER) != 0;
    }
  for (guint i = 0; i < joined->len; i++)
    if (joined->data[i] == '\0')
      joined->data[i] = ' ';
  if (joined->len > 0)
    {
      text = weft_text_decode (joined->data, joined->len);
      g_string_append_len (self->text, text->str, (gssize) text->len);
    }
}

static gboolean
append_metadata (Reader *self, const char *path, GError **error)
{
  g_autofree char *name = weft_loader_display_name (self->loader, path);
  g_autoptr (GString) text = NULL;
  guint8 start[4] = { 0 };
  gboolean big_endian;

  weft_read_start (path, start, sizeof start);
  if (has_magic (start, &big_endian))
    append_packets (self, path);
  else if ((text = weft_text_file_read (path, name, error)) != NULL)
    g_string_append_len (self->text, text->str, (gssize) text->len);
  else
    return FALSE;

  if (self->text->len > WEFT_MAX_METADATA_BYTES)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_LIMIT, _ ("%s is larger than the limit of %u MiB"),
                   name, (guint) (WEFT_MAX_METADATA_BYTES / WEFT_MIB));
      return FALSE;
    }
  if (self->text_name == NULL)
    self->text_name = g_steal_pointer (&name);
  return TRUE;
}

static WeftDraftSyntax *
read_metadata (Reader *self, GError **error)
{
  g_autoptr (WeftDraftSyntax) syntax = NULL;

  for (guint i = 0; i < self->paths->len; i++)
    if (is_metadata (self->paths->pdata[i])
        && !append_metadata (self, self->paths->pdata[i], error))
      return NULL;

  /* Of a file that is cut short, the whole declarations still hold. */
  syntax =
      weft_draft_syntax_parse (self->text, self->text_name != NULL ? self->text_name : "metadata");
  if (syntax->error == NULL
      || (syntax->ends_early && self->text_is_cut && syntax->declarations->len > 0))
    return g_steal_pointer (&syntax);
  g_propagate_error (error, g_steal_pointer (&syntax->error));
  return NULL;
}

static void
open_stream (Reader *self, const char *path, GHashTable *sections)
{
  g_autofree char *whole = g_path_get_basename (path);
  g_autofree char *section = NULL;
  int cpu = weft_split_file_name (path, &section);
  gboolean is_whole = g_hash_table_contains (sections, whole);
  WeftStream *stream;

  if (!is_whole && !g_hash_table_contains (sections, section))
    {
      g_autofree char *name = weft_loader_display_name (self->loader, path);
      guint8 start[4] = { 0 };
      gboolean big_endian;

      weft_read_start (path, start, sizeof start);
      if (has_magic (start, &big_endian))
        weft_diagnostics_add (self->loader->diagnostics, WEFT_DIAGNOSTIC_UNREADABLE,
                              WEFT_PLACE (name, -1), 0,
                              _ ("the metadata declares no section of its name"));
    }
  else if ((stream = weft_legacy_stream_new (self->loader, path)) != NULL)
    {
      stream->cpu = is_whole ? -1 : cpu;
      stream->channel = g_strdup (is_whole ? whole : section);
      stream->free_format_data = g_free;
      scan_stream (self, stream);
      g_ptr_array_add (self->streams, stream);
    }
}

static void
bind_streams (const Reader *self, const WeftSource *source, GHashTable *sections)
{
  for (guint i = 0; i < self->streams->len; i++)
    {
      WeftStream *stream = g_ptr_array_index (self->streams, i);
      const WeftDraftSection *section = g_hash_table_lookup (sections, stream->channel);

      g_free (stream->format_data);
      stream->format_data = g_memdup2 (section, sizeof *section);
      stream->source = source;
      stream->class = section->class;
    }
}

/* How many of its first packets do not decode to their very end, within their times. */
static guint
count_misfits (const WeftStream *stream)
{
  guint n_tried = 0, n_misfits = 0;

  for (guint i = 0; i < stream->packets->len && n_tried < TRIAL_PACKETS; i++)
    {
      const WeftPacket *packet = weft_stream_packet (stream, i);
      g_autoptr (WeftDiagnostics) faults = weft_diagnostics_new ();
      g_autoptr (WeftCursor) cursor = weft_cursor_new (faults, TRIAL_WINDOW_BYTES);
      g_autoptr (GArray) list = NULL;
      const WeftEvent *event;
      gboolean fits = TRUE;

      weft_cursor_seek (cursor, stream, (WeftPosition){ .packet = i }, i + 1);
      while (fits && (event = weft_cursor_next (cursor)) != NULL)
        fits = event->time <= packet->end || !(packet->flags & WEFT_PACKET_HAS_END);
      list = weft_diagnostics_summarize (faults);
      for (guint j = 0; j < list->len; j++)
        fits &= g_array_index (list, WeftDiagnostic, j).kind != WEFT_DIAGNOSTIC_BAD_EVENT;
      n_misfits += !fits;
      n_tried += packet->end_bit > packet->first_bit;
    }
  return n_misfits;
}

/* Nothing records whether a trace is packed, so each mode is tried on its events. */
static WeftDraftMode
choose_mode (const Reader *self, const WeftDraftSyntax *syntax)
{
  WeftDraftMode best = { self->big_endian, 8 };
  guint sizes[4], fewest = G_MAXUINT;

  weft_draft_list_word_sizes (syntax, sizes);
  for (guint i = 0; sizes[i] != 0 && fewest > 0; i++)
    {
      WeftDraftMode mode = { self->big_endian, sizes[i] };
      g_autoptr (GHashTable) sections =
          g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
      g_autoptr (WeftSchema) schema = weft_draft_schema_build (syntax, mode, sections, NULL);
      g_autoptr (WeftTrialSource) source = weft_trial_source_new (schema);
      guint n_misfits = 0;

      bind_streams (self, source, sections);
      for (guint j = 0; j < self->streams->len; j++)
        n_misfits += count_misfits (self->streams->pdata[j]);
      if (n_misfits < fewest)
        {
          fewest = n_misfits;
          best = mode;
        }
    }
  return best;
}

static gboolean
open_streams (Reader *self, const WeftDraftSyntax *syntax, GError **error)
{
  g_autoptr (GHashTable) sections = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  /* Whether the metadata is sound does not depend on the mode. */
  g_autoptr (WeftSchema) schema =
      weft_draft_schema_build (syntax, (WeftDraftMode){ FALSE, 8 }, sections, error);

  if (schema == NULL)
    return FALSE;
  if (g_hash_table_size (sections) == 0)
    return weft_draft_fail (syntax, 1, error, _ ("no section is declared")) != NULL;

  for (guint i = 0; i < self->paths->len; i++)
    if (!is_metadata (self->paths->pdata[i]))
      open_stream (self, self->paths->pdata[i], sections);
  return TRUE;
}

static gboolean
load_folder (WeftLoader *loader, const char *folder, GError **error)
{
  g_autoptr (GPtrArray) paths = weft_list_files (folder);
  g_autoptr (GPtrArray) streams = g_ptr_array_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GHashTable) sections = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr (WeftDraftSyntax) syntax = NULL;
  g_autoptr (WeftSchema) schema = NULL;
  Reader self = { loader, paths, .text = text, .streams = streams };

  identify_trace (&self);
  syntax = read_metadata (&self, error);
  g_free (self.text_name);
  if (syntax == NULL || !open_streams (&self, syntax, error))
    return FALSE;

  schema = weft_draft_schema_build (syntax, choose_mode (&self, syntax), sections, NULL);
  bind_streams (&self, weft_loader_add_source (loader, schema, folder), sections);
  for (guint i = 0; i < streams->len; i++)
    weft_blocks_add_stream (loader, g_ptr_array_index (streams, i));
  return TRUE;
}

static void
load (WeftLoader *loader, GPtrArray *folders)
{
  weft_load_each (loader, folders, load_folder);
}

const WeftFormat weft_ctf_draft_format = { probe, load };
