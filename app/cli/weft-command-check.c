#include "weft-commands.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/query/weft-tally.h"
#include "weft-console.h"

static const WeftColumn diagnostic_columns[] = {
  { "kind" }, { "violation" }, { "file" },  { "offset" },  { "start_ns" }, { "end_ns" },
  { "cpu" },  { "amount" },    { "count" }, { "message" }, { NULL },
};

gboolean
weft_write_diagnostics (const GArray *list,
                        WeftOutput *output,
                        WeftTableStyle style,
                        GError **error)
{
  g_autoptr (WeftTable) table =
      style.format != WEFT_TABLE_TEXT ? weft_table_new (output, diagnostic_columns, style) : NULL;

  for (guint i = 0; i < list->len; i++)
    {
      const WeftDiagnostic *diagnostic = &g_array_index (list, WeftDiagnostic, i);
      const char *kind = weft_diagnostic_kind_name (diagnostic->kind);
      g_autofree char *message = table != NULL ? weft_diagnostic_describe (diagnostic)
                                               : weft_diagnostic_to_string (diagnostic);

      if (table == NULL)
        {
          weft_output_print_line (output, "%s [%s]", message, kind);
          continue;
        }
      weft_table_add_text (table, kind);
      weft_table_add_boolean (table, weft_diagnostic_kind_is_violation (diagnostic->kind));
      weft_table_add_text (table, diagnostic->file);
      weft_table_add_id (table, diagnostic->offset, FALSE);
      weft_table_add_time (table, diagnostic->range.begin);
      weft_table_add_time (table, diagnostic->range.end);
      weft_table_add_id (table, diagnostic->cpu, FALSE);
      weft_table_add_integer (table, (gint64) MIN (diagnostic->amount, G_MAXINT64));
      weft_table_add_integer (table, (gint64) diagnostic->count);
      weft_table_add_text (table, message);
    }
  return table == NULL || weft_table_finish (table, error);
}

static gboolean
run_check (WeftCli *cli, GError **error)
{
  WeftProgress progress = weft_cli_begin_work (cli, _ ("Reading"));
  WeftScope scope = { cli->scope.range, WEFT_ANY_MACHINE };
  g_auto (WeftTally) read = { 0 };
  g_autoptr (WeftDiagnostics) diagnostics = NULL;
  g_autoptr (GArray) list = NULL;
  g_autofree char *n_events = NULL;
  guint n_violations = 0, kept = 0;

  if (!weft_tally_take (&read, cli->index, &scope, NULL, cli->diagnostics, &progress, error))
    return FALSE;
  weft_console_end_progress ();
  diagnostics = weft_cli_collect_diagnostics (cli);
  list = weft_diagnostics_list (diagnostics);
  for (guint i = 0; i < list->len; i++)
    {
      WeftDiagnostic diagnostic = g_array_index (list, WeftDiagnostic, i);

      if (diagnostic.range.begin != WEFT_TIME_NONE
          && (diagnostic.range.begin > cli->scope.range.end
              || MAX (diagnostic.range.begin, diagnostic.range.end) < cli->scope.range.begin))
        continue;
      g_array_index (list, WeftDiagnostic, kept++) = diagnostic;
      n_violations += weft_diagnostic_kind_is_violation (diagnostic.kind);
    }
  cli->diagnostics_listed = TRUE;
  cli->status = n_violations > 0 ? WEFT_EXIT_VIOLATION : WEFT_EXIT_DONE;
  if (!weft_write_diagnostics (g_array_set_size (list, kept), cli->output, cli->style, error))
    return FALSE;

  n_events = g_strdup_printf ("%" G_GUINT64_FORMAT, read.n_events);
  if (cli->style.format == WEFT_TABLE_TEXT)
    weft_output_print_line (cli->output, _ ("Events read: %s. Violations: %u."), n_events,
                            n_violations);
  return TRUE;
}

const WeftCommand weft_command_check = {
  .name = "check",
  .summary = N_ ("List every violation of the format, and all damage"),
  .details =
      N_ ("The exit code is 3 if there is any. Events that the tracer lost, and attributes that\n"
          "Weft does not know, are listed too but are no violation.\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_STRICT,
  .run = run_check,
};
