/* The counters that programs set with ftrace's markers: a plot for each name and process. */
#pragma once

#include "core/analysis/tracks/weft-plot.h"
#include "core/index/weft-producer.h"

typedef struct
{
  const char *name; /* lives as long as the index */
  gint64 pid;
  guint machine;
} WeftMarkerCounter;

/* A producer, which belongs to the index; or NULL if the trace declares no markers. Never waits. */
WeftProducer *weft_marker_counters_get (WeftIndex *index);
/* A new array of WeftMarkerCounter, by the numbers of their plots in the producer's store. Not for
 * the main thread. */
GArray *weft_marker_counters_list (WeftProducer *producer);
