/* SQL over a trace: see docs/sql.md. Unless it says otherwise, a function is for any thread but the
 * main one. */
#pragma once

#include "core/analysis/report/weft-question.h"
#include "core/base/weft-output.h"

/* The kind is one statement, which can only read. A row with `time_ns`, or with `start_ns`, has its
 * range; one with `tid` or `cpu` has its lane. */
WeftReport *weft_topic_query (const WeftQuestion *question, WeftProgress *progress, GError **error);

/* Whether a file of this name is to be a database. Never waits. */
gboolean weft_sql_is_database_path (const char *path);
/* Writes the tables, as far as they are within the question's scope and limit, as a database.
 * `output` is a file, which the caller then finishes. `n_events` may be NULL. */
gboolean weft_sql_export (const WeftQuestion *question,
                          WeftOutput *output,
                          guint64 *n_events,
                          WeftProgress *progress,
                          GError **error);
