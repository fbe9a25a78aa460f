#include "core/analysis/latency/weft-ranking.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "core/base/weft-cache-dir.h"
#include "core/base/weft-error.h"

#define READ_LENGTH 128

typedef struct
{
  guint64 next; /* in the file, in instances */
  guint64 end;
  guint position;
  guint length;
  WeftInstance read[READ_LENGTH];
} Run;

struct _WeftRanking
{
  guint64 limit;
  guint capacity;
  gint64 least_ns; /* a shorter one cannot be among the longest */
  GArray *buffer;
  guint64 n_given;

  int fd;
  guint64 n_written;
  GSequence *runs; /* by their next instance */
  GError *error;
};

WeftRanking *
weft_ranking_new (guint64 limit, guint run_length)
{
  WeftRanking *self = g_new0 (WeftRanking, 1);

  self->limit = limit;
  self->capacity = limit < run_length / 2 ? MIN (2 * limit + 256, run_length) : run_length;
  self->buffer = g_array_new (FALSE, FALSE, sizeof (WeftInstance));
  self->fd = -1;
  self->runs = g_sequence_new (g_free);
  return self;
}

void
weft_ranking_free (WeftRanking *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_array_unref (self->buffer);
  g_sequence_free (self->runs);
  g_clear_error (&self->error);
  g_free (self);
}

static int
compare_runs (gconstpointer a, gconstpointer b, gpointer data)
{
  const Run *x = a, *y = b;

  return weft_instance_compare (&x->read[x->position], &y->read[y->position]);
}

static gboolean
refill (const WeftRanking *self, Run *run)
{
  gsize wanted = MIN (run->end - run->next, READ_LENGTH) * sizeof (WeftInstance);

  run->position = 0;
  run->length = weft_read_at (self->fd, run->next * sizeof (WeftInstance), run->read, wanted)
                / sizeof (WeftInstance);
  run->next += run->length;
  return run->length > 0;
}

static void
write_run (WeftRanking *self)
{
  gsize size = self->buffer->len * sizeof (WeftInstance);
  Run *run;

  if (self->fd < 0 && (self->fd = weft_cache_dir_open_scratch (&self->error)) < 0)
    return;

  for (gsize done = 0; done < size;)
    {
      gssize written = write (self->fd, self->buffer->data + done, size - done);

      if (written < 0 && errno != EINTR)
        {
          g_set_error (&self->error, WEFT_ERROR, WEFT_ERROR_WRITE,
                       _ ("Cannot sort in the cache folder: %s"), g_strerror (errno));
          return;
        }
      done += MAX (written, 0);
    }

  run = g_new0 (Run, 1);
  run->next = self->n_written;
  run->end = self->n_written += self->buffer->len;
  refill (self, run);
  g_sequence_insert_sorted (self->runs, run, compare_runs, NULL);
}

static void
make_room (WeftRanking *self)
{
  g_array_sort (self->buffer, weft_instance_compare);
  if (self->limit <= self->capacity / 2)
    {
      self->least_ns = g_array_index (self->buffer, WeftInstance, self->limit).duration_ns;
      g_array_set_size (self->buffer, self->limit);
    }
  else
    {
      write_run (self);
      g_array_set_size (self->buffer, 0);
    }
}

void
weft_ranking_add (const WeftInstance *instances, guint n_instances, gpointer data)
{
  WeftRanking *self = data;

  for (guint i = 0; i < n_instances && self->error == NULL; i++)
    if (instances[i].duration_ns >= self->least_ns
        && g_array_append_val (self->buffer, instances[i])->len == self->capacity)
      make_room (self);
}

gboolean
weft_ranking_finish (WeftRanking *self, GError **error)
{
  if (self->error == NULL && self->fd >= 0 && self->buffer->len > 0)
    make_room (self);
  g_array_sort (self->buffer, weft_instance_compare);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_error_copy (self->error));
  return FALSE;
}

gboolean
weft_ranking_next (WeftRanking *self, WeftInstance *instance)
{
  GSequenceIter *first = g_sequence_get_begin_iter (self->runs);
  Run *run;

  if (self->n_given == self->limit)
    return FALSE;
  if (g_sequence_iter_is_end (first))
    {
      if (self->n_given >= self->buffer->len)
        return FALSE;
      *instance = g_array_index (self->buffer, WeftInstance, self->n_given++);
      return TRUE;
    }

  run = g_sequence_get (first);
  *instance = run->read[run->position++];
  self->n_given++;
  if (run->position < run->length || refill (self, run))
    g_sequence_sort_changed (first, compare_runs, NULL);
  else
    g_sequence_remove (first);
  return TRUE;
}
