/* The inside of an index, for the code that builds, caches and queries it. */
#pragma once

#include "core/index/weft-chunks.h"
#include "core/index/weft-index.h"
#include "core/rules/weft-rule-engine.h"
#include "core/state/weft-dialect.h"
#include "core/state/weft-model.h"

/* The result of a pass. */
typedef struct
{
  WeftStore *store;
  WeftChunks *chunks;
  WeftDiagnostics *diagnostics; /* from decoding */
  /* These two need the store's lock. */
  WeftModel *model;
  GPtrArray *counts;     /* for each source, a GArray with a guint64 for each event class */
  WeftRuleEngine *rules; /* the builder's; or NULL */
} WeftIndexData;

struct _WeftIndex
{
  WeftIndexOptions options; /* without rules that say nothing about threads and CPUs */
  WeftRules *rules;
  WeftRange range; /* all of time, unless this is a preview */
  WeftNames *names;
  gboolean owns_names;

  GMutex mutex; /* held only briefly */
  WeftTrace *trace;
  GHashTable *dialects; /* by decoder */
  WeftIndexData *data;  /* NULL until building starts */
  WeftTime frontier;
  double progress;
  char *cache_path; /* once the data is in the cache */

  /* The builder's. */
  gboolean is_spoilt;  /* a pass broke off, so that the next starts over */
  GPtrArray *old_data; /* readers may still be using it */

  GMutex preview_mutex;
  GQueue previews; /* the most recently used first */
  WeftNames *preview_names;
};

/* Takes `store`. */
WeftIndexData *weft_index_data_new (WeftStore *store, WeftNames *names, WeftTime begin);
void weft_index_data_free (WeftIndexData *data);
/* A source's counts, grown to `n_classes` at least. */
GArray *weft_index_data_get_counts (WeftIndexData *data, guint source, guint n_classes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftIndexData, weft_index_data_free)

/* Any thread may call these two. The results live as long as the index; the data may be NULL. */
WeftIndexData *weft_index_get_data (WeftIndex *self);
const WeftDialect *weft_index_get_dialect (WeftIndex *self, const WeftSource *source);

/* For the builder. The first takes `data`. */
void weft_index_set_data (WeftIndex *self, WeftIndexData *data);
void weft_index_set_frontier (WeftIndex *self, WeftTime frontier, double progress);

/* Decodes `range` into the index's data. */
gboolean weft_index_run_pass (WeftIndex *self,
                              const WeftTrace *trace,
                              WeftRange range,
                              GCancellable *cancellable,
                              GError **error);

/* The last bytes of a cache file. The checksum is of the packed part. */
typedef struct
{
  guint64 store_bytes;
  guint32 checksum;
  guint32 version;
} WeftCacheFooter;

/* The cache's path for this trace as it is now; NULL if there is no cache to be had. */
char *weft_index_cache_get_path (const WeftIndex *self, const WeftTrace *trace);
/* NULL unless the file is whole and sound. */
WeftIndexData *weft_index_cache_load (const char *path, const WeftTrace *trace, WeftNames *names);
gboolean weft_index_cache_save (const char *path, WeftIndexData *data, WeftNames *names);

/* The index that knows most about `range`: `self`, or a preview that it keeps. */
WeftIndex *weft_index_dup_view (WeftIndex *self, WeftRange range, GCancellable *cancellable);
