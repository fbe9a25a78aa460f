/* Writes events and thread states to a file, the same for the window and the command line. The
 * functions that write block, and are not for the main thread. They flush `output` and leave it to
 * the caller to finish. */
#pragma once

#include "core/export/weft-table.h"
#include "core/query/weft-scope.h"

/* Called now and then, on any thread but on one at a time. */
typedef void (*WeftExportProgressFunc) (double fraction, guint64 n_rows, gpointer data);

typedef struct
{
  WeftTableFormat format;
  gboolean raw; /* see WeftTableStyle */
  WeftRange range;
  guint64 limit; /* the most rows to write */
  WeftExportProgressFunc progress;
  gpointer progress_data;

  /* For events only. Each pointer may be NULL. */
  const WeftEventId *first; /* included; these two narrow `range` */
  const WeftEventId *last;
  WeftFilter *filter;
  const char *const *columns; /* weft_export_default_columns[], "pid", "channel" or field paths */
  WeftFilter *gate;           /* each row that matches it adds to `n_gate_matches` */
  guint64 *n_gate_matches;
  WeftDiagnostics *diagnostics; /* gets the damage that decoding meets */
  gboolean names_addresses;     /* see weft_addresses_dup_named_fields() */
  gboolean continues;           /* follows earlier rows, so that no header is written */
} WeftExportOptions;

#define WEFT_EXPORT_OPTIONS_INIT                                                                   \
  ((WeftExportOptions){ .format = WEFT_TABLE_CSV, .range = WEFT_RANGE_ALL, .limit = G_MAXUINT64 })

/* "time_ns", "elapsed_s", "trace", "cpu", "tid", "comm", "event", "fields", NULL. With no
 * `columns`, these are used, except that in CSV of one event type each field has its own. */
extern const char *const weft_export_default_columns[];

/* Whether `index` must be complete before events are exported with these options. Never waits. */
gboolean weft_export_needs_index (WeftIndex *index, const WeftExportOptions *options);
/* Fails with WEFT_ERROR_USAGE if a column is a field that no event has. Never waits. */
gboolean weft_export_check_columns (WeftTrace *trace, const char *const *columns, GError **error);

/* The events of the index's trace, in time order. `n_rows` may be NULL. */
gboolean weft_export_events (WeftIndex *index,
                             const WeftExportOptions *options,
                             WeftOutput *output,
                             guint64 *n_rows,
                             GCancellable *cancellable,
                             GError **error);

/* The intervals of `threads` (WeftThreadId; NULL for all), thread by thread and cut to the range,
 * as far as `index` is built. `n_rows` may be NULL. */
gboolean weft_export_states (WeftIndex *index,
                             GArray *threads,
                             const WeftExportOptions *options,
                             WeftOutput *output,
                             guint64 *n_rows,
                             GCancellable *cancellable,
                             GError **error);
