#include "ui/panels/weft-bookmarks-panel.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/panels/weft-bookmark-editor.h"
#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-describe.h"
#include "ui/session/weft-findings-model.h"
#include "ui/share/weft-bookmark-view.h"
#include "ui/widgets/weft-swatch.h"
#include "ui/widgets/weft-view-actions.h"

#define MAX_NOTE_LINES 6
#define MAX_NOTE_CHARACTERS 400
#define MAX_SHOWN_WARNINGS 3

struct _WeftBookmarksPanel
{
  GtkBox parent_instance;
  WeftSession *session;
  WeftBookmarkModel *model;
  WeftBookmarkEditor *editor;
  guint64 visited; /* the bookmark that was last jumped to */

  GtkStack *stack;
  GtkListView *list;
  GtkWidget *trouble;
  GtkLabel *trouble_label;
  GtkWidget *retry_button;
  GtkLabel *place_label;
};

G_DEFINE_FINAL_TYPE (WeftBookmarksPanel, weft_bookmarks_panel, GTK_TYPE_BOX)

static const WeftBookmark *
find (WeftBookmarksPanel *self, guint64 id)
{
  WeftBookmarkList *list = weft_bookmark_model_get_list (self->model);

  return list != NULL ? weft_bookmark_list_find (list, id) : NULL;
}

static void
jump (WeftBookmarksPanel *self, const WeftBookmark *bookmark)
{
  self->visited = bookmark->id;
  weft_bookmark_visit (self->session, bookmark);
}

static void
on_activated (WeftBookmarksPanel *self, guint position)
{
  jump (self, &weft_bookmark_model_get_list (self->model)->items[position]);
}

static void
step (WeftBookmarksPanel *self, gboolean forwards)
{
  const WeftBookmarkList *list = weft_bookmark_model_get_list (self->model);
  const WeftBookmark *visited = find (self, self->visited);
  WeftRange here;
  gboolean selected = weft_selection_get_range (weft_session_get_selection (self->session), &here);
  guint next = 0; /* the first bookmark after this place */

  if (list == NULL || list->length == 0)
    {
      weft_session_say (self->session, "%s", _ ("There are no bookmarks. Press M to add one."));
      return;
    }

  if (!selected)
    here = weft_viewport_get_target (weft_session_get_viewport (self->session));
  /* Several may start at one time. */
  if (selected && visited != NULL && visited->range.begin == here.begin)
    next = (guint) (visited - list->items) + forwards;
  else
    while (next < list->length
           && list->items[next].range.begin < here.begin + (selected && forwards))
      next++;
  jump (self, &list->items[(forwards ? next : next + list->length - 1) % list->length]);
}

static void
go_to_next (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  step (self, TRUE);
}

static void
go_to_previous (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  step (self, FALSE);
}

/* Of the selected event, or of the host of the selected lane; else 0. */
static guint64
identify_source (WeftSession *session)
{
  const WeftTrace *trace = weft_session_get_trace (session);
  const WeftEventId *event = weft_selection_get_event (weft_session_get_selection (session));
  const WeftLaneKey *lane = weft_selection_get_lane (weft_session_get_selection (session));

  if (event != NULL && event->stream < trace->streams->len)
    return weft_trace_stream (trace, event->stream)->source->identity;
  for (guint i = 0; lane != NULL && trace->machines->len > 1 && i < trace->sources->len; i++)
    if (weft_trace_source (trace, i)->machine == lane->machine)
      return weft_trace_source (trace, i)->identity;
  return 0;
}

/* Marks the selection, or else the visible range. A finding has its name and note already. */
static void
add_bookmark (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftBookmarksPanel *self = data;
  WeftSelection *selection = weft_session_get_selection (self->session);
  const WeftLaneKey *lane = weft_selection_get_lane (selection);
  const WeftReportRow *finding =
      weft_findings_model_get_selected (weft_findings_model_get (self->session));
  WeftBookmark bookmark = WEFT_BOOKMARK_INIT;
  g_autofree char *name =
      finding != NULL ? weft_finding_get_title (finding)
                      : g_strdup_printf (_ ("Bookmark %u"),
                                         g_list_model_get_n_items (G_LIST_MODEL (self->model)) + 1);

  if (!weft_selection_get_range (selection, &bookmark.range))
    bookmark.range = weft_viewport_get_target (weft_session_get_viewport (self->session));
  if (lane != NULL && lane->kind == WEFT_LANE_THREAD)
    bookmark.tid = lane->id;
  else if (lane != NULL)
    bookmark.cpu = (int) lane->id;
  bookmark.source = identify_source (self->session);
  bookmark.name = name;
  if (finding == NULL)
    {
      weft_bookmark_editor_begin (self->editor, &bookmark);
      return;
    }
  bookmark.note = finding->text;
  weft_bookmark_model_add (self->model, &bookmark);
  weft_session_say (self->session, _ ("Kept “%s” as a bookmark"), name);
}

static void
edit_bookmark (GSimpleAction *action, GVariant *id, gpointer data)
{
  const WeftBookmark *bookmark = find (data, g_variant_get_uint64 (id));

  if (bookmark != NULL)
    weft_bookmark_editor_begin (WEFT_BOOKMARKS_PANEL (data)->editor, bookmark);
}

static void
delete_bookmark (GSimpleAction *action, GVariant *id, gpointer data)
{
  WeftBookmarksPanel *self = data;
  const WeftBookmark *bookmark = find (self, g_variant_get_uint64 (id));
  g_autofree char *text = NULL;

  if (bookmark == NULL)
    return;

  text = g_strdup_printf (_ ("Deleted “%s”"), weft_describe_bookmark (bookmark));
  weft_bookmark_model_remove (self->model, bookmark->id);
  weft_session_offer (self->session, text, _ ("_Undo"), "bookmarks.undo");
}

static void
undo_deletion (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  weft_bookmark_model_undo_removal (WEFT_BOOKMARKS_PANEL (data)->model);
}

static void
retry (WeftBookmarksPanel *self)
{
  weft_bookmark_model_retry (self->model);
}

static gboolean
on_list_key (WeftBookmarksPanel *self, guint keyval)
{
  GtkWidget *item = gtk_widget_get_focus_child (GTK_WIDGET (self->list));
  GtkActionable *button =
      item != NULL
          ? g_object_get_data (G_OBJECT (gtk_widget_get_first_child (item)), "delete_button")
          : NULL;

  if (keyval != GDK_KEY_Delete || button == NULL)
    return GDK_EVENT_PROPAGATE;
  delete_bookmark (NULL, gtk_actionable_get_action_target_value (button), self);
  return GDK_EVENT_STOP;
}

static void
setup_row (WeftBookmarksPanel *self, GtkListItem *item)
{
  static const char *const parts[] = { "name", "place", "note", "edit_button", "delete_button" };
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource ("/org/weft/Weft/weft-bookmark-row.ui");
  GObject *row = gtk_builder_get_object (builder, "row");
  GtkWidget *swatch = weft_swatch_new ();

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    g_object_set_data (row, parts[i], gtk_builder_get_object (builder, parts[i]));
  g_object_set_data (row, "swatch", swatch);
  gtk_grid_attach (GTK_GRID (row), swatch, 0, 0, 1, 1);
  gtk_list_item_set_child (item, GTK_WIDGET (row));
}

static char *
describe_place (WeftSession *session, const WeftBookmark *bookmark)
{
  WeftRange range = bookmark->range;
  g_autofree char *begin = weft_session_format_time (session, range.begin);
  g_autofree char *more = range.end > range.begin
                              ? weft_session_format_duration (session, range.end - range.begin)
                          : bookmark->event != NULL ? weft_text_line (bookmark->event, -1)
                                                    : NULL;

  return g_strjoin (" · ", begin, more, NULL);
}

static char *
shorten_note (const char *note)
{
  g_autofree char *safe = weft_text_safe (note, -1);
  g_autofree char *brief = weft_describe_briefly (safe, MAX_NOTE_CHARACTERS);
  g_auto (GStrv) lines = g_strsplit (brief, "\n", MAX_NOTE_LINES + 1);

  if (g_strv_length (lines) > MAX_NOTE_LINES)
    {
      g_free (lines[MAX_NOTE_LINES]);
      lines[MAX_NOTE_LINES] = g_strdup ("…");
    }
  return g_strjoinv ("\n", lines);
}

static void
bind_row (WeftBookmarksPanel *self, GtkListItem *item)
{
  const WeftBookmark *bookmark = weft_bookmark_item_get (gtk_list_item_get_item (item));
  GObject *row = G_OBJECT (gtk_list_item_get_child (item));
  g_autofree char *name = weft_text_line (weft_describe_bookmark (bookmark), -1);
  g_autofree char *place = describe_place (self->session, bookmark);
  g_autofree char *note = shorten_note (bookmark->note);

  gtk_label_set_text (g_object_get_data (row, "name"), name);
  gtk_label_set_text (g_object_get_data (row, "place"), place);
  g_object_set (g_object_get_data (row, "note"), "label", note, "visible", *note != '\0', NULL);
  weft_swatch_set_color (g_object_get_data (row, "swatch"), bookmark->color);
  g_object_set (g_object_get_data (row, "edit_button"), "action-target",
                g_variant_new_uint64 (bookmark->id), "action-name", "bookmarks.edit", NULL);
  g_object_set (g_object_get_data (row, "delete_button"), "action-target",
                g_variant_new_uint64 (bookmark->id), "action-name", "bookmarks.delete", NULL);
}

static void
rebuild_rows (WeftBookmarksPanel *self)
{
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();

  weft_watch (factory, "setup", setup_row, self);
  weft_watch (factory, "bind", bind_row, self);
  gtk_list_view_set_factory (self->list, factory);
}

static void
update_trouble (WeftBookmarksPanel *self, const WeftBookmarkList *list)
{
  const char *failure = weft_bookmark_model_get_failure (self->model);
  g_autoptr (GString) text = g_string_new (NULL);

  if (failure != NULL)
    {
      g_string_append_printf (text, "%s ", _ ("A change was not saved."));
      weft_text_append (text, failure, -1, WEFT_ESCAPE_LINE);
    }
  for (guint i = 0; list != NULL && list->warnings[i] != NULL && i < MAX_SHOWN_WARNINGS; i++)
    {
      g_string_append (text, text->len > 0 ? "\n" : "");
      weft_text_append (text, list->warnings[i], -1, WEFT_ESCAPE_LINE);
    }
  gtk_label_set_text (self->trouble_label, text->str);
  gtk_widget_set_visible (self->trouble, text->len > 0);
  gtk_widget_set_visible (self->retry_button, failure != NULL);
}

static void
update (WeftBookmarksPanel *self)
{
  const WeftBookmarkList *list = weft_bookmark_model_get_list (self->model);
  gboolean editing = gtk_widget_get_visible (GTK_WIDGET (self->editor));
  g_autofree char *path = NULL;
  g_autofree char *place = NULL;

  gtk_stack_set_visible_child_name (
      self->stack, editing || (list != NULL && list->length > 0) ? "list" : "empty");
  update_trouble (self, list);
  if (list == NULL)
    return;

  path = g_filename_display_name (list->path);
  place = list->is_fallback ? g_strdup (_ ("Kept apart from the trace"))
                            : g_strdup_printf (_ ("Kept in %s"), path);
  gtk_label_set_text (self->place_label, place);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->place_label), path);
}

static void
on_failed (WeftBookmarksPanel *self, const char *message)
{
  weft_session_say (self->session, "%s", _ ("A change was not saved."));
  gtk_widget_activate_action (GTK_WIDGET (self), "sidebar.show", "s", "bookmarks");
}

static void
weft_bookmarks_panel_finalize (GObject *object)
{
  g_object_unref (WEFT_BOOKMARKS_PANEL (object)->session);
  G_OBJECT_CLASS (weft_bookmarks_panel_parent_class)->finalize (object);
}

static void
weft_bookmarks_panel_class_init (WeftBookmarksPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = weft_bookmarks_panel_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/weft/Weft/weft-bookmarks-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarksPanel, stack);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarksPanel, list);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarksPanel, trouble);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarksPanel, trouble_label);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarksPanel, retry_button);
  gtk_widget_class_bind_template_child (widget_class, WeftBookmarksPanel, place_label);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_list_key);
  gtk_widget_class_bind_template_callback (widget_class, retry);
}

static void
weft_bookmarks_panel_init (WeftBookmarksPanel *self)
{
  static const GActionEntry entries[] = {
    { "add", add_bookmark },   { "edit", edit_bookmark, "t" }, { "delete", delete_bookmark, "t" },
    { "undo", undo_deletion }, { "next", go_to_next },         { "previous", go_to_previous },
  };
  static const WeftViewKey keys[] = {
    { "m|<Control>d", "bookmarks.add" },
    { "<Control>z", "bookmarks.undo" },
    { "F2", "bookmarks.next" },
    { "<Shift>F2", "bookmarks.previous" },
    { NULL },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  weft_view_actions_install (GTK_WIDGET (self), "bookmarks", entries, G_N_ELEMENTS (entries), keys);
}

GtkWidget *
weft_bookmarks_panel_new (WeftSession *session)
{
  WeftBookmarksPanel *self = g_object_new (WEFT_TYPE_BOOKMARKS_PANEL, NULL);
  WeftBookmarkModel *model = weft_session_get_bookmarks (session);
  g_autoptr (GtkNoSelection) rows = gtk_no_selection_new (G_LIST_MODEL (g_object_ref (model)));

  self->session = g_object_ref (session);
  self->model = model;
  self->editor = weft_bookmark_editor_new (session);
  gtk_box_prepend (GTK_BOX (self), GTK_WIDGET (self->editor));
  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (rows));

  weft_watch (model, "changed", update, self);
  weft_watch (model, "failed", on_failed, self);
  weft_watch (self->editor, "notify::visible", update, self);
  weft_watch (session, "notify::time-style", rebuild_rows, self);
  rebuild_rows (self);
  update (self);
  return GTK_WIDGET (self);
}
