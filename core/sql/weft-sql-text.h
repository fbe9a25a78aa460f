/* Helps to write queries. Any thread may call these functions; they never wait. */
#pragma once

#include "core/filter/weft-filter-text.h"

/* Up to `limit` WeftCompletions for the word at `cursor` (in characters from 0), best first: the
 * tables, and the columns of those that `text` names. */
GArray *weft_sql_complete (WeftIndex *index, const char *text, guint cursor, guint limit);

/* A query that counts the events called `event` by their field `name`; NULL if they have no such
 * column. With a NULL `event` it counts all events by `name`, which is a list of their columns. */
char *weft_sql_spell_grouping (WeftIndex *index,
                               const char *event,
                               WeftFieldScope scope,
                               const char *name);
