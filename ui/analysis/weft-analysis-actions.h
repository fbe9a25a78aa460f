/* The window's actions under "analysis": go-to-waker, go-to-woken, plot-counter (an event's name
 * and a field's path), define-span and choose-symbols. */
#pragma once

#include "ui/session/weft-session.h"

/* They last as long as `view`. Also draws the wake-ups of the selected thread. */
void weft_analysis_install_actions (GtkWidget *view, WeftSession *session);
