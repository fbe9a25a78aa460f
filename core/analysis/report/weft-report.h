/* The result of an analysis, as a table that the window shows, the command line prints, and that
 * can be compared with another. Once it is filled in, any thread may read it. */
#pragma once

#include "core/query/weft-intervals.h"

#define WEFT_NO_NUMBER G_MININT64

/* Three bars to a decade: 1, 2, 5, 10... */
#define WEFT_HISTOGRAM_BARS 56

typedef enum
{
  WEFT_UNIT_TEXT,
  WEFT_UNIT_ID,
  WEFT_UNIT_TIME,
  WEFT_UNIT_FLAG,
  WEFT_UNIT_REAL,
  WEFT_UNIT_VALUE, /* its text, or if it has none its number */
  /* Measures. */
  WEFT_UNIT_COUNT,
  WEFT_UNIT_DURATION,
  WEFT_UNIT_SHARE, /* hundredths of a percent */
} WeftUnit;

typedef enum
{
  WEFT_MEASURE_ADDS_UP = 1 << 0, /* so that a row that is missing counts as 0 */
  WEFT_MEASURE_MAIN = 1 << 1,    /* rows are sorted by it */
  WEFT_MEASURE_BASELINE = 1 << 2,
  WEFT_MEASURE_CHANGE = 1 << 3,
  WEFT_MEASURE_TELLING = 1 << 4,   /* people see it sorted by this instead, as it says more */
  WEFT_MEASURE_ASKED_FOR = 1 << 8, /* the user named it: it is always shown, and not translated */
} WeftMeasureFlags;

typedef struct
{
  const char *key;   /* for scripts; interned */
  const char *title; /* to be translated; NULL if the window does not show the report */
  WeftUnit unit;
  WeftMeasureFlags flags;
} WeftReportColumn;

/* In a column of values, each cell may say what its number is. */
typedef enum
{
  WEFT_CELL_BY_UNIT,
  WEFT_CELL_SIGNED, /* even if it equals WEFT_NO_NUMBER */
  WEFT_CELL_UNSIGNED,
  WEFT_CELL_HEX,
  WEFT_CELL_REAL,
} WeftCellForm;

typedef struct
{
  union
  {
    gint64 number; /* or WEFT_NO_NUMBER */
    double real;
  };
  const char *text; /* or NULL */
  WeftCellForm form;
} WeftReportCell;

typedef struct
{
  const char *identity; /* the same for the rows to compare; or NULL */
  const char *text;     /* what the row means, translated; or NULL */
  gboolean has_lane;
  gboolean hex_id;
  WeftLaneKey lane; /* its machine counts even without a lane */
  WeftRange range;  /* of the instance, or of the worst one; or WEFT_RANGE_NONE */
  WeftReportCell cells[];
} WeftReportRow;

typedef struct _WeftReport WeftReport;

struct _WeftReport
{
  WeftReportColumn *columns;
  guint n_columns;
  GPtrArray *rows;
  guint64 n_drained;  /* rows that came before these */
  guint64 n_left_out; /* rows beyond the limit, where those are counted */

  /* Each of these may be NULL. */
  char *sentence;     /* the answer in words, fit to show */
  WeftReport *worst;  /* the longest of the instances that it sums up */
  guint64 *histogram; /* of those instances; see weft_histogram_bar_begin() */
  gboolean is_inconclusive;
  gpointer data; /* what the topic made it from */
  GDestroyNotify free_data;
  WeftReport *now; /* the two sides of a comparison, if they have such data */
  WeftReport *before;

  GPtrArray *notes; /* why it is empty, or what it rests on: see weft_report_note() */
  /* Set by the topic, for those notes. */
  const char *to_record; /* see WeftKind; or NULL */
  gboolean heeds_filter;

  /* Private. */
  GStringChunk *strings;
  GHashTable *by_identity;
};

WeftReport *weft_report_new (const WeftReportColumn *columns, guint n_columns);
WeftReport *weft_report_ref (WeftReport *self);
void weft_report_unref (WeftReport *self);

/* Its cells are empty, except that measures that add up are 0. */
WeftReportRow *weft_report_add_row (WeftReport *self, const char *identity);
/* The row of that identity, which is added with `name` in its first cell if there is none. */
WeftReportRow *weft_report_find_row (WeftReport *self, const char *identity, const char *name);
void weft_report_empty (WeftReport *self);
/* Adds a translated sentence, unless it has that already. It is made fit to show. */
void weft_report_note (WeftReport *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* A copy that lives as long as the report. NULL stays NULL. */
const char *weft_report_keep (WeftReport *self, const char *text);

/* Its number, whatever its form. */
long double weft_report_cell_get_number (WeftReportCell cell);
/* Whether the column's first value is text. */
gboolean weft_report_column_is_text (const WeftReport *self, guint column);

/* Orders two rows by a column, an empty cell being least. */
int weft_report_compare_cells (const WeftReport *self,
                               guint column,
                               const WeftReportRow *a,
                               const WeftReportRow *b);
/* The column by which people first see it sorted, or -1. */
int weft_report_get_telling_column (const WeftReport *self);
/* Largest main measure first. */
void weft_report_sort (WeftReport *self);

/* Joins two reports with the same columns. Each measure is followed by `baseline_KEY` and
 * `change_KEY`; the largest increase comes first. */
WeftReport *weft_report_compare (WeftReport *self, WeftReport *baseline);

static inline const WeftReportRow *
weft_report_row (const WeftReport *self, guint index)
{
  return g_ptr_array_index (self->rows, index);
}

/* For a column of WEFT_UNIT_ID. A thread may be an address, but its CPU is not. */
static inline gboolean
weft_report_id_is_hex (const WeftReportColumn *column, const WeftReportRow *row)
{
  return row->hex_id && !g_str_equal (column->key, "cpu");
}

static inline gint64
weft_number_unless_negative (gint64 number)
{
  return number >= 0 ? number : WEFT_NO_NUMBER;
}

static inline gboolean
weft_unit_is_measure (WeftUnit unit)
{
  return unit >= WEFT_UNIT_COUNT;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftReport, weft_report_unref)
