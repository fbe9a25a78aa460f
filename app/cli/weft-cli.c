#include "weft-cli.h"

#include <glib/gi18n.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-text.h"
#include "core/filter/weft-filter-text.h"
#include "core/symbols/weft-symbols.h"
#include "weft-cli-gate.h"
#include "weft-console.h"
#include "weft-signals.h"

/* Each of `texts` is cut at its last "=", and `offsets` point into them. */
static gboolean
parse_offsets (GStrv texts, GArray *offsets, GError **error)
{
  for (guint i = 0; texts != NULL && texts[i] != NULL; i++)
    {
      WeftOffset offset;

      if (!weft_offset_parse (texts[i], &offset, error))
        return FALSE;
      g_array_append_val (offsets, offset);
    }
  return TRUE;
}

static gboolean
open_live (WeftCli *self, const WeftOpenOptions *options, GError **error)
{
  const WeftArguments *given = &self->arguments;

  if (given->save != NULL && !weft_live_can_save (given->save, error))
    return FALSE;
  if (given->metadata != NULL)
    {
      weft_output_protect (given->metadata);
      weft_output_protect (g_str_equal (given->traces[0], "-") ? "/dev/stdin" : given->traces[0]);
    }
  self->live = weft_live_new ((const char *const *) given->traces, given->metadata, options);
  weft_signals_set_live (self->live);
  weft_console_hint (_ ("Following the trace; Ctrl+C ends it"));
  self->trace = weft_live_next (self->live, self->cancellable, error);
  return self->trace != NULL;
}

/* A mistake in rules that merely lie beside a trace does not keep anyone from reading it. */
static gboolean
load_rules (WeftCli *self, GError **error)
{
  g_autoptr (GError) mistake = NULL;

  if (weft_rules_load (self->trace, self->arguments.rules, &self->rules,
                       self->arguments.rules != NULL ? error : &mistake))
    return TRUE;
  if (mistake != NULL)
    weft_console_warn (_ ("%s; going on without these rules"), mistake->message);
  return mistake != NULL;
}

static gboolean
open_trace (WeftCli *self, GError **error)
{
  const WeftArguments *given = &self->arguments;
  WeftOpenOptions options = { .jobs = self->jobs,
                              .offsets = (const WeftOffset *) self->offsets->data,
                              .n_offsets = self->offsets->len,
                              .strict = (self->command->flags & WEFT_COMMAND_STRICT) != 0,
                              .no_cache = given->no_cache };
  WeftIndexOptions index_options = { .jobs = self->jobs,
                                     .no_cache = given->no_cache,
                                     .symbol_paths = (const char *const *) given->symbols };

  for (char **path = given->symbols; path != NULL && *path != NULL; path++)
    if (weft_symbols_check_path (*path, error))
      weft_output_protect (*path);
    else
      return FALSE;

  if (given->follow || given->metadata != NULL || weft_live_is_url (given->traces[0]))
    {
      if (!open_live (self, &options, error))
        return FALSE;
      index_options.no_cache = TRUE;
    }
  else if ((self->trace = weft_trace_open ((const char *const *) given->traces, &options,
                                           self->cancellable, error))
           == NULL)
    return FALSE;

  if (!load_rules (self, error))
    return FALSE;
  index_options.rules = self->rules;
  self->index = weft_index_new (self->trace, &index_options);
  return TRUE;
}

gboolean
weft_cli_reopen (WeftCli *self, GError **error)
{
  g_clear_pointer (&self->index, weft_index_unref);
  g_clear_pointer (&self->rules, weft_rules_unref);
  g_clear_pointer (&self->trace, weft_trace_unref);
  return open_trace (self, error);
}

gboolean
weft_cli_advance (WeftCli *self)
{
  g_autoptr (GError) failure = NULL;
  WeftTrace *next =
      self->live != NULL ? weft_live_next (self->live, self->cancellable, &failure) : NULL;

  if (next != NULL)
    {
      weft_trace_unref (self->trace);
      weft_index_set_trace (self->index, self->trace = next);
      return TRUE;
    }

  weft_signals_set_live (NULL);
  if (self->live != NULL && failure == NULL && self->arguments.metadata == NULL
      && weft_live_has_ended_by_itself (self->live))
    {
      g_autofree char *message = weft_live_dup_message (self->live);

      weft_console_say (message);
    }
  if (failure != NULL && !g_cancellable_is_cancelled (self->cancellable))
    weft_console_warn ("%s", failure->message);
  return FALSE;
}

static gboolean
parse_time (const WeftTrace *trace,
            const char *option,
            const char *text,
            WeftTime *time,
            GError **error)
{
  if (text == NULL || weft_time_parse (text, weft_trace_time_base (trace), time, error))
    return TRUE;
  g_prefix_error (error, "%s: ", option);
  return FALSE;
}

/* Shows the filter with a mark below the mistake. */
static gboolean
refuse_filter (const char *text, guint column, const GError *mistake, GError **error)
{
  g_autofree char *valid = weft_text_valid (text, -1);
  g_autofree char *shown = weft_text_line (valid, -1);
  g_autofree char *before =
      weft_text_line (valid, g_utf8_offset_to_pointer (valid, column) - valid);
  g_autofree char *place = g_strdup_printf (_ ("--filter, column %u"), column + 1);

  return weft_cli_refuse (error, "%s: %s\n  %s\n  %*s^", place, mistake->message, shown,
                          (int) weft_text_width (before), "");
}

/* --filter, narrowed to the scope's thread, CPU and host. */
static char *
spell_scope (const WeftCli *self)
{
  const WeftScope *scope = &self->scope;
  g_autoptr (GString) clauses = g_string_new (NULL);

  for (guint i = 0; scope->lanes != NULL && i < scope->lanes->len; i++)
    {
      const WeftLaneKey *lane = &g_array_index (scope->lanes, WeftLaneKey, i);

      g_string_append_printf (clauses, " && %s == %" G_GINT64_FORMAT,
                              lane->kind == WEFT_LANE_THREAD ? "tid" : "cpu", lane->id);
    }
  for (guint i = 0; scope->machine != WEFT_ANY_MACHINE && i < self->trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (self->trace, i);
      g_autofree char *name = weft_filter_quote (source->name, -1);

      if (source->machine != scope->machine)
        g_string_append_printf (clauses, " && trace != %s", name);
    }
  return clauses->len > 0
             ? weft_filter_keep_only (self->arguments.filter, clauses->str + strlen (" && "))
             : NULL;
}

gboolean
weft_cli_set_filter (WeftCli *self, const char *text, GError **error)
{
  g_autoptr (GError) mistake = NULL;
  guint column;

  g_clear_pointer (&self->scope.filter, weft_filter_unref);
  if (text == NULL)
    return TRUE;
  self->scope.filter = weft_filter_new (self->trace, text, &column, &mistake);
  return self->scope.filter != NULL || refuse_filter (text, column, mistake, error);
}

gboolean
weft_cli_compile_filter (WeftCli *self, GError **error)
{
  g_autofree char *narrowed =
      self->command->flags & WEFT_COMMAND_EVENTS ? spell_scope (self) : NULL;

  return weft_cli_set_filter (self, self->arguments.filter, error)
         && (narrowed == NULL || weft_cli_set_filter (self, narrowed, error));
}

gboolean
weft_cli_parse_range (const WeftTrace *trace,
                      const char *from,
                      const char *to,
                      WeftRange *range,
                      GError **error)
{
  g_autofree char *miss = NULL;

  *range = WEFT_RANGE_ALL;
  if (!parse_time (trace, "--from", from, &range->begin, error)
      || !parse_time (trace, "--to", to, &range->end, error))
    return FALSE;
  if (range->begin > range->end)
    return weft_cli_refuse (error, _ ("--from %s is later than --to %s"), from, to);

  /* A growing trace may yet get there. */
  if (trace->has_events && trace->horizon > WEFT_TIME_MAX
      && (miss = weft_range_explain_miss (*range, weft_trace_time_base (trace))) != NULL)
    weft_console_warn ("%s", miss);
  return TRUE;
}

static gboolean
find_host (WeftCli *self, const char *name, GError **error)
{
  g_autoptr (GString) all = g_string_new (NULL);

  if (g_ptr_array_find_with_equal_func (self->trace->machines, name, g_str_equal,
                                        &self->scope.machine))
    return TRUE;
  for (guint i = 0; i < self->trace->machines->len; i++)
    g_string_append_printf (all, "%s“%s”", i > 0 ? ", " : "",
                            (char *) self->trace->machines->pdata[i]);
  return weft_cli_refuse (error, _ ("There is no host “%s”; this trace has %s"), name, all->str);
}

static void
add_lane (WeftCli *self, WeftLaneKind kind, gint64 id)
{
  WeftLaneKey lane = { kind, WEFT_ANY_MACHINE, id, WEFT_ANY_BIRTH };

  if (self->scope.lanes == NULL)
    self->scope.lanes = g_array_new (FALSE, FALSE, sizeof lane);
  g_array_append_val (self->scope.lanes, lane);
}

static gboolean
read_scope (WeftCli *self, GError **error)
{
  const WeftArguments *given = &self->arguments;
  gint64 cpu;

  self->style.base = weft_trace_time_base (self->trace);
  self->scope = WEFT_SCOPE_ALL;
  self->at = WEFT_TIME_NONE;
  if ((given->cpu != NULL
       && !weft_cli_parse_number ("--cpu", given->cpu, 0, WEFT_MAX_CPUS, &cpu, error))
      || (given->host != NULL && !find_host (self, given->host, error)))
    return FALSE;
  if (given->cpu != NULL)
    add_lane (self, WEFT_LANE_CPU, cpu);
  if (given->tid != NULL)
    add_lane (self, WEFT_LANE_THREAD, self->tid);
  return weft_cli_parse_range (self->trace, given->from, given->to, &self->scope.range, error)
         && parse_time (self->trace, "--at", given->at, &self->at, error);
}

/* Once the inputs are known, and before the work. */
static gboolean
check_output (const char *path, GError **error)
{
  if (path == NULL || g_str_equal (path, "-"))
    return TRUE;
  if (!weft_output_check_path (path, error))
    return FALSE;
  if (weft_output_joins_metadata (path))
    weft_console_warn (_ ("%s lies in a trace’s folder; babeltrace refuses a trace that has any "
                          "other file next to its “metadata”"),
                       path);
  return TRUE;
}

static gboolean
run_on_trace (WeftCli *self, GError **error)
{
  g_autoptr (WeftDiagnostics) diagnostics = NULL;

  self->offsets = g_array_new (FALSE, FALSE, sizeof (WeftOffset));
  if (!parse_offsets (self->arguments.offsets, self->offsets, error) || !open_trace (self, error)
      || !check_output (self->arguments.output, error)
      || (self->arguments.sync && !weft_cli_sync (self, error)))
    return FALSE;
  if (!(self->command->flags & WEFT_COMMAND_CLOCKS))
    weft_cli_check_clocks (self);
  while (!(self->command->flags & WEFT_COMMAND_FOLLOWS) && weft_cli_advance (self))
    ;
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error) || !read_scope (self, error)
      || !weft_cli_compile_filter (self, error) || !self->command->run (self, error)
      || !weft_index_check (self->index, error))
    return FALSE;

  diagnostics = weft_cli_collect_diagnostics (self);
  if (!self->diagnostics_listed)
    weft_console_warn_of (diagnostics);
  return TRUE;
}

/* Also after a failure, as a live trace cannot be had again. */
static void
save_spool (WeftCli *self)
{
  g_autoptr (GError) error = NULL;

  if (self->arguments.save == NULL || self->trace == NULL
      || weft_live_save (self->live, self->arguments.save, self->cancellable, &error))
    return;
  weft_console_say (error->message);
  self->status = WEFT_EXIT_FAILED;
}

gboolean
weft_cli_run (WeftCli *self, GError **error)
{
  const char *first = self->arguments.traces[0];
  gboolean done;

  /* First, so that no one waits for an answer that cannot be written. */
  self->output = weft_output_open (
      self->command->flags & WEFT_COMMAND_OWN_OUTPUT ? NULL : self->arguments.output, error);
  if (self->output == NULL)
    return FALSE;
  if (self->style.format == WEFT_TABLE_XLSX && weft_output_is_terminal (self->output))
    return weft_cli_refuse (error, _ ("A spreadsheet is not for a terminal; give -o FILE.xlsx"));
  if (!weft_cli_open_gate (self, error))
    return FALSE;
  self->diagnostics = weft_diagnostics_new ();

  if (self->command->run_on_relay != NULL && weft_live_is_url (first)
      && !weft_live_url_has_session (first))
    done = self->command->run_on_relay (self, error);
  else
    done = run_on_trace (self, error);
  weft_console_end_progress ();
  done = done && weft_cli_close_gate (self, error);
  save_spool (self);
  return done && weft_output_finish (self->output, error);
}

WeftProgress
weft_cli_begin_work (WeftCli *self, const char *label)
{
  weft_console_begin_progress (label);
  return (WeftProgress){ self->cancellable, .notify = weft_console_set_progress };
}

gboolean
weft_cli_build_index (WeftCli *self, GError **error)
{
  WeftProgress progress = weft_cli_begin_work (self, _ ("Indexing"));
  gboolean built = weft_index_build (self->index, &progress, error);

  weft_console_end_progress ();
  g_clear_pointer (&self->catalog, weft_catalog_unref);
  self->catalog = built ? weft_index_dup_catalog (self->index) : NULL;
  return built;
}

WeftDiagnostics *
weft_cli_collect_diagnostics (WeftCli *self)
{
  WeftDiagnostics *all;

  if (self->catalog != NULL)
    return weft_diagnostics_ref (self->catalog->diagnostics);
  all = weft_diagnostics_new ();
  weft_diagnostics_append_all (all, self->trace->diagnostics);
  weft_diagnostics_append_all (all, self->diagnostics);
  return all;
}

static void
show_export_progress (double fraction, guint64 n_rows, gpointer data)
{
  weft_console_set_progress (fraction);
}

WeftExportOptions
weft_cli_export_options (const WeftCli *self)
{
  return (WeftExportOptions){ .format = self->style.format,
                              .raw = self->style.raw,
                              .range = self->scope.range,

                              .limit = self->limit,
                              .progress = show_export_progress };
}

void
weft_cli_clear (WeftCli *self)
{
  WeftArguments *given = &self->arguments;
  char *texts[] = { given->format, given->output,   given->from, given->to,  given->filter,
                    given->jobs,   given->limit,    given->tid,  given->cpu, given->host,
                    given->at,     given->metadata, given->save };

  weft_signals_set_live (NULL);
  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    g_free (texts[i]);
  g_strfreev (given->traces);
  g_strfreev (given->offsets);
  g_clear_pointer (&self->offsets, g_array_unref);
  g_strfreev (given->symbols);
  g_free (given->rules);
  g_free (given->statement);
  g_free (given->fail_if);
  g_clear_pointer (&self->style.gate, weft_gate_free);
  g_clear_pointer (&self->rules, weft_rules_unref);
  g_clear_pointer (&self->output, weft_output_free);
  g_clear_pointer (&self->diagnostics, weft_diagnostics_unref);
  g_clear_pointer (&self->catalog, weft_catalog_unref);
  g_clear_pointer (&self->scope.filter, weft_filter_unref);
  g_clear_pointer (&self->scope.lanes, g_array_unref);
  g_clear_pointer (&self->index, weft_index_unref);
  g_clear_pointer (&self->trace, weft_trace_unref);
  g_clear_pointer (&self->live, weft_live_unref);
  g_clear_object (&self->cancellable);
}
