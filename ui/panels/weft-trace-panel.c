#include "ui/panels/weft-trace-panel.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/schema/weft-cut-env.h"
#include "core/trace/weft-gaps.h"
#include "ui/session/weft-commands.h"
#include "ui/session/weft-describe.h"
#include "ui/share/weft-clocks-box.h"
#include "ui/widgets/weft-fact-row.h"
#include "ui/widgets/weft-view-actions.h"

#define PROBLEMS_AT_ONCE 6
#define MAX_LISTED_STREAMS 64

struct _WeftTracePanel
{
  AdwBin parent_instance;
  WeftSession *session;
  WeftDiagnostics *diagnostics;
  GArray *problems; /* those of `diagnostics`, in time order */
  guint n_problem_rows;
  guint n_source_rows;

  GtkBox *column;
  GtkListBox *summary_list;
  GtkLabel *problems_heading;
  GtkListBox *problem_list;
  GtkWidget *more_button;
  GtkListBox *source_list;
};

G_DEFINE_FINAL_TYPE (WeftTracePanel, weft_trace_panel, ADW_TYPE_BIN)

/* Takes `value`. `list` is a list box or an expander row. */
static void
add_fact (gpointer list, const char *name, char *value)
{
  GtkWidget *row = weft_fact_row_new (name, value, 0);

  if (GTK_IS_LIST_BOX (list))
    gtk_list_box_append (list, row);
  else
    adw_expander_row_add_row (list, row);
  g_free (value);
}

static char *
escape_line (const char *text)
{
  g_autofree char *line = weft_text_line (text, -1);

  return g_markup_escape_text (line, -1);
}

static void
show_summary (WeftTracePanel *self)
{
  const WeftTrace *trace = weft_session_get_trace (self->session);
  const WeftCatalog *catalog = weft_session_get_catalog (self->session);
  GtkListBox *list = self->summary_list;

  weft_list_box_clear (list);
  add_fact (list, catalog->complete ? _ ("Events") : _ ("Events so far"),
            weft_describe_count (catalog->n_events));
  if (catalog->n_lost_events > 0)
    add_fact (list, _ ("Lost events"), weft_describe_count (catalog->n_lost_events));
  if (trace->has_time && trace->has_events)
    {
      add_fact (list, _ ("Duration"), weft_duration_format (trace->range.end - trace->range.begin));
      add_fact (list, _ ("Start"),
                weft_time_format (trace->range.begin, weft_trace_time_base (trace),
                                  trace->has_wall_clock ? WEFT_TIME_UTC : WEFT_TIME_RAW));
    }
  add_fact (list, _ ("Size"), g_format_size (trace->n_bytes));
  add_fact (list, _ ("Streams"), weft_describe_count (trace->streams->len));
  if (catalog->cpus->len > 0)
    add_fact (list, _ ("CPUs"), weft_describe_count (catalog->cpus->len));
  if (catalog->threads->len > 0)
    add_fact (list, _ ("Threads"), weft_describe_count (catalog->threads->len));
}

static char *
describe_place (WeftTracePanel *self, const WeftDiagnostic *problem)
{
  GString *text = g_string_new (NULL);

  if (problem->range.begin != WEFT_TIME_NONE)
    {
      g_autofree char *begin = weft_session_format_time (self->session, problem->range.begin);
      g_autofree char *length =
          weft_session_format_duration (self->session, problem->range.end - problem->range.begin);

      g_string_append (text, begin);
      if (problem->range.end > problem->range.begin)
        g_string_append_printf (text, " · %s", length);
    }
  if (problem->file != NULL && *problem->file != '\0')
    {
      g_autofree char *offset = weft_describe_count (problem->offset);
      g_autofree char *file = weft_text_line (problem->file, -1);

      g_string_append (text, text->len > 0 ? "\n" : "");
      if (problem->offset >= 0)
        g_string_append_printf (text, _ ("%s, byte %s"), file, offset);
      else
        g_string_append (text, file);
    }
  return g_string_free (text, FALSE);
}

static GtkWidget *
new_problem_row (WeftTracePanel *self, const WeftDiagnostic *problem)
{
  g_autofree char *title = weft_describe_diagnostic (problem);
  g_autofree char *place = describe_place (self, problem);
  gboolean is_note = problem->kind == WEFT_DIAGNOSTIC_NOTE;
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable",
                                    problem->range.begin != WEFT_TIME_NONE, NULL);
  GtkWidget *icon = gtk_image_new_from_icon_name (is_note ? "dialog-information-symbolic"
                                                          : "dialog-warning-symbolic");

  g_object_set (row, "title", title, "subtitle", place, NULL);
  gtk_widget_add_css_class (icon, is_note ? "dim-label" : "warning");
  adw_action_row_add_prefix (row, icon);
  if (problem->range.begin != WEFT_TIME_NONE)
    adw_action_row_add_suffix (row, gtk_image_new_from_icon_name ("go-next-symbolic"));
  return GTK_WIDGET (row);
}

static void
show_more_problems (WeftTracePanel *self)
{
  guint end = MIN (self->n_problem_rows + MAX (PROBLEMS_AT_ONCE, 3 * self->n_problem_rows),
                   self->problems->len);

  for (; self->n_problem_rows < end; self->n_problem_rows++)
    gtk_list_box_append (self->problem_list,
                         new_problem_row (self, &g_array_index (self->problems, WeftDiagnostic,
                                                                self->n_problem_rows)));
  gtk_widget_set_visible (self->more_button, end < self->problems->len);
}

static void
on_problem_activated (WeftTracePanel *self, GtkListBoxRow *row)
{
  const WeftDiagnostic *problem =
      &g_array_index (self->problems, WeftDiagnostic, gtk_list_box_row_get_index (row));
  int machine = weft_gap_find (weft_session_get_trace (self->session), problem).machine;
  WeftLaneKey lane = { WEFT_LANE_CPU, machine, problem->cpu, 0 };

  weft_choose_range (self->session, problem->range,
                     MIN (machine, problem->cpu) >= 0 ? &lane : NULL);
}

/* Those about a whole file come first, and mere notes last. */
static int
compare_problems (gconstpointer a, gconstpointer b)
{
  const WeftDiagnostic *x = a;
  const WeftDiagnostic *y = b;
  int notes = (x->kind == WEFT_DIAGNOSTIC_NOTE) - (y->kind == WEFT_DIAGNOSTIC_NOTE);

  return notes != 0 ? notes : (x->range.begin > y->range.begin) - (x->range.begin < y->range.begin);
}

static void
show_problems (WeftTracePanel *self)
{
  WeftDiagnostics *diagnostics = weft_session_get_catalog (self->session)->diagnostics;
  g_autoptr (GArray) problems = weft_diagnostics_list (diagnostics);
  g_autofree char *heading = g_strdup_printf (_ ("Losses and Damage (%'u)"), problems->len);

  if (self->problems != NULL && self->problems->len == problems->len)
    return;

  g_array_sort (problems, compare_problems);
  g_clear_pointer (&self->problems, g_array_unref);
  g_clear_pointer (&self->diagnostics, weft_diagnostics_unref);
  self->problems = g_steal_pointer (&problems);
  self->diagnostics = weft_diagnostics_ref (diagnostics);

  gtk_label_set_text (self->problems_heading, heading);
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->problem_list)),
                          self->problems->len > 0);
  weft_list_box_clear (self->problem_list);
  self->n_problem_rows = 0;
  show_more_problems (self);
}

static const WeftSource *
source_of (WeftTracePanel *self, gpointer widget)
{
  GtkWidget *row = gtk_widget_get_ancestor (widget, ADW_TYPE_EXPANDER_ROW);

  return weft_trace_source (weft_session_get_trace (self->session),
                            gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row)));
}

static void
on_shift_applied (WeftTracePanel *self, GtkEditable *entry)
{
  g_autofree char *name = weft_text_valid (source_of (self, entry)->name, -1);
  g_autoptr (GError) error = NULL;
  gint64 ns = 0;

  if (*gtk_editable_get_text (entry) == '\0'
      || weft_duration_parse (gtk_editable_get_text (entry), &ns, &error))
    gtk_widget_activate_action (GTK_WIDGET (self), "win.shift-trace", "(sx)", name, ns);
  else
    weft_session_say (self->session, "%s", error->message);
}

static void
on_align_clicked (WeftTracePanel *self, GtkWidget *button)
{
  const WeftSource *source = source_of (self, button);
  WeftClockMap map = weft_trace_align_source (weft_session_get_trace (self->session), source);
  g_autofree char *name = weft_text_valid (source->name, -1);

  gtk_widget_activate_action (GTK_WIDGET (self), "win.shift-trace", "(sx)", name, map.offset_ns);
}

static GtkWidget *
new_shift_row (WeftTracePanel *self, const WeftSource *source)
{
  g_autoptr (GString) shift = g_string_new (NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "label", _ ("Align"), "tooltip-text",
                    _ ("Make It Start with the Other Traces"), "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *row;

  if (source->map.offset_ns != 0)
    weft_text_append_seconds (shift, source->map.offset_ns);
  row = g_object_new (ADW_TYPE_ENTRY_ROW, "title", _ ("Shift, as in -1.5ms"), "text", shift->str,
                      "show-apply-button", TRUE, NULL);
  adw_entry_row_add_suffix (ADW_ENTRY_ROW (row), button);
  weft_watch (row, "apply", on_shift_applied, self);
  weft_watch (button, "clicked", on_align_clicked, self);
  return row;
}

static void
add_streams (WeftTracePanel *self, AdwExpanderRow *row, const WeftSource *source)
{
  const WeftTrace *trace = weft_session_get_trace (self->session);
  guint n_streams = 0;

  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      g_autofree char *size = NULL;

      if (stream->source != source || n_streams++ >= MAX_LISTED_STREAMS)
        continue;
      size = g_format_size (weft_stream_estimate_bytes (stream, WEFT_RANGE_ALL));
      add_fact (
          row, stream->name,
          g_strdup_printf (ngettext ("%s in %'u packet", "%s in %'u packets", stream->packets->len),
                           size, stream->packets->len));
    }
  if (n_streams > MAX_LISTED_STREAMS)
    add_fact (row, _ ("Further streams"), weft_describe_count (n_streams - MAX_LISTED_STREAMS));
}

/* A source's rows are made when it is first opened: a trace may have hundreds of sources. */
static void
fill_source (WeftTracePanel *self, GParamSpec *pspec, AdwExpanderRow *row)
{
  const WeftSource *source = source_of (self, row);
  const WeftSchema *schema = source->schema;

  g_signal_handlers_disconnect_by_func (row, fill_source, self);
  if (weft_session_get_trace (self->session)->sources->len > 1
      && !weft_session_is_stream (self->session))
    adw_expander_row_add_row (row, new_shift_row (self, source));
  for (guint i = 0; i < schema->clocks->len; i++)
    {
      const WeftClock *clock = schema->clocks->pdata[i];
      g_autofree char *frequency = weft_describe_count (clock->frequency);

      add_fact (
          row, _ ("Clock"),
          g_strdup_printf (_ ("%s, %s Hz"), clock->name != NULL ? clock->name : "?", frequency));
    }
  if (schema->clocks->len == 0)
    add_fact (row, _ ("Clock"), g_strdup (C_ ("clock", "None")));
  for (guint i = 0; i < schema->env->len; i++)
    if (!g_str_has_prefix (g_array_index (schema->env, WeftEnvEntry, i).key, WEFT_ENV_STATE))
      add_fact (row, g_array_index (schema->env, WeftEnvEntry, i).key,
                g_strdup (g_array_index (schema->env, WeftEnvEntry, i).value));
  add_streams (self, row, source);
}

static char *
describe_source (const WeftTrace *trace, const WeftSource *source)
{
  const char *tracer = weft_schema_get_env (source->schema, "tracer_name");
  const char *major = weft_schema_get_env (source->schema, "tracer_major");
  const char *minor = weft_schema_get_env (source->schema, "tracer_minor");
  const char *host = trace->machines->pdata[source->machine];
  g_autoptr (GString) text = g_string_new (source->schema->format);

  if (tracer != NULL)
    g_string_append_printf (text, " · %s", tracer);
  if (tracer != NULL && major != NULL && minor != NULL)
    g_string_append_printf (text, " %s.%s", major, minor);
  if (*host != '\0')
    g_string_append_printf (text, " · %s", host);
  return escape_line (text->str);
}

static void
refresh (WeftTracePanel *self)
{
  const WeftTrace *trace = weft_session_get_trace (self->session);

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  show_summary (self);
  show_problems (self);
  for (; self->n_source_rows < trace->sources->len; self->n_source_rows++)
    {
      const WeftSource *source = weft_trace_source (trace, self->n_source_rows);
      g_autofree char *title = escape_line (source->name);
      g_autofree char *subtitle = describe_source (trace, source);
      GtkWidget *row =
          g_object_new (ADW_TYPE_EXPANDER_ROW, "title", title, "subtitle", subtitle, NULL);

      weft_watch (row, "notify::expanded", fill_source, self);
      gtk_list_box_append (self->source_list, row);
    }
}

static void
on_time_style_changed (WeftTracePanel *self)
{
  g_clear_pointer (&self->problems, g_array_unref);
  refresh (self);
}

static void
weft_trace_panel_finalize (GObject *object)
{
  WeftTracePanel *self = WEFT_TRACE_PANEL (object);

  g_clear_pointer (&self->problems, g_array_unref);
  g_clear_pointer (&self->diagnostics, weft_diagnostics_unref);
  g_object_unref (self->session);
  G_OBJECT_CLASS (weft_trace_panel_parent_class)->finalize (object);
}

static void
weft_trace_panel_class_init (WeftTracePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = weft_trace_panel_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-trace-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftTracePanel, column);
  gtk_widget_class_bind_template_child (widget_class, WeftTracePanel, summary_list);
  gtk_widget_class_bind_template_child (widget_class, WeftTracePanel, problems_heading);
  gtk_widget_class_bind_template_child (widget_class, WeftTracePanel, problem_list);
  gtk_widget_class_bind_template_child (widget_class, WeftTracePanel, more_button);
  gtk_widget_class_bind_template_child (widget_class, WeftTracePanel, source_list);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
  gtk_widget_class_bind_template_callback (widget_class, on_problem_activated);
  gtk_widget_class_bind_template_callback (widget_class, show_more_problems);
}

static void
weft_trace_panel_init (WeftTracePanel *self)
{

  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
weft_trace_panel_new (WeftSession *session)
{
  WeftTracePanel *self = g_object_new (WEFT_TYPE_TRACE_PANEL, NULL);

  self->session = g_object_ref (session);
  gtk_box_prepend (self->column, weft_clocks_box_new (session));
  weft_watch (session, "catalog-changed", refresh, self);
  weft_watch (session, "notify::time-style", on_time_style_changed, self);
  return GTK_WIDGET (self);
}
