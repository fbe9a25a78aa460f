/* The start of a producer that keeps numbers over time: a series for each disk, CPU or value of a
 * field that it meets. */
#pragma once

#include "core/analysis/resources/weft-plot.h"
#include "core/index/weft-producer.h"

#define WEFT_NO_LANE G_MAXUINT32

/* Its strings are valid UTF-8, and live as long as the index. */
typedef struct
{
  /* These four tell it from the others. What they mean is up to the producer. */
  guint kind;
  guint machine;
  gint64 id;
  const char *name;

  guint number;      /* its place in the set */
  const char *label; /* what people call it, or "" */
  WeftTime end;      /* nothing is known of it from then on */
  guint32 lane;      /* in the producer's store; WEFT_NO_LANE until it has a value */
  gboolean is_level; /* the lane is a plot's */
  double value;      /* the latest level or total */

  /* Not kept in the cache. */
  WeftPlot *plot;
  gint64 note; /* for the producer's own use */
} WeftTimeSeries;

typedef struct
{
  WeftProducer producer;

  /* Private. */
  guint limit;
  gboolean is_full;
  GPtrArray *series;
  GHashTable *by_identity;
  GStringChunk *strings;
} WeftSeriesSet;

/* A new array of WeftTimeSeries, by number. Sets `is_full` if some were left out. Not for the main
 * thread. */
GArray *weft_series_set_list (WeftSeriesSet *self, gboolean *is_full);

/* The rest is for producers, which hold the store's lock. */

void weft_series_set_init (WeftSeriesSet *self, guint limit);
void weft_series_set_clear (WeftProducer *producer);
void weft_series_set_pack (WeftProducer *producer, GByteArray *out);
void weft_series_set_unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace);

/* Adds it if it is new; or gives NULL if the set has reached its limit. */
WeftTimeSeries *
weft_series_get (WeftSeriesSet *set, guint kind, guint machine, gint64 id, const char *name);

/* These do nothing if `self` is NULL. A series is a level, a total, or a state below
 * WEFT_STORE_STATES, and stays what it is. */
void weft_series_set_label (WeftSeriesSet *set, WeftTimeSeries *self, const char *label);
void weft_series_put_level (WeftSeriesSet *set, WeftTimeSeries *self, WeftTime time, double level);
void
weft_series_put_amount (WeftSeriesSet *set, WeftTimeSeries *self, WeftTime time, double amount);
void weft_series_put_state (WeftSeriesSet *set, WeftTimeSeries *self, WeftTime time, guint8 state);
