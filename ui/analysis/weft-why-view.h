/* Explains the selected wait, or the longest wait in the selected range of a thread, and highlights
 * its path on the timeline. It hides itself when there is no such wait. */
#pragma once

#include "ui/session/weft-session.h"

#define WEFT_TYPE_WHY_VIEW (weft_why_view_get_type ())
G_DECLARE_FINAL_TYPE (WeftWhyView, weft_why_view, WEFT, WHY_VIEW, GtkBox)

GtkWidget *weft_why_view_new (WeftSession *session);
