/* What a perf.data says about its recording: in the header and the features of a file, or in the
 * first records of what was written to a pipe. It never changes once it is read. */
#pragma once

#include "core/base/weft-diagnostics.h"
#include "core/formats/perf/weft-perf-records.h"

/* One of the events that perf was asked to record: the kernel's perf_event_attr. */
typedef struct
{
  guint index;
  char *name; /* or NULL */
  guint32 type;
  guint64 config;
  guint64 sample_type;
  guint64 read_format;
  guint64 branch_sample_type;
  guint n_user_registers;
  int clock_id; /* or -1 for perf's own clock */
  gboolean tags_all_records;
} WeftPerfAttr;

/* The strings among the features, in their order. */
typedef enum
{
  WEFT_PERF_HOST,
  WEFT_PERF_RELEASE,
  WEFT_PERF_VERSION,
  WEFT_PERF_MACHINE,
  WEFT_PERF_N_STRINGS
} WeftPerfString;

typedef struct
{
  gboolean big_endian;
  gboolean is_pipe;
  gboolean is_split; /* by `perf record --threads`: more records are in data.0, data.1 and so on */
  gboolean is_unfinished; /* cut short, or perf was killed; this has been reported */
  gboolean has_switches;
  guint64 data_offset;
  guint64 data_end;
  GPtrArray *attrs;                   /* at least one */
  GHashTable *attrs_by_id;            /* ids as pointers */
  char *strings[WEFT_PERF_N_STRINGS]; /* each may be NULL */
  GBytes *tracing_data;               /* the descriptions of tracepoints; or NULL */
} WeftPerfHeader;

gboolean weft_perf_header_probe (const char *start, gsize length);
WeftPerfHeader *
weft_perf_header_read (WeftFile *file, WeftDiagnostics *diagnostics, GError **error);
void weft_perf_header_free (WeftPerfHeader *self);

static inline const WeftPerfAttr *
weft_perf_header_attr (const WeftPerfHeader *self, guint index)
{
  return g_ptr_array_index (self->attrs, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftPerfHeader, weft_perf_header_free)
