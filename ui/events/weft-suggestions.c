#include "ui/events/weft-suggestions.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/sql/weft-sql-text.h"
#include "ui/widgets/weft-menu.h"

#define MAX_ROWS 10

struct _WeftSuggestions
{
  GtkPopover parent_instance;
  WeftSession *session;
  GtkEditable *entry;
  GtkListBox *list;
  WeftHistoryKind kind;
  int n_rows;
};

/* What choosing a row puts in place of the characters from `start` to before `end`. */
typedef struct
{
  int start;
  int end;
  char text[];
} Edit;

G_DEFINE_FINAL_TYPE (WeftSuggestions, weft_suggestions, GTK_TYPE_POPOVER)

static void
clear (WeftSuggestions *self)
{
  for (; self->n_rows > 0; self->n_rows--)
    gtk_list_box_remove (self->list, GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, 0)));
}

static void
add_row (WeftSuggestions *self,
         const char *label,
         const char *kind,
         const char *text,
         int start,
         int end)
{
  g_autofree char *line = weft_text_line (label, -1);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 24);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "focusable", FALSE, NULL);
  Edit *edit = g_malloc (sizeof (Edit) + strlen (text) + 1);

  *edit = (Edit){ start, end };
  memcpy (edit->text, text, strlen (text) + 1);
  g_object_set_data_full (G_OBJECT (row), "edit", edit, g_free);
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", line, "xalign", 0.0, "hexpand", TRUE,
                                "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 70, NULL));
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", kind, "css-classes",
                                (const char *[]){ "dim-label", "caption", NULL }, NULL));
  gtk_list_box_append (self->list, row);
  self->n_rows++;
}

static void
show_at (WeftSuggestions *self, int character)
{
  GtkWidget *entry = GTK_WIDGET (self->entry);
  GtkEditable *text = gtk_editable_get_delegate (self->entry);
  graphene_rect_t cursor;
  double x = 0;

  if (self->n_rows == 0)
    {
      gtk_popover_popdown (GTK_POPOVER (self));
      return;
    }

  gtk_text_compute_cursor_extents (GTK_TEXT (text), character, &cursor, NULL);
  gtk_widget_translate_coordinates (GTK_WIDGET (text), entry, cursor.origin.x, 0, &x, NULL);
  gtk_popover_set_pointing_to (
      GTK_POPOVER (self), &(GdkRectangle){ CLAMP ((int) x - 16, 0, gtk_widget_get_width (entry)), 0,
                                           1, gtk_widget_get_height (entry) + 2 });
  if (weft_open_popover (GTK_POPOVER (self)))
    gtk_popover_present (GTK_POPOVER (self));
}

void
weft_suggestions_show_completions (WeftSuggestions *self)
{
  const char *kinds[] = {
    [WEFT_COMPLETION_BUILTIN] = _ ("built in"),
    [WEFT_COMPLETION_FIELD] = _ ("field"),
    [WEFT_COMPLETION_EVENT] = _ ("event"),
    [WEFT_COMPLETION_VALUE] = _ ("value"),
  };
  const char *text = gtk_editable_get_text (self->entry);
  int cursor = gtk_editable_get_position (self->entry);
  g_autoptr (GArray) completions =
      self->kind == WEFT_HISTORY_QUERIES
          ? weft_sql_complete (weft_session_get_index (self->session), text, cursor, MAX_ROWS)
          : weft_filter_complete (weft_session_get_trace (self->session), text, cursor, MAX_ROWS);
  int start = 0;

  clear (self);
  for (guint i = 0; i < completions->len; i++)
    {
      const WeftCompletion *completion = &g_array_index (completions, WeftCompletion, i);

      start = (int) completion->start;
      add_row (self, completion->label, kinds[completion->kind], completion->text, start,
               (int) completion->end);
    }
  show_at (self, start);
}

void
weft_suggestions_show_history (WeftSuggestions *self)
{
  const GPtrArray *history = weft_history_get (self->kind);

  clear (self);
  for (guint i = 0; i < MIN (history->len, MAX_ROWS); i++)
    add_row (self, history->pdata[i], _ ("recent"), history->pdata[i], 0, -1);
  if (history->len == 0)
    weft_suggestions_show_completions (self);
  else
    show_at (self, 0);
}

static void
accept (WeftSuggestions *self, GtkListBoxRow *row)
{
  g_autofree Edit *edit = g_object_steal_data (G_OBJECT (row), "edit");
  int position = edit->start;

  gtk_editable_delete_text (self->entry, edit->start, edit->end);
  gtk_editable_insert_text (self->entry, edit->text, -1, &position);
  gtk_editable_set_position (self->entry, position);
  gtk_popover_popdown (GTK_POPOVER (self));
}

gboolean
weft_suggestions_handle_key (WeftSuggestions *self, guint keyval)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->list);
  int index = row != NULL ? gtk_list_box_row_get_index (row) : -1;

  if (!gtk_widget_get_visible (GTK_WIDGET (self)))
    return FALSE;

  switch (keyval)
    {
    case GDK_KEY_Down:
    case GDK_KEY_Up:
      index = keyval == GDK_KEY_Down ? (index + 1) % self->n_rows
                                     : (index > 0 ? index : self->n_rows) - 1;
      gtk_list_box_select_row (self->list, gtk_list_box_get_row_at_index (self->list, index));
      return TRUE;
    case GDK_KEY_Tab:
      accept (self, gtk_list_box_get_row_at_index (self->list, MAX (index, 0)));
      return TRUE;
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
      if (row != NULL)
        accept (self, row);
      gtk_popover_popdown (GTK_POPOVER (self));
      return row != NULL;
    case GDK_KEY_Escape:
      gtk_popover_popdown (GTK_POPOVER (self));
      return TRUE;
    default:
      return FALSE;
    }
}

static void
weft_suggestions_finalize (GObject *object)
{
  g_object_unref (WEFT_SUGGESTIONS (object)->session);
  G_OBJECT_CLASS (weft_suggestions_parent_class)->finalize (object);
}

static void
weft_suggestions_class_init (WeftSuggestionsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_suggestions_finalize;
}

static void
weft_suggestions_init (WeftSuggestions *self)
{
  self->list = GTK_LIST_BOX (gtk_list_box_new ());
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Suggestions"), -1);
  g_signal_connect_swapped (self->list, "row-activated", G_CALLBACK (accept), self);
  gtk_popover_set_child (GTK_POPOVER (self), GTK_WIDGET (self->list));
  gtk_widget_add_css_class (GTK_WIDGET (self), "suggestions");
}

WeftSuggestions *
weft_suggestions_new (WeftSession *session, GtkEntry *entry, WeftHistoryKind kind)
{
  WeftSuggestions *self = g_object_new (WEFT_TYPE_SUGGESTIONS, "autohide", FALSE, "has-arrow",
                                        FALSE, "can-focus", FALSE, "halign", GTK_ALIGN_START, NULL);

  self->session = g_object_ref (session);
  self->entry = GTK_EDITABLE (entry);
  self->kind = kind;
  weft_history_get (kind);
  gtk_widget_set_parent (GTK_WIDGET (self), GTK_WIDGET (entry));
  return self;
}
