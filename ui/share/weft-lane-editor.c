#include "ui/share/weft-lane-editor.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/filter/weft-field-path.h"
#include "core/share/weft-preview.h"
#include "ui/analysis/weft-user-lanes.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftLaneEditor
{
  AdwWindow parent_instance;
  WeftSession *session;
  char *before; /* NULL for a new one */
  WeftJob *job;
  gboolean is_saving;

  GtkWidget *save_button;
  GtkWidget *choices;
  AdwComboRow *kind;
  GtkDropDown *event;
  GtkWidget *end_row;
  GtkDropDown *end_event;
  AdwPreferencesRow *field_row;
  GtkDropDown *field;
  GtkTextBuffer *text;
  GtkLabel *preview;
};

G_DEFINE_FINAL_TYPE (WeftLaneEditor, weft_lane_editor, ADW_TYPE_WINDOW)

static const struct
{
  const char *title;
  const char *hint;
  const char *field;
} kinds[] = {
  [WEFT_DRAFT_TASKS] = { N_ ("Task Lane"), N_ ("Who runs on each CPU, with a lane for each task"),
                         N_ ("Task that runs next") },
  [WEFT_DRAFT_STATES] = { N_ ("State Lane"), N_ ("A bar for each value that a field takes"),
                          N_ ("Field with the state") },
  [WEFT_DRAFT_SPAN] = { N_ ("Span"), N_ ("Bars and latencies from one event to another"),
                        N_ ("Key that both events share") },
  [WEFT_DRAFT_COUNTER] = { N_ ("Counter"), N_ ("A number over time"), N_ ("Field to plot") },
};

const char *
weft_lane_kind_get_title (WeftDraftKind kind)
{
  g_return_val_if_fail (kind < G_N_ELEMENTS (kinds), NULL);

  return _ (kinds[kind].title);
}

typedef struct
{
  WeftTrace *trace;
  WeftRange range;
  char *text;
} Trial;

static void
free_trial (gpointer data)
{
  Trial *trial = data;

  weft_trace_unref (trial->trace);
  g_free (trial->text);
  g_free (trial);
}

static char *
dup_text (WeftLaneEditor *self)
{
  char *text;

  g_object_get (self->text, "text", &text, NULL);
  return g_strstrip (text);
}

static void
show_preview (WeftLaneEditor *self, const char *text, const char *style)
{
  g_autofree char *safe = weft_text_safe (text, -1);

  gtk_label_set_text (self->preview, safe);
  gtk_label_set_wrap (self->preview, !g_str_equal (style, "monospace"));
  gtk_widget_set_css_classes (GTK_WIDGET (self->preview), (const char *[]){ style, NULL });
}

static gpointer
try_text (gpointer data, GCancellable *cancellable, GError **error)
{
  const Trial *trial = data;

  return weft_preview_rules (trial->trace, trial->text, trial->range,
                             &(WeftProgress){ cancellable }, error);
}

static void
on_tried (gpointer owner, gpointer data, gpointer table, const GError *error)
{
  WeftLaneEditor *self = owner;
  gboolean is_blank = *((const Trial *) data)->text == '\0';

  gtk_widget_set_sensitive (self->save_button, error == NULL && !is_blank);
  if (error != NULL)
    show_preview (self, error->message, "error");
  else if (*(const char *) table != '\0')
    show_preview (self, table, "monospace");
  else
    show_preview (self,
                  is_blank ? _ ("Choose a field, or write a definition")
                           : _ ("It gives nothing in this part of the trace"),
                  "dim-label");
}

static void
on_text_changed (WeftLaneEditor *self)
{
  WeftTrace *trace = weft_session_get_trace (self->session);
  WeftRange visible = weft_viewport_get_target (weft_session_get_viewport (self->session));
  Trial trial = { weft_trace_ref (trace), { visible.begin, trace->range.end }, dup_text (self) };

  gtk_widget_set_sensitive (self->save_button, FALSE);
  weft_job_start (self->job, g_memdup2 (&trial, sizeof trial));
}

static const char *
get_choice (GtkDropDown *list)
{
  GtkStringObject *item = gtk_drop_down_get_selected_item (list);

  return item != NULL ? gtk_string_object_get_string (item) : "";
}

static gboolean
choose (GtkDropDown *list, const char *wanted)
{
  GtkStringList *names = GTK_STRING_LIST (gtk_drop_down_get_model (list));

  for (guint i = 0; gtk_string_list_get_string (names, i) != NULL; i++)
    if (g_str_equal (gtk_string_list_get_string (names, i), wanted))
      {
        gtk_drop_down_set_selected (list, i);
        return TRUE;
      }
  return FALSE;
}

static void
write_draft (WeftLaneEditor *self)
{
  WeftDraftKind kind = adw_combo_row_get_selected (self->kind);
  g_autofree char *text = weft_rules_draft (
      kind, get_choice (self->event), get_choice (self->end_event),
      gtk_drop_down_get_selected (self->field) > 0 ? get_choice (self->field) : "");

  adw_action_row_set_subtitle (ADW_ACTION_ROW (self->kind), _ (kinds[kind].hint));
  adw_preferences_row_set_title (self->field_row, _ (kinds[kind].field));
  gtk_widget_set_visible (self->end_row, kind == WEFT_DRAFT_SPAN);
  gtk_text_buffer_set_text (self->text, text, -1);
  on_text_changed (self);
}

static void
append_name (GtkStringList *list, const char *name)
{
  gtk_string_list_take (list, weft_text_valid (name, -1));
}

/* The first of each name; once the trace is indexed, only those that occur. */
static GTree *
collect_classes (WeftSession *session)
{
  const WeftTrace *trace = weft_session_get_trace (session);
  const WeftCatalog *catalog = weft_session_get_catalog (session);
  GTree *classes = g_tree_new ((GCompareFunc) strcmp);

  for (guint i = trace->sources->len; i-- > 0;)
    {
      const WeftSource *source = weft_trace_source (trace, i);

      for (guint j = 0; j < source->schema->event_classes->len; j++)
        {
          WeftEventClass *class = g_ptr_array_index (source->schema->event_classes, j);
          guint type = source->first_event_type + j;

          if (!catalog->complete || type >= catalog->event_counts->len
              || g_array_index (catalog->event_counts, guint64, type) > 0)
            g_tree_insert (classes, (char *) class->name, class);
        }
    }
  return classes;
}

static void
guess_end (WeftLaneEditor *self)
{
  static const char *const pairs[][2] = { { "entry", "exit" }, { "enter", "exit" },
                                          { "begin", "end" },  { "start", "end" },
                                          { "start", "stop" }, { "start", "done" } };

  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++)
    {
      g_autoptr (GString) name = g_string_new (get_choice (self->event));

      if (g_string_replace (name, pairs[i][0], pairs[i][1], 1) > 0
          && choose (self->end_event, name->str))
        return;
    }
  choose (self->end_event, get_choice (self->event));
}

static void
on_event_chosen (WeftLaneEditor *self)
{
  g_autoptr (GTree) classes = collect_classes (self->session);
  const WeftEventClass *class = g_tree_lookup (classes, get_choice (self->event));
  g_autoptr (GtkStringList) fields =
      gtk_string_list_new ((const char *[]){ C_ ("field", "None"), NULL });

  for (guint i = 0; class != NULL && i < weft_type_n_members (class->payload); i++)
    {
      const WeftMember *member = weft_type_member (class->payload, i);

      if (member->name != NULL && member->type->kind <= WEFT_TYPE_TEXT)
        gtk_string_list_take (fields, weft_field_path_for_member (member->name));
    }
  gtk_drop_down_set_model (self->field, G_LIST_MODEL (fields));
  guess_end (self);
  write_draft (self);
}

static void
on_saved (WeftLaneEditor *self, const char *failure)
{
  if (!self->is_saving)
    return;
  self->is_saving = FALSE;
  gtk_widget_set_sensitive (self->save_button, TRUE);
  if (failure != NULL)
    show_preview (self, failure, "error");
  else
    gtk_window_destroy (GTK_WINDOW (self));
}

static void
save (WeftLaneEditor *self)
{
  g_autofree char *text = dup_text (self);

  self->is_saving = TRUE;
  gtk_widget_set_sensitive (self->save_button, FALSE);
  weft_user_lanes_replace (weft_user_lanes_get (self->session), self->before, text);
}

static void
weft_lane_editor_dispose (GObject *object)
{
  WeftLaneEditor *self = WEFT_LANE_EDITOR (object);

  /* Its lists announce changes as they are taken apart. */
  if (self->session != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->kind, self);
      g_signal_handlers_disconnect_by_data (self->event, self);
      g_signal_handlers_disconnect_by_data (self->end_event, self);
      g_signal_handlers_disconnect_by_data (self->field, self);
    }
  g_clear_pointer (&self->job, weft_job_free);
  g_clear_pointer (&self->before, g_free);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_lane_editor_parent_class)->dispose (object);
}

#define BIND(name) gtk_widget_class_bind_template_child (widget_class, WeftLaneEditor, name)

static void
weft_lane_editor_class_init (WeftLaneEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_lane_editor_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-lane-editor.ui");
  BIND (save_button);
  BIND (choices);
  BIND (kind);
  BIND (event);
  BIND (end_row);
  BIND (end_event);
  BIND (field_row);
  BIND (field);
  BIND (text);
  BIND (preview);
  gtk_widget_class_bind_template_callback (widget_class, save);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
weft_lane_editor_init (WeftLaneEditor *self)
{
  static const WeftJobFuncs funcs = { try_text, on_tried, free_trial, g_free };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->job = weft_job_new (&funcs, self);
}

static WeftLaneEditor *
new_editor (GtkWindow *parent, WeftSession *session, const char *title)
{
  WeftLaneEditor *self =
      g_object_new (WEFT_TYPE_LANE_EDITOR, "transient-for", parent, "title", title, NULL);

  self->session = g_object_ref (session);
  weft_watch (self->text, "changed", on_text_changed, self);
  weft_watch (weft_user_lanes_get (session), "saved", on_saved, self);
  return self;
}

GtkWindow *
weft_lane_editor_add (GtkWindow *parent, WeftSession *session, const char *event, const char *field)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  WeftLaneEditor *self = new_editor (parent, session, _ ("New Lane"));
  g_autoptr (GTree) classes = collect_classes (session);
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    gtk_string_list_append (titles, _ (kinds[i].title));
  for (GTreeNode *node = g_tree_node_first (classes); node != NULL; node = g_tree_node_next (node))
    append_name (names, g_tree_node_key (node));
  adw_combo_row_set_model (self->kind, G_LIST_MODEL (titles));
  adw_combo_row_set_selected (self->kind, WEFT_DRAFT_STATES);
  gtk_drop_down_set_model (self->event, G_LIST_MODEL (names));
  gtk_drop_down_set_model (self->end_event, G_LIST_MODEL (names));
  choose (self->event, event);
  on_event_chosen (self);
  if (*field != '\0' && !choose (self->field, field))
    {
      append_name (GTK_STRING_LIST (gtk_drop_down_get_model (self->field)), field);
      choose (self->field, field);
    }
  write_draft (self);

  weft_watch (self->kind, "notify::selected", write_draft, self);
  weft_watch (self->event, "notify::selected", on_event_chosen, self);
  weft_watch (self->end_event, "notify::selected", write_draft, self);
  weft_watch (self->field, "notify::selected", write_draft, self);
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->kind));
  return GTK_WINDOW (self);
}

GtkWindow *
weft_lane_editor_edit (GtkWindow *parent, WeftSession *session, const char *definition)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  WeftLaneEditor *self = new_editor (parent, session, _ ("Edit Lane"));
  g_autofree char *valid = weft_text_valid (definition, -1);

  self->before = g_strdup (definition);
  gtk_widget_hide (self->choices);
  gtk_text_buffer_set_text (self->text, valid, -1);
  gtk_window_present (GTK_WINDOW (self));
  return GTK_WINDOW (self);
}
