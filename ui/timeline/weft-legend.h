/* Names the colours and shapes that the timeline uses for this trace. */
#pragma once

#include "ui/timeline/weft-lane-model.h"

#define WEFT_LEGEND_HEIGHT 26

/* Fills the canvas's width from its `y` on, in as many lines as it takes. Returns their height.
 * With no `cr` it only measures. */
double weft_legend_draw (WeftCanvas *canvas, const WeftLaneList *list);

#define WEFT_TYPE_LEGEND (weft_legend_get_type ())
G_DECLARE_FINAL_TYPE (WeftLegend, weft_legend, WEFT, LEGEND, GtkWidget)

GtkWidget *weft_legend_new (WeftSession *session, WeftLaneModel *model);
