/* Helps to write filters. Any thread may call these functions; they never wait. */
#pragma once

#include "core/filter/weft-field-path.h"
#include "core/state/weft-lane-key.h"

typedef enum
{
  WEFT_COMPLETION_BUILTIN,
  WEFT_COMPLETION_FIELD,
  WEFT_COMPLETION_EVENT,
  WEFT_COMPLETION_VALUE, /* an enum's label, or the name of a trace or a channel */
} WeftCompletionKind;

typedef struct
{
  WeftCompletionKind kind;
  char *label; /* to show */
  char *text;  /* to put in place of the characters from `start` to before `end` */
  guint start;
  guint end;
} WeftCompletion;

/* Up to `limit` WeftCompletions for the word at `cursor` (in characters from 0), best first. */
GArray *weft_filter_complete (const WeftTrace *trace, const char *text, guint cursor, guint limit);

/* A string that equals these bytes and nothing else. */
char *weft_filter_quote (const char *text, gssize length);

/* Clauses that match exactly this value of `name`, a built-in name or a field path. */
char *weft_filter_clause_for_integer (const char *name, gint64 value);
char *weft_filter_clause_for_text (const char *name, const char *text, gssize length);
/* For `value`, which is within `fields`; a container gives clauses for its first values. NULL if
 * there is nothing to compare, as in an empty array. */
char *weft_filter_clause_for_value (const WeftFields *fields, const WeftValue *value);
/* The same for a value that is no field of the event; NULL for a container. */
char *weft_filter_clause_for_scalar (const char *path, const WeftValue *value);

/* Clauses that match the events of a stream, and of a CPU or a thread. `catalog` tells the thread
 * from others that had its id. */
char *weft_filter_clause_for_stream (const WeftTrace *trace, const WeftStream *stream);
char *weft_filter_clause_for_lane (const WeftTrace *trace,
                                   const WeftCatalog *catalog,
                                   const WeftLaneKey *lane);

/* `filter` (NULL or "" for none), narrowed to the events that match `clause`, or that do not. */
char *weft_filter_keep_only (const char *filter, const char *clause);
char *weft_filter_exclude (const char *filter, const char *clause);
