/* Words for the things in a trace, the same in every view. Any thread may call these functions. */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"

/* "control (210)", on one line. */
char *weft_describe_thread (const char *name, gint64 tid, gboolean hex_id);
/* "CPU 1: 312 events were lost", on one line. */
char *weft_describe_diagnostic (const WeftDiagnostic *diagnostic);
/* Its name, or a stand-in if it has none. Not escaped. */
const char *weft_describe_bookmark (const WeftBookmark *bookmark);
/* `text`, which must be valid UTF-8, cut with an ellipsis if it is longer. */
char *weft_describe_briefly (const char *text, guint max_characters);
/* With the locale's separators between thousands. */
char *weft_describe_count (guint64 count);

/* The number that picks the plural form for `count`, which may not fit a long. */
static inline gulong
weft_plural (guint64 count)
{
  return count > 1000000 ? count % 1000000 + 1000000 : count;
}
