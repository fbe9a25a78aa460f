#include "core/formats/perf/weft-perf-header.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"

#define MAGIC_BYTES 8
#define PIPE_HEADER_BYTES 16
#define FILE_HEADER_BYTES 104
#define SECTION_BYTES 16

enum
{
  FEATURE_TRACING_DATA = 1,
  FEATURE_HOST = 3,
  FEATURE_EVENT_NAMES = 12,
  FEATURE_SPLIT = 24,
};

/* Places among the bit-fields of perf_event_attr. */
enum
{
  FLAG_SAMPLE_ID_ALL = 18,
  FLAG_USE_CLOCK_ID = 25,
  FLAG_CONTEXT_SWITCH = 26,
};

typedef struct
{
  guint64 offset;
  guint64 size;
} Section;

typedef struct
{
  WeftPerfHeader *header;
  WeftFile *file;
  WeftDiagnostics *diagnostics;
  guint64 n_bytes; /* loaded so far; sections may overlap */
} Reader;

gboolean
weft_perf_header_probe (const char *start, gsize length)
{
  return length >= MAGIC_BYTES
         && (memcmp (start, "PERFILE2", MAGIC_BYTES) == 0
             || memcmp (start, "2ELIFREP", MAGIC_BYTES) == 0);
}

static void
attr_free (gpointer data)
{
  g_free (((WeftPerfAttr *) data)->name);
  g_free (data);
}

void
weft_perf_header_free (WeftPerfHeader *self)
{
  for (guint i = 0; i < WEFT_PERF_N_STRINGS; i++)
    g_free (self->strings[i]);
  g_clear_pointer (&self->tracing_data, g_bytes_unref);
  g_hash_table_unref (self->attrs_by_id);
  g_ptr_array_unref (self->attrs);
  g_free (self);
}

static Section
take_section (WeftPerfBytes *bytes)
{
  guint64 offset = weft_perf_take_uint (bytes, 8);

  return (Section){ offset, weft_perf_take_uint (bytes, 8) };
}

/* NULL if it is not all there, or passes the limit. `bytes` then has failed. */
static GBytes *
load (Reader *self, Section section, WeftPerfBytes *bytes)
{
  g_autofree guint8 *data = NULL;

  *bytes = (WeftPerfBytes){ .failed = TRUE };
  if (section.size > MIN (self->file->size, WEFT_MAX_METADATA_BYTES - self->n_bytes))
    return NULL;

  self->n_bytes += section.size;
  data = g_malloc (section.size + 1);
  if (weft_file_read (self->file, section.offset, data, section.size) < section.size)
    return NULL;
  *bytes = (WeftPerfBytes){ data, section.size, self->header->big_endian };
  return g_bytes_new_take (g_steal_pointer (&data), section.size);
}

/* NULL if it is empty. */
static char *
take_string (WeftPerfBytes *bytes)
{
  WeftPerfBytes part = weft_perf_take_part (bytes, weft_perf_take_uint (bytes, 4), 1);
  const char *text = (const char *) part.next;

  return part.left > 0 && *text != '\0'
             ? g_utf8_make_valid (text, (gssize) strnlen (text, part.left))
             : NULL;
}

/* Big-endian compilers give out bit-fields from the top. */
static gboolean
has_flag (const WeftPerfHeader *header, guint64 flags, guint place)
{
  return (flags >> (header->big_endian ? 63 - place : place) & 1) != 0;
}

/* The structure has grown over the years. What an older one lacks is 0. */
static guint64
read_member (WeftPerfBytes attr, gsize offset, gsize size)
{
  weft_perf_take (&attr, offset, 1);
  return weft_perf_take_uint (&attr, size);
}

#define MEMBER(attr, name)                                                                         \
  read_member (attr, offsetof (struct perf_event_attr, name),                                      \
               G_SIZEOF_MEMBER (struct perf_event_attr, name))

static gboolean
add_attr (WeftPerfHeader *self, WeftPerfBytes bytes, WeftPerfBytes ids)
{
  guint64 flags = read_member (bytes, offsetof (struct perf_event_attr, read_format) + 8, 8);
  WeftPerfAttr attr = {
    .index = self->attrs->len,
    .type = MEMBER (bytes, type),
    .config = MEMBER (bytes, config),
    .sample_type = MEMBER (bytes, sample_type),
    .read_format = MEMBER (bytes, read_format),
    .branch_sample_type = MEMBER (bytes, branch_sample_type),
    .n_user_registers = __builtin_popcountll (MEMBER (bytes, sample_regs_user)),
    .clock_id = has_flag (self, flags, FLAG_USE_CLOCK_ID) ? (int) MEMBER (bytes, clockid) : -1,
    .tags_all_records = has_flag (self, flags, FLAG_SAMPLE_ID_ALL),
  };

  if (bytes.left < PERF_ATTR_SIZE_VER0 || ids.failed || attr.index == WEFT_MAX_PERF_EVENTS
      || g_hash_table_size (self->attrs_by_id) + ids.left / 8 > WEFT_MAX_PERF_IDS)
    return FALSE;

  self->has_switches |= has_flag (self, flags, FLAG_CONTEXT_SWITCH);
  g_ptr_array_add (self->attrs, g_memdup2 (&attr, sizeof attr));
  while (ids.left >= 8)
    g_hash_table_insert (self->attrs_by_id, GSIZE_TO_POINTER (weft_perf_take_uint (&ids, 8)),
                         g_ptr_array_index (self->attrs, attr.index));
  return TRUE;
}

static void
read_names (WeftPerfHeader *self, WeftPerfBytes *bytes)
{
  guint32 n_attrs = weft_perf_take_uint (bytes, 4);
  guint32 attr_size = weft_perf_take_uint (bytes, 4);

  for (guint i = 0; i < MIN (n_attrs, self->attrs->len); i++)
    {
      WeftPerfAttr *attr = g_ptr_array_index (self->attrs, i);
      guint32 n_ids;

      weft_perf_take (bytes, attr_size, 1);
      n_ids = weft_perf_take_uint (bytes, 4);
      g_free (attr->name);
      attr->name = take_string (bytes);
      weft_perf_take (bytes, n_ids, 8);
    }
}

static gboolean
is_string (guint64 feature)
{
  return feature >= FEATURE_HOST && feature < FEATURE_HOST + WEFT_PERF_N_STRINGS;
}

/* Returns FALSE if it is damaged. */
static gboolean
read_feature (Reader *self, guint64 feature, Section section)
{
  WeftPerfHeader *header = self->header;
  g_autoptr (GBytes) content = NULL;
  WeftPerfBytes bytes;

  if (feature != FEATURE_TRACING_DATA && feature != FEATURE_EVENT_NAMES && !is_string (feature))
    return section.offset <= self->file->size && section.size <= self->file->size - section.offset;

  content = load (self, section, &bytes);
  if (feature == FEATURE_EVENT_NAMES)
    read_names (header, &bytes);
  else if (is_string (feature) && header->strings[feature - FEATURE_HOST] == NULL)
    header->strings[feature - FEATURE_HOST] = take_string (&bytes);
  else if (feature == FEATURE_TRACING_DATA && header->tracing_data == NULL)
    header->tracing_data = g_steal_pointer (&content);
  return !bytes.failed;
}

static void
report_bad_feature (const Reader *self, guint64 offset)
{
  weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_METADATA,
                        WEFT_PLACE (self->file->name, MIN (offset, self->file->size)), 0,
                        _ ("the description of the recording is cut short or damaged"));
}

/* A table after the data has a section for each bit of `present`. */
static void
read_features (Reader *self, guint64 present)
{
  Section place = { self->header->data_end,
                    (guint64) __builtin_popcountll (present) * SECTION_BYTES };
  WeftPerfBytes table;
  g_autoptr (GBytes) content = load (self, place, &table);
  gboolean sound = content != NULL;

  for (guint feature = 0; feature < 64 && content != NULL; feature++)
    if (present >> feature & 1)
      sound &= read_feature (self, feature, take_section (&table));
  if (!sound)
    report_bad_feature (self, place.offset);
}

/* It is an array of longs, whose size only the host name's bit tells: that is always set. */
static guint64
take_feature_bits (WeftPerfBytes *bytes)
{
  guint64 bits = weft_perf_take_uint (bytes, 8);

  return bytes->big_endian && !(bits >> FEATURE_HOST & 1) ? bits >> 32 | bits << 32 : bits;
}

static gboolean
read_attrs (Reader *self, Section section, guint64 entry_size)
{
  WeftPerfBytes table, ids;
  g_autoptr (GBytes) content = load (self, section, &table);

  while (table.left > 0)
    {
      WeftPerfBytes attr = weft_perf_take_part (&table, entry_size - SECTION_BYTES, 1);
      g_autoptr (GBytes) id_content = load (self, take_section (&table), &ids);

      if (table.failed || !add_attr (self->header, attr, ids))
        return FALSE;
    }
  return content != NULL;
}

/* perf writes the size of the data, and the features, only as it ends. */
static gboolean
read_file_header (Reader *self, WeftPerfBytes *bytes)
{
  WeftPerfHeader *header = self->header;
  guint64 size = self->file->size;
  guint64 entry_size = weft_perf_take_uint (bytes, 8);
  Section attrs = take_section (bytes);
  Section data = take_section (bytes);
  guint64 features;

  take_section (bytes);
  features = take_feature_bits (bytes);
  if (bytes->failed || data.offset > size || !read_attrs (self, attrs, entry_size))
    return FALSE;

  header->is_split = (features >> FEATURE_SPLIT & 1) != 0;
  header->is_unfinished = data.size == 0 || data.size > size - data.offset;
  header->data_offset = data.offset;
  header->data_end = header->is_unfinished ? size : data.offset + data.size;
  if (!header->is_unfinished)
    read_features (self, features);
  else
    weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_CUT,
                          WEFT_PLACE (self->file->name, size),
                          data.size > 0 ? data.size - (size - data.offset) : 0, "%s",
                          data.size > 0 ? _ ("the file ends within its records")
                                        : _ ("perf did not finish the file"));
  return TRUE;
}

static gboolean
read_pipe_record (Reader *self, WeftPerfRecord *record)
{
  WeftPerfBytes *body = &record->body;
  guint64 end = record->offset + record->size;
  guint64 feature = FEATURE_TRACING_DATA;
  WeftPerfBytes attr;
  Section section;

  switch (record->type)
    {
    case WEFT_PERF_RECORD_ATTR:
      attr = weft_perf_take_part (body, MEMBER (*body, size), 1);
      return add_attr (self->header, attr, *body);
    case WEFT_PERF_RECORD_FEATURE:
      feature = weft_perf_take_uint (body, 8);
      section = (Section){ end - body->left, body->left };
      break;
    case WEFT_PERF_RECORD_TRACING_DATA:
      section = (Section){ end, weft_perf_take_uint (body, 4) };
      break;
    default:
      return TRUE;
    }
  if (!read_feature (self, feature, section))
    report_bad_feature (self, record->offset);
  return TRUE;
}

/* The description comes before the first sample. */
static gboolean
read_pipe_header (Reader *self)
{
  WeftPerfHeader *header = self->header;
  g_autoptr (WeftPerfRecords) records =
      weft_perf_records_new (self->file, PIPE_HEADER_BYTES, self->file->size, header->big_endian);
  WeftPerfRecord record;
  WeftPerfFound found;

  header->is_pipe = TRUE;
  header->data_offset = PIPE_HEADER_BYTES;
  header->data_end = self->file->size;
  for (guint64 n_bytes = 0;
       n_bytes < WEFT_MAX_METADATA_BYTES
       && (found = weft_perf_records_next (records, &record)) != WEFT_PERF_FOUND_END;
       n_bytes += record.size)
    {
      if (found != WEFT_PERF_FOUND_RECORD)
        continue;
      if (record.type == PERF_RECORD_SAMPLE)
        break;
      if (!read_pipe_record (self, &record))
        return FALSE;
    }
  return TRUE;
}

WeftPerfHeader *
weft_perf_header_read (WeftFile *file, WeftDiagnostics *diagnostics, GError **error)
{
  g_autoptr (WeftPerfHeader) header = g_new0 (WeftPerfHeader, 1);
  Reader self = { header, file, diagnostics };
  guint8 start[FILE_HEADER_BYTES] = { 0 };
  WeftPerfBytes bytes = { start, weft_file_read (file, 0, start, sizeof start) };
  gboolean sound;

  header->attrs = g_ptr_array_new_with_free_func (attr_free);
  header->attrs_by_id = g_hash_table_new (NULL, NULL);
  header->big_endian = bytes.big_endian = start[0] == '2';
  weft_perf_take (&bytes, MAGIC_BYTES, 1);
  sound = weft_perf_take_uint (&bytes, 8) == PIPE_HEADER_BYTES ? read_pipe_header (&self)
                                                               : read_file_header (&self, &bytes);
  if (!sound || header->attrs->len == 0)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_METADATA,
                   _ ("%s: the list of recorded events is cut short, damaged or too long"),
                   file->name);
      return NULL;
    }
  if (header->attrs->len > 1
      && !(weft_perf_header_attr (header, 0)->sample_type
           & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)))
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_METADATA,
                   _ ("%s: the samples do not say which of the recorded events they are of"),
                   file->name);
      return NULL;
    }
  return g_steal_pointer (&header);
}
