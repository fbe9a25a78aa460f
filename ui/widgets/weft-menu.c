#include "ui/widgets/weft-menu.h"

#include "core/base/weft-text.h"

#define MAX_LABEL_CHARACTERS 56

void
weft_menu_append_literal (GMenu *menu, const char *label, const char *action, const char *target)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GMenuItem) item = NULL;

  weft_text_append (text, label, -1, WEFT_ESCAPE_LINE);
  if (g_utf8_strlen (text->str, -1) > MAX_LABEL_CHARACTERS)
    {
      g_string_truncate (text,
                         g_utf8_offset_to_pointer (text->str, MAX_LABEL_CHARACTERS) - text->str);
      g_string_append (text, "…");
    }
  g_string_replace (text, "_", "__", 0);

  item = g_menu_item_new (text->str, NULL);
  g_menu_item_set_action_and_target_value (
      item, action,
      target != NULL ? g_variant_new_take_string (weft_text_valid (target, -1)) : NULL);
  g_menu_append_item (menu, item);
}

GMenu *
weft_menu_append_group (GMenu *menu, const char *label)
{
  g_autoptr (GMenu) group = g_menu_new ();

  if (label != NULL)
    g_menu_append_submenu (menu, label, G_MENU_MODEL (group));
  else
    g_menu_append_section (menu, NULL, G_MENU_MODEL (group));
  return group;
}

gboolean
weft_open_popover (GtkPopover *popover)
{
  GtkWidget *parent = gtk_widget_get_parent (GTK_WIDGET (popover));

  if (!gtk_widget_get_mapped (parent) || gtk_widget_get_width (parent) == 0)
    return FALSE;
  gtk_popover_popup (popover);
  return TRUE;
}

void
weft_menu_popup (GtkWidget *popover, GMenu *model, double x, double y)
{
  x = CLAMP (x, 0, gtk_widget_get_width (gtk_widget_get_parent (popover)));
  y = CLAMP (y, 0, gtk_widget_get_height (gtk_widget_get_parent (popover)));
  gtk_popover_menu_set_menu_model (GTK_POPOVER_MENU (popover), G_MENU_MODEL (model));
  gtk_popover_set_has_arrow (GTK_POPOVER (popover), FALSE);
  gtk_widget_set_halign (popover, GTK_ALIGN_START);
  gtk_popover_set_pointing_to (GTK_POPOVER (popover), &(GdkRectangle){ (int) x, (int) y, 1, 1 });
  weft_open_popover (GTK_POPOVER (popover));
}

static void
list_popovers (GtkWidget *widget, GPtrArray *popovers)
{
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_get_mapped (child))
      list_popovers (child, popovers);
  if (GTK_IS_POPOVER (widget))
    g_ptr_array_add (popovers, g_object_ref (widget));
}

void
weft_close_popovers (GtkWidget *widget)
{
  g_return_if_fail (GTK_IS_WIDGET (widget));

  /* Closing one may take it out of the tree. */
  g_autoptr (GPtrArray) popovers = g_ptr_array_new_with_free_func (g_object_unref);

  list_popovers (widget, popovers);
  for (guint i = 0; i < popovers->len; i++)
    gtk_popover_popdown (popovers->pdata[i]);
}
