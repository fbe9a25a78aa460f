/* Numbers over time that share an axis, such as a disk's reads and writes: what a lane draws and a
 * table lists. A chart never changes once it is made, and keeps its index. */
#pragma once

#include "core/analysis/resources/weft-cpu-load.h"
#include "core/analysis/resources/weft-series.h"
#include "core/query/weft-scope.h"

typedef enum
{
  WEFT_CHART_LEVEL, /* a value holds until the next */
  /* The others have a mean for each bin, and their series add up. */
  WEFT_CHART_RATE,   /* of amounts, each second */
  WEFT_CHART_SLOPE,  /* of a level that moves evenly from one value to the next, each second */
  WEFT_CHART_STATES, /* the share of time in each; state 0 is unknown */
  WEFT_CHART_LOAD,
} WeftChartStyle;

typedef enum
{
  WEFT_QUANTITY_PLAIN,
  WEFT_QUANTITY_BYTES,
  WEFT_QUANTITY_HERTZ,
  WEFT_QUANTITY_PERCENT,
} WeftQuantity;

typedef struct
{
  const char *name;  /* for scripts; "" if it is the only one that the chart can have */
  const char *title; /* translated */
  guint32 lane;      /* or WEFT_NO_LANE */
  guint state;       /* or in a load, its share */
  WeftTime end;
  gboolean is_rest;    /* it stands for all that has no series of its own */
  gboolean is_unknown; /* or for the time of which nothing is known */
} WeftChartSeries;

/* A value of an enum. */
typedef struct
{
  double value;
  const char *name;
} WeftChartLabel;

/* Its strings are valid UTF-8. */
typedef struct
{
  const char *name;     /* for scripts, such as "disk/vda" */
  const char *title;    /* translated */
  const char *subtitle; /* or NULL */
  const char *note;     /* what it lacks, translated; or NULL */
  guint machine;
  int cpu; /* or -1 */
  WeftChartStyle style;
  WeftQuantity quantity;
  GArray *series;    /* WeftChartSeries */
  gboolean is_split; /* a counter with a series for each value of a key */
  gboolean is_hex;   /* the trace shows its values so */
  GArray *labels;    /* WeftChartLabel, rising: all the values of an enum, or else none */
  double min;        /* of all levels; NaN if there are none */
  double max;
  WeftRange range; /* the trace's */

  /* Private. */
  GArray *recorded; /* WeftRange: the times from which it has data, disjoint and in order */
  WeftIndex *index;
  WeftStore *store;
  WeftCpuLoad *load;
  GStringChunk *strings;
} WeftChart;

/* Any thread may call these. */
WeftChart *weft_chart_ref (WeftChart *self);
void weft_chart_unref (WeftChart *self);
/* For scripts: "B/s", "Hz", "%", "/s" or "". */
const char *weft_chart_get_unit (const WeftChart *self);
/* For people: "4.2 MB/s", or an enum's label. */
char *weft_chart_format (const WeftChart *self, double value);
/* The place in `labels` of the first that is not below `value`. */
guint weft_chart_find_label (const WeftChart *self, double value);

static inline const WeftChartSeries *
weft_chart_series (const WeftChart *self, guint index)
{
  return &g_array_index (self->series, WeftChartSeries, index);
}

/* A new array with the grid's bins for each of the first `n_series`, one series after the other.
 * Unless they are levels, `min`, `max` and `last` are the mean, and the last series takes in those
 * that follow it. The cost follows the bins, not the events. Not for the main thread. */
WeftCounterBin *weft_chart_read (const WeftChart *self, guint n_series, const WeftGrid *grid);

/* The rest is for making charts, which is not for the main thread. */

/* `store` has the lanes of its series, which are about `machine` or WEFT_ANY_MACHINE. */
WeftChart *weft_chart_new (WeftIndex *index,
                           guint machine,
                           WeftStore *store,
                           WeftChartStyle style,
                           WeftQuantity quantity);
/* A text that lives as long as the chart. */
const char *weft_chart_print (WeftChart *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Copies the texts. `series` is NULL for one without a lane. Valid until the next is added. */
WeftChartSeries *
weft_chart_add (WeftChart *self, const WeftTimeSeries *series, const char *name, const char *title);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftChart, weft_chart_unref)
