/*   [instance:]  comm-tid  [(pid)]  [cpu] [flags]  seconds: event
 *
 * The latency format has the CPU and the flags as one word, and may count microseconds. The
 * kernel's function_graph has:
 *
 *   seconds |  cpu)  comm-tid  |  [flags |]  [duration]  |  call or comment */
#include "core/formats/ftrace/weft-ftrace-line.h"

#include "core/base/weft-limits.h"
#include "core/formats/ftrace/weft-ftrace.h"

#define MAX_COMM_BYTES 15
/* With an instance's name and the padding after it. */
#define MAX_LEAD_BYTES 80
#define MAX_DIGITS 18

static char *
skip_spaces (char *text)
{
  return text + strspn (text, " \t");
}

/* Gives -1 if there is no digit, or too many. */
static gint64
read_digits (char **text)
{
  gsize length = strspn (*text, G_CSET_DIGITS);
  gint64 number = 0;

  if (length == 0 || length > MAX_DIGITS)
    return -1;
  while (length-- > 0)
    number = number * 10 + *(*text)++ - '0';
  return number;
}

/* Such as "dNh2.": interrupts are off, a switch is due, and this is in a handler. */
static char *
read_flags (char *text, WeftFtraceLine *line)
{
  static const guint8 bits[3][128] = {
    { ['d'] = 0x01, ['X'] = 0x02, ['b'] = 0x80, ['D'] = 0x81 },
    { ['n'] = 0x04, ['p'] = 0x20, ['N'] = 0x24 },
    { ['h'] = WEFT_FTRACE_HARDIRQ,
      ['s'] = WEFT_FTRACE_SOFTIRQ,
      ['H'] = WEFT_FTRACE_HARDIRQ | WEFT_FTRACE_SOFTIRQ,
      ['z'] = WEFT_FTRACE_NMI,
      ['Z'] = WEFT_FTRACE_NMI | WEFT_FTRACE_HARDIRQ },
  };
  gsize length = strcspn (text, " \t");
  /* Real-time kernels had a column for lazy preemption before the third. */
  guint context = length > 4 && strchr ("hsHzZ", text[3]) != NULL ? 3 : 2;

  if (length < 3 || length > 8 || strchr (".dXbD", *text) == NULL)
    return text;

  line->flags = bits[0][text[0] & 127] | bits[1][text[1] & 127] | bits[2][text[context] & 127];
  return skip_spaces (text + length);
}

static gboolean
read_time (char *text, const char *separator, WeftFtraceLine *line)
{
  gint64 whole = read_digits (&text), unit = 1, fraction = 0;

  if (*text == '.')
    {
      unit = WEFT_NS_PER_SECOND;
      for (gint64 step = unit / 10; g_ascii_isdigit (*++text); step /= 10)
        fraction += (*text - '0') * step;
    }
  else if (g_str_has_prefix (text, "us") && text[2] != '\0')
    {
      unit = 1000;
      text += 3;
    }
  if (whole < 0 || !g_str_has_prefix (text, separator))
    return FALSE;

  line->time = weft_time_clamp ((__int128) whole * unit + fraction);
  line->is_count = unit == 1;
  line->body = skip_spaces (text + strlen (separator));
  return TRUE;
}

static gboolean
read_columns (char *text, WeftFtraceLine *line)
{
  gint64 tid = read_digits (&text), pid = -1, cpu;
  gboolean has_brackets;

  if (tid < 0 || tid > G_MAXINT32 || (*text != ' ' && *text != '\t'))
    return FALSE;

  if (*(text = skip_spaces (text)) == '(')
    {
      text += 1 + strspn (text + 1, " -");
      pid = read_digits (&text);
      if (*text != ')' || pid > G_MAXINT32)
        return FALSE;
      text = skip_spaces (text + 1);
    }

  text += has_brackets = *text == '[';
  cpu = read_digits (&text);
  if (cpu < 0 || cpu >= WEFT_MAX_CPUS || (has_brackets && *text != ']'))
    return FALSE;

  *line = (WeftFtraceLine){ "", .tid = (int) tid, (int) pid, (int) cpu, -1 };
  text = read_flags (has_brackets ? skip_spaces (text + 1) : text, line);
  return (has_brackets || line->flags >= 0) && read_time (text, ":", line);
}

static void
read_comment (WeftFtraceLine *line)
{
  char *bar = strstr (line->body, "|  ");
  char *text = bar != NULL ? skip_spaces (bar + 1) : line->body;

  if (!g_str_has_prefix (text, "/* "))
    return;

  line->is_graph = FALSE;
  line->is_comment = TRUE;
  line->body = text + 3;
  if (g_str_has_suffix (line->body, " */"))
    line->body[strlen (line->body) - 3] = '\0';
}

static gboolean
read_graph_columns (char *text, WeftFtraceLine *line)
{
  char *bar, *dash, *rest;
  gint64 cpu, tid;

  *line = (WeftFtraceLine){ "", .pid = -1, .flags = -1, .is_graph = TRUE };
  if (!read_time (text, " |", line))
    return FALSE;

  text = line->body;
  cpu = read_digits (&text);
  if (cpu < 0 || cpu >= WEFT_MAX_CPUS || *text != ')' || (bar = strstr (text, " | ")) == NULL
      || (dash = memrchr (text, '-', bar - text)) == NULL)
    return FALSE;
  rest = dash + 1;
  if ((tid = read_digits (&rest)) < 0 || tid > G_MAXINT32)
    return FALSE;

  /* The column may have only the start of the name. */
  line->comm = "";
  line->cpu = (int) cpu;
  line->tid = (int) tid;
  line->body = read_flags (skip_spaces (bar + 2), line);
  line->body += line->flags >= 0 && *line->body == '|';
  read_comment (line);
  return TRUE;
}

gboolean
weft_ftrace_line_parse (char *text, WeftFtraceLine *line)
{
  char *dash, *colon;

  /* A reply quotes each line. A thread's name may have dashes and digits of its own. */
  text += strspn (text, "> \t");
  if (read_graph_columns (text, line))
    return TRUE;
  for (dash = strchr (text, '-'); dash != NULL; dash = strchr (dash + 1, '-'))
    if (dash - text > MAX_LEAD_BYTES)
      return FALSE;
    else if (read_columns (dash + 1, line))
      break;
  if (dash == NULL)
    return FALSE;

  *dash = '\0';
  line->comm = text;
  if (dash - text > MAX_COMM_BYTES && (colon = strstr (text, ": ")) != NULL)
    {
      *colon = '\0';
      line->instance = text;
      line->comm = skip_spaces (colon + 1);
    }
  return TRUE;
}
