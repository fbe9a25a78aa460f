#include "ui/dialogs/weft-export-request.h"

#include "core/base/weft-counted.h"
#include "core/sql/weft-sql.h"

WeftExportRequest *
weft_export_request_new (void)
{
  return g_atomic_rc_box_new0 (WeftExportRequest);
}

static void
request_clear (gpointer data)
{
  WeftExportRequest *self = data;

  g_clear_pointer (&self->rows, weft_row_list_unref);
  g_strfreev (self->columns);
  g_free (self->path);
}

WEFT_DEFINE_COUNTED (WeftExportRequest, weft_export_request, request_clear)

static void
note_progress (double fraction, guint64 n_rows, gpointer data)
{
  g_atomic_int_set (&((WeftExportRequest *) data)->permille, (int) (fraction * 1000));
}

static WeftExportOptions
get_options (const WeftExportRequest *self)
{
  WeftExportOptions options = WEFT_EXPORT_OPTIONS_INIT;

  options.format = self->format;
  options.range = self->extent.range;
  options.first = self->extent.has_rows ? &self->extent.first : NULL;
  options.last = self->extent.has_rows ? &self->extent.last : NULL;
  options.filter = weft_row_list_get_filter (self->rows);
  options.columns = (const char *const *) self->columns;
  return options;
}

gboolean
weft_export_request_needs_index (const WeftExportRequest *self)
{
  WeftExportOptions options = get_options (self);

  return self->is_database || self->content == WEFT_EXPORT_STATES
         || (self->content == WEFT_EXPORT_EVENTS
             && weft_export_needs_index (weft_row_list_get_index (self->rows), &options));
}

gpointer
weft_export_request_count (gpointer data, GCancellable *cancellable, GError **error)
{
  WeftExportRequest *self = data;
  const WeftExportExtent *extent = &self->extent;
  WeftEventId first = extent->has_rows ? extent->first : weft_event_id_at (extent->range.begin);
  WeftEventId after = extent->has_rows ? extent->last : weft_event_id_at (extent->range.end + 1);
  gint64 n_before, n_through;

  after.bit += extent->has_rows;
  n_through = weft_row_list_rank (self->rows, &after);
  n_before = n_through >= 0 ? weft_row_list_rank (self->rows, &first) : -1;
  self->n_rows = n_before >= 0 ? n_through - n_before : -1;
  return NULL;
}

gpointer
weft_export_request_inspect (gpointer data, GCancellable *cancellable, GError **error)
{
  WeftExportRequest *self = data;

  weft_output_check_path (self->path, error);
  self->replaces_file = g_file_test (self->path, G_FILE_TEST_IS_REGULAR);
  self->joins_metadata = weft_output_joins_metadata (self->path);
  return NULL;
}

static gboolean
write_states (WeftExportRequest *self,
              const WeftExportOptions *options,
              WeftOutput *output,
              guint64 *n_rows,
              GCancellable *cancellable,
              GError **error)
{
  WeftIndex *index = weft_row_list_get_index (self->rows);
  g_autoptr (GArray) threads = NULL;

  if (self->has_thread)
    {
      WeftThreadId id =
          weft_index_find_thread (index, self->thread.machine, self->thread.id, self->thread.birth);

      threads = g_array_new (FALSE, FALSE, sizeof id);
      if (id != WEFT_NO_THREAD)
        g_array_append_val (threads, id);
    }
  return weft_export_states (index, threads, options, output, n_rows, cancellable, error);
}

static gboolean
write_database (WeftExportRequest *self,
                WeftOutput *output,
                guint64 *n_rows,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (WeftQuestion) question =
      weft_question_new (weft_row_list_get_index (self->rows), NULL, NULL);
  WeftFilter *filter = weft_row_list_get_filter (self->rows);

  question->scope.range = self->extent.range;
  if (self->content == WEFT_EXPORT_EVENTS && filter != NULL)
    question->scope.filter = weft_filter_ref (filter);
  if (self->content == WEFT_EXPORT_STATES && self->has_thread)
    weft_question_add_lane (question, self->thread);
  return weft_sql_export (question, output, n_rows, &(WeftProgress){ cancellable }, error);
}

gpointer
weft_export_request_write (gpointer data, GCancellable *cancellable, GError **error)
{
  WeftExportRequest *self = data;
  WeftExportOptions options = get_options (self);
  g_autoptr (WeftOutput) output = weft_output_open (self->path, error);
  guint64 n_rows = 0;
  gboolean written;

  if (output == NULL)
    return NULL;

  options.progress = note_progress;
  options.progress_data = self;

  if (self->is_database)
    written = write_database (self, output, &n_rows, cancellable, error);
  else if (self->content == WEFT_EXPORT_STATES)
    written = write_states (self, &options, output, &n_rows, cancellable, error);
  else
    written = weft_export_events (weft_row_list_get_index (self->rows), &options, output, &n_rows,
                                  cancellable, error);
  if (written && !g_cancellable_set_error_if_cancelled (cancellable, error))
    weft_output_finish (output, error);
  self->n_rows = (gint64) n_rows;
  return NULL;
}
