/* Prints each event of a trace as Details does, stream by stream. */
#include "core/formats/open/weft-open.h"
#include "core/trace/weft-cursor.h"

int
main (int argc, char **argv)
{
  g_autoptr (WeftTrace) trace = weft_trace_open ((const char *const *) argv + 1, NULL, NULL, NULL);
  g_autoptr (WeftCursor) cursor = weft_cursor_new (NULL, 0);
  g_autoptr (WeftFields) fields = weft_fields_new ();
  const WeftEvent *event;

  for (guint i = 0; trace != NULL && i < trace->streams->len; i++)
    {
      weft_cursor_seek (cursor, weft_trace_stream (trace, i), (WeftPosition){ 0 }, G_MAXUINT);
      while ((event = weft_cursor_next (cursor)) != NULL)
        {
          g_autofree char *text = NULL;

          weft_event_decode (event, fields);
          text = event->class->print != NULL ? event->class->print (event->class, fields) : NULL;
          g_print ("%s: %s\n", event->class->name, text != NULL ? text : "-");
        }
    }
  return trace == NULL;
}
