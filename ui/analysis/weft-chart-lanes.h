/* The charts that a trace has by itself: its resources, and the counters of ftrace's markers. */
#pragma once

#include "ui/session/weft-session.h"

/* Gives each a lane once the trace is indexed, and keeps them up to date. Call it once. */
void weft_chart_lanes_add (WeftSession *session);
