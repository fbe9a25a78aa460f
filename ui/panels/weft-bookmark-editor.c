#include "ui/panels/weft-bookmark-editor.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-job.h"
#include "ui/share/weft-bookmark-view.h"
#include "ui/widgets/weft-focus.h"
#include "ui/widgets/weft-palette.h"
#include "ui/widgets/weft-swatch.h"

struct _WeftBookmarkEditor
{
  GtkBox parent_instance;
  WeftSession *session;
  WeftBookmark *original; /* NULL unless it is editing */
  char *original_place;   /* as it was put in the entry */
  const char *color;      /* static, or the original's */
  char *view;             /* or NULL */
  char *event;            /* or NULL */
  WeftJob *event_job;

  GtkLabel *heading;
  GtkEditable *name_entry;
  GtkTextView *note_view;
  GtkWidget *note_placeholder;
  GtkEditable *place_entry;
  GtkLabel *error_label;
  GtkCheckButton *view_check;
  GtkBox *colors;
};

G_DEFINE_FINAL_TYPE (WeftBookmarkEditor, weft_bookmark_editor, GTK_TYPE_BOX)

static char *
dup_note (WeftBookmarkEditor *self)
{
  char *note;

  g_object_get (gtk_text_view_get_buffer (self->note_view), "text", &note, NULL);
  return note;
}

static void
on_note_changed (WeftBookmarkEditor *self, GtkTextBuffer *buffer)
{
  gtk_widget_set_visible (self->note_placeholder, gtk_text_buffer_get_char_count (buffer) == 0);
}

static void
on_view_toggled (WeftBookmarkEditor *self)
{
  g_clear_pointer (&self->view, g_free);
  if (gtk_check_button_get_active (self->view_check))
    self->view = weft_bookmark_capture_view (self->session, NULL);
}

typedef struct
{
  WeftRowList *rows;
  WeftEventId id;
} Lookup;

static void
free_lookup (gpointer lookup)
{
  weft_row_list_unref (((Lookup *) lookup)->rows);
  g_free (lookup);
}

static gpointer
find_event (gpointer data, GCancellable *cancellable, GError **error)
{
  const Lookup *lookup = data;
  g_autoptr (WeftRowPage) page =
      weft_row_list_fetch (lookup->rows, &lookup->id, 0, 1, cancellable, error);

  return page != NULL && page->rows->len > 0
             ? weft_text_valid (g_array_index (page->rows, WeftRow, 0).class->name, -1)
             : NULL;
}

static void
on_event_found (gpointer owner, gpointer lookup, gpointer name, const GError *error)
{
  WEFT_BOOKMARK_EDITOR (owner)->event = g_strdup (name);
}

/* A new bookmark is attached to the selected event, and keeps a view that is more than a range. */
static void
begin_attachments (WeftBookmarkEditor *self, const WeftBookmark *bookmark)
{
  const WeftEventId *id = weft_selection_get_event (weft_session_get_selection (self->session));
  gboolean is_new = bookmark->id == 0, is_plain = bookmark->view == NULL;
  char *view =
      is_new ? weft_bookmark_capture_view (self->session, &is_plain) : g_strdup (bookmark->view);

  gtk_check_button_set_active (self->view_check, !is_plain);
  g_free (self->view);
  self->view = view;

  weft_job_cancel (self->event_job);
  g_free (self->event);
  self->event = g_strdup (bookmark->event);
  if (is_new && id != NULL && bookmark->range.begin == bookmark->range.end)
    weft_job_start (
        self->event_job,
        g_memdup2 (
            &(Lookup){ weft_row_list_new (weft_session_get_index (self->session), NULL), *id },
            sizeof (Lookup)));
}

static gboolean
read_place (WeftBookmarkEditor *self, WeftRange *range, GError **error)
{
  const char *text = gtk_editable_get_text (self->place_entry);

  *range = self->original->range;
  return g_str_equal (text, self->original_place)
         || weft_range_parse (text, weft_trace_time_base (weft_session_get_trace (self->session)),
                              range, error);
}

/* A place that cannot be read stays as it was. */
static void
store (WeftBookmarkEditor *self)
{
  WeftBookmarkModel *model = weft_session_get_bookmarks (self->session);
  g_autoptr (WeftBookmark) original = self->original;
  g_autofree char *note = dup_note (self);
  WeftBookmark bookmark = *original;

  if (!read_place (self, &bookmark.range, NULL))
    bookmark.range = original->range;
  bookmark.name = gtk_editable_get_text (self->name_entry);
  bookmark.note = note;
  bookmark.color = self->color;
  bookmark.view = gtk_check_button_get_active (self->view_check) ? self->view : NULL;
  bookmark.event =
      bookmark.range.begin == original->range.begin && bookmark.range.end == original->range.end
          ? self->event
          : NULL;
  self->original = NULL;

  if (bookmark.id == 0)
    weft_bookmark_model_add (model, &bookmark);
  else
    weft_bookmark_model_update (model, &bookmark);
}

static void
finish (WeftBookmarkEditor *self)
{
  g_clear_pointer (&self->original, weft_bookmark_free);
  weft_focus_return (GTK_WIDGET (self));
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

static void
save (WeftBookmarkEditor *self)
{
  g_autoptr (GError) error = NULL;
  WeftRange range;

  if (self->original == NULL)
    return;
  if (!read_place (self, &range, &error))
    {
      gtk_label_set_text (self->error_label, error->message);
      gtk_widget_set_visible (GTK_WIDGET (self->error_label), TRUE);
      gtk_widget_grab_focus (GTK_WIDGET (self->place_entry));
      return;
    }
  store (self);
  finish (self);
}

static gboolean
on_key_pressed (WeftBookmarkEditor *self, guint keyval, guint keycode, GdkModifierType state)
{
  if (keyval == GDK_KEY_Escape)
    finish (self);
  else if ((keyval == GDK_KEY_Return || keyval == GDK_KEY_KP_Enter) && (state & GDK_CONTROL_MASK))
    save (self);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static void
on_color_toggled (WeftBookmarkEditor *self, GtkToggleButton *button)
{
  if (gtk_toggle_button_get_active (button))
    self->color = g_object_get_data (G_OBJECT (button), "color");
}

static void
add_color_buttons (WeftBookmarkEditor *self)
{
  const char *const *names = weft_palette_bookmark_names ();
  GtkWidget *first = NULL;

  for (guint i = 0; names[i] != NULL; i++)
    {
      GtkWidget *swatch = weft_swatch_new ();
      GtkWidget *button =
          g_object_new (GTK_TYPE_TOGGLE_BUTTON, "child", swatch, "group", first, "tooltip-text",
                        _ (names[i]), "focus-on-click", FALSE, NULL);

      weft_swatch_set_color (swatch, names[i]);
      gtk_widget_set_css_classes (button, (const char *[]){ "flat", "circular", "swatch", NULL });
      gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                      _ (names[i]), -1);
      /* The default is not written to the file. */
      g_object_set_data (G_OBJECT (button), "color", i > 0 ? (gpointer) names[i] : NULL);
      g_signal_connect_swapped (button, "toggled", G_CALLBACK (on_color_toggled), self);
      gtk_box_append (self->colors, button);
      first = first != NULL ? first : button;
    }
}

/* What was typed is kept if the window closes, or another trace opens. */
static void
weft_bookmark_editor_unroot (GtkWidget *widget)
{
  WeftBookmarkEditor *self = WEFT_BOOKMARK_EDITOR (widget);
  g_autofree char *note = self->original != NULL ? dup_note (self) : NULL;

  if (note != NULL
      && (!g_str_equal (note, self->original->note)
          || !g_str_equal (gtk_editable_get_text (self->name_entry), self->original->name)
          || !g_str_equal (gtk_editable_get_text (self->place_entry), self->original_place)))
    store (self);
  GTK_WIDGET_CLASS (weft_bookmark_editor_parent_class)->unroot (widget);
}

static void
weft_bookmark_editor_finalize (GObject *object)
{
  WeftBookmarkEditor *self = WEFT_BOOKMARK_EDITOR (object);

  g_clear_pointer (&self->original, weft_bookmark_free);
  g_free (self->original_place);
  g_free (self->view);
  g_free (self->event);
  weft_job_free (self->event_job);
  g_object_unref (self->session);
  G_OBJECT_CLASS (weft_bookmark_editor_parent_class)->finalize (object);
}

static void
weft_bookmark_editor_class_init (WeftBookmarkEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = weft_bookmark_editor_finalize;
  widget_class->unroot = weft_bookmark_editor_unroot;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/weft/Weft/weft-bookmark-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarkEditor, heading);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarkEditor, name_entry);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarkEditor, note_view);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarkEditor, note_placeholder);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarkEditor, place_entry);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarkEditor, error_label);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarkEditor, view_check);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarkEditor, colors);
  gtk_widget_class_bind_template_callback (widget_class, on_view_toggled);
  gtk_widget_class_bind_template_callback (widget_class, save);
  gtk_widget_class_bind_template_callback (widget_class, finish);
  gtk_widget_class_bind_template_callback (widget_class, on_key_pressed);
  gtk_widget_class_bind_template_callback (widget_class, on_note_changed);
}

static void
weft_bookmark_editor_init (WeftBookmarkEditor *self)
{
  static const WeftJobFuncs funcs = { find_event, on_event_found, free_lookup, g_free };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->event_job = weft_job_new (&funcs, self);
  add_color_buttons (self);
}

WeftBookmarkEditor *
weft_bookmark_editor_new (WeftSession *session)
{
  WeftBookmarkEditor *self = g_object_new (WEFT_TYPE_BOOKMARK_EDITOR, NULL);

  self->session = g_object_ref (session);
  return self;
}

static char *
format_place (WeftSession *session, WeftRange range)
{
  WeftTimeBase base = weft_trace_time_base (weft_session_get_trace (session));
  g_autofree char *begin = weft_time_format (range.begin, base, WEFT_TIME_ELAPSED);
  g_autofree char *end = weft_time_format (range.end, base, WEFT_TIME_ELAPSED);

  return range.begin == range.end ? g_steal_pointer (&begin)
                                  : g_strdup_printf ("%s .. %s", begin, end);
}

void
weft_bookmark_editor_begin (WeftBookmarkEditor *self, const WeftBookmark *bookmark)
{
  if (self->original != NULL && bookmark->id != 0 && bookmark->id == self->original->id)
    {
      gtk_widget_grab_focus (GTK_WIDGET (self->name_entry));
      return;
    }
  if (self->original != NULL)
    store (self);

  self->original = weft_bookmark_copy (bookmark);
  g_free (self->original_place);
  self->original_place = format_place (self->session, bookmark->range);

  gtk_label_set_text (self->heading, bookmark->id == 0 ? _ ("New Bookmark") : _ ("Edit Bookmark"));
  gtk_editable_set_text (self->name_entry, bookmark->name);
  gtk_editable_set_text (self->place_entry, self->original_place);
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->note_view), bookmark->note, -1);
  for (GtkWidget *button = gtk_widget_get_first_child (GTK_WIDGET (self->colors)); button != NULL;
       button = gtk_widget_get_next_sibling (button))
    gtk_toggle_button_set_active (
        GTK_TOGGLE_BUTTON (button),
        g_strcmp0 (g_object_get_data (G_OBJECT (button), "color"), bookmark->color) == 0);
  self->color = self->original->color;
  begin_attachments (self, self->original);

  weft_focus_borrow (GTK_WIDGET (self));
  gtk_widget_set_visible (GTK_WIDGET (self->error_label), FALSE);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
  gtk_widget_activate_action (GTK_WIDGET (self), "sidebar.visit", "s", "bookmarks");
  gtk_widget_grab_focus (GTK_WIDGET (self->name_entry));
}
