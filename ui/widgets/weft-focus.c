#include "ui/widgets/weft-focus.h"

#define LENDER "weft-focus-lender"

static void
weak_ref_free (gpointer ref)
{
  g_weak_ref_clear (ref);
  g_free (ref);
}

void
weft_focus_borrow (GtkWidget *borrower)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (borrower));
  GtkWidget *popover = focus != NULL ? gtk_widget_get_ancestor (focus, GTK_TYPE_POPOVER) : NULL;
  GWeakRef *lender;

  if (focus != NULL && gtk_widget_is_ancestor (focus, borrower))
    return;

  lender = g_new0 (GWeakRef, 1);
  g_weak_ref_init (lender, popover != NULL ? gtk_widget_get_parent (popover) : focus);
  g_object_set_data_full (G_OBJECT (borrower), LENDER, lender, weak_ref_free);
}

void
weft_focus_return (GtkWidget *borrower)
{
  GWeakRef *ref = g_object_get_data (G_OBJECT (borrower), LENDER);
  g_autoptr (GtkWidget) lender = ref != NULL ? g_weak_ref_get (ref) : NULL;

  if (lender == NULL || !gtk_widget_get_mapped (lender) || !gtk_widget_grab_focus (lender))
    gtk_root_set_focus (gtk_widget_get_root (borrower), NULL);
}
