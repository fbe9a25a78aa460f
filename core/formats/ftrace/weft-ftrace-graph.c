/*   [event:]  [mark] [microseconds us]  |  indentation call
 *
 * A call is "name() {", "}" or "name();". A comment after a brace may give the name. */
#include "core/formats/ftrace/weft-ftrace-graph.h"

#define INDENT 2
#define MAX_NAME_BYTES 512
#define MAX_OPEN_CALLS 65536

void
weft_ftrace_graph_init (WeftFtraceGraph *self)
{
  *self = (WeftFtraceGraph){ g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
}

void
weft_ftrace_graph_clear (WeftFtraceGraph *self)
{
  g_hash_table_unref (self->open_calls);
  g_free (self->latest_name);
}

void
weft_ftrace_graph_forget (WeftFtraceGraph *self)
{
  g_hash_table_remove_all (self->open_calls);
}

static char *
copy_name (const char *text)
{
  return g_strndup (text, MIN (strcspn (text, " (="), MAX_NAME_BYTES));
}

static WeftTime
read_duration (const char *text, const char *bar)
{
  const char *digits = text + strcspn (text, G_CSET_DIGITS);
  double microseconds = digits < bar ? g_ascii_strtod (digits, NULL) : 0;

  return (WeftTime) (MIN (microseconds, 1e12) * 1000 + 0.5);
}

/* Each CPU has an idle thread of its own. */
static char *
name_level (const WeftFtraceLine *line, guint depth)
{
  return g_strdup_printf ("%d %u %s", line->tid != 0 ? line->tid : -1 - line->cpu, depth,
                          line->instance);
}

WeftFtraceCall
weft_ftrace_graph_read (WeftFtraceGraph *self, const WeftFtraceLine *line)
{
  const char *bar = line->is_graph || g_str_has_prefix (line->body, "funcgraph_e")
                        ? strstr (line->body, "|  ")
                        : NULL;
  const char *text = bar != NULL ? bar + 1 + strspn (bar + 1, " ") : "";
  g_autofree char *level = NULL;
  WeftFtraceCall call = { WEFT_FTRACE_CALL_NONE };

  if (*text != '}' && strchr (text, '(') == NULL)
    return call;

  call.depth = (text - bar - strlen ("|  ")) / INDENT;
  level = name_level (line, call.depth);
  g_free (self->latest_name);
  if (*text == '}')
    {
      call.kind = WEFT_FTRACE_CALL_EXIT;
      self->latest_name = g_strdup (g_hash_table_lookup (self->open_calls, level))
                              ?: copy_name (g_str_has_prefix (text, "} /* ") ? text + 5 : "");
      g_hash_table_remove (self->open_calls, level);
    }
  else
    {
      call.kind = strstr (text, ") {") != NULL ? WEFT_FTRACE_CALL_ENTRY : WEFT_FTRACE_CALL_LEAF;
      call.duration = read_duration (line->body, bar);
      self->latest_name = copy_name (text);
    }

  if (call.kind == WEFT_FTRACE_CALL_ENTRY && g_hash_table_size (self->open_calls) < MAX_OPEN_CALLS)
    g_hash_table_insert (self->open_calls, g_steal_pointer (&level), g_strdup (self->latest_name));
  call.name = self->latest_name;
  return call;
}
