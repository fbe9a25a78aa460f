#include "ui/analysis/weft-histogram.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/session/weft-describe.h"

#define BAR_HEIGHT 44
#define MIN_BARS 9
#define MAX_LABELS 5

struct _WeftHistogram
{
  GtkBox parent_instance;
  GtkGrid *grid;
  GtkLabel *most;
  GtkLabel *middle;
};

G_DEFINE_FINAL_TYPE (WeftHistogram, weft_histogram, GTK_TYPE_BOX)

static guint bar_chosen_signal;

char *
weft_histogram_describe_bar (guint bar)
{
  g_autofree char *from = weft_duration_format (weft_histogram_bar_begin (bar));
  g_autofree char *to = weft_duration_format (weft_histogram_bar_begin (bar + 1));

  /* Translators: two durations. */
  return g_strdup_printf (_ ("%s to %s"), from, to);
}

static void
on_bar_clicked (WeftHistogram *self, GObject *button)
{
  g_signal_emit (self, bar_chosen_signal, 0, GPOINTER_TO_UINT (g_object_get_data (button, "bar")));
}

static void
set_count (GtkLabel *label, guint64 count)
{
  g_autofree char *text = weft_describe_count (count);

  gtk_label_set_text (label, text);
}

/* Heights are logarithmic: the one slow instance matters more than the million usual ones. */
static GtkWidget *
new_bar (WeftHistogram *self, guint bar, guint64 count, guint64 most)
{
  g_autofree char *durations = weft_histogram_describe_bar (bar);
  g_autofree char *number = weft_describe_count (count);
  g_autofree char *label =
      g_strdup_printf (C_ ("durations: their number", "%s: %s"), durations, number);
  int height =
      count > 0 ? MAX ((int) (BAR_HEIGHT * log1p ((double) count) / log1p ((double) most)), 3) : 0;
  GtkWidget *fill =
      g_object_new (ADW_TYPE_BIN, "height-request", height, "valign", GTK_ALIGN_END, NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "child", fill, "tooltip-text", label, "sensitive", count > 0,
                    "hexpand", TRUE, "height-request", BAR_HEIGHT + 1, "has-frame", FALSE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
  g_object_set_data (G_OBJECT (button), "bar", GUINT_TO_POINTER (bar));
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_bar_clicked), self);
  return button;
}

void
weft_histogram_set_counts (WeftHistogram *self, const guint64 counts[WEFT_HISTOGRAM_BARS])
{
  guint first = WEFT_HISTOGRAM_BARS, end = 0, label_step;
  guint64 most = 0;

  for (guint bar = 0; bar < WEFT_HISTOGRAM_BARS; bar++)
    if (counts[bar] > 0)
      {
        first = MIN (first, bar > 0 ? bar - (bar - 1) % 3 : 0);
        end = bar + 1;
        most = MAX (most, counts[bar]);
      }
  end = MIN (MAX (end, first + MIN_BARS), WEFT_HISTOGRAM_BARS);
  label_step = 3 * MAX ((end - first + 3 * MAX_LABELS - 1) / (3 * MAX_LABELS), 1);

  set_count (self->most, most);
  /* What a bar of half the height stands for. */
  set_count (self->middle, (guint64) round (expm1 (log1p ((double) most) / 2)));
  gtk_widget_set_opacity (GTK_WIDGET (self->middle), most > 2);
  if (self->grid != NULL)
    gtk_box_remove (GTK_BOX (self), GTK_WIDGET (self->grid));
  self->grid = g_object_new (GTK_TYPE_GRID, "column-homogeneous", TRUE, NULL);
  for (guint bar = first; bar < end; bar++)
    gtk_grid_attach (self->grid, new_bar (self, bar, counts[bar], most), (int) (bar - first), 0, 1,
                     1);
  for (guint bar = first; bar + 1 < end; bar += label_step)
    {
      g_autofree char *text = weft_duration_format (weft_histogram_bar_begin (bar));

      gtk_grid_attach (self->grid, gtk_inscription_new (text), (int) (bar - first), 1,
                       (int) MIN (label_step, end - bar), 1);
    }
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->grid));
}

static void
weft_histogram_class_init (WeftHistogramClass *klass)
{
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "histogram");
  bar_chosen_signal = g_signal_new ("bar-chosen", WEFT_TYPE_HISTOGRAM, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static GtkLabel *
new_tick (const char *text)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 1.0, NULL);
}

static void
weft_histogram_init (WeftHistogram *self)
{
  GtkWidget *axis =
      g_object_new (GTK_TYPE_CENTER_BOX, "css-name", "axis", "orientation",
                    GTK_ORIENTATION_VERTICAL, "valign", GTK_ALIGN_START, "height-request",
                    BAR_HEIGHT + 1, "tooltip-text", _ ("Count, on a logarithmic scale"), NULL);

  self->most = new_tick ("");
  self->middle = new_tick ("");
  gtk_center_box_set_start_widget (GTK_CENTER_BOX (axis), GTK_WIDGET (self->most));
  gtk_center_box_set_center_widget (GTK_CENTER_BOX (axis), GTK_WIDGET (self->middle));
  gtk_center_box_set_end_widget (GTK_CENTER_BOX (axis), GTK_WIDGET (new_tick ("0")));
  gtk_box_append (GTK_BOX (self), axis);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Histogram"), -1);
}

WeftHistogram *
weft_histogram_new (void)
{
  return g_object_new (WEFT_TYPE_HISTOGRAM, NULL);
}
