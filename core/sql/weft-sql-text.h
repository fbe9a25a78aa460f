/* Helps to write queries. Any thread may call these functions; they never wait. */
#pragma once

#include "core/filter/weft-filter-text.h"

/* Up to `limit` WeftCompletions for the word at `cursor` (in characters from 0), best first: the
 * tables, and the columns of those that `text` names. */
GArray *weft_sql_complete (WeftIndex *index, const char *text, guint cursor, guint limit);

/* A query that counts all events by `columns`, which is a list in SQL. */
char *weft_sql_spell_count (const char *columns);
/* One that counts the events called like `class` by a field; NULL if no column has it. A log level
 * or a packet's field counts all events. */
char *
weft_sql_spell_grouping (WeftIndex *index, const WeftEventClass *class, const WeftFieldPath *path);
