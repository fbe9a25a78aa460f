#include "core/index/weft-index-private.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "core/base/weft-counted.h"
#include "core/base/weft-error.h"
#include "core/base/weft-parallel.h"
#include "core/index/weft-code-map.h"
#include "core/index/weft-pass.h"

static void
free_producer (gpointer data)
{
  WeftProducer *producer = data;

  producer->class->free (producer);
  g_clear_pointer (&producer->store, weft_store_free);
  g_free (producer->key);
  g_free (producer->cache_path);
  g_free (producer);
}

WeftIndex *
weft_index_new (WeftTrace *trace, const WeftIndexOptions *options)
{
  WeftIndex *self = g_atomic_rc_box_new0 (WeftIndex);

  g_return_val_if_fail (trace != NULL, NULL);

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
  self->symbol_paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  for (const char *const *path = self->options.symbol_paths; path != NULL && *path != NULL; path++)
    g_ptr_array_add (self->symbol_paths, g_strdup (*path));
  self->symbols = weft_symbols_new (trace, self->options.symbol_paths);
  self->options.symbol_paths = NULL;

  self->producers = g_ptr_array_new_with_free_func (free_producer);
  self->passes = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_pass_free);
  g_ptr_array_add (self->passes, weft_pass_new (self));
  self->rows = weft_index_add_producer (self, weft_rows_producer_new ());
  self->states = weft_states_producer_add (self);
  if (weft_code_map_applies (trace))
    self->code_map = weft_index_add_producer (self, weft_code_map_new ());
  return self;
}

static void
index_clear (gpointer data)
{
  WeftIndex *self = data;

  g_queue_clear_full (&self->previews, (GDestroyNotify) weft_index_unref);
  g_clear_pointer (&self->preview_names, weft_names_free);
  g_ptr_array_unref (self->passes);
  g_ptr_array_unref (self->producers);
  g_ptr_array_unref (self->symbol_paths);
  weft_symbols_free (self->symbols);
  g_hash_table_unref (self->dialects);
  if (self->owns_names)
    weft_names_free (self->names);
  weft_trace_unref (self->trace);
  g_clear_pointer (&self->rules, weft_rules_unref);
  g_clear_pointer (&self->catalog, weft_catalog_unref);
  g_free (self->trace_digest);
  g_mutex_clear (&self->mutex);
  g_mutex_clear (&self->preview_mutex);
}

WEFT_DEFINE_COUNTED (WeftIndex, weft_index, index_clear)

static GMutexLocker *
lock (const WeftIndex *self)
{
  return g_mutex_locker_new ((GMutex *) &self->mutex);
}

WeftTrace *
weft_index_dup_trace (WeftIndex *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GMutexLocker) locker = lock (self);

  return weft_trace_ref (self->trace);
}

void
weft_index_set_trace (WeftIndex *self, WeftTrace *trace)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (trace != NULL);

  g_autoptr (WeftTrace) previous = self->trace;
  g_autoptr (GMutexLocker) locker = lock (self);

  self->trace = weft_trace_ref (trace);
}

WeftRules *
weft_index_get_rules (const WeftIndex *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->rules;
}

guint
weft_index_get_jobs (const WeftIndex *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return weft_parallel_jobs (self->options.jobs);
}

GStrv
weft_index_dup_symbol_paths (WeftIndex *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GMutexLocker) locker = lock (self);

  return g_strdupv ((char **) self->symbol_paths->pdata);
}

void
weft_index_add_symbol_path (WeftIndex *self, const char *path)
{
  g_return_if_fail (self != NULL);

  g_autoptr (GMutexLocker) locker = lock (self);

  g_ptr_array_insert (self->symbol_paths, 0, g_strdup (path));
  weft_symbols_add_path (self->symbols, path);
}

WeftSymbols *
weft_index_get_symbols (WeftIndex *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->symbols;
}

WeftCodeMap *
weft_index_get_code_map (WeftIndex *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->code_map;
}

double
weft_index_get_progress (const WeftIndex *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return MIN (g_atomic_int_get (&self->rows->producer.progress),
              g_atomic_int_get (&self->states->producer.progress))
         / 1e6;
}

WeftTime
weft_index_get_frontier (const WeftIndex *self)
{
  g_return_val_if_fail (self != NULL, WEFT_TIME_NONE);

  WeftTime rows = weft_producer_get_frontier (&self->rows->producer);
  WeftTime states = weft_producer_get_frontier (&self->states->producer);

  return MIN (rows, states);
}

gboolean
weft_index_is_complete (const WeftIndex *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  g_autoptr (GMutexLocker) locker = lock (self);

  return weft_index_get_frontier (self) >= self->trace->horizon;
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

gpointer
weft_index_add_producer (WeftIndex *self, WeftProducer *producer)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (producer != NULL, NULL);

  g_autoptr (GMutexLocker) locker = lock (self);

  for (guint i = 0; i < self->producers->len; i++)
    {
      WeftProducer *known = g_ptr_array_index (self->producers, i);

      if (known->class == producer->class && g_str_equal (known->key, producer->key))
        {
          free_producer (producer);
          return known;
        }
    }

  producer->index = self;
  producer->store = weft_store_new ();
  producer->frontier = WEFT_TIME_MIN;
  g_ptr_array_add (self->producers, producer);
  if (producer->needs == WEFT_NEEDS_ALL_STATES || !weft_pass_add (self->passes->pdata[0], producer))
    {
      g_ptr_array_add (self->passes, weft_pass_new (self));
      weft_pass_add (self->passes->pdata[self->passes->len - 1], producer);
    }
  return producer;
}

GPtrArray *
weft_index_list_producers (WeftIndex *self, const WeftProducerClass *class)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GMutexLocker) locker = lock (self);
  GPtrArray *list = g_ptr_array_new ();

  for (guint i = 0; i < self->producers->len; i++)
    if (class == NULL || ((WeftProducer *) self->producers->pdata[i])->class == class)
      g_ptr_array_add (list, self->producers->pdata[i]);
  return list;
}

gboolean
weft_producer_build (WeftProducer *self, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (self->index);
  WeftProducer *states = &self->index->states->producer;

  return (self->needs == WEFT_NEEDS_NOTHING
          || weft_pass_run (states->pass, trace, states, progress, error))
         && weft_pass_run (self->pass, trace, self, progress, error);
}

gboolean
weft_index_build (WeftIndex *self, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return weft_producer_build (&self->states->producer, progress, error);
}

gboolean
weft_index_check (WeftIndex *self, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autoptr (GPtrArray) producers = weft_index_list_producers (self, NULL);

  for (guint i = 0; i < producers->len; i++)
    {
      WeftProducer *producer = g_ptr_array_index (producers, i);
      const char *path = g_atomic_pointer_get (&producer->cache_path);
      g_autofree char *folder = NULL;

      if (!g_atomic_int_get (&producer->is_damaged) && !weft_store_is_damaged (producer->store))
        continue;
      if (path != NULL)
        g_unlink (path);
      folder = g_filename_display_name (g_get_user_cache_dir ());
      g_set_error (
          error, WEFT_ERROR, WEFT_ERROR_DAMAGED,
          _ ("This trace's index in %s was damaged and has been removed; open the trace again"),
          folder);
      return FALSE;
    }
  return TRUE;
}
