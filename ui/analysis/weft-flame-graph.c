#include "ui/analysis/weft-flame-graph.h"

#include <glib/gi18n.h>
#include <math.h>

#include "core/base/weft-text.h"
#include "ui/session/weft-describe.h"
#include "ui/timeline/weft-text-cache.h"
#include "ui/widgets/weft-palette.h"
#include "ui/widgets/weft-view-actions.h"

#define ROW_HEIGHT 20
#define PADDING 4
#define MIN_LABEL_WIDTH 24
#define MAX_TOOLTIP_CHARACTERS 300

struct _WeftFlameGraph
{
  GtkWidget parent_instance;
  WeftSession *session;
  GtkAdjustment *scroll;
  WeftTextCache *texts;
  WeftFlames *flames;       /* or NULL */
  const WeftFlame *zoomed;  /* it has the whole width */
  const WeftFlame *current; /* for the keyboard */
  char *marked;
  gboolean *matches; /* for each function; or NULL */
};

G_DEFINE_FINAL_TYPE (WeftFlameGraph, weft_flame_graph, GTK_TYPE_WIDGET)

static guint flame_chosen_signal;

static char *
format_weight (WeftFlameGraph *self, gint64 weight)
{
  g_autofree char *count = weft_describe_count (weight);

  if (self->flames->profile->kind == WEFT_PROFILE_LEAKS)
    return g_format_size_full (weight, G_FORMAT_SIZE_IEC_UNITS);
  if (self->flames->profile->kind == WEFT_PROFILE_SAMPLES)
    return g_strdup_printf (ngettext ("%s sample", "%s samples", weft_plural (weight)), count);
  return weft_session_format_duration (self->session, weight);
}

static void
append_fact (WeftFlameGraph *self, GString *out, const char *title, const char *sign, gint64 weight)
{
  g_autofree char *value = format_weight (self, weight);

  g_string_append_printf (out, "\n%s: %s%s", title, sign, value);
}

static char *
describe (WeftFlameGraph *self, const WeftFlame *flame)
{
  static const char *const worst[WEFT_N_PROFILE_KINDS] = { N_ ("Slowest call"), NULL,
                                                           N_ ("Longest wait"),
                                                           N_ ("Largest block") };
  const WeftFunction *function = flame->function;
  const char *title = worst[self->flames->profile->kind];
  g_autofree char *line = weft_text_line (function != NULL ? function->name : _ ("All"), -1);
  g_autofree char *name = weft_describe_briefly (line, MAX_TOOLTIP_CHARACTERS);
  GString *text = g_string_new (name);
  gint64 change = flame->cost.total - flame->baseline;

  if (function != NULL && function->source != NULL)
    weft_text_append (g_string_append_c (text, '\n'), function->source, -1, WEFT_ESCAPE_LINE);
  append_fact (self, text, _ ("Total"), "", flame->cost.total);
  g_string_append_printf (text, " (%.1f%%)",
                          100 * (double) flame->cost.total
                              / (double) MAX (self->flames->flames->cost.total, 1));
  if (flame->cost.self > 0)
    append_fact (self, text, _ ("Self"), "", flame->cost.self);
  if (self->flames->has_baseline)
    append_fact (self, text, _ ("Change"), change < 0 ? "−" : "+", ABS (change));
  if (title != NULL && flame->cost.worst.weight > 0)
    append_fact (self, text, _ (title), "", flame->cost.worst.weight);
  return g_string_free (text, FALSE);
}

/* The callers of the zoomed frame are cut to its width. */
static double
weight_to_x (WeftFlameGraph *self, gint64 weight)
{
  double share =
      (double) (weight - self->zoomed->start) / (double) MAX (self->zoomed->cost.total, 1);

  return round (CLAMP (share, 0, 1) * gtk_widget_get_width (GTK_WIDGET (self)));
}

static GdkRGBA
mix (GdkRGBA from, GdkRGBA to, double share)
{
  float part = (float) share;

  return (GdkRGBA){ from.red + (to.red - from.red) * part,
                    from.green + (to.green - from.green) * part,
                    from.blue + (to.blue - from.blue) * part, 1 };
}

/* A function has the colour of its bars on the timeline. */
static GdkRGBA
choose_color (WeftFlameGraph *self, const WeftPalette *palette, const WeftFlame *flame)
{
  const WeftFlames *flames = self->flames;
  GdkRGBA plain = mix (palette->background, palette->text, 0.12);
  gint64 change = flame->cost.total - flame->baseline;

  if (self->matches != NULL)
    return flame->function != NULL
                   && self->matches[flame->function - weft_profile_function (flames->profile, 0)]
               ? palette->match
               : plain;
  if (flames->has_baseline)
    return mix (plain, change > 0 ? palette->loss : palette->accent,
                0.8 * (double) ABS (change) / (double) MAX (flames->greatest_change, 1));
  return flame->function != NULL ? weft_palette_bar (palette, g_str_hash (flame->function->name))
                                 : plain;
}

static void
draw_label (WeftFlameGraph *self,
            GtkSnapshot *snapshot,
            const WeftFlame *flame,
            const graphene_rect_t *box,
            GdkRGBA color)
{
  float room = box->size.width - 2 * PADDING;
  g_autofree char *name = weft_text_cache_fit_name (
      self->texts, flame->function != NULL ? flame->function->name : _ ("All"), room);
  PangoLayout *layout = weft_text_cache_get (self->texts, name, FALSE, room);
  int height;

  if (layout == NULL)
    return;
  pango_layout_get_pixel_size (layout, NULL, &height);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (
      snapshot,
      &GRAPHENE_POINT_INIT (box->origin.x + PADDING,
                            box->origin.y + floorf ((box->size.height - (float) height) / 2)));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
}

static void
draw_frame (WeftFlameGraph *self,
            GtkSnapshot *snapshot,
            const WeftFlame *flame,
            double x0,
            double x1)
{
  const WeftPalette *palette = weft_palette_get_current ();
  GdkRGBA color = choose_color (self, palette, flame);
  graphene_rect_t box = GRAPHENE_RECT_INIT ((float) x0, (float) flame->depth * ROW_HEIGHT,
                                            (float) (x1 - x0 - (x1 - x0 > 2)), ROW_HEIGHT - 1);
  gboolean has_focus = flame == self->current && gtk_widget_has_visible_focus (GTK_WIDGET (self));

  if (flame->depth < self->zoomed->depth)
    color = mix (color, palette->background, 0.55);
  gtk_snapshot_append_color (snapshot, &color, &box);
  if (x1 - x0 >= MIN_LABEL_WIDTH)
    draw_label (self, snapshot, flame, &box, weft_palette_text_on (color));
  if (has_focus
      || (flame->function != NULL && g_strcmp0 (flame->function->identity, self->marked) == 0))
    {
      GdkRGBA line = has_focus ? palette->accent : palette->text;
      float width = has_focus ? 2 : 1;

      gtk_snapshot_append_border (snapshot, &(GskRoundedRect){ box },
                                  (float[]){ width, width, width, width },
                                  (GdkRGBA[]){ line, line, line, line });
    }
}

/* Children are the heaviest first, so that the first without a pixel ends them. */
static void
draw_flame (WeftFlameGraph *self, GtkSnapshot *snapshot, const WeftFlame *flame)
{
  double top = gtk_adjustment_get_value (self->scroll), y = (double) flame->depth * ROW_HEIGHT;
  gint64 least = self->zoomed->cost.total / MAX (gtk_widget_get_width (GTK_WIDGET (self)), 1);

  if (y > top + gtk_adjustment_get_page_size (self->scroll))
    return;
  if (y + ROW_HEIGHT > top)
    draw_frame (self, snapshot, flame, weight_to_x (self, flame->start),
                weight_to_x (self, flame->start + flame->cost.total));
  for (guint i = 0; flame->depth >= self->zoomed->depth && i < flame->n_children
                    && flame->children[i].cost.total > least;
       i++)
    draw_flame (self, snapshot, &flame->children[i]);
}

static void
weft_flame_graph_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  WeftFlameGraph *self = WEFT_FLAME_GRAPH (widget);

  if (self->texts == NULL)
    self->texts = weft_text_cache_new (
        pango_context_get_font_description (gtk_widget_get_pango_context (widget)));
  for (const WeftFlame *flame = self->zoomed; flame != NULL; flame = flame->parent)
    draw_flame (self, snapshot, flame);
}

/* Or NULL. */
static const WeftFlame *
pick (WeftFlameGraph *self, double x, double y)
{
  const WeftFlame *flame = self->zoomed;
  guint depth = (guint) MAX (y / ROW_HEIGHT, 0);

  while (flame != NULL && flame->depth > depth)
    flame = flame->parent;
  while (flame != NULL && flame->depth < depth)
    {
      const WeftFlame *child = flame->children, *end = child + flame->n_children;

      while (child < end && weight_to_x (self, child->start + child->cost.total) <= x)
        child++;
      flame = child < end ? child : NULL;
    }
  return flame;
}

static gboolean
weft_flame_graph_query_tooltip (GtkWidget *widget,
                                int x,
                                int y,
                                gboolean by_keyboard,
                                GtkTooltip *tooltip)
{
  WeftFlameGraph *self = WEFT_FLAME_GRAPH (widget);
  const WeftFlame *flame = by_keyboard ? self->current : pick (self, x, y);
  g_autofree char *text = flame != NULL ? describe (self, flame) : NULL;

  gtk_tooltip_set_text (tooltip, text);
  return flame != NULL;
}

static void
set_current (WeftFlameGraph *self, const WeftFlame *flame)
{
  g_autofree char *text = describe (self, flame);

  self->current = flame;
  while (flame->start < self->zoomed->start
         || flame->start >= self->zoomed->start + MAX (self->zoomed->cost.total, 1))
    self->zoomed = self->zoomed->parent;
  gtk_adjustment_clamp_page (self->scroll, (double) flame->depth * ROW_HEIGHT,
                             (double) (flame->depth + 1) * ROW_HEIGHT);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                  -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
choose (WeftFlameGraph *self, const WeftFlame *flame)
{
  set_current (self, self->zoomed = flame);
  g_signal_emit (self, flame_chosen_signal, 0, flame);
}

static void
on_pressed (WeftFlameGraph *self, int n_presses, double x, double y)
{
  const WeftFlame *flame = pick (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (flame != NULL)
    choose (self, flame);
}

static gboolean
on_key_pressed (WeftFlameGraph *self, guint key, guint code, GdkModifierType modifiers)
{
  const WeftFlame *at = self->current;

  if (at == NULL || (modifiers & gtk_accelerator_get_default_mod_mask ()) != 0)
    return FALSE;
  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    choose (self, at);
  else if (key == GDK_KEY_Home || (key == GDK_KEY_Escape && self->zoomed->parent != NULL))
    choose (self, self->flames->flames);
  else if (key == GDK_KEY_Up)
    set_current (self, at->parent != NULL ? at->parent : at);
  else if (key == GDK_KEY_Down)
    set_current (self, at->n_children > 0 ? at->children : at);
  else if (key == GDK_KEY_Left)
    set_current (self, at->parent != NULL && at > at->parent->children ? at - 1 : at);
  else if (key == GDK_KEY_Right)
    set_current (self, at->parent != NULL && at + 1 < at->parent->children + at->parent->n_children
                           ? at + 1
                           : at);
  else
    return FALSE;
  return TRUE;
}

void
weft_flame_graph_set_flames (WeftFlameGraph *self, WeftFlames *flames)
{
  g_return_if_fail (WEFT_IS_FLAME_GRAPH (self));
  g_return_if_fail (flames != NULL);

  g_clear_pointer (&self->flames, weft_flames_unref);
  g_clear_pointer (&self->matches, g_free);
  self->flames = weft_flames_ref (flames);
  set_current (self, self->zoomed = flames->flames);
  gtk_widget_set_size_request (GTK_WIDGET (self), -1,
                               (int) (flames->flames[flames->n_flames - 1].depth + 1) * ROW_HEIGHT);
}

void
weft_flame_graph_mark (WeftFlameGraph *self, const char *identity)
{
  g_return_if_fail (WEFT_IS_FLAME_GRAPH (self));

  g_free (self->marked);
  self->marked = g_strdup (identity);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

double
weft_flame_graph_search (WeftFlameGraph *self, const char *text)
{
  g_return_val_if_fail (WEFT_IS_FLAME_GRAPH (self), -1);

  g_clear_pointer (&self->matches, g_free);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (self->flames == NULL || text[0] == '\0')
    return -1;
  self->matches = g_new (gboolean, self->flames->profile->functions->len);
  return (double) weft_flames_search (self->flames, text, self->matches)
         / (double) MAX (self->flames->flames->cost.total, 1);
}

static void
weft_flame_graph_css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  GTK_WIDGET_CLASS (weft_flame_graph_parent_class)->css_changed (widget, change);
  g_clear_pointer (&WEFT_FLAME_GRAPH (widget)->texts, weft_text_cache_free);
}

static void
weft_flame_graph_finalize (GObject *object)
{
  WeftFlameGraph *self = WEFT_FLAME_GRAPH (object);

  g_clear_pointer (&self->flames, weft_flames_unref);
  g_clear_pointer (&self->texts, weft_text_cache_free);
  g_object_unref (self->scroll);
  g_object_unref (self->session);
  g_free (self->marked);
  g_free (self->matches);
  G_OBJECT_CLASS (weft_flame_graph_parent_class)->finalize (object);
}

static void
weft_flame_graph_class_init (WeftFlameGraphClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = weft_flame_graph_finalize;
  widget_class->snapshot = weft_flame_graph_snapshot;
  widget_class->query_tooltip = weft_flame_graph_query_tooltip;
  widget_class->css_changed = weft_flame_graph_css_changed;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  flame_chosen_signal = g_signal_new ("flame-chosen", WEFT_TYPE_FLAME_GRAPH, G_SIGNAL_RUN_LAST, 0,
                                      NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
weft_flame_graph_init (WeftFlameGraph *self)
{
  GtkGesture *click = gtk_gesture_click_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();

  weft_watch (click, "pressed", on_pressed, self);
  weft_watch (keys, "key-pressed", on_key_pressed, self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Flame graph"), -1);
  g_signal_connect (self, "notify::has-focus", G_CALLBACK (gtk_widget_queue_draw), NULL);
  weft_palette_watch (GTK_WIDGET (self));
}

WeftFlameGraph *
weft_flame_graph_new (WeftSession *session, GtkAdjustment *scroll)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  WeftFlameGraph *self =
      g_object_new (WEFT_TYPE_FLAME_GRAPH, "focusable", TRUE, "has-tooltip", TRUE, NULL);

  self->session = g_object_ref (session);
  self->scroll = g_object_ref (scroll);
  weft_watch (scroll, "value-changed", gtk_widget_queue_draw, self);
  weft_watch (scroll, "changed", gtk_widget_queue_draw, self);
  return self;
}
