/* What the searches for findings share. Private to this folder. */
#pragma once

#include "core/analysis/causes/weft-budget.h"
#include "core/analysis/report/weft-question.h"
#include "core/analysis/tracks/weft-spans.h"

#define WEFT_MS G_GINT64_CONSTANT (1000000)
/* A normal thread is promised nothing: a fair scheduler lets it wait for some time slices. */
#define WEFT_NORMAL_DELAY_NS (20 * WEFT_MS)
/* Of each kind. Whoever has more has enough to do. */
#define WEFT_MAX_FINDINGS 10U
#define WEFT_MAX_LOW_FINDINGS 3U

/* The more telling come first. */
typedef enum
{
  WEFT_FINDING_LATE_CYCLE,
  WEFT_FINDING_INVERSION, /* within a cycle that was not late */
  WEFT_FINDING_STARVED,
  WEFT_FINDING_SLOW_SPAN,
  WEFT_FINDING_SATURATED_CPU,
  WEFT_FINDING_LONG_INTERRUPT,
  WEFT_FINDING_LOST_EVENTS,
  WEFT_N_FINDING_KINDS
} WeftFindingKind;

typedef struct
{
  WeftFindingKind kind;
  gboolean is_high;
  gboolean is_real_time;
  WeftRange range; /* of the worst case */
  guint machine;
  int cpu;                  /* or -1 */
  const WeftThread *thread; /* or NULL */
  const char *name;         /* of the span or interrupt; or NULL */
  guint64 count;
  gint64 usual_ns;  /* or -1 */
  WeftShare cause;  /* its time is 0 if there is none */
  const char *text; /* the symptom, as a sentence; or several */
} WeftFinding;

/* Strings and threads of findings belong to it. */
typedef struct
{
  const WeftQuestion *question;
  const WeftCatalog *catalog;
  WeftProgress *progress;
  WeftReport *report;
  GArray *findings;
  guint n_periodic; /* threads */
  guint n_spans;    /* names that occur often enough to have a usual duration */
} WeftSearch;

/* Whether spans of that kind are searched for slow ones. */
gboolean weft_spans_are_checked (const WeftSpans *spans);

/* Each adds to `findings`. `kinds` are WeftSpans, built if they are checked. */
void weft_search_threads (WeftSearch *self);
gboolean weft_search_outliers (WeftSearch *self, const GPtrArray *kinds, GError **error);
void weft_search_cpus (WeftSearch *self);

/* Sets the cause: the one whose time has grown most since `usual`, which may be WEFT_RANGE_NONE. */
void weft_finding_explain (WeftFinding *self, const WeftSearch *search, WeftRange usual);
/* Sets the text, and adds a copy. */
void weft_search_add (WeftSearch *self, WeftFinding *finding, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* The more serious first. */
int weft_finding_compare (gconstpointer a, gconstpointer b);
/* Of two gint64, the shorter first. */
int weft_durations_compare (gconstpointer a, gconstpointer b);
