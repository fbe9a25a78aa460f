/* A flame graph that hangs from its root. Choosing a frame zooms to it.
 *
 * Signal "flame-chosen" (const WeftFlame *). */
#pragma once

#include "core/analysis/profile/weft-flames.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_FLAME_GRAPH (weft_flame_graph_get_type ())
G_DECLARE_FINAL_TYPE (WeftFlameGraph, weft_flame_graph, WEFT, FLAME_GRAPH, GtkWidget)

/* `scroll` is the vertical one of the window that it will be in. */
WeftFlameGraph *weft_flame_graph_new (WeftSession *session, GtkAdjustment *scroll);
/* Takes a reference. */
void weft_flame_graph_set_flames (WeftFlameGraph *self, WeftFlames *flames);
/* Outlines the frames of a function; NULL for none. */
void weft_flame_graph_mark (WeftFlameGraph *self, const char *identity);
/* Colours the frames that match, and returns their share of the whole; or -1 if `text` is empty. */
double weft_flame_graph_search (WeftFlameGraph *self, const char *text);
