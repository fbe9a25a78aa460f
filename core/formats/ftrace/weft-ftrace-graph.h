/* The text of function_graph, which draws calls as nested braces. */
#pragma once

#include "core/formats/ftrace/weft-ftrace-line.h"

typedef enum
{
  WEFT_FTRACE_CALL_NONE, /* the line has another event */
  WEFT_FTRACE_CALL_ENTRY,
  WEFT_FTRACE_CALL_EXIT,
  WEFT_FTRACE_CALL_LEAF, /* both */
} WeftFtraceCallKind;

typedef struct
{
  WeftFtraceCallKind kind;
  const char *name; /* empty if unknown; valid until the next line is read */
  guint depth;
  WeftTime duration; /* of a leaf */
} WeftFtraceCall;

/* Remembers the calls that are open, since a closing brace need not name its own. */
typedef struct
{
  GHashTable *open_calls;
  char *latest_name;
} WeftFtraceGraph;

void weft_ftrace_graph_init (WeftFtraceGraph *self);
void weft_ftrace_graph_clear (WeftFtraceGraph *self);
WeftFtraceCall weft_ftrace_graph_read (WeftFtraceGraph *self, const WeftFtraceLine *line);
/* Lines are missing, so the next braces may close other calls. */
void weft_ftrace_graph_forget (WeftFtraceGraph *self);
