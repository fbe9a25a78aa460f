#include "ui/widgets/weft-fact-row.h"

#include "core/base/weft-text.h"
#include "ui/session/weft-describe.h"

#define MAX_CHARACTERS 300
#define INDENT 12

static GtkWidget *
new_label (const char *text, double xalign)
{
  g_autofree char *line = weft_text_line (text, -1);
  g_autofree char *shown = weft_describe_briefly (line, MAX_CHARACTERS);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  return g_object_new (GTK_TYPE_LABEL, "label", shown, "attributes", attributes, "xalign", xalign,
                       "yalign", 0.0, NULL);
}

GtkWidget *
weft_fact_row_new (const char *name, const char *value, guint depth)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, NULL);
  GtkWidget *name_label = new_label (name, 0);
  GtkWidget *value_label = new_label (value, 1);
  g_autofree char *spoken = g_strdup_printf ("%s: %s", gtk_label_get_text (GTK_LABEL (name_label)),
                                             gtk_label_get_text (GTK_LABEL (value_label)));

  gtk_widget_add_css_class (row, "fact");
  gtk_widget_add_css_class (name_label, "dim-label");
  gtk_widget_add_css_class (value_label, "numeric");
  g_object_set (name_label, "margin-start", MIN (depth, 6) * INDENT, "ellipsize",
                PANGO_ELLIPSIZE_END, "max-width-chars", 20, NULL);
  /* A long value must not squeeze its name to nothing. */
  gtk_label_set_width_chars (
      GTK_LABEL (name_label),
      (int) MIN (g_utf8_strlen (gtk_label_get_text (GTK_LABEL (name_label)), -1), 10));
  /* GTK 4.8 measures short text wrongly in a label that both wraps and ellipsizes. */
  g_object_set (value_label, "hexpand", TRUE, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                "justify", GTK_JUSTIFY_RIGHT, NULL);
  gtk_box_append (GTK_BOX (box), name_label);
  gtk_box_append (GTK_BOX (box), value_label);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, spoken, -1);
  return row;
}

void
weft_fact_row_add_arrow (GtkWidget *row)
{
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  gtk_box_append (GTK_BOX (gtk_list_box_row_get_child (GTK_LIST_BOX_ROW (row))),
                  gtk_image_new_from_icon_name ("go-next-symbolic"));
}

void
weft_list_box_clear (GtkListBox *list)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (list, 0)) != NULL)
    gtk_list_box_remove (list, GTK_WIDGET (row));
}
