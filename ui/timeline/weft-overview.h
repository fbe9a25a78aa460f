/* The whole trace in one strip: the density of its events, with the visible range as a handle. */
#pragma once

#include "ui/timeline/weft-lane-model.h"

#define WEFT_TYPE_OVERVIEW (weft_overview_get_type ())
G_DECLARE_FINAL_TYPE (WeftOverview, weft_overview, WEFT, OVERVIEW, GtkWidget)

GtkWidget *weft_overview_new (WeftSession *session, WeftLaneModel *model);
