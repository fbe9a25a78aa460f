/* One line of ftrace's text, as the kernel or `trace-cmd report` prints it. */
#pragma once

#include "core/base/weft-time.h"

/* The columns before the event. The strings point into the line. */
typedef struct
{
  const char *instance; /* empty for the main one */
  const char *comm;
  int tid;
  int pid; /* or -1 */
  int cpu;
  int flags; /* as `common_flags`, or -1 */
  WeftTime time;
  gboolean is_count;   /* the clock is not in seconds */
  gboolean is_graph;   /* the kernel's function_graph, whose body has a duration and a call */
  gboolean is_comment; /* there: the body is an event, or a marker's bare text */
  char *body;
} WeftFtraceLine;

/* Changes `text` only if it is such a line. */
gboolean weft_ftrace_line_parse (char *text, WeftFtraceLine *line);

/* What a value can be read as, besides text. */
typedef enum
{
  WEFT_FTRACE_SIGNED = 1 << 0,
  WEFT_FTRACE_UNSIGNED = 1 << 1,
  WEFT_FTRACE_HEXADECIMAL = 1 << 2,
} WeftFtraceReadings;

#define WEFT_FTRACE_MAX_FIELDS 64

/* An event, with the names that it and its fields have in a trace.dat as far as those are known. */
typedef struct
{
  GString *shape;  /* its name and those of its fields, with spaces between */
  GString *values; /* each ends with a zero byte */
  guint n_fields;
  guint8 readings[WEFT_FTRACE_MAX_FIELDS];
} WeftFtraceBody;

/* Fills in `self`, whose strings must exist. Returns FALSE if `text` is no event, or is a context
 * switch that lacks a part. */
gboolean weft_ftrace_body_parse (const char *text, WeftFtraceBody *self);
