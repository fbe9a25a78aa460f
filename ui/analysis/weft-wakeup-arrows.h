/* Arrows for the wake-ups to and from one thread, wherever they are few enough to tell apart. */
#pragma once

#include "ui/timeline/weft-overlay.h"

#define WEFT_TYPE_WAKEUP_ARROWS (weft_wakeup_arrows_get_type ())
G_DECLARE_FINAL_TYPE (WeftWakeupArrows, weft_wakeup_arrows, WEFT, WAKEUP_ARROWS, WeftOverlay)

/* Makes the session's arrows those of its selected thread. */
void weft_wakeup_arrows_update (WeftSession *session);
