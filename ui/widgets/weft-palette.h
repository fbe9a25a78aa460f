/* The colours of all that Weft draws itself. States keep apart under the common kinds of colour
 * blindness, and also differ in shape. Palettes are static. */
#pragma once

#include <gtk/gtk.h>

#include "core/state/weft-catalog.h"

typedef struct
{
  gboolean dark;
  gboolean high_contrast;
  GdkRGBA background;
  GdkRGBA text;
  GdkRGBA dim_text;
  GdkRGBA line;   /* borders and grid; translucent */
  GdkRGBA shade;  /* behind headings; translucent */
  GdkRGBA accent; /* the selection */
  GdkRGBA match;  /* events that match the filter or the search */
  GdkRGBA loss;   /* lost events and damage */
  GdkRGBA path;   /* highlights and arrows */
  GdkRGBA mark;   /* events */
  GdkRGBA states[WEFT_N_STATES];
} WeftPalette;

/* Needs no display. */
const WeftPalette *weft_palette_get (gboolean dark, gboolean high_contrast);
/* The one for the desktop's present style. */
const WeftPalette *weft_palette_get_current (void);
/* Redraws `widget` whenever that changes. */
void weft_palette_watch (GtkWidget *widget);

#define WEFT_N_COLORS 12

/* Colours that differ from each other for ids below WEFT_N_COLORS, and grey for that. */
GdkRGBA weft_palette_thread (const WeftPalette *self, guint32 id);
/* One of those but grey for any id, and faint, for bars that must not be taken for states. */
GdkRGBA weft_palette_bar (const WeftPalette *self, guint32 id);
/* For a bookmark's `color`, which may be NULL or nonsense. */
GdkRGBA weft_palette_bookmark (const WeftPalette *self, const char *color);
/* The colours to offer for bookmarks, the default first. Ends with NULL. */
const char *const *weft_palette_bookmark_names (void);
/* Black or white, whichever reads better on `fill`. */
GdkRGBA weft_palette_text_on (GdkRGBA fill);

static inline GdkRGBA
weft_color_fade (GdkRGBA color, double opacity)
{
  color.alpha *= (float) opacity;
  return color;
}

/* Translated, such as "Running" or "Preempted". */
const char *weft_state_label (WeftState state);
