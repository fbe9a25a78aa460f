#include "weft-cli-analysis.h"

#include <glib/gi18n.h>

#include "core/analysis/tracks/weft-symbols.h"
#include "core/export/weft-report-writer.h"
#include "weft-console.h"

static const char *const lane_kinds[] = { "wakeup", "syscall", "irq", "softirq" };

WeftProgress
weft_cli_begin_work (WeftCli *self, const char *label)
{
  weft_console_begin_progress (label, NULL);
  return (WeftProgress){ self->cancellable, .notify = weft_console_set_progress };
}

gboolean
weft_cli_write_report (WeftCli *self, WeftReport *report, GError **error)
{
  g_autoptr (WeftReportWriter) writer = weft_report_writer_new (report, self->output, self->style);

  weft_console_end_progress ();
  if (report->rows->len > self->limit)
    g_ptr_array_set_size (report->rows, (int) self->limit);
  return weft_report_writer_finish (writer, error);
}

gboolean
weft_cli_find_thread (WeftCli *self, WeftTime time, WeftLaneKey *lane, GError **error)
{
  if (self->arguments.tid == NULL)
    return weft_cli_refuse (error, _ ("“%s” needs %s"), self->command->name, "--tid N");
  if (!weft_cli_build_index (self, error))
    return FALSE;

  for (guint machine = 0; machine < self->trace->machines->len; machine++)
    {
      WeftThreadId id = weft_index_find_thread (self->index, machine, self->tid, time);

      if (id != WEFT_NO_THREAD)
        {
          *lane = weft_lane_key_for_thread (weft_catalog_thread (self->catalog, id));
          return TRUE;
        }
    }
  return weft_cli_refuse (error, _ ("The trace has no thread %s; “weft-cli threads” lists them"),
                          self->arguments.tid);
}

GPtrArray *
weft_cli_list_spans (WeftCli *self, GError **error)
{
  for (char **path = self->arguments.symbols; path != NULL && *path != NULL; path++)
    if (!weft_symbols_check_path (*path, error))
      return NULL;
  return weft_spans_list (self->index, self->rules, (const char *const *) self->arguments.symbols,
                          error);
}

/* A built-in kind that the trace lacks is no mistake: it has no instances. */
static WeftSpans *
find_spans (WeftCli *self, const char *name, const char *other_names, GError **error)
{
  g_autoptr (GPtrArray) list = weft_cli_list_spans (self, error);
  g_autoptr (GString) names = g_string_new (other_names);
  WeftSpans *spans;

  if (list == NULL)
    return NULL;

  for (guint i = 0; i < list->len; i++)
    {
      spans = g_ptr_array_index (list, i);
      if (g_str_equal (weft_spans_get_name (spans), name))
        return weft_spans_ref (spans);
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "",
                              weft_spans_get_name (spans));
    }
  if ((spans = weft_spans_new_builtin (self->index, name, NULL)) == NULL)
    weft_cli_refuse (error,
                     names->len > 0 ? _ ("There is no kind “%s”; this trace has %s")
                                    : _ ("There is no kind “%s”; this trace has no spans%s"),
                     name, names->str);
  return spans;
}

static WeftSpans *
build_spans (WeftCli *self, const char *name, const char *other_names, GError **error)
{
  g_autoptr (WeftSpans) spans = find_spans (self, name, other_names, error);
  WeftProgress progress;
  gboolean built;

  if (spans == NULL || !weft_cli_build_index (self, error))
    return NULL;

  progress = weft_cli_begin_work (self, _ ("Pairing events"));
  built = weft_tracks_build (weft_spans_get_tracks (spans), &progress, error);
  weft_console_end_progress ();
  return built ? g_steal_pointer (&spans) : NULL;
}

WeftSpans *
weft_cli_build_spans (WeftCli *self, const char *name, GError **error)
{
  return build_spans (self, name, "", error);
}

gboolean
weft_cli_prepare_latency (WeftCli *self,
                          const char *kind,
                          WeftLatencyQuery *query,
                          WeftSpans **spans,
                          GError **error)
{
  *query = (WeftLatencyQuery){ .range = self->range,
                               .has_tid = self->arguments.tid != NULL,
                               .tid = self->tid };
  if (kind == NULL)
    return weft_cli_refuse (error, _ ("“%s” needs %s"), self->command->name, "--kind KIND");

  for (; query->kind < G_N_ELEMENTS (lane_kinds); query->kind++)
    if (g_str_equal (kind, lane_kinds[query->kind]))
      return weft_cli_build_index (self, error);
  query->spans = *spans = build_spans (self, kind, "wakeup, syscall, irq, softirq", error);
  return *spans != NULL;
}
