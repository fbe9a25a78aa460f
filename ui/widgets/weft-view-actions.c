#include "ui/widgets/weft-view-actions.h"

typedef struct
{
  const char *prefix;
  const WeftViewKey *keys;
  GSimpleActionGroup *group;
  GtkWidget *window;              /* weak */
  GtkEventController *controller; /* the window's */
} Offer;

static void
withdraw (Offer *offer)
{
  if (offer->window == NULL)
    return;

  /* The view of the next trace may have taken the prefix already. */
  if (g_object_get_data (G_OBJECT (offer->window), offer->prefix) == offer)
    gtk_widget_insert_action_group (offer->window, offer->prefix, NULL);
  gtk_widget_remove_controller (offer->window, offer->controller);
  g_clear_weak_pointer (&offer->window);
}

static GtkShortcut *
new_shortcut (const WeftViewKey *key)
{
  g_autofree char *name = NULL;
  g_autoptr (GVariant) target = NULL;
  GtkShortcut *shortcut;

  g_action_parse_detailed_name (key->action, &name, &target, NULL);
  shortcut = gtk_shortcut_new (gtk_shortcut_trigger_parse_string (key->trigger),
                               gtk_named_action_new (name));
  gtk_shortcut_set_arguments (shortcut, target);
  return shortcut;
}

static void
on_root_changed (GtkWidget *view, GParamSpec *pspec, Offer *offer)
{
  withdraw (offer);
  if (gtk_widget_get_root (view) == NULL)
    return;

  g_set_weak_pointer (&offer->window, GTK_WIDGET (gtk_widget_get_root (view)));
  g_object_set_data (G_OBJECT (offer->window), offer->prefix, offer);
  gtk_widget_insert_action_group (offer->window, offer->prefix, G_ACTION_GROUP (offer->group));

  offer->controller = gtk_shortcut_controller_new ();
  for (const WeftViewKey *key = offer->keys; key != NULL && key->trigger != NULL; key++)
    gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (offer->controller),
                                          new_shortcut (key));
  gtk_widget_add_controller (offer->window, offer->controller);
}

static void
offer_free (gpointer data, GClosure *closure)
{
  Offer *offer = data;

  withdraw (offer);
  g_object_unref (offer->group);
  g_free (offer);
}

GActionMap *
weft_view_actions_install (GtkWidget *view,
                           const char *prefix,
                           const GActionEntry *entries,
                           guint n_entries,
                           const WeftViewKey *keys)
{
  Offer *offer = g_new0 (Offer, 1);

  offer->prefix = g_intern_string (prefix);
  offer->keys = keys;
  offer->group = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (offer->group), entries, (int) n_entries, view);
  g_signal_connect_data (view, "notify::root", G_CALLBACK (on_root_changed), offer, offer_free, 0);
  return G_ACTION_MAP (offer->group);
}
