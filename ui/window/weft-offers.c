#include "ui/window/weft-offers.h"

static void
offer_free (gpointer data)
{
  WeftOffer *self = data;

  g_free (self->title);
  g_free (self->key);
  g_object_unref (self->owner);
  g_free (self->action);
  g_clear_pointer (&self->target, g_variant_unref);
  g_free (self);
}

static gboolean
does (const WeftOffer *self, const char *action, GVariant *target)
{
  return g_str_equal (self->action, action)
         && (self->target == target
             || (self->target != NULL && target != NULL && g_variant_equal (self->target, target)));
}

/* GTK tells this only to a widget that has the action. Asking makes it announce the action anew,
 * upon which the first tab would take itself for chosen, so buttons are not asked about. */
static gboolean
is_enabled (GtkWidget *owner, const char *action, GVariant *target)
{
  GtkWidget *probe = g_object_new (GTK_TYPE_BUTTON, "visible", FALSE, NULL);
  gboolean enabled;

  gtk_widget_set_parent (probe, owner);
  g_object_set (probe, "action-target", target, "action-name", action, NULL);
  enabled = gtk_widget_get_sensitive (probe);
  gtk_widget_unparent (probe);
  return enabled;
}

static char *
strip_mnemonic (const char *label)
{
  char *plain = g_strdup (label), *end = plain;

  for (; *label != '\0'; label++)
    if (*label != '_' || *++label != '\0')
      *end++ = *label;
    else
      break;
  *end = '\0';
  return plain;
}

static void
add (GPtrArray *offers, GtkWidget *owner, const char *title, const char *action, GVariant *target)
{
  WeftOffer *offer;

  if (title == NULL || action == NULL)
    return;
  for (guint i = 0; i < offers->len; i++)
    if (does (offers->pdata[i], action, target))
      return;

  offer = g_new (WeftOffer, 1);
  *offer = (WeftOffer){ strip_mnemonic (title), NULL, g_object_ref (owner), g_strdup (action),
                        target != NULL ? g_variant_ref (target) : NULL };
  g_ptr_array_add (offers, offer);
}

/* `heading` says what the items are about, or is NULL. */
static void
add_menu (GPtrArray *offers, GtkWidget *owner, GMenuModel *menu, const char *heading)
{
  for (int i = 0; menu != NULL && i < g_menu_model_get_n_items (menu); i++)
    {
      g_autoptr (GVariant) target = g_menu_model_get_item_attribute_value (menu, i, "target", NULL);
      g_autoptr (GMenuModel) inner =
          g_menu_model_get_item_link (menu, i, G_MENU_LINK_SECTION)
              ?: g_menu_model_get_item_link (menu, i, G_MENU_LINK_SUBMENU);
      g_autofree char *label = NULL;
      g_autofree char *action = NULL;
      g_autofree char *title = NULL;

      g_menu_model_get_item_attribute (menu, i, "label", "s", &label);
      g_menu_model_get_item_attribute (menu, i, "action", "s", &action);
      if (heading != NULL && label != NULL)
        title = g_strjoin (" › ", heading, label, NULL);
      if (action != NULL && is_enabled (owner, action, target))
        add (offers, owner, title ?: label, action, target);
      add_menu (offers, owner, inner, label ?: heading);
    }
}

static void
add_button (GPtrArray *offers, GtkWidget *button)
{
  GtkActionable *actionable = GTK_ACTIONABLE (button);
  GtkWidget *child = gtk_button_get_child (GTK_BUTTON (button));

  if (!gtk_widget_is_sensitive (button))
    return;
  add (offers, gtk_widget_get_parent (button),
       GTK_IS_LABEL (child) ? gtk_label_get_label (GTK_LABEL (child))
                            : gtk_widget_get_tooltip_text (button),
       gtk_actionable_get_action_name (actionable),
       gtk_actionable_get_action_target_value (actionable));
}

static void
add_widgets (GPtrArray *offers, GtkWidget *widget)
{
  /* A list's buttons are about its rows. */
  if (!gtk_widget_get_mapped (widget) || GTK_IS_LIST_VIEW (widget) || GTK_IS_LIST_BOX (widget)
      || GTK_IS_WINDOW_CONTROLS (widget))
    return;

  if (GTK_IS_MENU_BUTTON (widget))
    add_menu (offers, gtk_widget_get_parent (widget),
              gtk_menu_button_get_menu_model (GTK_MENU_BUTTON (widget)),
              gtk_menu_button_get_label (GTK_MENU_BUTTON (widget)));
  else if (GTK_IS_BUTTON (widget))
    add_button (offers, widget);
  else
    for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
         child = gtk_widget_get_next_sibling (child))
      add_widgets (offers, child);
}

static void
note_keys (GPtrArray *offers, GListModel *shortcuts, GdkDisplay *display)
{
  for (guint i = 0; i < g_list_model_get_n_items (shortcuts); i++)
    {
      g_autoptr (GtkShortcut) shortcut = g_list_model_get_item (shortcuts, i);
      GtkShortcutAction *action = gtk_shortcut_get_action (shortcut);
      GtkShortcutTrigger *trigger = gtk_shortcut_get_trigger (shortcut);

      while (GTK_IS_ALTERNATIVE_TRIGGER (trigger))
        trigger = gtk_alternative_trigger_get_first (GTK_ALTERNATIVE_TRIGGER (trigger));
      for (guint j = 0; GTK_IS_NAMED_ACTION (action) && j < offers->len; j++)
        {
          WeftOffer *offer = offers->pdata[j];

          if (offer->key == NULL
              && does (offer, gtk_named_action_get_action_name (GTK_NAMED_ACTION (action)),
                       gtk_shortcut_get_arguments (shortcut)))
            offer->key = gtk_shortcut_trigger_to_label (trigger, display);
        }
    }
}

static int
compare_titles (gconstpointer a, gconstpointer b)
{
  return g_utf8_collate ((*(WeftOffer *const *) a)->title, (*(WeftOffer *const *) b)->title);
}

GPtrArray *
weft_offers_list (GtkWidget *window, GMenuModel *more)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (window);
  GPtrArray *offers = g_ptr_array_new_with_free_func (offer_free);

  add_menu (offers, gtk_window_get_child (GTK_WINDOW (window)), more, NULL);
  add_widgets (offers, window);
  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (GTK_IS_SHORTCUT_CONTROLLER (controller))
        note_keys (offers, G_LIST_MODEL (controller), gtk_widget_get_display (window));
    }
  g_ptr_array_sort (offers, compare_titles);
  return offers;
}

void
weft_offer_activate (const WeftOffer *self)
{
  if (gtk_widget_get_root (self->owner) != NULL)
    gtk_widget_activate_action_variant (self->owner, self->action, self->target);
}
