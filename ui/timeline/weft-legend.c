#include "ui/timeline/weft-legend.h"

#include <glib/gi18n.h>

#include "ui/timeline/weft-canvas-private.h"
#include "ui/timeline/weft-state-painter.h"
#include "ui/widgets/weft-view-actions.h"

#define MARGIN 10
#define SWATCH_WIDTH 12
#define LINE_HEIGHT 19

/* Entries are states, and these. */
enum
{
  ENTRY_EVENTS = WEFT_N_STATES,
  ENTRY_MATCH,
  ENTRY_LOSS,
};

static const int entries[] = {
  WEFT_STATE_RUNNING,
  WEFT_STATE_SYSCALL,
  WEFT_STATE_PREEMPTED,
  WEFT_STATE_WOKEN,
  WEFT_STATE_BLOCKED,
  WEFT_STATE_OFF_CPU,
  WEFT_STATE_UNINTERRUPTIBLE,
  WEFT_STATE_IRQ,
  WEFT_STATE_SOFTIRQ,
  WEFT_STATE_UNKNOWN,
  ENTRY_EVENTS,
  ENTRY_MATCH,
  ENTRY_LOSS,
};

/* NULL if the entry does not apply. */
static const char *
entry_label (int entry, WeftSession *session, const WeftLaneList *list)
{
  if (entry == ENTRY_EVENTS)
    return list->has_states ? NULL : _ ("Events: the more, the taller");
  if (entry == ENTRY_MATCH)
    return weft_matches_get_text (weft_session_get_filter (session)) ? _ ("Match") : NULL;
  if (entry == ENTRY_LOSS)
    return list->gaps->len > 0 ? _ ("Events missing") : NULL;
  return list->states & (1U << entry) ? weft_state_label (entry) : NULL;
}

static void
draw_swatch (WeftCanvas *canvas, int entry, double x, double y)
{
  if (entry == ENTRY_LOSS)
    weft_canvas_hatch (canvas, x, x + SWATCH_WIDTH, y - 7, y + 7, canvas->palette->loss);
  else if (entry < WEFT_N_STATES)
    weft_paint_state (canvas, entry, x, x + SWATCH_WIDTH, y, 1);
  else
    for (int i = 0; i < 3; i++)
      weft_canvas_fill (canvas, x + 4 * i, x + 4 * i + 2, y - 2 - 4 * (i % 2), y + 6,
                        entry == ENTRY_MATCH ? canvas->palette->match : canvas->palette->mark);
}

double
weft_legend_draw (WeftCanvas *canvas, const WeftLaneList *list)
{
  double x = MARGIN, y = WEFT_LEGEND_HEIGHT / 2.0;

  for (guint i = 0; list && i < G_N_ELEMENTS (entries); i++)
    {
      const char *label = entry_label (entries[i], canvas->session, list);
      double width = label ? SWATCH_WIDTH + 4 + weft_canvas_measure (canvas, label, FALSE) : 0;

      if (!label)
        continue;
      if (x > MARGIN && x + width > canvas->width)
        {
          x = MARGIN;
          y += LINE_HEIGHT;
        }
      if (canvas->cr)
        {
          draw_swatch (canvas, entries[i], x, canvas->y + y);
          weft_canvas_text (canvas, x + SWATCH_WIDTH + 4, canvas->y + y, width, label, FALSE,
                            canvas->palette->dim_text);
        }
      x += width + MARGIN;
    }
  return y + WEFT_LEGEND_HEIGHT / 2.0;
}

struct _WeftLegend
{
  GtkWidget parent_instance;

  WeftSession *session;
  WeftLaneModel *model;
  WeftCanvasPrivate tools;
  char *description;
};

G_DEFINE_FINAL_TYPE (WeftLegend, weft_legend, GTK_TYPE_WIDGET)

static WeftCanvas
lay_out_canvas (WeftLegend *self, int width)
{
  if (!self->tools.text_cache)
    self->tools.text_cache = weft_text_cache_new (
        pango_context_get_font_description (gtk_widget_get_pango_context (GTK_WIDGET (self))));
  return (WeftCanvas){ .session = self->session, .width = width, .priv = &self->tools };
}

static GtkSizeRequestMode
weft_legend_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
weft_legend_measure (GtkWidget *widget,
                     GtkOrientation orientation,
                     int for_size,
                     int *minimum,
                     int *natural,
                     int *minimum_baseline,
                     int *natural_baseline)
{
  WeftLegend *self = WEFT_LEGEND (widget);
  WeftCanvas canvas = lay_out_canvas (self, for_size < 0 ? G_MAXINT : for_size);

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    return;
  *minimum = WEFT_LEGEND_HEIGHT;
  *natural = (int) weft_legend_draw (&canvas, weft_lane_model_get_list (self->model));
}

static void
weft_legend_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  WeftLegend *self = WEFT_LEGEND (widget);
  WeftCanvas canvas = lay_out_canvas (self, gtk_widget_get_width (widget));

  weft_canvas_begin_widget (&canvas, widget);
  weft_legend_draw (&canvas, weft_lane_model_get_list (self->model));
  weft_canvas_end_widget (&canvas, widget, snapshot);
}

static void
update (WeftLegend *self)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; list && i < G_N_ELEMENTS (entries); i++)
    if (entry_label (entries[i], self->session, list))
      g_string_append_printf (text, "%s. ", entry_label (entries[i], self->session, list));
  if (g_strcmp0 (text->str, self->description) == 0)
    return;
  g_free (self->description);
  self->description = g_strdup (text->str);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  text->str, -1);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

static void
weft_legend_finalize (GObject *object)
{
  WeftLegend *self = WEFT_LEGEND (object);

  weft_canvas_tools_clear (&self->tools);
  g_free (self->description);
  g_object_unref (self->model);
  g_object_unref (self->session);
  G_OBJECT_CLASS (weft_legend_parent_class)->finalize (object);
}

static void
weft_legend_class_init (WeftLegendClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = weft_legend_finalize;
  widget_class->get_request_mode = weft_legend_get_request_mode;
  widget_class->measure = weft_legend_measure;
  widget_class->snapshot = weft_legend_snapshot;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
weft_legend_init (WeftLegend *self)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Legend"), -1);
  weft_palette_watch (GTK_WIDGET (self));
}

GtkWidget *
weft_legend_new (WeftSession *session, WeftLaneModel *model)
{
  WeftLegend *self = g_object_new (WEFT_TYPE_LEGEND, NULL);

  self->session = g_object_ref (session);
  self->model = g_object_ref (model);
  weft_watch (model, "changed", update, self);
  weft_watch (weft_session_get_filter (session), "changed", update, self);
  return GTK_WIDGET (self);
}
