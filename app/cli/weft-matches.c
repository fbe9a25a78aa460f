#include "weft-matches.h"

#include <glib/gi18n.h>

#include "core/query/weft-intervals.h"
#include "core/scan/weft-scan.h"
#include "weft-console.h"

typedef struct
{
  WeftCli *cli;
  const WeftFilter *filter;
  WeftMatches *total;
} Search;

/* Finds its own share, so that nothing has to be put in order. */
typedef struct
{
  const Search *search;
  WeftInspector *inspector;
  WeftMatches found;
} Worker;

static void
matches_init (WeftMatches *self, const WeftCatalog *catalog)
{
  *self = (WeftMatches){ 0 };
  if (catalog == NULL)
    return;
  self->threads = g_malloc0 (catalog->threads->len + 1);
  self->cpus = g_malloc0 (catalog->cpus->len + 1);
}

void
weft_matches_clear (WeftMatches *self)
{
  g_clear_pointer (&self->threads, g_free);
  g_clear_pointer (&self->cpus, g_free);
}

static gpointer
worker_new (gpointer data)
{
  Worker *worker = g_new (Worker, 1);

  worker->search = data;
  worker->inspector = weft_inspector_new (worker->search->cli->index);
  matches_init (&worker->found, worker->search->cli->catalog);
  return worker;
}

static void
worker_free (gpointer worker_data, gpointer data)
{
  g_autofree Worker *worker = worker_data;
  const Search *search = data;
  const WeftCatalog *catalog = search->cli->catalog;

  search->total->n_events += worker->found.n_events;
  for (guint i = 0; catalog != NULL && i < catalog->threads->len; i++)
    search->total->threads[i] |= worker->found.threads[i];
  for (guint i = 0; catalog != NULL && i < catalog->cpus->len; i++)
    search->total->cpus[i] |= worker->found.cpus[i];
  weft_matches_clear (&worker->found);
  weft_inspector_free (worker->inspector);
}

static int
compare_cpus (const void *first, const void *second)
{
  const WeftCpu *a = first, *b = second;

  return a->machine != b->machine ? (int) a->machine - (int) b->machine : a->number - b->number;
}

static void
note_place (Worker *worker, const WeftEvent *event)
{
  const WeftCli *cli = worker->search->cli;
  const GArray *cpus = cli->catalog->cpus;
  const WeftRunner *runner = weft_inspector_get_runner (worker->inspector, event);
  WeftCpu key = { event->stream->source->machine,
                  weft_inspector_get_cpu (worker->inspector, event) };
  const WeftCpu *cpu =
      cpus->len > 0 ? bsearch (&key, cpus->data, cpus->len, sizeof key, compare_cpus) : NULL;
  WeftThreadId thread =
      runner->known ? weft_index_find_thread (cli->index, key.machine, runner->tid, event->order)
                    : WEFT_NO_THREAD;

  if (cpu != NULL)
    worker->found.cpus[cpu - (const WeftCpu *) cpus->data] = TRUE;
  if (thread != WEFT_NO_THREAD)
    worker->found.threads[thread] = TRUE;
}

static void
count_matches (WeftScanJob *job, gpointer data)
{
  Worker *worker = data;
  const WeftFilter *filter = worker->search->filter;
  const WeftEvent *event;
  guint64 count = 0;

  while ((event = weft_scan_job_next (job)) != NULL)
    {
      if (filter != NULL && !weft_filter_matches (filter, worker->inspector, event))
        continue;
      count++;
      if (worker->found.threads != NULL)
        note_place (worker, event);
    }
  worker->found.n_events += count;
}

static gboolean
show_progress (WeftTime frontier, double fraction, gpointer data)
{
  weft_console_set_progress (fraction);
  return TRUE;
}

gboolean
weft_matches_find (WeftMatches *self, WeftCli *cli, const WeftFilter *filter, GError **error)
{
  Search search = { cli, filter, self };
  WeftScan scan = {
    .trace = cli->trace,
    .range = cli->range,
    .jobs = cli->jobs,
    .diagnostics = cli->diagnostics,
    .data = &search,
    .worker_new = worker_new,
    .worker_free = worker_free,
    .map = count_matches,
    .progress = show_progress,
  };
  gboolean done;

  matches_init (self, cli->catalog);
  weft_console_begin_progress (_ ("Reading"), NULL);
  done = weft_scan_run (&scan, cli->cancellable, error);
  weft_console_end_progress ();
  return done;
}
