/* Writes typed rows as aligned text, CSV, JSON Lines or a spreadsheet. For one thread at a time.
 *
 *   static const WeftColumn columns[] = { { "tid" }, { "name" }, { "running_ns" }, { NULL } };
 *   g_autoptr (WeftTable) table = weft_table_new (output, columns, style);
 *
 *   weft_table_add_integer (table, 210);
 *   weft_table_add_text (table, "control");
 *   weft_table_add_duration (table, 79314206);
 *   weft_table_finish (table, error);
 */
#pragma once

#include "core/base/weft-output.h"
#include "core/base/weft-time-text.h"
#include "core/filter/weft-gate.h"

typedef enum
{
  WEFT_TABLE_TEXT,
  WEFT_TABLE_CSV,
  WEFT_TABLE_JSONL,
  WEFT_TABLE_XLSX, /* each column of times gains one with the seconds since the first event */
} WeftTableFormat;

typedef struct
{
  WeftTableFormat format;
  gboolean raw;      /* CSV: no ' before text that a spreadsheet would take for a formula */
  WeftTimeBase base; /* how to show times and durations */
  WeftGate *gate;    /* sees the rows; or NULL */
} WeftTableStyle;

typedef struct
{
  const char *key; /* for scripts; text is headed by it in capitals, without "_ns" */
} WeftColumn;

/* By a name such as "csv". FALSE if there is none such. */
gboolean weft_table_format_from_name (const char *name, WeftTableFormat *format);
/* By the extension; text if that says nothing. */
WeftTableFormat weft_table_format_for_path (const char *path);

typedef struct _WeftTable WeftTable;

/* `columns` end with a NULL key. They and `output` must outlive the table. */
WeftTable *weft_table_new (WeftOutput *output, const WeftColumn *columns, WeftTableStyle style);
void weft_table_free (WeftTable *self);

/* Each fills the next cell; a row ends with its last one. */
void weft_table_add_null (WeftTable *self);
/* Untrusted bytes; NULL gives a null. */
void weft_table_add_text (WeftTable *self, const char *text);
void weft_table_add_integer (WeftTable *self, gint64 value);
/* A thread's, process's or CPU's number: null if negative, and in text hexadecimal if `hex`. */
void weft_table_add_id (WeftTable *self, gint64 id, gboolean hex);
/* Hexadecimal, if `hex`, in text and spreadsheets. */
void weft_table_add_unsigned (WeftTable *self, guint64 value, gboolean hex);
/* The first is rounded to three decimals in text. */
void weft_table_add_real (WeftTable *self, double value);
void weft_table_add_exact_real (WeftTable *self, double value);
void weft_table_add_boolean (WeftTable *self, gboolean value);
/* In JSON Lines, the rows of another such table as one list; elsewhere, their number. */
void weft_table_add_rows (WeftTable *self, const char *json_lines);
/* Nanoseconds for scripts. WEFT_TIME_NONE gives a null. */
void weft_table_add_time (WeftTable *self, WeftTime time);
void weft_table_add_duration (WeftTable *self, gint64 ns);

/* Whether writing or the gate has failed, so that further rows are in vain. */
gboolean weft_table_has_failed (const WeftTable *self);
/* Writes what is held back and flushes the output, which the caller then finishes. */
gboolean weft_table_finish (WeftTable *self, GError **error);

/* Turns the valid UTF-8 from `start` to the end of `line` into one CSV cell of text. */
void weft_csv_quote_from (GString *line, gsize start, gboolean raw);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftTable, weft_table_free)
