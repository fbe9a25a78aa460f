/* The visible range, with its history. For the main thread.
 *
 * Signal "changed": the range has moved, which it does on every frame of an animation.
 * Properties: "following", "can-go-back", "can-go-forward". */
#pragma once

#include <gtk/gtk.h>

#include "core/base/weft-time.h"

#define WEFT_TYPE_VIEWPORT (weft_viewport_get_type ())
G_DECLARE_FINAL_TYPE (WeftViewport, weft_viewport, WEFT, VIEWPORT, GObject)

WeftViewport *weft_viewport_new (WeftRange bounds);
/* The widget whose frame clock drives animations; without one there are none. Not referenced. */
void weft_viewport_set_widget (WeftViewport *self, GtkWidget *widget);
/* The trace has grown. */
void weft_viewport_set_bounds (WeftViewport *self, WeftRange bounds);

/* Never empty, and within the trace unless that is very short. */
WeftRange weft_viewport_get_range (WeftViewport *self);
/* Where the range will be once the animation has ended. */
WeftRange weft_viewport_get_target (WeftViewport *self);

/* Jumps: these animate, add to the history and end following. */
void weft_viewport_go_to (WeftViewport *self, WeftRange range);
/* Shows `range` with some room on both sides; an instant is centred at the present zoom. */
void weft_viewport_frame (WeftViewport *self, WeftRange range);

/* Steps: a quick run of these makes one entry in the history. */
void weft_viewport_drag_to (WeftViewport *self, WeftRange range);
/* Pans, only if `time` is out of sight. */
void weft_viewport_reveal (WeftViewport *self, WeftTime time);
/* Multiplies the visible duration, keeping the place at `anchor` (0 to 1) still. */
void weft_viewport_zoom (WeftViewport *self, double factor, double anchor, gboolean animate);
/* By a share of the visible duration. */
void weft_viewport_pan (WeftViewport *self, double share, gboolean animate);

void weft_viewport_go_back (WeftViewport *self);
void weft_viewport_go_forward (WeftViewport *self);

/* Whether the range keeps to the newest events of a growing trace. */
gboolean weft_viewport_get_following (WeftViewport *self);
void weft_viewport_set_following (WeftViewport *self, gboolean following);
