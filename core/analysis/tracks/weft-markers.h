/* The lines that programs write to ftrace's trace_marker, by the convention of Android's atrace. */
#pragma once

#include <glib.h>

typedef enum
{
  WEFT_MARKER_OTHER,
  WEFT_MARKER_BEGIN,   /* B|pid|name */
  WEFT_MARKER_END,     /* E, or E|pid and anything */
  WEFT_MARKER_COUNTER, /* C|pid|name|value */
} WeftMarkerKind;

typedef struct
{
  WeftMarkerKind kind;
  const char *name; /* within the line, and not terminated; of another marker, all of it */
  gsize length;
  gint64 pid;
  double value;
} WeftMarker;

/* `line` need not be terminated. */
WeftMarker weft_marker_parse (const char *line, gsize length);
