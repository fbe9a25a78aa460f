#include "ui/session/weft-indexer.h"

#include "ui/session/weft-job.h"

#define REPORT_INTERVAL_MS 300

struct _WeftIndexer
{
  WeftIndex *index;
  WeftCatalog *catalog;
  WeftJob *builder;
  WeftJob *reporter;
  guint report_source;
  WeftIndexerFunc func;
  gpointer data;
};

typedef struct
{
  WeftIndex *index;
  WeftTrace *trace;
} Build;

static void
build_free (gpointer data)
{
  Build *build = data;

  weft_index_unref (build->index);
  weft_trace_unref (build->trace);
  g_free (build);
}

static gpointer
build_index (gpointer input, GCancellable *cancellable, GError **error)
{
  Build *build = input;
  g_autoptr (WeftTrace) known = weft_index_dup_trace (build->index);

  if (known != build->trace)
    weft_index_set_trace (build->index, build->trace);
  weft_index_build (build->index, &(WeftProgress){ cancellable }, error);
  return weft_index_dup_catalog (build->index);
}

static gpointer
fetch_catalog (gpointer index, GCancellable *cancellable, GError **error)
{
  return weft_index_dup_catalog (index);
}

static void
on_catalog (gpointer owner, gpointer input, gpointer catalog, const GError *error)
{
  WeftIndexer *self = owner;

  weft_catalog_unref (self->catalog);
  self->catalog = weft_catalog_ref (catalog);
  self->func (self->data, error);
}

static void
on_built (gpointer owner, gpointer input, gpointer catalog, const GError *error)
{
  WeftIndexer *self = owner;

  /* A report that is under way may be older than this one. */
  weft_job_cancel (self->reporter);
  if (!weft_job_is_busy (self->builder))
    g_clear_handle_id (&self->report_source, g_source_remove);
  on_catalog (self, input, catalog, error);
}

static gboolean
on_report_due (gpointer data)
{
  WeftIndexer *self = data;

  weft_job_queue (self->reporter, weft_index_ref (self->index));
  return G_SOURCE_CONTINUE;
}

static const WeftJobFuncs build_funcs = { build_index, on_built, build_free,
                                          (GDestroyNotify) weft_catalog_unref };
static const WeftJobFuncs report_funcs = { fetch_catalog, on_catalog,
                                           (GDestroyNotify) weft_index_unref,
                                           (GDestroyNotify) weft_catalog_unref };

WeftIndexer *
weft_indexer_new (WeftIndex *index, WeftIndexerFunc func, gpointer data)
{
  WeftIndexer *self = g_new0 (WeftIndexer, 1);

  self->index = weft_index_ref (index);
  self->catalog = weft_catalog_new ();
  self->builder = weft_job_new (&build_funcs, self);
  self->reporter = weft_job_new (&report_funcs, self);
  self->func = func;
  self->data = data;
  return self;
}

void
weft_indexer_free (WeftIndexer *self)
{
  weft_indexer_stop (self);
  weft_job_free (self->builder);
  weft_job_free (self->reporter);
  weft_catalog_unref (self->catalog);
  weft_index_unref (self->index);
  g_free (self);
}

void
weft_indexer_run (WeftIndexer *self, WeftTrace *trace)
{
  Build *build = g_new (Build, 1);

  *build = (Build){ weft_index_ref (self->index), weft_trace_ref (trace) };
  weft_job_queue (self->builder, build);
  if (!self->report_source)
    self->report_source = g_timeout_add (REPORT_INTERVAL_MS, on_report_due, self);
}

void
weft_indexer_stop (WeftIndexer *self)
{
  weft_job_cancel (self->builder);
  weft_job_cancel (self->reporter);
  g_clear_handle_id (&self->report_source, g_source_remove);
}

gboolean
weft_indexer_is_running (const WeftIndexer *self)
{
  return weft_job_is_busy (self->builder);
}

WeftCatalog *
weft_indexer_get_catalog (const WeftIndexer *self)
{
  return self->catalog;
}
