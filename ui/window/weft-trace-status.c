#include "ui/window/weft-trace-status.h"

#include <glib/gi18n.h>

#include "ui/session/weft-describe.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftTraceStatus
{
  GtkBox parent_instance;

  WeftSession *session;
  GtkWidget *indexing;
  GtkLabel *progress_label;
  GtkProgressBar *progress_bar;
  GtkWidget *resume;
  GtkWidget *warnings;
  GtkLabel *warnings_label;
};

G_DEFINE_FINAL_TYPE (WeftTraceStatus, weft_trace_status, GTK_TYPE_BOX)

static void
update_warnings (WeftTraceStatus *self)
{
  WeftCatalog *catalog = weft_session_get_catalog (self->session);
  g_autoptr (GArray) summary = weft_diagnostics_summarize (
      catalog->diagnostics ?: weft_session_get_trace (self->session)->diagnostics);
  g_autofree char *number = NULL, *text = NULL;
  guint count = 0;

  for (guint i = 0; i < summary->len; i++)
    count += g_array_index (summary, WeftDiagnostic, i).kind != WEFT_DIAGNOSTIC_NOTE;
  number = weft_describe_count (count);
  text = g_strdup_printf (ngettext ("%s Warning", "%s Warnings", count), number);
  gtk_label_set_text (self->warnings_label, number);
  gtk_widget_set_tooltip_text (self->warnings, text);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->warnings), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  text, -1);
  gtk_widget_set_visible (self->warnings, count > 0);
}

static void
update_progress (WeftTraceStatus *self)
{
  WeftIndex *index = weft_session_get_index (self->session);
  gboolean is_indexing = weft_session_is_indexing (self->session);
  /* A growing trace is always a little behind, which is nothing to report. */
  gboolean is_behind = !weft_index_is_complete (index)
                       && weft_session_get_trace (self->session)->horizon > WEFT_TIME_MAX;
  double progress = weft_index_get_progress (index);
  g_autofree char *text = g_strdup_printf (_ ("Indexing: %d%%"), (int) (progress * 100));

  gtk_label_set_text (self->progress_label, text);
  gtk_progress_bar_set_fraction (self->progress_bar, progress);
  gtk_widget_set_visible (self->indexing, is_behind && is_indexing);
  gtk_widget_set_visible (self->resume, is_behind && !is_indexing);
}

static void
on_stop (WeftTraceStatus *self)
{
  weft_session_stop_indexing (self->session);
}

static void
on_resume (WeftTraceStatus *self)
{
  weft_session_resume_indexing (self->session);
}

static void
weft_trace_status_finalize (GObject *object)
{
  g_object_unref (WEFT_TRACE_STATUS (object)->session);
  G_OBJECT_CLASS (weft_trace_status_parent_class)->finalize (object);
}

static void
weft_trace_status_class_init (WeftTraceStatusClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = weft_trace_status_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-trace-status.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftTraceStatus, indexing);
  gtk_widget_class_bind_template_child (widget_class, WeftTraceStatus, progress_label);
  gtk_widget_class_bind_template_child (widget_class, WeftTraceStatus, progress_bar);
  gtk_widget_class_bind_template_child (widget_class, WeftTraceStatus, resume);
  gtk_widget_class_bind_template_child (widget_class, WeftTraceStatus, warnings);
  gtk_widget_class_bind_template_child (widget_class, WeftTraceStatus, warnings_label);
  gtk_widget_class_bind_template_callback (widget_class, on_stop);
  gtk_widget_class_bind_template_callback (widget_class, on_resume);
}

static void
weft_trace_status_init (WeftTraceStatus *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
weft_trace_status_new (WeftSession *session)
{
  WeftTraceStatus *self = g_object_new (WEFT_TYPE_TRACE_STATUS, NULL);

  self->session = g_object_ref (session);
  weft_watch (session, "catalog-changed", update_warnings, self);
  weft_watch (session, "notify::progress", update_progress, self);
  weft_watch (session, "notify::indexing", update_progress, self);
  return GTK_WIDGET (self);
}

char *
weft_summarize_trace (WeftSession *session)
{
  WeftTrace *trace = weft_session_get_trace (session);
  WeftCatalog *catalog = weft_session_get_catalog (session);
  g_autofree char *count = weft_describe_count (catalog->n_events);
  g_autofree char *size =
      catalog->complete || trace->horizon <= WEFT_TIME_MAX ? g_strdup_printf (
          ngettext ("%s event", "%s events", weft_plural (catalog->n_events)), count)
                                                           : g_format_size (trace->n_bytes);
  g_autofree char *length = weft_duration_format (trace->range.end - trace->range.begin);

  return trace->has_time && trace->has_events ? g_strconcat (size, " · ", length, NULL)
                                              : g_steal_pointer (&size);
}
