#include "core/base/weft-parallel.h"

#define MAX_JOBS 256

typedef struct
{
  WeftParallelFunc func;
  gpointer data;
  guint n_items;
  int next_item;
} Work;

guint
weft_parallel_jobs (guint jobs)
{
  return MIN (jobs > 0 ? jobs : g_get_num_processors (), MAX_JOBS);
}

static gpointer
run_items (gpointer data)
{
  Work *work = data;
  guint item;

  while ((item = g_atomic_int_add (&work->next_item, 1)) < work->n_items)
    work->func (item, work->data);
  return NULL;
}

void
weft_parallel_for (guint n_items, guint jobs, WeftParallelFunc func, gpointer data)
{
  Work work = { func, data, n_items, 0 };
  GThread *threads[MAX_JOBS];
  guint wanted = MIN (weft_parallel_jobs (jobs), n_items);
  guint started = 0;

  /* If the system refuses a thread, the others do its share. */
  while (started + 1 < wanted
         && (threads[started] = g_thread_try_new ("weft-worker", run_items, &work, NULL)) != NULL)
    started++;
  run_items (&work);
  while (started > 0)
    g_thread_join (threads[--started]);
}
