#include "ui/analysis/weft-span-dialog.h"

#include <glib/gi18n.h>

#include "ui/analysis/weft-analyses.h"
#include "ui/analysis/weft-user-lanes.h"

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
  GtkLabel *mistake;
};

G_DEFINE_FINAL_TYPE (WeftSpanDialog, weft_span_dialog, ADW_TYPE_WINDOW)

/* A definition that owns its strings. */
typedef WeftSpanDefinition Draft;

static void
clear_draft (Draft *draft)
{
  g_free ((char *) draft->name);
  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    g_free ((char *) draft->parts[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Draft, clear_draft)

/* NULL if it is blank. */
static char *
read_entry (GtkEditable *entry)
{
  g_autofree char *text =
      g_strstrip (g_strdelimit (g_strdup (gtk_editable_get_text (entry)), "\r\n", ' '));

  return text[0] != '\0' ? g_steal_pointer (&text) : NULL;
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
  g_auto (Draft) draft = { read_entry (self->name),
                           { read_entry (self->begin), read_entry (self->end),
                             read_entry (self->key), read_entry (self->label),
                             read_entry (self->end_key) } };
  g_autoptr (GError) error = NULL;

  if (draft.name == NULL || draft.parts[WEFT_SPAN_BEGIN] == NULL
      || draft.parts[WEFT_SPAN_END] == NULL)
    show_mistake (self, _ ("A span needs a name and both filters"));
  else if (!weft_analyses_add_span (weft_analyses_get (self->session), &draft, &error))
    show_mistake (self, error->message);
  else
    {
      weft_user_lanes_keep_span (weft_user_lanes_get (self->session), &draft);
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
