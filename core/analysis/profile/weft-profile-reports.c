#include "core/analysis/profile/weft-profile-reports.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/profile/weft-profile-private.h"
#include "core/analysis/profile/weft-stack-log.h"
#include "core/analysis/tracks/weft-spans.h"
#include "core/index/weft-code-map.h"

#define SUM WEFT_MEASURE_ADDS_UP

static const struct
{
  const char *name;
  const char *title;
  const char *count, *total, *self; /* titles of columns */
  WeftUnit unit;
  const char *advice;
  const char *to_record; /* see WeftKind */
} kinds[WEFT_N_PROFILE_KINDS] = {
  { "calls", N_ ("Function Calls"), N_ ("Calls"), N_ ("Total"), N_ ("Self"), WEFT_UNIT_DURATION,
    N_ ("The trace has no function calls. Compile with -finstrument-functions, preload "
        "liblttng-ust-cyg-profile.so and record 'lttng_ust_cyg_profile*'; or use ftrace’s "
        "function_graph."),
    "-u 'lttng_ust_cyg_profile*'" },
  { "samples", N_ ("Samples"), N_ ("Samples"), N_ ("Total"), N_ ("Self"), WEFT_UNIT_COUNT,
    N_ ("The trace has no samples. Record them with “perf record -g”.") },
  { "waits", N_ ("Waits"), N_ ("Waits"), N_ ("Total"), N_ ("Self"), WEFT_UNIT_DURATION,
    N_ ("The trace has no stacks at its switches. Record them with “lttng add-context -k -t "
        "callstack-kernel -t callstack-user”, “trace-cmd record -T” or “perf sched record -g”."),
    WEFT_RECORD_SCHEDULER },
  { "leaks", N_ ("Unfreed Memory"), N_ ("Blocks"), N_ ("Total Bytes"), N_ ("Own Bytes"),
    WEFT_UNIT_COUNT,
    N_ ("The trace has no allocations. Preload liblttng-ust-libc-wrapper.so, and record "
        "'lttng_ust_libc:*' with the contexts ip, vpid and vtid."),
    "-u 'lttng_ust_libc:*'" },
};

/* Without `counts` of the event types, it is enough that the trace declares one. */
static gboolean
has_events (const WeftTrace *trace, const GArray *counts, WeftProfileKind kind)
{
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);
      const GPtrArray *classes = source->schema->event_classes;

      for (guint j = 0, type = source->first_event_type; j < classes->len; j++, type++)
        if ((counts == NULL || (type < counts->len && g_array_index (counts, guint64, type) > 0))
            && weft_stack_probe_is_telling (kind, classes->pdata[j]))
          return TRUE;
    }
  return FALSE;
}

void
weft_profile_add_producers (WeftIndex *index)
{
  g_return_if_fail (index != NULL);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);

  if (has_events (trace, NULL, WEFT_PROFILE_CALLS))
    weft_spans_find (index, WEFT_SPANS_FUNCTIONS);
  /* ftrace declares its stacks whether or not it has any, so that those wait until asked for. */
  for (WeftProfileKind kind = WEFT_PROFILE_SAMPLES; kind < WEFT_N_PROFILE_KINDS; kind++)
    if (has_events (trace, NULL, kind)
        && (kind != WEFT_PROFILE_WAITS || !weft_profile_is_declared (trace, "kernel_stack")))
      weft_stack_log_get (index, kind);
}

static void
add_kind (GArray *list, WeftProfileKind kind)
{
  g_array_append_vals (list, &(WeftKind){ kinds[kind].name, _ (kinds[kind].title) }, 1);
}

GArray *
weft_profile_list_kinds (const WeftTrace *trace, const WeftCatalog *catalog)
{
  g_return_val_if_fail (trace != NULL, NULL);
  g_return_val_if_fail (catalog != NULL, NULL);

  GArray *list = g_array_new (FALSE, FALSE, sizeof (WeftKind));

  for (WeftProfileKind kind = 0; kind < WEFT_N_PROFILE_KINDS; kind++)
    if (has_events (trace, catalog->event_counts, kind))
      add_kind (list, kind);
  return list;
}

gboolean
weft_profile_is_kind (const char *name)
{
  for (WeftProfileKind kind = 0; kind < WEFT_N_PROFILE_KINDS; kind++)
    if (g_strcmp0 (kinds[kind].name, name) == 0)
      return TRUE;
  return FALSE;
}

/* Or -1 and an error. */
static int
choose_kind (const WeftQuestion *question,
             const WeftTrace *trace,
             WeftProgress *progress,
             GError **error)
{
  g_autoptr (WeftCatalog) catalog = NULL;
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (WeftKind));

  if (question->kind == NULL)
    {
      /* So that one scan serves, whichever it turns out to be. */
      weft_profile_add_producers (question->index);
      if (!weft_index_build (question->index, progress, error))
        return -1;
    }
  catalog = weft_index_dup_catalog (question->index);
  for (WeftProfileKind kind = 0; kind < WEFT_N_PROFILE_KINDS; kind++)
    {
      if (question->kind == NULL && has_events (trace, catalog->event_counts, kind))
        return (int) kind;
      add_kind (all, kind);
    }
  return question->kind != NULL ? weft_question_find_kind (question, all, error)
                                : WEFT_PROFILE_CALLS;
}

static WeftReportCell *
add_row (WeftReport *report, const WeftFunction *function, const WeftCost *cost)
{
  WeftReportRow *row = weft_report_add_row (report, function->identity);

  row->lane.machine = function->machine;
  if (cost->worst.weight > 0)
    {
      row->lane = cost->worst.thread;
      row->has_lane = row->lane.id > 0;
      row->range = cost->worst.range;
    }
  row->cells[0].text = weft_report_keep (report, function->name);
  row->cells[1].number = cost->count;
  row->cells[2].number = cost->total;
  return row->cells + 3;
}

static WeftReport *
new_report (const WeftQuestion *question, WeftProfileKind kind)
{
  const WeftReportColumn columns[] = {
    { "name", N_ ("Function"), WEFT_UNIT_TEXT },
    { "count", kinds[kind].count, WEFT_UNIT_COUNT, SUM },
    { "total", kinds[kind].total, kinds[kind].unit, SUM },
    { "self", kinds[kind].self, kinds[kind].unit, SUM | WEFT_MEASURE_MAIN },
    { "source", N_ ("Source"), WEFT_UNIT_TEXT },
  };

  return weft_question_new_report (question, columns, G_N_ELEMENTS (columns));
}

static void
add_functions (WeftReport *report, WeftProfile *profile, WeftSymbols *symbols)
{
  for (guint i = 0; i < profile->functions->len; i++)
    {
      WeftFunction *function = weft_profile_function (profile, i);
      WeftReportCell *cell;

      if (function->cost.total == 0 && function->cost.count == 0)
        continue;
      function->source = weft_symbols_dup_source (symbols, function->name);
      cell = add_row (report, function, &function->cost);
      cell++->number = function->cost.self;
      cell->text = weft_report_keep (report, function->source);
    }
  weft_report_sort (report);
}

WeftReport *
weft_topic_profile (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (question->index);
  g_autoptr (WeftCatalog) catalog = NULL;
  g_autoptr (WeftReport) report = NULL;
  int kind = choose_kind (question, trace, progress, error);
  WeftProfiling profiling = { question, .progress = progress };

  if (kind < 0)
    return NULL;
  profiling.report = report = new_report (question, kind);
  report->to_record = kinds[kind].to_record;
  report->data = profiling.profile = weft_profile_new (kind);
  report->free_data = (GDestroyNotify) weft_profile_free;
  if (has_events (trace, NULL, kind)
      && !(kind == WEFT_PROFILE_CALLS ? weft_profile_add_calls
                                      : weft_profile_add_stacks) (&profiling, error))
    return NULL;
  add_functions (report, profiling.profile, weft_index_get_symbols (question->index));

  catalog = weft_index_dup_catalog (question->index);
  if (report->rows->len == 0 && !has_events (trace, catalog->event_counts, kind))
    for (int other = 0; other < WEFT_N_PROFILE_KINDS; other++)
      if (other == kind || question->kind == NULL)
        weft_report_note (report, "%s", _ (kinds[other].advice));
  if (profiling.profile->is_cut)
    weft_report_note (report, "%s",
                      _ ("There are too many different stacks to keep. The table is exact, but "
                         "stacks and callers are cut short; choose a shorter range."));
  return g_steal_pointer (&report);
}

const WeftProfile *
weft_report_get_profile (const WeftReport *report)
{
  g_return_val_if_fail (report != NULL, NULL);

  return report->now != NULL ? report->now->data : report->data;
}

const WeftProfile *
weft_report_get_baseline_profile (const WeftReport *report)
{
  g_return_val_if_fail (report != NULL, NULL);

  return report->before != NULL ? report->before->data : NULL;
}

/* Whether the same function calls the same other further out, so that this call is within that. */
static gboolean
is_repeated (const WeftStacks *paths, const WeftFrame *frame)
{
  const WeftFrame *caller = weft_stacks_get (paths, frame->parent);

  for (const WeftFrame *outer = caller; outer->parent != WEFT_EMPTY_STACK;
       outer = weft_stacks_get (paths, outer->parent))
    if (outer->value == frame->value
        && weft_stacks_get (paths, outer->parent)->value == caller->value)
      return TRUE;
  return FALSE;
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  gint64 x = (*(WeftReportRow *const *) a)->cells[2].number;
  gint64 y = (*(WeftReportRow *const *) b)->cells[2].number;

  return (x < y) - (x > y);
}

static void
add_neighbours (WeftReport *report, const WeftProfile *self, const char *identity, gboolean callers)
{
  g_autofree WeftCost *sums = g_new0 (WeftCost, self->functions->len);
  guint first = report->rows->len;

  for (guint32 path = 1; path < self->costs->len; path++)
    {
      const WeftFrame *callee = weft_stacks_get (&self->paths, path);
      const WeftFrame *caller = weft_stacks_get (&self->paths, callee->parent);
      WeftCost cost = *weft_profile_cost (self, path);

      if (callee->parent == WEFT_EMPTY_STACK
          || !g_str_equal (
              weft_profile_function (self, (callers ? callee : caller)->value)->identity, identity))
        continue;
      if (is_repeated (&self->paths, callee))
        cost = (WeftCost){ .count = self->kind == WEFT_PROFILE_CALLS ? cost.count : 0 };
      weft_cost_add (&sums[(callers ? caller : callee)->value], &cost);
    }
  for (guint i = 0; i < self->functions->len; i++)
    if (sums[i].total > 0 || sums[i].count > 0)
      add_row (report, weft_profile_function (self, i), &sums[i])->text =
          callers ? _ ("Caller") : _ ("Callee");
  if (report->rows->len > first)
    qsort (report->rows->pdata + first, report->rows->len - first, sizeof (gpointer),
           compare_totals);
}

WeftReport *
weft_profile_list_neighbours (const WeftProfile *self, const char *identity)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (identity != NULL, NULL);

  const WeftReportColumn columns[] = {
    { "name", N_ ("Function"), WEFT_UNIT_TEXT },
    { "count", kinds[self->kind].count, WEFT_UNIT_COUNT, SUM },
    { "total", kinds[self->kind].total, kinds[self->kind].unit, SUM },
    { "role", N_ ("Role"), WEFT_UNIT_TEXT },
  };
  WeftReport *report = weft_report_new (columns, G_N_ELEMENTS (columns));

  add_neighbours (report, self, identity, TRUE);
  add_neighbours (report, self, identity, FALSE);
  return report;
}
