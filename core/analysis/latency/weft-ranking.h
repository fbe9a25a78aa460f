/* Puts any number of instances in order, longest first, in bounded memory: what does not fit is
 * sorted in runs on disk. For one thread at a time. */
#pragma once

#include "core/analysis/latency/weft-instances.h"

#define WEFT_RANKING_RUN_LENGTH 262144

typedef struct _WeftRanking WeftRanking;

/* Keeps the `limit` longest, and at most `run_length` (2 or more) in memory. */
WeftRanking *weft_ranking_new (guint64 limit, guint run_length);
void weft_ranking_free (WeftRanking *self);

/* A WeftInstancesFunc, whose data is the ranking. */
void weft_ranking_add (const WeftInstance *instances, guint n_instances, gpointer data);
/* Ends the adding, and reports a write that failed. */
gboolean weft_ranking_finish (WeftRanking *self, GError **error);
gboolean weft_ranking_next (WeftRanking *self, WeftInstance *instance);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftRanking, weft_ranking_free)
