/* Chooses the threads that the timeline lists, and puts them in order. Not for the main thread. */
#pragma once

#include "ui/timeline/weft-lane-list.h"

/* A run of threads in the order. A thread whose process is unknown is a process by itself. */
typedef struct
{
  guint first;
  guint n_threads;
  const WeftThread *leader; /* gives it its name */
  gint64 running_ns;
} WeftProcess;

typedef struct
{
  GPtrArray *threads; /* WeftThread, the catalog's */
  GArray *processes;  /* WeftProcess */
} WeftThreadOrder;

void weft_thread_order_init (WeftThreadOrder *self,
                             const WeftCatalog *catalog,
                             const WeftLaneQuery *query,
                             GCancellable *cancellable);
void weft_thread_order_clear (WeftThreadOrder *self);

/* Whether the query's search, if it has one, finds `text`. */
gboolean weft_lane_query_matches (const WeftLaneQuery *query, const char *text);
/* 2 if the search is the thread's name or id, 1 if it finds it otherwise or is empty, else 0. */
int weft_lane_query_fit (const WeftLaneQuery *query, const WeftThread *thread);
/* The ids of those that ran longest, the tracer's aside, into an array of zeros. */
void weft_thread_find_busiest (const WeftCatalog *catalog, guint32 tids[WEFT_N_COLORS]);
