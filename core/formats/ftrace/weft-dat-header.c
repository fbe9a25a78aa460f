/* Version 6 has its parts one after another. Version 7 has chains of options, which point to them.
 */
#include "core/formats/ftrace/weft-dat.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"

#define DROPPED_LINE "\ndropped events: "
#define MIN_PAGE_BYTES 64
#define MAX_OPTION_SECTIONS 4096
#define SECTION_IS_COMPRESSED 1

/* The ids of options, and of the sections that they point to. */
enum
{
  OPTION_DONE = 0,
  OPTION_DATE = 1,
  OPTION_CPU_STATISTICS = 2,
  OPTION_BUFFER = 3,
  OPTION_CLOCK = 4,
  OPTION_UNAME = 5,
  OPTION_OFFSET = 7,
  OPTION_TIME_SHIFT = 12,
  OPTION_TSC_TO_NS = 14,
  OPTION_FIRST_PART = 16,
};

typedef struct
{
  WeftDat *dat;
  WeftDiagnostics *diagnostics;
  gboolean has_sections;
  WeftDatCompression compression;
  guint n_cpus;   /* in version 6 */
  char *instance; /* that statistics are about; or NULL, for the main one */
  guint64 parts[WEFT_TRACEFS_N_PARTS];
  guint64 next_options;
  GArray *busy_cpus; /* those of the main instance that recorded anything */
} Parser;

static void
parser_clear (Parser *self)
{
  g_free (self->instance);
  g_array_unref (self->busy_cpus);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Parser, parser_clear)

static void
buffer_clear (gpointer data)
{
  WeftDatBuffer *buffer = data;

  g_free (buffer->instance);
  g_array_unref (buffer->starts);
}

static WeftTracefsInput
input_at (const Parser *self, guint64 offset)
{
  return (WeftTracefsInput){ self->dat->file, NULL, offset, self->dat->file->size,
                             self->dat->events->big_endian };
}

static void
report (const Parser *self, WeftDiagnosticKind kind, guint64 offset, const char *cause)
{
  weft_diagnostics_add (self->diagnostics, kind,
                        WEFT_PLACE (self->dat->file->name, (gint64) MIN (offset, G_MAXINT64)), 0,
                        "%s", cause);
}

/* Reads the header of the section at `input`, and ends that with the section. Gives its flags. */
static guint
enter_section (WeftTracefsInput *input, guint id)
{
  gboolean is_other = weft_tracefs_input_read_number (input, 2) != id;
  guint flags = weft_tracefs_input_read_number (input, 2);
  guint64 size;

  weft_tracefs_input_read_number (input, 4);
  size = weft_tracefs_input_read_number (input, 8);
  input->failed |= is_other;
  if (!input->failed)
    input->end = input->offset + MIN (size, input->end - input->offset);
  return flags;
}

/* The content of a section, for which `bytes` may be used. */
static WeftTracefsInput
open_section (const Parser *self, guint64 offset, guint id, GByteArray *bytes)
{
  WeftTracefsInput input = input_at (self, offset);
  gboolean is_sound;

  if (!(enter_section (&input, id) & SECTION_IS_COMPRESSED))
    return input;

  is_sound = weft_dat_read_chunk (&input, self->compression, bytes);
  return (WeftTracefsInput){ NULL, bytes->data, 0, bytes->len, input.big_endian, !is_sound };
}

/* The size of compressed pages leaves out the count of chunks before them. */
static gboolean
add_buffer (Parser *self, WeftDatBuffer buffer, guint64 offset, guint64 size)
{
  const WeftFile *file = self->dat->file;
  WeftPlace place = { file->name, (gint64) file->size, WEFT_RANGE_NONE, buffer.cpu };

  if (buffer.page_size < MIN_PAGE_BYTES || buffer.page_size > WEFT_MAX_PAGE_BYTES
      || (guint) buffer.cpu >= WEFT_MAX_CPUS || self->dat->buffers->len >= WEFT_MAX_STREAMS)
    return FALSE;
  if (size == 0)
    return TRUE;

  buffer.dat = self->dat;
  buffer.offset = MIN (offset, file->size);
  buffer.end = buffer.offset + MIN (size, file->size - buffer.offset);
  buffer.is_cut = buffer.end - buffer.offset < size;
  if (buffer.is_cut)
    weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_CUT, place,
                          size - (buffer.end - buffer.offset), _ ("the file is cut short"));
  if (buffer.compression != WEFT_DAT_PLAIN)
    {
      buffer.end = MIN (buffer.end + 4, file->size);
      buffer.offset = MIN (buffer.offset + 4, buffer.end);
    }
  buffer.instance = g_strdup (buffer.instance);
  buffer.starts = g_array_new (FALSE, FALSE, sizeof (WeftDatPosition));
  g_array_append_val (self->dat->buffers, buffer);
  return TRUE;
}

static void
read_buffer (Parser *self, WeftTracefsInput *input, WeftDatBuffer buffer)
{
  guint64 offset = weft_tracefs_input_read_number (input, 8);
  guint64 size = weft_tracefs_input_read_number (input, 8);

  input->failed = input->failed || !add_buffer (self, buffer, offset, size);
}

/* The table of CPUs comes last, so that a file that is cut short has lost it. Compressed pages say
 * where each CPU's end, and the statistics which CPUs have any. */
static void
salvage_buffers (Parser *self, guint64 offset)
{
  WeftTracefsInput input = input_at (self, offset);
  WeftDatBuffer buffer = { .instance = (char *) "",
                           .page_size = self->dat->events->page_size,
                           .compression = self->compression };

  if (!(enter_section (&input, OPTION_BUFFER) & SECTION_IS_COMPRESSED)
      || buffer.compression == WEFT_DAT_PLAIN || buffer.page_size == 0)
    return;

  input.end = self->dat->file->size;
  for (guint i = 0; i < self->busy_cpus->len && !input.failed; i++)
    {
      guint64 start = input.offset =
          (input.offset + buffer.page_size - 1) / buffer.page_size * buffer.page_size;

      for (guint n = weft_tracefs_input_read_number (&input, 4); n > 0 && !input.failed; n--)
        {
          guint64 size = weft_tracefs_input_read_number (&input, 4);

          input.offset += 4 + size;
        }
      buffer.cpu = g_array_index (self->busy_cpus, int, i);
      add_buffer (self, buffer, start, MAX (input.offset, start + 8) - start - 4);
    }
}

/* Takes a name, or the kernel's list of them with one in brackets. */
static void
set_clock (Parser *self, const char *text)
{
  const char *name = strchr (text, '[') != NULL ? strchr (text, '[') + 1 : text;
  g_autofree char *clock = g_strndup (name, strcspn (name, "] \n"));

  if (self->dat->clock == NULL && *clock != '\0')
    self->dat->clock = g_steal_pointer (&clock);
}

static void
read_cpu_table (Parser *self, WeftTracefsInput *input, char *instance)
{
  for (guint cpu = 0; cpu < self->n_cpus && !input->failed; cpu++)
    read_buffer (self, input,
                 (WeftDatBuffer){ NULL, instance, (int) cpu, self->dat->events->page_size });
}

static void
read_instance (Parser *self, WeftTracefsInput *option)
{
  WeftTracefsInput data = input_at (self, weft_tracefs_input_read_number (option, 8));
  g_autofree char *instance = weft_tracefs_input_read_string (option);
  g_autofree char *text = weft_tracefs_input_read_string (self->has_sections ? option : &data);
  WeftDatBuffer buffer = { .instance = instance };

  if (!self->has_sections)
    {
      data.failed |= strcmp (text, "flyrecord") != 0;
      read_cpu_table (self, &data, instance);
      option->failed |= data.failed;
      return;
    }

  if (self->dat->buffers->len == 0)
    g_clear_pointer (&self->dat->clock, g_free);
  set_clock (self, text);
  if (*text != '\0' && g_strcmp0 (text, self->dat->clock) != 0)
    report (self, WEFT_DIAGNOSTIC_CLOCKS, data.offset,
            _ ("its buffers have different clocks, so their events may be out of order"));
  if (enter_section (&data, OPTION_BUFFER) & SECTION_IS_COMPRESSED)
    buffer.compression = self->compression;
  buffer.page_size = weft_tracefs_input_read_number (option, 4);
  for (guint n = weft_tracefs_input_read_number (option, 4); n > 0 && !option->failed; n--)
    {
      buffer.cpu = (int) weft_tracefs_input_read_number (option, 4);
      read_buffer (self, option, buffer);
    }
}

/* A line that names an instance comes before the statistics of its CPUs. */
static void
read_statistics (Parser *self, char *text)
{
  const char *dropped = strstr (g_strchug (text), DROPPED_LINE);
  g_autofree char *key = NULL;
  int cpu;

  if (g_str_has_prefix (text, "Buffer: "))
    {
      g_free (self->instance);
      self->instance = g_strchomp (g_strdup (text + strlen ("Buffer: ")));
    }
  if (!g_str_has_prefix (text, "CPU: "))
    return;

  cpu = (int) g_ascii_strtoull (text + strlen ("CPU: "), NULL, 10);
  key = g_strdup_printf ("%s/%d", self->instance != NULL ? self->instance : "", cpu);
  if (strstr (text, "\noverrun: 0\n") != NULL)
    g_hash_table_add (self->dat->lossless, g_strdup (key));
  if (dropped != NULL)
    g_hash_table_insert (
        self->dat->dropped, g_strdup (key),
        GSIZE_TO_POINTER (g_ascii_strtoull (dropped + strlen (DROPPED_LINE), NULL, 10)));
  if (self->instance == NULL
      && (strstr (text, "\nentries: 0\n") == NULL || strstr (text, "\nread events: 0\n") == NULL))
    g_array_append_val (self->busy_cpus, cpu);
}

static void
read_option (Parser *self, guint id, char *text, WeftTracefsInput *option)
{
  WeftDat *dat = self->dat;

  if (id == OPTION_DONE)
    self->next_options = weft_tracefs_input_read_number (option, 8);
  else if (id == OPTION_DATE || id == OPTION_OFFSET)
    {
      dat->offset_ns = weft_time_clamp (dat->offset_ns
                                        + (__int128) g_ascii_strtoll (text, NULL, 0)
                                              * (id == OPTION_DATE ? 1000 : 1));
      dat->has_date |= id == OPTION_DATE;
    }
  else if (id == OPTION_CPU_STATISTICS)
    read_statistics (self, text);
  else if (id == OPTION_BUFFER)
    read_instance (self, option);
  else if (id == OPTION_CLOCK)
    set_clock (self, text);
  else if (id == OPTION_UNAME && dat->uname == NULL)
    dat->uname = g_utf8_make_valid (text, -1);
  else if (id == OPTION_TIME_SHIFT)
    report (self, WEFT_DIAGNOSTIC_NOTE, 0,
            _ ("times are the guest’s own; their corrections to the host’s are not applied"));
  else if (id == OPTION_TSC_TO_NS)
    {
      dat->multiplier = weft_tracefs_input_read_number (option, 4);
      dat->shift = weft_tracefs_input_read_number (option, 4) % 64;
    }
  else if (id >= OPTION_FIRST_PART && id < OPTION_FIRST_PART + WEFT_TRACEFS_N_PARTS)
    self->parts[id - OPTION_FIRST_PART] = weft_tracefs_input_read_number (option, 8);
}

/* Returns FALSE if any is damaged. */
static gboolean
read_options (Parser *self, WeftTracefsInput *input)
{
  gboolean is_sound = TRUE;
  guint id;

  do
    {
      WeftTracefsInput option = { .big_endian = input->big_endian };
      g_autofree char *text = NULL;

      id = weft_tracefs_input_read_number (input, 2);
      if (id == OPTION_DONE && !self->has_sections)
        break;
      option.end = weft_tracefs_input_read_number (input, 4);
      option.bytes = (guint8 *) (text = weft_tracefs_input_read_block (input, option.end));
      if (!input->failed)
        read_option (self, id, text, &option);
      is_sound &= !option.failed;
    }
  while (id != OPTION_DONE && !input->failed);
  return is_sound && !input->failed;
}

static void
report_table (const Parser *self, guint64 offset)
{
  report (self, offset < self->dat->file->size ? WEFT_DIAGNOSTIC_BAD_PACKET : WEFT_DIAGNOSTIC_CUT,
          offset, _ ("the table of contents is cut short or damaged, so events may be missing"));
}

static gboolean
read_version_6 (Parser *self, WeftTracefsInput *input, GError **error)
{
  g_autofree char *mark = NULL;
  gboolean is_sound = TRUE;
  guint64 start;

  if (!weft_tracefs_events_read_parts (self->dat->events, input, error))
    return FALSE;

  start = input->offset;
  self->n_cpus = weft_tracefs_input_read_number (input, 4);
  mark = weft_tracefs_input_read_string (input);
  if (g_str_has_prefix (mark, "options"))
    {
      is_sound = read_options (self, input);
      g_free (mark);
      mark = weft_tracefs_input_read_string (input);
    }
  input->failed |= strcmp (mark, "flyrecord") != 0;
  read_cpu_table (self, input, (char *) "");
  if (!is_sound || input->failed)
    report_table (self, start);

  /* Padding stands here if the file names no clock. */
  g_free (mark);
  mark = weft_tracefs_input_read_block (input, weft_tracefs_input_read_number (input, 8));
  if (strchr (mark, '[') != NULL)
    set_clock (self, mark);
  return TRUE;
}

static gboolean
read_compression (Parser *self, WeftTracefsInput *input, GError **error)
{
  static const char *const names[] = { "none", "zlib", "zstd" };
  g_autofree char *name = weft_tracefs_input_read_string (input);
  g_autofree char *shown = g_utf8_make_valid (name, -1);

  g_free (weft_tracefs_input_read_string (input));
  for (self->compression = 0; self->compression < G_N_ELEMENTS (names); self->compression++)
    if (input->failed || strcmp (name, names[self->compression]) == 0)
      return TRUE;

  g_set_error (error, WEFT_ERROR, WEFT_ERROR_UNSUPPORTED,
               _ ("it is compressed with “%s”, and Weft knows only zlib and zstd"), shown);
  return FALSE;
}

static gboolean
read_version_7 (Parser *self, WeftTracefsInput *input, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  WeftTracefsInput last = { .failed = TRUE };

  if (!read_compression (self, input, error))
    return FALSE;

  self->next_options = weft_tracefs_input_read_number (input, 8);
  while (self->next_options != 0)
    {
      guint64 offset = self->next_options;
      WeftTracefsInput section = open_section (self, offset, OPTION_DONE, bytes);

      self->next_options = 0;
      if (!g_hash_table_add (seen, GSIZE_TO_POINTER (offset))
          || g_hash_table_size (seen) > MAX_OPTION_SECTIONS || !read_options (self, &section))
        report_table (self, offset);
      else
        last = input_at (self, offset);
    }
  enter_section (&last, OPTION_DONE);
  if (self->dat->buffers->len == 0 && !last.failed)
    salvage_buffers (self, last.end);

  /* Events can do without the names of addresses and threads. */
  for (guint part = 0; part < WEFT_TRACEFS_N_PARTS; part++)
    {
      WeftTracefsInput section =
          open_section (self, self->parts[part], OPTION_FIRST_PART + part, bytes);
      gboolean is_needed = part < WEFT_TRACEFS_KALLSYMS;

      if (self->parts[part] == 0
          || weft_tracefs_events_read_part (self->dat->events, part, &section,
                                            is_needed ? error : NULL))
        continue;
      if (is_needed)
        return FALSE;
      report (self, WEFT_DIAGNOSTIC_METADATA, self->parts[part], _ ("a table of names is damaged"));
    }
  return TRUE;
}

static gboolean
read_version (Parser *self, WeftTracefsInput *input, GError **error)
{
  g_autofree char *version = g_utf8_make_valid (self->dat->events->version, -1);

  self->has_sections = strcmp (version, "7") == 0;
  if (self->has_sections)
    return read_version_7 (self, input, error);
  if (strcmp (version, "6") == 0)
    return read_version_6 (self, input, error);

  g_set_error (error, WEFT_ERROR, WEFT_ERROR_UNSUPPORTED,
               _ ("it is a trace.dat of version %s, and Weft reads 6 and 7"), version);
  return FALSE;
}

WeftDat *
weft_dat_new (WeftFile *file, WeftDiagnostics *diagnostics, GError **error)
{
  g_autoptr (WeftDat) self = g_new0 (WeftDat, 1);
  g_auto (Parser) parser = { self, diagnostics,
                             .busy_cpus = g_array_new (FALSE, FALSE, sizeof (int)) };
  WeftTracefsInput input = { file, .end = file->size };

  self->file = weft_file_ref (file);
  self->buffers = g_array_new (FALSE, FALSE, sizeof (WeftDatBuffer));
  g_array_set_clear_func (self->buffers, buffer_clear);
  self->dropped = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->lossless = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if ((self->events = weft_tracefs_events_new (&input, error)) == NULL
      || !read_version (&parser, &input, error))
    return NULL;

  if (self->buffers->len == 0)
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_DAMAGED,
                           _ ("it lists no events: it is cut short, or nothing was recorded, or "
                              "it holds only a latency tracer’s text"));
      return NULL;
    }
  if (self->events->n_unreadable > 0)
    report (&parser, WEFT_DIAGNOSTIC_NOTE, 0, _ ("the description of an event cannot be read"));
  return g_steal_pointer (&self);
}

void
weft_dat_free (WeftDat *self)
{
  weft_file_unref (self->file);
  g_clear_pointer (&self->events, weft_tracefs_events_unref);
  g_array_unref (self->buffers);
  g_hash_table_unref (self->lossless);
  g_hash_table_unref (self->dropped);
  g_free (self->uname);
  g_free (self->clock);
  g_free (self);
}
