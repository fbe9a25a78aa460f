/* The expressions that were searched for or filtered by, newest first. All windows share them, and
 * they are kept in the user's state directory. For the main thread, which never waits for them. */
#pragma once

#include <glib.h>

/* Strings. The first call starts to read them. */
const GPtrArray *weft_filter_history_get (void);
void weft_filter_history_add (const char *text);
