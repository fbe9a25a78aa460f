/* The ruler and the lanes on screen. Offers the window the `lanes` actions and their keys. */
#pragma once

#include "ui/timeline/weft-lane-model.h"

#define WEFT_TYPE_LANE_VIEW (weft_lane_view_get_type ())
G_DECLARE_FINAL_TYPE (WeftLaneView, weft_lane_view, WEFT, LANE_VIEW, GtkWidget)

GtkWidget *weft_lane_view_new (WeftSession *session, WeftLaneModel *model);

/* Moves the cursor to the thread that fits the search best, once the list is up to date, and takes
 * the focus. */
void weft_lane_view_choose_best_match (WeftLaneView *self);
