/* The overview, the lanes with their search, and the legend. Offers the window timeline.go-to and
 * timeline.find-thread. */
#pragma once

#include "ui/session/weft-session.h"

#define WEFT_TYPE_TIMELINE (weft_timeline_get_type ())
G_DECLARE_FINAL_TYPE (WeftTimeline, weft_timeline, WEFT, TIMELINE, AdwBin)

GtkWidget *weft_timeline_new (WeftSession *session);
