#include "core/sql/weft-sql-feed.h"

/* The first blocks are small, as a query may want only a few rows. */
#define MIN_BLOCK_BYTES 256
#define MAX_BLOCK_BYTES ((gsize) 256 * 1024)
#define MAX_BLOCKS 16
#define WATCH_US (50 * G_TIME_SPAN_MILLISECOND)

struct _WeftSqlFeed
{
  WeftSqlRequest request;
  WeftProgress progress;
  GThread *thread;

  GMutex mutex;
  GCond changed;
  GQueue blocks;
  gboolean ended;
  GError *error;

  /* The scan's. */
  GString *filling;
  gsize block_bytes;

  /* The reader's. */
  GString *reading;
  gsize position;
};

static void
free_block (gpointer block)
{
  g_string_free (block, TRUE);
}

static gboolean
hand_over (WeftSqlFeed *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  while (self->blocks.length >= MAX_BLOCKS && !weft_progress_is_cancelled (&self->progress))
    g_cond_wait (&self->changed, &self->mutex);
  g_queue_push_tail (&self->blocks, g_steal_pointer (&self->filling));
  g_cond_signal (&self->changed);
  self->block_bytes = MIN (2 * self->block_bytes, MAX_BLOCK_BYTES);
  return !weft_progress_is_cancelled (&self->progress);
}

gboolean
weft_sql_feed_add (WeftSqlFeed *self, const WeftSqlRow *row)
{
  if (self->filling == NULL)
    self->filling = g_string_sized_new (self->block_bytes - 1);
  weft_text_put (self->filling, (const char *) row, row->size);
  return self->filling->len + row->size < self->block_bytes || hand_over (self);
}

static gpointer
produce (gpointer data)
{
  WeftSqlFeed *self = data;
  GError *error = NULL;

  if (self->request.table->produce (&self->request, self, &self->progress, &error))
    weft_index_check (self->request.table->tables->question->index, &error);
  if (self->filling != NULL)
    hand_over (self);

  g_mutex_lock (&self->mutex);
  self->ended = TRUE;
  self->error = error;
  g_cond_signal (&self->changed);
  g_mutex_unlock (&self->mutex);
  return NULL;
}

WeftSqlFeed *
weft_sql_feed_new (const WeftSqlRequest *request)
{
  WeftSqlFeed *self = g_new0 (WeftSqlFeed, 1);

  self->request = *request;
  g_array_ref (request->conditions);
  self->progress.cancellable = g_cancellable_new ();
  self->block_bytes = MIN_BLOCK_BYTES;
  g_mutex_init (&self->mutex);
  g_cond_init (&self->changed);
  self->thread = g_thread_new ("weft-sql", produce, self);
  return self;
}

void
weft_sql_feed_free (WeftSqlFeed *self)
{
  g_cancellable_cancel (self->progress.cancellable);
  g_mutex_lock (&self->mutex);
  g_cond_signal (&self->changed);
  g_mutex_unlock (&self->mutex);
  g_thread_join (self->thread);

  g_queue_clear_full (&self->blocks, free_block);
  g_clear_pointer (&self->reading, free_block);
  g_clear_error (&self->error);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->mutex);
  g_object_unref (self->progress.cancellable);
  g_array_unref (self->request.conditions);
  g_free (self);
}

static GString *
take_block (WeftSqlFeed *self, GError **error)
{
  WeftProgress *watcher = self->request.table->tables->progress;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  while (weft_progress_check (watcher, error))
    {
      weft_progress_set (watcher, weft_progress_get (&self->progress));
      if (self->error != NULL)
        g_propagate_error (error, g_error_copy (self->error));
      if (self->ended || self->blocks.length > 0)
        {
          g_cond_signal (&self->changed);
          return self->error == NULL ? g_queue_pop_head (&self->blocks) : NULL;
        }
      g_cond_wait_until (&self->changed, &self->mutex, g_get_monotonic_time () + WATCH_US);
    }
  return NULL;
}

const WeftSqlRow *
weft_sql_feed_next (WeftSqlFeed *self, GError **error)
{
  const WeftSqlRow *row;

  if (self->reading == NULL || self->position == self->reading->len)
    {
      g_clear_pointer (&self->reading, free_block);
      self->position = 0;
      if ((self->reading = take_block (self, error)) == NULL)
        return NULL;
    }
  row = (const WeftSqlRow *) (self->reading->str + self->position);
  self->position += row->size;
  return row;
}
