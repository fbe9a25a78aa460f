#include "core/analysis/tracks/weft-markers.h"

#include <math.h>
#include <string.h>

#define MAX_PID_DIGITS 10

/* A category may follow it. */
static gboolean
parse_value (const char *text, const char *end, double *value)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE] = "", *rest;

  memcpy (number, text, MIN ((gsize) (end - text), sizeof number - 1));
  *value = g_ascii_strtod (number, &rest);
  return rest > number && (*rest == '|' || rest - number == end - text) && isfinite (*value);
}

WeftMarker
weft_marker_parse (const char *line, gsize length)
{
  const char *at, *end, *bar;
  gint64 pid = 0;
  double value;

  while (length > 0 && g_ascii_isspace (line[length - 1]))
    length--;
  if (length > 0 && line[0] == 'E' && (length == 1 || (length == 2 && line[1] == '|')))
    return (WeftMarker){ WEFT_MARKER_END };
  if (length < 3 || line[1] != '|' || !g_ascii_isdigit (line[2]))
    return (WeftMarker){ WEFT_MARKER_OTHER, line, length };

  end = line + length;
  for (at = line + 2; at < end && at < line + 2 + MAX_PID_DIGITS && g_ascii_isdigit (*at); at++)
    pid = pid * 10 + g_ascii_digit_value (*at);
  if (line[0] == 'E' && (at == end || *at == '|'))
    return (WeftMarker){ WEFT_MARKER_END, .pid = pid };
  if (at == end || *at++ != '|')
    return (WeftMarker){ WEFT_MARKER_OTHER, line, length };
  if (line[0] == 'B')
    return (WeftMarker){ WEFT_MARKER_BEGIN, at, end - at, pid };
  if (line[0] == 'C' && (bar = memchr (at, '|', end - at)) != NULL
      && parse_value (bar + 1, end, &value))
    return (WeftMarker){ WEFT_MARKER_COUNTER, at, bar - at, pid, value };
  return (WeftMarker){ WEFT_MARKER_OTHER, line, length };
}
