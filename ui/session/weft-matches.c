#include "ui/session/weft-matches.h"

#include "ui/session/weft-job.h"

#define REPORT_INTERVAL_MS 150

struct _WeftMatches
{
  GObject parent_instance;

  WeftRowList *all;
  WeftRowList *rows;
  WeftJob *counter;
  gboolean stopped; /* by the user */
  guint report_source;
};

G_DEFINE_FINAL_TYPE (WeftMatches, weft_matches, G_TYPE_OBJECT)

static guint changed_signal, counted_signal;

static gpointer
count (gpointer rows, GCancellable *cancellable, GError **error)
{
  weft_row_list_count (rows, cancellable, error);
  return NULL;
}

static void
report (WeftMatches *self)
{
  if (!weft_job_is_busy (self->counter))
    g_clear_handle_id (&self->report_source, g_source_remove);
  g_signal_emit (self, counted_signal, 0);
}

static gboolean
on_report_due (gpointer data)
{
  report (data);
  return G_SOURCE_CONTINUE;
}

static void
on_counted (gpointer owner, gpointer rows, gpointer result, const GError *error)
{
  report (owner);
}

static const WeftJobFuncs count_funcs = { count, on_counted, (GDestroyNotify) weft_row_list_unref };

static void
count_the_rest (WeftMatches *self)
{
  if (self->rows == self->all || self->stopped || weft_row_list_is_complete (self->rows))
    return;
  /* The session's next update tries again. */
  if (weft_matches_awaits_index (self))
    return;
  weft_job_queue (self->counter, weft_row_list_ref (self->rows));
  if (!self->report_source)
    self->report_source = g_timeout_add (REPORT_INTERVAL_MS, on_report_due, self);
}

static void
weft_matches_finalize (GObject *object)
{
  WeftMatches *self = WEFT_MATCHES (object);

  g_clear_handle_id (&self->report_source, g_source_remove);
  weft_job_free (self->counter);
  weft_row_list_unref (self->rows);
  weft_row_list_unref (self->all);
  G_OBJECT_CLASS (weft_matches_parent_class)->finalize (object);
}

static void
weft_matches_class_init (WeftMatchesClass *class)
{
  G_OBJECT_CLASS (class)->finalize = weft_matches_finalize;
  changed_signal = g_signal_new ("changed", WEFT_TYPE_MATCHES, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  counted_signal = g_signal_new ("counted", WEFT_TYPE_MATCHES, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
weft_matches_init (WeftMatches *self)
{
  self->counter = weft_job_new (&count_funcs, self);
}

WeftMatches *
weft_matches_new (WeftIndex *index)
{
  WeftMatches *self = g_object_new (WEFT_TYPE_MATCHES, NULL);

  self->all = weft_row_list_new (index, NULL);
  self->rows = weft_row_list_ref (self->all);
  return self;
}

static void
set_filter (WeftMatches *self, WeftFilter *filter)
{
  g_autoptr (WeftRowList) old = self->rows;

  weft_job_cancel (self->counter);
  self->rows = filter ? weft_row_list_new (weft_row_list_get_index (old), filter)
                      : weft_row_list_ref (self->all);
  self->stopped = FALSE;
  count_the_rest (self);
  g_signal_emit (self, changed_signal, 0);
  report (self);
}

gboolean
weft_matches_set_text (WeftMatches *self, const char *text, guint *error_column, GError **error)
{
  g_return_val_if_fail (WEFT_IS_MATCHES (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  WeftIndex *index = weft_row_list_get_index (self->all);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftFilter) filter = NULL;

  if (text && text[strspn (text, " \t\r\n")] == '\0')
    text = NULL;
  if (g_strcmp0 (text, weft_matches_get_text (self)) == 0)
    return TRUE;
  if (text && !(filter = weft_filter_new (trace, text, error_column, error)))
    return FALSE;

  set_filter (self, filter);
  return TRUE;
}

void
weft_matches_renew (WeftMatches *self)
{
  g_return_if_fail (WEFT_IS_MATCHES (self));

  set_filter (self, weft_row_list_get_filter (self->rows));
}

const char *
weft_matches_get_text (WeftMatches *self)
{
  g_return_val_if_fail (WEFT_IS_MATCHES (self), NULL);

  WeftFilter *filter = weft_row_list_get_filter (self->rows);

  return filter ? weft_filter_get_text (filter) : NULL;
}

WeftRowList *
weft_matches_get_rows (WeftMatches *self)
{
  g_return_val_if_fail (WEFT_IS_MATCHES (self), NULL);

  return self->rows;
}

gboolean
weft_matches_is_counting (WeftMatches *self)
{
  g_return_val_if_fail (WEFT_IS_MATCHES (self), FALSE);

  return self->rows != self->all && !self->stopped && !weft_row_list_is_complete (self->rows);
}

gboolean
weft_matches_awaits_index (WeftMatches *self)
{
  g_return_val_if_fail (WEFT_IS_MATCHES (self), FALSE);

  return self->rows != self->all && weft_filter_needs_index (weft_row_list_get_filter (self->rows))
         && !weft_index_is_complete (weft_row_list_get_index (self->rows));
}

void
weft_matches_stop_counting (WeftMatches *self)
{
  g_return_if_fail (WEFT_IS_MATCHES (self));

  self->stopped = TRUE;
  weft_job_cancel (self->counter);
  report (self);
}

void
weft_matches_resume_counting (WeftMatches *self)
{
  g_return_if_fail (WEFT_IS_MATCHES (self));

  self->stopped = FALSE;
  weft_matches_update (self);
}

void
weft_matches_update (WeftMatches *self)
{
  count_the_rest (self);
  report (self);
}
