/* One pass over a trace: extractors work in parallel, and their facts are folded in time order. */
#include "core/index/weft-extractor.h"
#include "core/rules/weft-rule-facts.h"
#include "core/rules/weft-rule-reader.h"
#include "core/state/weft-scheduler.h"

/* Fewer threads than this stay in the processor's cache by themselves. */
#define MANY_THREADS 1024
#define MAX_PREFETCHED 512

typedef struct
{
  WeftIndex *index;
  WeftIndexData *data;
  const WeftTrace *trace;
  WeftRange range;
  WeftModelMachine **machines; /* for each stream */
  GError *error;
  gboolean *scheduled_by_rules; /* for each source */
} Pass;

static gpointer
worker_new (gpointer data)
{
  const Pass *pass = data;

  return weft_extractor_new (pass->index, pass->trace);
}

static void
worker_free (gpointer worker, gpointer data)
{
  const Pass *pass = data;

  weft_store_lock (pass->data->store);
  weft_extractor_add_counts (worker, pass->data);
  weft_store_unlock (pass->data->store);
  weft_extractor_free (worker);
}

static void
prepare_rules (Pass *pass, WeftRules *rules)
{
  if (pass->data->rules == NULL)
    pass->data->rules = weft_rule_engine_new (rules);
  for (guint i = 0; i < pass->trace->sources->len; i++)
    pass->scheduled_by_rules[i] = weft_rules_schedule (rules, weft_trace_source (pass->trace, i));
}

/* Returns FALSE for a fact that the rules leave to the built-in model. */
static gboolean
fold_by_rules (const Pass *pass, const WeftRecord *record)
{
  const WeftFactHead *head = weft_record_data (record);

  if (head->kind != WEFT_FACT_READINGS)
    return weft_rule_facts_replace (head->kind)
           && pass->scheduled_by_rules[weft_trace_stream (pass->trace, record->stream)
                                           ->source->index];

  weft_rule_facts_apply (pass->data->rules, (const guint8 *) (head + 1), pass->data->model,
                         pass->machines[record->stream],
                         CLAMP (record->order, pass->range.begin, pass->range.end));
  return TRUE;
}

/* Folding is serial, and would wait for memory at each wake-up and switch in turn. */
static void
prefetch_threads (const Pass *pass, const WeftRecord *const *records, guint n_records)
{
  WeftModelThread *threads[MAX_PREFETCHED];
  guint n_threads = 0;

  for (guint i = 0; i < MIN (n_records, MAX_PREFETCHED); i++)
    {
      const WeftFact *fact = weft_record_data (records[i]);

      if (fact->head.kind == WEFT_FACT_SWITCH || fact->head.kind == WEFT_FACT_WAKE)
        threads[n_threads++] = *weft_model_shortcut (
            pass->machines[records[i]->stream],
            fact->head.kind == WEFT_FACT_SWITCH ? fact->other.tid : fact->thread.tid);
    }
  weft_model_prefetch (pass->data->model, threads, n_threads);
}

static gboolean
fold (const WeftRecord *const *records, guint n_records, gpointer data)
{
  const Pass *pass = data;
  WeftModel *model = pass->data->model;

  if (!pass->trace->has_events)
    return TRUE;

  weft_store_lock (pass->data->store);
  if (model->threads->len >= MANY_THREADS)
    prefetch_threads (pass, records, n_records);
  for (guint i = 0; i < n_records; i++)
    {
      const WeftFactHead *head = weft_record_data (records[i]);

      if (G_UNLIKELY (head->kind == WEFT_FACT_FOREIGN))
        weft_chunks_append (pass->data->chunks, &((const WeftChunkRecord *) head)->chunk);
      else if (G_LIKELY (pass->data->rules == NULL) || !fold_by_rules (pass, records[i]))
        weft_scheduler_apply (model, pass->machines[records[i]->stream],
                              CLAMP (records[i]->order, pass->range.begin, pass->range.end), head);
    }
  weft_store_unlock (pass->data->store);
  return TRUE;
}

static gboolean
publish (WeftTime frontier, double fraction, gpointer data)
{
  Pass *pass = data;
  gboolean written;

  weft_store_lock (pass->data->store);
  written = weft_store_advance (pass->data->store, MIN (frontier, pass->range.end), &pass->error);
  weft_store_unlock (pass->data->store);

  /* Reaching the horizon is left to the caller, who has the counts to add first. */
  weft_index_set_frontier (pass->index, MIN (frontier, pass->trace->horizon - 1), fraction);
  return written;
}

/* Nothing is known of a CPU until its stream starts. */
static void
start_late_cpus_in_gap (const Pass *pass)
{
  for (guint i = 0; i < pass->trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (pass->trace, i);

      if (stream->cpu >= 0
          && weft_dialect_starts_late (weft_index_get_dialect (pass->index, stream->source), stream,
                                       pass->range.begin))
        weft_model_get_cpu (pass->data->model, pass->machines[i], stream->cpu)->is_in_gap = TRUE;
    }
}

gboolean
weft_index_run_pass (WeftIndex *self,
                     const WeftTrace *trace,
                     WeftRange range,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autofree WeftModelMachine **machines = g_new (WeftModelMachine *, trace->streams->len);
  g_autofree gboolean *scheduled_by_rules = g_new0 (gboolean, trace->sources->len);
  Pass pass = { self,
                self->data,
                trace,
                weft_range_intersect (
                    range, (WeftRange){ WEFT_TIME_MIN, MAX (trace->horizon - 1, range.begin) }),
                machines,
                NULL,
                scheduled_by_rules };
  WeftScan scan = {
    .trace = trace,
    .range = pass.range,
    .jobs = self->options.jobs,
    .diagnostics = self->data->diagnostics,
    .data = &pass,
    .worker_new = worker_new,
    .worker_free = worker_free,
    .map = weft_extractor_map,
    .consume = fold,
    .progress = publish,
  };

  if (self->options.rules != NULL)
    prepare_rules (&pass, self->options.rules);

  /* Damage can lie before the first event and after the last, and in a trace without any. */
  if (self->range.end == WEFT_TIME_MAX)
    scan.range = (WeftRange){ self->frontier, WEFT_TIME_MAX };

  weft_store_lock (self->data->store);
  if (weft_chunks_get_n_rows (self->data->chunks) == 0)
    self->data->model->begin = range.begin;
  for (guint i = 0; i < trace->streams->len; i++)
    machines[i] =
        weft_model_get_machine (self->data->model, weft_trace_stream (trace, i)->source->machine);
  if (weft_chunks_get_n_rows (self->data->chunks) == 0)
    start_late_cpus_in_gap (&pass);
  weft_store_unlock (self->data->store);

  if (!weft_scan_run (&scan, cancellable, error))
    {
      g_clear_error (&pass.error);
      return FALSE;
    }
  if (pass.error == NULL)
    return TRUE;

  g_propagate_error (error, pass.error);
  return FALSE;
}
