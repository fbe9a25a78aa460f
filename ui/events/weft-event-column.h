/* A column of the event list, and what it shows of a row. Any thread may read a column. */
#pragma once

#include "core/base/weft-time-text.h"
#include "core/filter/weft-field-path.h"
#include "core/query/weft-rows.h"

typedef enum
{
  WEFT_COLUMN_TIME,
  WEFT_COLUMN_DELTA,
  WEFT_COLUMN_TRACE,
  WEFT_COLUMN_CHANNEL,
  WEFT_COLUMN_CPU,
  WEFT_COLUMN_THREAD,
  WEFT_COLUMN_LEVEL,
  WEFT_COLUMN_EVENT,
  WEFT_COLUMN_FIELD, /* the only kind that a list may have several of */
  WEFT_COLUMN_FIELDS,
  WEFT_N_COLUMN_KINDS
} WeftColumnKind;

typedef struct
{
  WeftColumnKind kind;
  char *name; /* a built-in column's lasting name, or the field's path */
  WeftFieldPath *path;
  int width;              /* in pixels */
  int widest;             /* of the cells that it has shown */
  gboolean sized_by_user; /* otherwise it grows to fit */
} WeftEventColumn;

WeftEventColumn *weft_event_column_new (WeftColumnKind kind);
/* NULL if `path` is not one. */
WeftEventColumn *weft_event_column_new_for_field (const char *path);
WeftEventColumn *weft_event_column_copy (const WeftEventColumn *self);
void weft_event_column_free (WeftEventColumn *self);

char *weft_event_column_dup_title (const WeftEventColumn *self);
gboolean weft_event_column_is_numeric (const WeftEventColumn *self);
/* The cell of row `index`, on one line. The first row of a page has no delta. */
char *weft_event_column_format (const WeftEventColumn *self,
                                const WeftRowPage *page,
                                guint index,
                                WeftTimeStyle style);
/* A filter clause for the rows that have the same value as `row`; or NULL. */
char *weft_event_column_dup_clause (const WeftEventColumn *self, const WeftRow *row);

/* The cells of row `index` in `columns` (WeftEventColumn), with `separator` between them. */
void weft_event_columns_append_row (const GPtrArray *columns,
                                    GString *out,
                                    const WeftRowPage *page,
                                    guint index,
                                    WeftTimeStyle style,
                                    const char *separator);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftEventColumn, weft_event_column_free)

/* The Fields column, without the contexts that say what the Thread column does. */
char *weft_event_column_format_beside_thread (const WeftRow *row);

/* LTTng's; lower levels are errors. */
#define WEFT_LEVEL_WARNING 4
/* Translated; NULL unless the event is a warning or an error. */
const char *weft_event_severity_label (const WeftRow *row);
