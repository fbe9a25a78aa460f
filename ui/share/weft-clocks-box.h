/* Says whether the clocks of several hosts agree, and aligns them: by their TCP segments, or by
 * events that the user pairs. It is hidden while there is only one host.
 *
 * It offers the actions "clocks.align", "clocks.pick", "clocks.align-pairs" and "clocks.forget". */
#pragma once

#include "ui/session/weft-session.h"

#define WEFT_TYPE_CLOCKS_BOX (weft_clocks_box_get_type ())
G_DECLARE_FINAL_TYPE (WeftClocksBox, weft_clocks_box, WEFT, CLOCKS_BOX, GtkBox)

GtkWidget *weft_clocks_box_new (WeftSession *session);
