#include "ui/widgets/weft-prose.h"

GtkWidget *
weft_prose_new (const char *text, const char *style)
{
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                    "hexpand", TRUE, "css-classes", (const char *[]){ style, NULL }, NULL);

  weft_prose_set_text (GTK_LABEL (label), text);
  return label;
}

void
weft_prose_set_text (GtkLabel *label, const char *text)
{
  g_return_if_fail (GTK_IS_LABEL (label));
  g_return_if_fail (text != NULL);

  g_autoptr (GRegex) whole = g_regex_new ("\\d (?:[nµm]?s|min|h)\\b|CPU \\d", 0, 0, NULL);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (whole, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      PangoAttribute *unbroken = pango_attr_allow_breaks_new (FALSE);

      g_match_info_fetch_pos (match, 0, (int *) &unbroken->start_index,
                              (int *) &unbroken->end_index);
      pango_attr_list_insert (attributes, unbroken);
    }
  g_object_set (label, "label", text, "attributes", attributes, NULL);
}
