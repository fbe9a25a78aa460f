/* All that is known of a trace beyond its events: row numbers, counts, threads, CPUs, their states,
 * and what further producers add.
 *
 * One thread builds it. Others may query it meanwhile and get what is known so far. Unless it says
 * otherwise a function may wait for the builder or the disk, and is not for the main thread. Every
 * string that comes from an index lives as long as the index. */
#pragma once

#include <gio/gio.h>

#include "core/base/weft-progress.h"
#include "core/state/weft-catalog.h"
#include "core/state/weft-lane-key.h"
#include "core/trace/weft-trace.h"

typedef struct _WeftIndex WeftIndex;
typedef struct _WeftRules WeftRules;

typedef struct
{
  guint jobs;                      /* 0: one for each processor */
  gboolean no_cache;               /* neither read nor keep one */
  WeftRules *rules;                /* the user's state rules, or NULL */
  const char *const *symbol_paths; /* see weft_symbols_new(); or NULL */
} WeftIndexOptions;

/* These never wait. `options` may be NULL. */
WeftIndex *weft_index_new (WeftTrace *trace, const WeftIndexOptions *options);
WeftIndex *weft_index_ref (WeftIndex *self);
void weft_index_unref (WeftIndex *self);
/* The latest trace that it was given. */
WeftTrace *weft_index_dup_trace (WeftIndex *self);
/* Where to look for the names of functions. The path that was added last comes first. */
GStrv weft_index_dup_symbol_paths (WeftIndex *self);
void weft_index_add_symbol_path (WeftIndex *self, const char *path);
guint weft_index_get_jobs (const WeftIndex *self);
/* Those of its options, or NULL. */
WeftRules *weft_index_get_rules (const WeftIndex *self);
double weft_index_get_progress (const WeftIndex *self);
/* All before this time has been indexed. */
WeftTime weft_index_get_frontier (const WeftIndex *self);
/* Whether the frontier has reached the trace's horizon. */
gboolean weft_index_is_complete (const WeftIndex *self);

/* Reads the index from the cache, or builds it and keeps it there. Goes on from where it was
 * stopped or failed. A cache that cannot be kept is no error. */
gboolean weft_index_build (WeftIndex *self, WeftProgress *progress, GError **error);
/* Hands over the successor of a growing trace; weft_index_build() then goes on from the frontier.
 * For one thread at a time. */
void weft_index_set_trace (WeftIndex *self, WeftTrace *trace);

/* Fails if a query has met damage in the cache, so that its answer may be wrong. The cache is then
 * removed, and a new index builds it afresh. Never waits for the builder. */
gboolean weft_index_check (WeftIndex *self, GError **error);

/* What is known now. */
WeftCatalog *weft_index_dup_catalog (WeftIndex *self);

/* Copies a thread's record, without its totals. */
gboolean weft_index_get_thread (WeftIndex *self, WeftThreadId id, WeftThread *thread);
gboolean weft_index_get_thread_by_key (WeftIndex *self, const WeftLaneKey *key, WeftThread *thread);
/* The thread that had `tid` at `time`, or else the first that had it; or WEFT_NO_THREAD. */
WeftThreadId weft_index_find_thread (WeftIndex *self, guint machine, gint64 tid, WeftTime time);

/* The identity of the thread that had `tid` at `time`. Its birth is WEFT_TIME_MIN if no birth up to
 * then is known, so that later events do not change the answer. */
WeftLaneKey weft_index_identify_thread (WeftIndex *self, guint machine, gint64 tid, WeftTime time);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftIndex, weft_index_unref)
