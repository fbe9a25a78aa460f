#include "ui/widgets/weft-palette.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#define RGBA(hex, alpha)                                                                           \
  {                                                                                                \
    ((hex) >> 16) / 255.0F, (((hex) >> 8) & 255) / 255.0F, ((hex) &255) / 255.0F, alpha            \
  }
#define RGB(hex) RGBA (hex, 1)

/* The hues of states are those that Okabe and Ito chose for colour-blind readers. */
static const WeftPalette light = {
  .background = RGB (0xffffff),
  .text = RGB (0x2e2e33),
  .dim_text = RGB (0x6f6f78),
  .line = RGBA (0x000000, 0.10F),
  .shade = RGBA (0x000000, 0.04F),
  .accent = RGB (0x1c71d8),
  .match = RGB (0xb5179e),
  .loss = RGB (0xc01c28),
  .path = RGB (0x613583),
  .mark = RGB (0x3d4a5c),
  .states = {
    [WEFT_STATE_UNKNOWN] = RGB (0xb8b7b5),
    [WEFT_STATE_RUNNING] = RGB (0x12a37f),
    [WEFT_STATE_SYSCALL] = RGB (0x1f6fb8),
    [WEFT_STATE_PREEMPTED] = RGB (0xee9b12),
    [WEFT_STATE_WOKEN] = RGB (0xe9cf3a),
    [WEFT_STATE_BLOCKED] = RGB (0xb4b8c0),
    [WEFT_STATE_UNINTERRUPTIBLE] = RGB (0xd55e00),
    [WEFT_STATE_OFF_CPU] = RGB (0xb4b8c0),
    [WEFT_STATE_IDLE] = RGB (0xd5d7dc),
    [WEFT_STATE_IRQ] = RGB (0x9c2a6b),
    [WEFT_STATE_SOFTIRQ] = RGB (0xe39ac4),
  },
};

static const WeftPalette dark = {
  .dark = TRUE,
  .background = RGB (0x1e1e1e),
  .text = RGB (0xeeeeec),
  .dim_text = RGB (0xa0a0a6),
  .line = RGBA (0xffffff, 0.11F),
  .shade = RGBA (0xffffff, 0.05F),
  .accent = RGB (0x78aeed),
  .match = RGB (0xff7be5),
  .loss = RGB (0xff7b63),
  .path = RGB (0xe6d4ff),
  .mark = RGB (0xb9c6d9),
  .states = {
    [WEFT_STATE_UNKNOWN] = RGB (0x7d7b84),
    [WEFT_STATE_RUNNING] = RGB (0x2bb891),
    [WEFT_STATE_SYSCALL] = RGB (0x3580c9),
    [WEFT_STATE_PREEMPTED] = RGB (0xe69f00),
    [WEFT_STATE_WOKEN] = RGB (0xf0e442),
    [WEFT_STATE_BLOCKED] = RGB (0x5f636b),
    [WEFT_STATE_UNINTERRUPTIBLE] = RGB (0xe2691a),
    [WEFT_STATE_OFF_CPU] = RGB (0x5f636b),
    [WEFT_STATE_IDLE] = RGB (0x45474d),
    [WEFT_STATE_IRQ] = RGB (0xf48fc6),
    [WEFT_STATE_SOFTIRQ] = RGB (0x9c5580),
  },
};

/* None is pink, which is for the interrupts above them. The last is for all the rest. */
static const GdkRGBA thread_colors[WEFT_N_COLORS + 1] = {
  RGB (0x77aadd), RGB (0xee8866), RGB (0x66c2a5), RGB (0xb39ddb), RGB (0xe5cf6b),
  RGB (0x8fd3f4), RGB (0xaabb44), RGB (0xc49a6c), RGB (0x8888e0), RGB (0x4fb0bf),
  RGB (0xf5b97a), RGB (0xa5d98f), RGB (0xa9b4c2),
};

static const char *const bookmark_names[] = { N_ ("blue"),   N_ ("green"), N_ ("yellow"),
                                              N_ ("orange"), N_ ("red"),   N_ ("purple"),
                                              NULL };
static const GdkRGBA bookmark_colors[] = {
  RGB (0x3584e4), RGB (0x2ec27e), RGB (0xf5c211), RGB (0xff7800), RGB (0xe01b24), RGB (0x9141ac),
};

static WeftPalette
with_high_contrast (WeftPalette palette)
{
  GdkRGBA ink = palette.dark ? (GdkRGBA) RGB (0xffffff) : (GdkRGBA) RGB (0x000000);

  palette.high_contrast = TRUE;
  palette.text = palette.dim_text = palette.mark = ink;
  palette.line = weft_color_fade (ink, 0.4);
  palette.shade = weft_color_fade (ink, 0.1);
  palette.states[WEFT_STATE_UNKNOWN] = palette.states[WEFT_STATE_IDLE] =
      weft_color_fade (ink, 0.55);
  palette.states[WEFT_STATE_BLOCKED] = palette.states[WEFT_STATE_OFF_CPU] =
      weft_color_fade (ink, 0.7);
  return palette;
}

const WeftPalette *
weft_palette_get (gboolean is_dark, gboolean high_contrast)
{
  static WeftPalette contrasted[2];
  const WeftPalette *plain = is_dark ? &dark : &light;

  if (!high_contrast)
    return plain;
  if (!contrasted[plain->dark].high_contrast)
    contrasted[plain->dark] = with_high_contrast (*plain);
  return &contrasted[plain->dark];
}

const WeftPalette *
weft_palette_get_current (void)
{
  AdwStyleManager *style = adw_style_manager_get_default ();

  return weft_palette_get (adw_style_manager_get_dark (style),
                           adw_style_manager_get_high_contrast (style));
}

void
weft_palette_watch (GtkWidget *widget)
{
  g_signal_connect_object (adw_style_manager_get_default (), "notify",
                           G_CALLBACK (gtk_widget_queue_draw), widget, G_CONNECT_SWAPPED);
}

GdkRGBA
weft_palette_thread (const WeftPalette *self, guint32 id)
{
  GdkRGBA color = thread_colors[id % G_N_ELEMENTS (thread_colors)];
  float brightness = self->dark ? 0.88F : 1;

  return (GdkRGBA){ color.red * brightness, color.green * brightness, color.blue * brightness, 1 };
}

GdkRGBA
weft_palette_bar (const WeftPalette *self, guint32 id)
{
  GdkRGBA color = weft_palette_thread (self, id % WEFT_N_COLORS), base = self->background;
  float share = self->high_contrast && !self->dark ? 0.7F : 0.42F;

  return (GdkRGBA){ base.red + (color.red - base.red) * share,
                    base.green + (color.green - base.green) * share,
                    base.blue + (color.blue - base.blue) * share, 1 };
}

GdkRGBA
weft_palette_bookmark (const WeftPalette *self, const char *color)
{
  GdkRGBA parsed;

  for (guint i = 0; bookmark_names[i]; i++)
    if (g_strcmp0 (color, bookmark_names[i]) == 0)
      return bookmark_colors[i];
  if (!color || !gdk_rgba_parse (&parsed, color))
    return bookmark_colors[0];
  parsed.alpha = 1;
  return parsed;
}

const char *const *
weft_palette_bookmark_names (void)
{
  return bookmark_names;
}

GdkRGBA
weft_palette_text_on (GdkRGBA fill)
{
  gboolean is_bright = 0.30 * fill.red + 0.59 * fill.green + 0.11 * fill.blue > 0.48;

  return is_bright ? (GdkRGBA) RGBA (0x000000, 0.85F) : (GdkRGBA) RGB (0xffffff);
}

const char *
weft_state_label (WeftState state)
{
  static const char *const labels[WEFT_N_STATES] = {
    [WEFT_STATE_UNKNOWN] = N_ ("Unknown"),
    [WEFT_STATE_RUNNING] = N_ ("Running"),
    [WEFT_STATE_SYSCALL] = N_ ("System call"),
    [WEFT_STATE_PREEMPTED] = N_ ("Preempted"),
    [WEFT_STATE_WOKEN] = N_ ("Woken"),
    [WEFT_STATE_BLOCKED] = N_ ("Blocked"),
    [WEFT_STATE_UNINTERRUPTIBLE] = N_ ("Uninterruptible"),
    [WEFT_STATE_OFF_CPU] = N_ ("Not running"),
    [WEFT_STATE_ABSENT] = N_ ("Not alive"),
    [WEFT_STATE_IDLE] = N_ ("Idle"),
    [WEFT_STATE_IRQ] = N_ ("Interrupt"),
    [WEFT_STATE_SOFTIRQ] = N_ ("Softirq"),
  };

  return _ (labels[state]);
}
