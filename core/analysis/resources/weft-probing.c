#include "core/analysis/resources/weft-probing.h"

#include <fnmatch.h>

#define MAX_PATTERN_BYTES 64
#define MAX_TEXT_BYTES 1024

/* It runs for each row of a table and each of thousands of classes, and so allocates nothing. */
gboolean
weft_name_is_among (const char *name, const char *patterns)
{
  for (;; patterns++)
    {
      char pattern[MAX_PATTERN_BYTES];
      gsize length = strcspn (patterns, "|");

      if (strncmp (name, patterns, strcspn (patterns, "|*?")) == 0)
        {
          g_strlcpy (pattern, patterns, MIN (length + 1, sizeof pattern));
          if (fnmatch (pattern, name, 0) == 0)
            return TRUE;
        }
      if (*(patterns += length) == '\0')
        return FALSE;
    }
}

WeftField
weft_find_any_field (const WeftSource *source,
                     const WeftEventClass *class,
                     WeftFieldScope scope,
                     const char *names)
{
  g_auto (GStrv) each = g_strsplit (names != NULL ? names : "", "|", -1);
  WeftField field = { 0 };

  for (guint i = 0; each[i] != NULL && field.type == NULL; i++)
    field = weft_decoder_find_field (source->decoder, class, scope, each[i]);
  return field;
}

gboolean
weft_trace_suits (const WeftTrace *trace, const WeftProducerClass *class)
{
  g_return_val_if_fail (trace != NULL && class != NULL, FALSE);

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);

      for (guint j = 0; j < source->schema->event_classes->len; j++)
        {
          g_autofree gpointer found =
              class->probe (NULL, source, source->schema->event_classes->pdata[j]);

          if (found != NULL)
            return TRUE;
        }
    }
  return FALSE;
}

void
weft_emit_with_text (WeftWorker *worker,
                     gconstpointer head,
                     gsize size,
                     const WeftEvent *event,
                     const WeftField *field)
{
  gsize length;
  const char *text = weft_event_read_text (event, field, &length);
  char *record;

  length = text != NULL ? MIN (length, MAX_TEXT_BYTES) : 0;
  record = memcpy (weft_scan_job_emit (worker->job, size + length + 1), head, size);
  memcpy (record + size, text != NULL ? text : "", length);
  record[size + length] = '\0';
}
