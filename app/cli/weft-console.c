#include "weft-console.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/weft-text.h"

#define MAX_WARNINGS 12
#define BAR_WIDTH 30
#define BAR_DELAY_US 400000
#define BAR_PERIOD_US 100000

static struct
{
  GThread *thread;
  GAsyncQueue *stop;
  const char *label;
  int permille; /* atomic */
} bar;

static void
print_line (const char *prefix, const char *message, WeftEscape escape)
{
  g_autoptr (GString) line = g_string_new (prefix);

  weft_console_end_progress ();
  weft_text_append (line, message, -1, escape);
  fprintf (stderr, "weft-cli: %s\n", line->str);
}

void
weft_console_say (const char *message)
{
  print_line ("", message, WEFT_ESCAPE_SAFE);
}

void
weft_console_warn (const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  print_line (_ ("warning: "), message, WEFT_ESCAPE_LINE);
}

void
weft_console_hint (const char *message)
{
  if (isatty (STDERR_FILENO))
    print_line ("", message, WEFT_ESCAPE_LINE);
}

void
weft_console_warn_of (WeftDiagnostics *diagnostics)
{
  g_autoptr (GArray) summary = weft_diagnostics_summarize (diagnostics);
  guint count = 0;

  for (guint i = 0; i < summary->len; i++)
    {
      const WeftDiagnostic *diagnostic = &g_array_index (summary, WeftDiagnostic, i);

      if (diagnostic->kind != WEFT_DIAGNOSTIC_NOTE && count++ < MAX_WARNINGS)
        {
          g_autofree char *text = weft_diagnostic_to_string (diagnostic);

          weft_console_warn ("%s", text);
        }
    }
  if (count > MAX_WARNINGS)
    weft_console_warn (ngettext ("%u more warning; “weft-cli check” lists all",
                                 "%u more warnings; “weft-cli check” lists all",
                                 count - MAX_WARNINGS),
                       count - MAX_WARNINGS);
}

static gpointer
draw_bar (gpointer data)
{
  guint64 wait_us = BAR_DELAY_US;

  for (; g_async_queue_timeout_pop (bar.stop, wait_us) == NULL; wait_us = BAR_PERIOD_US)
    {
      double fraction = g_atomic_int_get (&bar.permille) / 1000.0;
      g_autofree char *filled = g_strnfill ((gsize) (CLAMP (fraction, 0, 1) * BAR_WIDTH), '#');

      fprintf (stderr, "\r%s [%-*s] %3d%%", bar.label, BAR_WIDTH, filled, (int) (fraction * 100));
    }
  if (wait_us != BAR_DELAY_US)
    fprintf (stderr, "\r%*s\r", (int) weft_text_width (bar.label) + BAR_WIDTH + 10, "");
  return NULL;
}

void
weft_console_begin_progress (const char *label)
{
  weft_console_end_progress ();
  if (!isatty (STDERR_FILENO))
    return;
  bar.label = label;
  bar.stop = g_async_queue_new ();
  weft_console_set_progress (0);
  bar.thread = g_thread_new ("progress", draw_bar, NULL);
}

void
weft_console_set_progress (double fraction)
{
  g_atomic_int_set (&bar.permille, (int) (fraction * 1000));
}

void
weft_console_end_progress (void)
{
  if (bar.thread == NULL)
    return;
  g_async_queue_push (bar.stop, &bar);
  g_thread_join (g_steal_pointer (&bar.thread));
  g_clear_pointer (&bar.stop, g_async_queue_unref);
}
