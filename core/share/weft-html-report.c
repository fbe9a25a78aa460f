#include "core/share/weft-html-report.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/findings/weft-findings.h"
#include "core/base/weft-time-text.h"
#include "core/share/weft-picture.h"
#include "core/share/weft-sync.h"

#define MAX_DIAGNOSTICS 20
#define MAX_FINDINGS 30

#define HEAD                                                                                       \
  "<!DOCTYPE html>\n<html><head><meta charset='utf-8'>\n"                                          \
  "<meta name='viewport' content='width=device-width'>\n"                                          \
  "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "                      \
  "style-src 'unsafe-inline'\">\n<style>\n"                                                        \
  "body { font: 15px/1.45 system-ui, sans-serif; color: #2e2e33; background: #fff;\n"              \
  "  max-width: 1000px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }\n"             \
  "h2 { border-bottom: 1px solid #ddd; margin-top: 1.6em } h3 { margin: 1.6em 0 0 }\n"             \
  "th { text-align: left; vertical-align: top; padding-right: 1.5em; white-space: nowrap }\n"      \
  "section { break-inside: avoid } p { margin: .4em 0 } .note { white-space: pre-wrap }\n"         \
  ".dim { color: #6f6f78 } svg { width: 100%; font-size: 12px }\n"                                 \
  "li { margin: .6em 0 } li p { margin: 0 } .high { font-weight: 600 }\n"                          \
  ".mark { fill: #1c71d8; fill-opacity: .07; stroke: #1c71d8 }\n"                                  \
  ".legend i { display: inline-block; width: 1em; height: 1em; margin: 0 .3em -.15em 1em }\n"      \
  "</style>\n"

static void
put_element (GString *html, const char *tag, const char *class, const char *text)
{
  g_string_append_printf (html, "<%s class='%s' dir='auto'>", tag, class);
  weft_html_append (html, text);
  g_string_append_printf (html, "</%s>\n", tag);
}

/* Takes `value`. */
static void
put_fact (GString *html, const char *name, char *value)
{
  put_element (g_string_append (html, "<tr>"), "th", "", name);
  put_element (html, "td", "", value);
  g_string_append (html, "</tr>\n");
  g_free (value);
}

static char *
describe_source (const WeftTrace *trace, const WeftSource *source)
{
  const char *host = g_ptr_array_index (trace->machines, source->machine);
  g_autofree char *clock =
      weft_clock_map_is_measured (&source->map) ? weft_sync_describe (&source->map) : NULL;

  return g_strconcat (source->name, " · ", source->schema->format, *host != '\0' ? " · " : "", host,
                      clock != NULL ? " · " : NULL, clock, NULL);
}

static char *
describe_range (const WeftTrace *trace, WeftRange range)
{
  WeftTimeBase base = weft_trace_time_base (trace);
  g_autofree char *begin = weft_time_format (range.begin, base, WEFT_TIME_ELAPSED);
  g_autofree char *length = weft_span_format (range.end - range.begin, base);

  return g_strconcat (begin, range.end > range.begin ? " · " : NULL, length, NULL);
}

static void
put_summary (GString *html, WeftIndex *index, WeftRange range, WeftProgress *progress)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autoptr (GArray) problems = weft_diagnostics_summarize (catalog->diagnostics);
  char *clocks = weft_sync_check (trace, weft_index_get_jobs (index), progress);
  WeftTimeBase base = weft_trace_time_base (trace);

  put_element (html, "title", "", trace->title);
  put_element (g_string_append (html, "</head><body>\n"), "h1", "", trace->title);
  g_string_append (html, "<table>\n");
  for (guint i = 0; i < trace->sources->len; i++)
    put_fact (html, _ ("Trace"), describe_source (trace, weft_trace_source (trace, i)));
  put_fact (html, _ ("Begin"),
            weft_time_format (trace->range.begin, base,
                              trace->has_wall_clock ? WEFT_TIME_UTC : WEFT_TIME_RAW));
  put_fact (html, _ ("Duration"), weft_span_format (trace->range.end - trace->range.begin, base));
  put_fact (html, _ ("Events"), g_strdup_printf ("%'" G_GUINT64_FORMAT, catalog->n_events));
  put_fact (html, _ ("Lost events"),
            g_strdup_printf ("%'" G_GUINT64_FORMAT, catalog->n_lost_events));
  put_fact (html, _ ("CPUs"), g_strdup_printf ("%'u", catalog->cpus->len));
  put_fact (html, _ ("Threads"), g_strdup_printf ("%'u", catalog->threads->len));
  if (range.begin > trace->range.begin || range.end < trace->range.end)
    put_fact (html, _ ("Part in this report"),
              describe_range (trace, weft_range_intersect (range, trace->range)));
  if (clocks != NULL)
    put_fact (html, _ ("Warning"), clocks);
  for (guint i = 0, n_shown = 0; i < problems->len && n_shown < MAX_DIAGNOSTICS; i++)
    if (g_array_index (problems, WeftDiagnostic, i).kind != WEFT_DIAGNOSTIC_NOTE)
      {
        put_fact (html, _ ("Warning"),
                  weft_diagnostic_to_string (&g_array_index (problems, WeftDiagnostic, i)));
        n_shown++;
      }
  g_string_append (html, "</table>\n");
}

static gboolean
put_findings (GString *html,
              WeftIndex *index,
              WeftRange range,
              WeftProgress *progress,
              GError **error)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftQuestion) question = weft_question_new (index, weft_topic_findings, NULL);
  g_autoptr (WeftReport) report = NULL;

  question->scope.range = range;
  question->limit = MAX_FINDINGS;
  if ((report = weft_ask (question, progress, error)) == NULL)
    return FALSE;

  put_element (html, "h2", "", _ ("Findings"));
  put_element (html, "p", "", report->sentence ?: "");
  g_string_append (html, "<ol>\n");
  for (guint i = 0; i < report->rows->len; i++)
    {
      const WeftReportRow *row = weft_report_row (report, i);
      g_autofree char *place = describe_range (trace, row->range);

      put_element (g_string_append (html, "<li>"), "p",
                   g_strcmp0 (row->cells[WEFT_FINDINGS_SEVERITY].text, "high") == 0 ? "high" : "",
                   row->cells[WEFT_FINDINGS_TEXT].text ?: "");
      if (row->range.begin != WEFT_TIME_NONE)
        put_element (html, "p", "dim", place);
      g_string_append (html, "</li>\n");
    }
  g_string_append (html, "</ol>\n");
  for (guint i = 0; report->notes != NULL && i < report->notes->len; i++)
    put_element (html, "p", "dim", g_ptr_array_index (report->notes, i));
  return TRUE;
}

static gboolean
put_bookmark (GString *html,
              WeftIndex *index,
              const WeftBookmark *bookmark,
              WeftProgress *progress,
              GError **error)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autofree char *range = describe_range (trace, bookmark->range);
  g_autofree char *place = g_strjoin (" · ", range, bookmark->event, NULL);

  put_element (g_string_append (html, "<section>\n"), "h3", "",
               *bookmark->name != '\0' ? bookmark->name : _ ("Bookmark"));
  put_element (html, "p", "dim", place);
  put_element (html, "p", "note", bookmark->note);
  if (weft_range_overlaps (bookmark->range, trace->range)
      && !weft_picture_append (html, index, bookmark, progress, error))
    return FALSE;
  g_string_append (html, "</section>\n");
  return TRUE;
}

gboolean
weft_html_report_write (WeftIndex *index,
                        const WeftBookmarkList *bookmarks,
                        WeftRange range,
                        WeftOutput *output,
                        WeftProgress *progress,
                        GError **error)
{
  g_return_val_if_fail (index != NULL, FALSE);
  g_return_val_if_fail (bookmarks != NULL, FALSE);
  g_return_val_if_fail (output != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autoptr (GString) html = g_string_new (HEAD);
  guint n_shown = 0;

  if (!weft_index_build (index, progress, error))
    return FALSE;
  put_summary (html, index, range, progress);
  if (!put_findings (html, index, range, progress, error))
    return FALSE;

  put_element (html, "h2", "", _ ("Bookmarks"));
  for (guint i = 0; i < bookmarks->length; i++)
    {
      if (!weft_range_overlaps (bookmarks->items[i].range, range))
        continue;
      if (n_shown++ == 0)
        weft_picture_append_legend (html);
      if (!put_bookmark (html, index, &bookmarks->items[i], progress, error))
        return FALSE;
    }
  if (n_shown == 0)
    put_element (html, "p", "dim", _ ("No Bookmarks"));
  g_string_append (html, "</body></html>\n");
  weft_output_write (output, html->str, html->len);
  return weft_output_flush (output, error);
}
