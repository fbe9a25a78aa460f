/* Arrows from each publisher to its subscribers, where they are few enough to tell apart. */
#pragma once

#include "core/analysis/tracks/weft-tracks.h"
#include "ui/timeline/weft-overlay.h"

#define WEFT_TYPE_MESSAGE_ARROWS (weft_message_arrows_get_type ())
G_DECLARE_FINAL_TYPE (WeftMessageArrows, weft_message_arrows, WEFT, MESSAGE_ARROWS, WeftOverlay)

/* For the bars of `tracks` that have a sender. */
WeftOverlay *weft_message_arrows_new (WeftTracks *tracks);
