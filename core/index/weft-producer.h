/* A producer makes something of a trace's events: row numbers, states, spans, a counter. It maps
 * events to records in the workers, folds those in time order, and owns a section of the cache.
 *
 * A producer belongs to its index, and starts with a WeftProducer. See docs/architecture.md. */
#pragma once

#include "core/base/weft-progress.h"
#include "core/index/weft-inspector.h"
#include "core/scan/weft-scan.h"
#include "core/store/weft-store.h"

typedef enum
{
  WEFT_NEEDS_NOTHING,
  WEFT_NEEDS_EARLIER_STATES, /* `fold` asks the index about its record's time, or before */
  WEFT_NEEDS_ALL_STATES,     /* `map` asks it too, so that the states must be complete first */
} WeftProducerNeeds;

typedef struct _WeftProducer WeftProducer;
typedef struct _WeftStretch WeftStretch;

/* What one of the scan's threads holds for a producer. */
typedef struct
{
  WeftProducer *producer;
  WeftScanJob *job;
  WeftInspector *inspector;
  gpointer data; /* from `worker_new` */
  guint n_jobs;  /* while it stays the same, events follow each other in one stream */
} WeftWorker;

/* The kind of a record that says that its stream lacks events from there on. Its data is the
 * WeftTime at which the stream goes on, or WEFT_TIME_NONE. */
#define WEFT_RECORD_GAP 15

/* `probe`, `map`, `fold`, `pack`, `unpack` and `free` are required. */
typedef struct
{
  const char *name;
  guint version;       /* raise it whenever the same trace would give another section */
  gboolean wants_gaps; /* of the streams that it wants, as records of the kind WEFT_RECORD_GAP */

  /* What `map` needs to know about a class, to be freed with g_free(); NULL leaves it out. */
  gpointer (*probe) (WeftProducer *self, const WeftSource *source, const WeftEventClass *class);
  gboolean (*wants_stream) (WeftProducer *self, const WeftStream *stream);
  gpointer (*worker_new) (WeftProducer *self, const WeftTrace *trace);
  void (*worker_free) (WeftWorker *worker);

  /* May emit records, and runs on several threads at once. */
  void (*map) (WeftWorker *worker, const WeftEvent *event, gconstpointer probe);
  /* Only the states have this, in place of `probe` and `map`: see weft-stretch.h. */
  void (*map_stretch) (WeftWorker *worker, const WeftStretch *stretch);

  /* These four run while the store is locked. `range` is what the lanes will cover. */
  void (*begin_scan) (WeftProducer *self, const WeftTrace *trace, WeftRange range);
  void (*fold) (WeftProducer *self, const WeftRecord *const *records, guint n_records);
  /* All that it needs besides the store. What was unpacked gets no more records. */
  void (*pack) (WeftProducer *self, GByteArray *out);
  void (*unpack) (WeftProducer *self, WeftUnpacker *in, const WeftTrace *trace);

  /* Ends each weft_producer_build(), for what depends on more than the key covers. */
  void (*finish) (WeftProducer *self);
  /* Frees what it has added to WeftProducer, but not the struct. */
  void (*free) (WeftProducer *self);
} WeftProducerClass;

struct _WeftProducer
{
  const WeftProducerClass *class;
  char *key; /* all that it reads besides the trace and the states, such as its filter */
  WeftProducerNeeds needs;
  WeftDiagnostics *diagnostics; /* gets the damage that decoding meets; or NULL */
  gboolean reads_symbols;       /* which no key covers, so that it is not cached */

  /* Set by weft_index_add_producer(). */
  WeftIndex *index;
  WeftStore *store;

  /* Private. */
  struct _WeftPass *pass;
  WeftTime frontier; /* atomic; all records before it have been folded */
  int progress;      /* atomic; in millionths */
  char *cache_path;  /* atomic; once it is in the cache */
  int is_damaged;    /* atomic */
};

/* Takes `producer`, and returns it or the one of the same class and key that the index has already.
 * If indexing has not begun it joins that scan, and else it gets its own. Never waits. */
gpointer weft_index_add_producer (WeftIndex *self, WeftProducer *producer);
/* A new array of the index's producers of a class (NULL: all), oldest first. Never waits. */
GPtrArray *weft_index_list_producers (WeftIndex *self, const WeftProducerClass *class);

/* Reads its section from the cache, or scans from where it was stopped or the trace ended. Any
 * thread but the main one may call this; a second waits for the first. */
gboolean weft_producer_build (WeftProducer *self, WeftProgress *progress, GError **error);

static inline WeftTime
weft_producer_get_frontier (const WeftProducer *self)
{
  return __atomic_load_n (&self->frontier, __ATOMIC_ACQUIRE);
}
