#include "ui/window/weft-finder.h"

#include <glib/gi18n.h>

#include "ui/widgets/weft-fact-row.h"
#include "ui/widgets/weft-menu.h"
#include "ui/widgets/weft-view-actions.h"
#include "ui/window/weft-offers.h"

/* The actions that have no button or menu that is always in sight. */
static const struct
{
  const char *title;
  const char *action;
} unseen[] = {
  { N_ ("Show the Timeline"), "pages.show-timeline" },
  { N_ ("Enlarge What Has the Focus, or Restore"), "pages.enlarge-focused" },
  { N_ ("Details"), "sidebar.enter::details" },
  { N_ ("Bookmarks"), "sidebar.enter::bookmarks" },
  { N_ ("Event Types"), "sidebar.enter::types" },
  { N_ ("About This Trace"), "sidebar.enter::trace" },
  { N_ ("Zoom to Selection"), "lanes.zoom-selection" },
  { N_ ("Pan Left"), "lanes.pan-left" },
  { N_ ("Pan Right"), "lanes.pan-right" },
  { N_ ("Previous Event on the Lane"), "lanes.previous-event" },
  { N_ ("Next Event on the Lane"), "lanes.next-event" },
  { N_ ("Select the Visible Range"), "lanes.select-visible" },
  { N_ ("Clear the Selection"), "lanes.clear" },
  { N_ ("Copy Time"), "lanes.copy-time" },
  { N_ ("Copy Rows"), "events.copy" },
  { N_ ("Pin or Unpin the Lane"), "lanes.pin" },
  { N_ ("Keep Only This Lane’s Events"), "lanes.keep-only" },
  { N_ ("Remove Lane"), "lanes.remove" },
  { N_ ("Find a Thread"), "timeline.find-thread" },
  { N_ ("Go to the Waker"), "analysis.go-to-waker" },
  { N_ ("Go to the Thread Woken"), "analysis.go-to-woken" },
  { N_ ("Define a Span…"), "analysis.define-span" },
  { N_ ("Name Functions From a Program…"), "analysis.choose-symbols" },
  { N_ ("Search Events"), "search.focus" },
  { N_ ("Next Bookmark"), "bookmarks.next" },
  { N_ ("Previous Bookmark"), "bookmarks.previous" },
  { N_ ("Undo Deleting a Bookmark"), "bookmarks.undo" },
  { N_ ("Quit"), "app.quit" },
};

struct _WeftFinder
{
  GtkPopover parent_instance;
  GPtrArray *offers; /* while it is open */

  GtkEditable *entry;
  GtkScrolledWindow *scroller;
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (WeftFinder, weft_finder, GTK_TYPE_POPOVER)

static void
select_row (WeftFinder *self, int index)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (self->list, index);
  graphene_rect_t box;

  if (row == NULL)
    return;
  gtk_list_box_select_row (self->list, row);
  if (gtk_widget_compute_bounds (GTK_WIDGET (row), GTK_WIDGET (self->list), &box))
    gtk_adjustment_clamp_page (gtk_scrolled_window_get_vadjustment (self->scroller), box.origin.y,
                               box.origin.y + box.size.height);
}

static GtkWidget *
new_row (WeftOffer *offer)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "can-focus", FALSE, NULL);
  GtkWidget *key = gtk_label_new (offer->key);

  gtk_widget_add_css_class (key, "dim-label");
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", offer->title, "xalign", 0.0,
                                               "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END,
                                               "max-width-chars", 30, NULL));
  gtk_box_append (GTK_BOX (box), key);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, offer->title,
                                  -1);
  g_object_set_data (G_OBJECT (row), "offer", offer);
  return row;
}

/* Titles that begin with the text come before those that only have its words. */
static void
list_matches (WeftFinder *self)
{
  const char *text = gtk_editable_get_text (self->entry);
  g_autofree char *folded = g_utf8_casefold (text, -1);
  int n_leading = 0;

  weft_list_box_clear (self->list);
  for (guint i = 0; self->offers != NULL && i < self->offers->len; i++)
    {
      WeftOffer *offer = self->offers->pdata[i];
      g_autofree char *title = g_utf8_casefold (offer->title, -1);

      if (g_str_has_prefix (title, folded))
        gtk_list_box_insert (self->list, new_row (offer), n_leading++);
      else if (g_str_match_string (text, offer->title, TRUE))
        gtk_list_box_append (self->list, new_row (offer));
    }
  select_row (self, 0);
}

static void
choose (WeftFinder *self, GObject *row)
{
  g_autoptr (GPtrArray) offers = g_steal_pointer (&self->offers);
  const WeftOffer *offer = g_object_get_data (row, "offer");

  /* First, since the action may want the focus. */
  gtk_popover_popdown (GTK_POPOVER (self));
  if (offers != NULL)
    weft_offer_activate (offer);
}

static void
choose_selected (WeftFinder *self)
{
  if (gtk_list_box_get_selected_row (self->list) != NULL)
    choose (self, G_OBJECT (gtk_list_box_get_selected_row (self->list)));
}

static gboolean
on_key_pressed (WeftFinder *self, guint keyval)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->list);

  if (row == NULL || (keyval != GDK_KEY_Up && keyval != GDK_KEY_Down))
    return GDK_EVENT_PROPAGATE;
  select_row (self, MAX (gtk_list_box_row_get_index (row) + (keyval == GDK_KEY_Up ? -1 : 1), 0));
  return GDK_EVENT_STOP;
}

static void
weft_finder_hide (GtkWidget *widget)
{
  WeftFinder *self = WEFT_FINDER (widget);
  GtkWidget *focus = g_object_get_data (G_OBJECT (self), "focus");

  GTK_WIDGET_CLASS (weft_finder_parent_class)->hide (widget);
  g_clear_pointer (&self->offers, g_ptr_array_unref);
  if (focus != NULL && gtk_widget_get_mapped (focus))
    gtk_widget_grab_focus (focus);
  g_object_set_data (G_OBJECT (self), "focus", NULL);
}

static void
weft_finder_finalize (GObject *object)
{
  g_clear_pointer (&WEFT_FINDER (object)->offers, g_ptr_array_unref);
  G_OBJECT_CLASS (weft_finder_parent_class)->finalize (object);
}

static void
weft_finder_class_init (WeftFinderClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = weft_finder_finalize;
  widget_class->hide = weft_finder_hide;
}

static void
on_show (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftFinder *self = data;
  g_autoptr (GMenu) more = g_menu_new ();
  GtkWidget *parent = gtk_widget_get_parent (GTK_WIDGET (self));
  GtkRoot *window = gtk_widget_get_root (parent);

  for (guint i = 0; i < G_N_ELEMENTS (unseen); i++)
    g_menu_append (more, _ (unseen[i].title), unseen[i].action);
  weft_close_popovers (GTK_WIDGET (window));
  if (gtk_root_get_focus (window) != NULL)
    g_object_set_data_full (G_OBJECT (self), "focus", g_object_ref (gtk_root_get_focus (window)),
                            g_object_unref);
  gtk_editable_set_text (self->entry, "");
  g_clear_pointer (&self->offers, g_ptr_array_unref);
  self->offers = weft_offers_list (GTK_WIDGET (window), G_MENU_MODEL (more));
  list_matches (self);
  gtk_popover_set_pointing_to (GTK_POPOVER (self),
                               &(GdkRectangle){ gtk_widget_get_width (parent) / 2, 0, 1, 1 });
  if (weft_open_popover (GTK_POPOVER (self)))
    gtk_widget_grab_focus (GTK_WIDGET (self->entry));
}

static void
weft_finder_init (WeftFinder *self)
{
  static const GActionEntry entries[] = { { "show", on_show } };
  static const WeftViewKey keys[] = { { "<Control><Shift>p", "finder.show" }, { NULL } };
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  GtkEventController *controller = gtk_event_controller_key_new ();

  self->entry =
      g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _ ("Find an action"), NULL);
  self->list = GTK_LIST_BOX (gtk_list_box_new ());
  self->scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->list, "hscrollbar-policy",
                    GTK_POLICY_NEVER, "width-request", 460, "height-request", 300, NULL);
  gtk_list_box_set_placeholder (self->list, gtk_label_new (_ ("No action has this name")));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Find an action"), -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Actions"), -1);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->entry));
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->scroller));
  g_object_set (self, "child", box, "has-arrow", FALSE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "suggestions");

  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  weft_watch (controller, "key-pressed", on_key_pressed, self);
  weft_watch (self->entry, "changed", list_matches, self);
  weft_watch (self->entry, "activate", choose_selected, self);
  weft_watch (self->entry, "stop-search", gtk_popover_popdown, self);
  weft_watch (self->list, "row-activated", choose, self);
  weft_view_actions_install (GTK_WIDGET (self), "finder", entries, G_N_ELEMENTS (entries), keys);
}
