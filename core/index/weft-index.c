#include "core/index/weft-index-private.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "core/base/weft-error.h"
#include "core/base/weft-parallel.h"

WeftIndexData *
weft_index_data_new (WeftStore *store, WeftNames *names, WeftTime begin)
{
  WeftIndexData *data = g_new0 (WeftIndexData, 1);

  data->store = store;
  data->chunks = weft_chunks_new ();
  data->diagnostics = weft_diagnostics_new ();
  data->model = weft_model_new (store, names, begin);
  data->counts = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  return data;
}

void
weft_index_data_free (WeftIndexData *data)
{
  g_clear_pointer (&data->rules, weft_rule_engine_free);
  g_ptr_array_unref (data->counts);
  weft_model_free (data->model);
  weft_diagnostics_unref (data->diagnostics);
  weft_chunks_free (data->chunks);
  weft_store_free (data->store);
  g_free (data);
}

GArray *
weft_index_data_get_counts (WeftIndexData *data, guint source, guint n_classes)
{
  GArray *counts;

  while (data->counts->len <= source)
    g_ptr_array_add (data->counts, g_array_new (FALSE, TRUE, sizeof (guint64)));
  counts = g_ptr_array_index (data->counts, source);
  return g_array_set_size (counts, MAX (counts->len, n_classes));
}

WeftIndex *
weft_index_new (WeftTrace *trace, const WeftIndexOptions *options)
{
  WeftIndex *self = g_atomic_rc_box_new0 (WeftIndex);

  if (options != NULL)
    self->options = *options;
  if (self->options.rules != NULL)
    self->rules = weft_rules_ref (self->options.rules);
  if (self->rules != NULL && !self->rules->feeds_model)
    self->options.rules = NULL;
  self->range = WEFT_RANGE_ALL;
  self->names = weft_names_new ();
  self->owns_names = TRUE;
  g_mutex_init (&self->mutex);
  g_mutex_init (&self->preview_mutex);
  self->trace = weft_trace_ref (trace);
  self->dialects = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) weft_dialect_free);
  self->frontier = WEFT_TIME_MIN;
  self->old_data = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_index_data_free);
  return self;
}

WeftIndex *
weft_index_ref (WeftIndex *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
index_clear (gpointer data)
{
  WeftIndex *self = data;

  g_queue_clear_full (&self->previews, (GDestroyNotify) weft_index_unref);
  g_clear_pointer (&self->preview_names, weft_names_free);
  g_clear_pointer (&self->data, weft_index_data_free);
  g_ptr_array_unref (self->old_data);
  g_hash_table_unref (self->dialects);
  if (self->owns_names)
    weft_names_free (self->names);
  weft_trace_unref (self->trace);
  g_clear_pointer (&self->rules, weft_rules_unref);
  g_free (self->cache_path);
  g_mutex_clear (&self->mutex);
  g_mutex_clear (&self->preview_mutex);
}

void
weft_index_unref (WeftIndex *self)
{
  g_atomic_rc_box_release_full (self, index_clear);
}

static GMutexLocker *
lock (const WeftIndex *self)
{
  return g_mutex_locker_new ((GMutex *) &self->mutex);
}

WeftTrace *
weft_index_dup_trace (WeftIndex *self)
{
  g_autoptr (GMutexLocker) locker = lock (self);

  return weft_trace_ref (self->trace);
}

void
weft_index_set_trace (WeftIndex *self, WeftTrace *trace)
{
  g_autoptr (WeftTrace) previous = self->trace;
  g_autoptr (GMutexLocker) locker = lock (self);

  self->trace = weft_trace_ref (trace);
}

WeftRules *
weft_index_get_rules (const WeftIndex *self)
{
  return self->rules;
}

guint
weft_index_get_jobs (const WeftIndex *self)
{
  return weft_parallel_jobs (self->options.jobs);
}

double
weft_index_get_progress (const WeftIndex *self)
{
  g_autoptr (GMutexLocker) locker = lock (self);

  return self->progress;
}

WeftTime
weft_index_get_frontier (const WeftIndex *self)
{
  g_autoptr (GMutexLocker) locker = lock (self);

  return self->frontier;
}

gboolean
weft_index_is_complete (const WeftIndex *self)
{
  g_autoptr (GMutexLocker) locker = lock (self);

  return self->data != NULL && self->frontier >= self->trace->horizon;
}

void
weft_index_set_frontier (WeftIndex *self, WeftTime frontier, double progress)
{
  g_autoptr (GMutexLocker) locker = lock (self);

  self->frontier = frontier;
  self->progress = progress;
}

WeftIndexData *
weft_index_get_data (WeftIndex *self)
{
  g_autoptr (GMutexLocker) locker = lock (self);

  return self->data;
}

void
weft_index_set_data (WeftIndex *self, WeftIndexData *data)
{
  g_autoptr (GMutexLocker) locker = lock (self);

  if (self->data != NULL)
    g_ptr_array_add (self->old_data, self->data);
  self->data = data;
  self->frontier = WEFT_TIME_MIN;
}

const WeftDialect *
weft_index_get_dialect (WeftIndex *self, const WeftSource *source)
{
  WeftDialect *dialect, *ours;

  g_mutex_lock (&self->mutex);
  dialect = g_hash_table_lookup (self->dialects, source->decoder);
  g_mutex_unlock (&self->mutex);
  if (dialect != NULL)
    return dialect;

  /* Resolving takes too long for a lock that the main thread uses. */
  ours = weft_dialect_new (source, self->names);
  g_mutex_lock (&self->mutex);
  if ((dialect = g_hash_table_lookup (self->dialects, source->decoder)) == NULL)
    g_hash_table_insert (self->dialects, source->decoder, dialect = g_steal_pointer (&ours));
  g_mutex_unlock (&self->mutex);
  g_clear_pointer (&ours, weft_dialect_free);
  return dialect;
}

static void
finish (WeftIndex *self, const WeftTrace *trace, char *cache_path)
{
  g_autoptr (GMutexLocker) locker = lock (self);

  self->frontier = MAX (self->frontier, trace->horizon);
  self->progress = 1;
  self->is_spoilt = FALSE;
  g_free (self->cache_path);
  self->cache_path = cache_path;
}

gboolean
weft_index_build (WeftIndex *self, GCancellable *cancellable, GError **error)
{
  const WeftTrace *trace = self->trace;
  WeftRange range = weft_range_intersect (self->range, trace->range);
  g_autofree char *cache_path = NULL;
  WeftIndexData *data;

  if (weft_index_is_complete (self))
    return TRUE;

  if (self->data == NULL || self->is_spoilt)
    cache_path = weft_index_cache_get_path (self, trace);
  if (self->data == NULL && cache_path != NULL
      && (data = weft_index_cache_load (cache_path, trace, self->names)) != NULL)
    {
      weft_index_set_data (self, data);
      finish (self, trace, g_steal_pointer (&cache_path));
      return TRUE;
    }

  if (self->data == NULL || self->is_spoilt)
    {
      WeftStore *store = weft_store_new (error);

      if (store == NULL)
        return FALSE;
      weft_index_set_data (self, weft_index_data_new (store, self->names, range.begin));
    }

  self->is_spoilt = TRUE;
  if (!weft_index_run_pass (self, trace, range, cancellable, error))
    return FALSE;
  if (cache_path != NULL && !weft_index_cache_save (cache_path, self->data, self->names))
    g_clear_pointer (&cache_path, g_free);
  finish (self, trace, g_steal_pointer (&cache_path));
  return TRUE;
}

gboolean
weft_index_check (WeftIndex *self, GError **error)
{
  g_autoptr (GMutexLocker) locker = lock (self);
  g_autofree char *folder = NULL;

  if (self->data == NULL || !weft_store_is_damaged (self->data->store))
    return TRUE;

  if (self->cache_path != NULL)
    g_unlink (self->cache_path);
  g_clear_pointer (&self->cache_path, g_free);
  folder = g_filename_display_name (g_get_user_cache_dir ());
  g_set_error (
      error, WEFT_ERROR, WEFT_ERROR_DAMAGED,
      _ ("This trace's index in %s was damaged and has been removed; open the trace again"),
      folder);
  return FALSE;
}
