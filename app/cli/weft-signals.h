/* Lets a run that is interrupted clean up after itself. */
#pragma once

#include "core/live/weft-live.h"

/* SIGINT, SIGTERM and SIGHUP cancel `cancellable` from now on. Call it before any thread starts. */
void weft_signals_watch (GCancellable *cancellable);
/* The next such signal ends following instead, which is no failure. NULL undoes that. */
void weft_signals_set_live (WeftLive *live);
/* The signal that cancelled the run, or 0. */
int weft_signals_get_caught (void);
/* Ends the process as that signal would have, so that the shell knows. */
G_NORETURN void weft_signals_die (int number);
