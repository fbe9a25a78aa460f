/* The one way to get a table: a topic, a kind and a scope give a report. The window and weft-cli
 * fill in a question, ask it, and present the answer. A question must not change while it is being
 * asked. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "core/query/weft-scope.h"

typedef struct _WeftQuestion WeftQuestion;

/* Builds what it needs, and answers. Called only through weft_ask(). */
typedef WeftReport *(*WeftTopic) (const WeftQuestion *question,
                                  WeftProgress *progress,
                                  GError **error);

/* One of the tables that a topic offers. Its strings live as long as the index. */
typedef struct
{
  const char *name;      /* for scripts */
  const char *title;     /* translated */
  const char *to_record; /* the events that it needs, as `lttng enable-event` takes them; or NULL */
} WeftKind;

#define WEFT_RECORD_SCHEDULER "-k 'sched_*'"
#define WEFT_RECORD_SYSCALLS "-k --syscall --all"
#define WEFT_RECORD_INTERRUPTS "-k 'irq_*'"

/* It owns all that it points to, the scope's lanes and filter too. */
struct _WeftQuestion
{
  WeftIndex *index;
  WeftTopic topic;
  char *kind; /* the topic says what it takes */
  WeftScope scope;
  guint64 limit; /* the most rows */

  /* These narrow some topics. */
  char *name;
  gint64 min_ns;
  gint64 below_ns; /* or 0 */
  guint n_worst;   /* instances to keep beside a summary */
  guint n_bins;

  /* With a baseline, each measure is set against that of the same question about it. */
  WeftIndex *baseline;
  WeftRange baseline_range;

  /* Optional: gets the rows of a listing as they come, which then are not kept. FALSE ends it. */
  gboolean (*drain) (const WeftReport *report, gpointer data);
  gpointer drain_data;

  /* Set by weft_ask(), in a comparison of two traces: the one that has the definitions of spans.
   * Threads of one name then count as one. */
  WeftIndex *compared;
};

/* About the whole trace. `kind` may be NULL. These never wait. */
WeftQuestion *weft_question_new (WeftIndex *index, WeftTopic topic, const char *kind);
/* The same question, without its baseline. */
WeftQuestion *weft_question_copy (const WeftQuestion *self);
void weft_question_free (WeftQuestion *self);
void weft_question_add_lane (WeftQuestion *self, WeftLaneKey lane);

/* Not for the main thread. Fails with WEFT_ERROR_USAGE if the question makes no sense. */
WeftReport *weft_ask (const WeftQuestion *question, WeftProgress *progress, GError **error);

/* The rest is for topics. */

/* With several machines it gains the column `host`, which is filled in from the rows' lanes. */
WeftReport *weft_question_new_report (const WeftQuestion *self,
                                      const WeftReportColumn *columns,
                                      guint n_columns);
/* For a listing, before each row: drains `report`, and tells whether another row is wanted. */
gboolean
weft_question_wants_row (const WeftQuestion *self, WeftReport *report, WeftProgress *progress);
/* The place of the question's kind in `kinds`, an array of WeftKind; or -1 and an error. */
int weft_question_find_kind (const WeftQuestion *self, const GArray *kinds, GError **error);

/* Notes what the trace lacks for wakers to be sure. */
void weft_report_note_guesses (WeftReport *report, const WeftCatalog *catalog);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftQuestion, weft_question_free)
