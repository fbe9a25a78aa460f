#include "ui/analysis/weft-span-dialog.h"

#include <glib/gi18n.h>

#include "core/rules/weft-rules-edit.h"
#include "ui/analysis/weft-analyses.h"

struct _WeftSpanDialog
{
  AdwWindow parent_instance;
  WeftSession *session;

  GtkEditable *name;
  GtkEditable *begin;
  GtkEditable *end;
  GtkEditable *key;
  GtkEditable *end_key;
  GtkEditable *label;
  GtkSwitch *keep;
  GtkLabel *mistake;
};

G_DEFINE_FINAL_TYPE (WeftSpanDialog, weft_span_dialog, ADW_TYPE_WINDOW)

/* A definition that owns its strings. */
typedef struct
{
  WeftSpanDefinition definition;
  WeftTrace *trace;
  WeftRules *rules;
} Draft;

static void
free_draft (Draft *draft)
{
  g_free ((char *) draft->definition.name);
  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    g_free ((char *) draft->definition.parts[i]);
  weft_trace_unref (draft->trace);
  g_clear_pointer (&draft->rules, weft_rules_unref);
  g_free (draft);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Draft, free_draft)

/* NULL if it is blank. */
static char *
read_entry (GtkEditable *entry)
{
  g_autofree char *text =
      g_strstrip (g_strdelimit (g_strdup (gtk_editable_get_text (entry)), "\r\n", ' '));

  return text[0] != '\0' ? g_steal_pointer (&text) : NULL;
}

static Draft *
read_draft (WeftSpanDialog *self)
{
  WeftRules *rules = weft_index_get_rules (weft_session_get_index (self->session));
  Draft draft = { { read_entry (self->name),
                    { read_entry (self->begin), read_entry (self->end), read_entry (self->key),
                      read_entry (self->label), read_entry (self->end_key) } },
                  weft_trace_ref (weft_session_get_trace (self->session)),
                  rules != NULL ? weft_rules_ref (rules) : NULL };

  return g_memdup2 (&draft, sizeof draft);
}

static void
save (GTask *task, gpointer session, gpointer data, GCancellable *cancellable)
{
  const Draft *draft = data;
  g_autofree char *text = weft_span_definition_to_text (&draft->definition);
  GError *error = NULL;

  if (weft_rules_replace (draft->trace, draft->rules != NULL ? draft->rules->chosen_path : NULL,
                          FALSE, NULL, text, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_saved (GObject *session, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    weft_session_say (WEFT_SESSION (session), _ ("The span was not saved: %s"), error->message);
}

static void
show_mistake (WeftSpanDialog *self, const char *text)
{
  gtk_label_set_text (self->mistake, text);
  gtk_widget_show (GTK_WIDGET (self->mistake));
}

static void
add_span (WeftSpanDialog *self)
{
  g_autoptr (Draft) draft = read_draft (self);
  const WeftSpanDefinition *definition = &draft->definition;
  WeftAnalyses *analyses = weft_analyses_get (self->session);
  g_autoptr (GError) error = NULL;
  g_autoptr (GTask) task = NULL;

  if (definition->name == NULL || definition->parts[WEFT_SPAN_BEGIN] == NULL
      || definition->parts[WEFT_SPAN_END] == NULL)
    show_mistake (self, _ ("A span needs a name and both filters"));
  else if (!weft_analyses_add_span (analyses, definition, &error))
    show_mistake (self, error->message);
  else
    {
      if (gtk_switch_get_active (self->keep))
        {
          task = g_task_new (self->session, NULL, on_saved, NULL);
          g_task_set_task_data (task, g_steal_pointer (&draft), (GDestroyNotify) free_draft);
          g_task_run_in_thread (task, save);
        }
      gtk_window_close (GTK_WINDOW (self));
    }
}

static void
weft_span_dialog_dispose (GObject *object)
{
  g_clear_object (&WEFT_SPAN_DIALOG (object)->session);
  G_OBJECT_CLASS (weft_span_dialog_parent_class)->dispose (object);
}

#define BIND(name) gtk_widget_class_bind_template_child (widget_class, WeftSpanDialog, name)

static void
weft_span_dialog_class_init (WeftSpanDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_span_dialog_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-span-dialog.ui");
  BIND (name);
  BIND (begin);
  BIND (end);
  BIND (key);
  BIND (end_key);
  BIND (label);
  BIND (keep);
  BIND (mistake);
  gtk_widget_class_bind_template_callback (widget_class, add_span);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
weft_span_dialog_init (WeftSpanDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
weft_span_dialog_show (GtkWindow *parent, WeftSession *session)
{
  WeftSpanDialog *self = g_object_new (WEFT_TYPE_SPAN_DIALOG, "transient-for", parent, NULL);

  self->session = g_object_ref (session);
  gtk_window_present (GTK_WINDOW (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->name));
}
