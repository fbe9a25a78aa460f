/* The expressions that were searched for or filtered by, and the queries that were run, newest
 * first. All windows share them, and they are kept in the user's state directory. For the main
 * thread, which never waits for them. */
#pragma once

#include <glib.h>

typedef enum
{
  WEFT_HISTORY_FILTERS,
  WEFT_HISTORY_QUERIES,
} WeftHistoryKind;

/* Strings. The first call starts to read them. */
const GPtrArray *weft_history_get (WeftHistoryKind kind);
void weft_history_add (WeftHistoryKind kind, const char *text);
