#include "weft-commands.h"

#include <glib/gi18n.h>

#include "core/share/weft-sync.h"
#include "core/trace/weft-clock-file.h"
#include "weft-console.h"

static GStrv pair_texts;
static gboolean forgets, lists;

void
weft_cli_check_clocks (WeftCli *self)
{
  g_autofree char *warning =
      self->live == NULL
          ? weft_sync_check (self->trace, self->jobs, &(WeftProgress){ self->cancellable })
          : NULL;

  if (warning != NULL)
    weft_console_warn (self->arguments.sync ? "%s" : _ ("%s; --sync aligns the clocks"), warning);
}

gboolean
weft_cli_sync (WeftCli *self, GError **error)
{
  WeftProgress progress;

  if (self->live != NULL)
    return weft_cli_refuse (error, _ ("Clocks are aligned for traces on disk; use --save first"));
  progress = weft_cli_begin_work (self, _ ("Matching segments"));
  if (!weft_sync_by_segments (self->trace, self->jobs, &progress, error)
      || !weft_cli_reopen (self, error))
    return FALSE;
  weft_console_end_progress ();

  self->arguments.sync = TRUE;
  for (guint i = 0; !(self->command->flags & WEFT_COMMAND_CLOCKS) && i < self->trace->sources->len;
       i++)
    {
      const WeftSource *source = weft_trace_source (self->trace, i);
      g_autofree char *change = weft_sync_describe (&source->map);
      g_autofree char *message = g_strdup_printf ("%s: %s", source->name, change);

      if (weft_clock_map_is_measured (&source->map))
        weft_console_say (message);
    }
  return TRUE;
}

static gboolean
parse_pair (WeftCli *cli, const char *text, WeftSyncPair *pair, GError **error)
{
  g_auto (GStrv) times = g_strsplit (text, "=", -1);
  WeftTimeBase base = weft_trace_time_base (cli->trace);

  if (g_strv_length (times) != 2)
    return weft_cli_refuse (error, _ ("--pair takes two times with “=” between them, not “%s”"),
                            text);
  return weft_time_parse (times[0], base, &pair->moved, error)
         && weft_time_parse (times[1], base, &pair->fixed, error);
}

static gboolean
align_pairs (WeftCli *cli, GError **error)
{
  guint n_pairs = g_strv_length (pair_texts);
  WeftSyncPair pairs[2];

  if (n_pairs > G_N_ELEMENTS (pairs) || cli->scope.machine == WEFT_ANY_MACHINE)
    return weft_cli_refuse (error, _ ("Give --pair once or twice, and the --host to correct"));
  for (guint i = 0; i < n_pairs; i++)
    if (!parse_pair (cli, pair_texts[i], &pairs[i], error))
      return FALSE;
  return weft_sync_by_pairs (cli->trace, cli->scope.machine, pairs, n_pairs, error);
}

static gboolean
change_clocks (WeftCli *cli, GError **error)
{
  if (cli->live != NULL || (!forgets && pair_texts == NULL))
    return weft_cli_sync (cli, error);
  return (forgets ? weft_clock_file_forget (cli->trace, error) : align_pairs (cli, error))
         && weft_cli_reopen (cli, error);
}

static gboolean
run_sync (WeftCli *cli, GError **error)
{
  static const WeftColumn columns[] = { { "trace" },     { "host" },           { "offset_ns" },
                                        { "drift_ppm" }, { "uncertainty_ns" }, { NULL } };
  g_autoptr (WeftTable) table = NULL;

  if (lists + forgets + (pair_texts != NULL) > 1)
    return weft_cli_refuse (error, _ ("Give only one of --list, --forget and --pair"));
  if (forgets && cli->scope.machine != WEFT_ANY_MACHINE)
    return weft_cli_refuse (error, _ ("--forget is for all hosts, and takes no --host"));
  if (!lists && !change_clocks (cli, error))
    return FALSE;
  weft_cli_check_clocks (cli);

  table = weft_table_new (cli->output, columns, cli->style);
  for (guint i = 0; i < cli->trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (cli->trace, i);

      weft_table_add_text (table, source->name);
      weft_table_add_text (table, g_ptr_array_index (cli->trace->machines, source->machine));
      weft_table_add_duration (table, source->map.offset_ns);
      weft_table_add_real (table, round (source->map.drift * 1e9) / 1e3);
      if (source->map.uncertainty_ns > 0)
        weft_table_add_duration (table, source->map.uncertainty_ns);
      else
        weft_table_add_null (table);
    }
  return weft_table_finish (table, error);
}

const WeftCommand weft_command_sync = {
  .name = "sync",
  .summary = N_ ("Align the clocks of several hosts, and keep the result"),
  .details = N_ ("Without options, offset and drift come from the TCP segments between the hosts.\n"
                 "\n"
                 "  weft-cli sync CLIENT SERVER\n"
                 "  weft-cli sync --host server --pair +1.5s=+1.58s --pair +60s=+60.09s CLIENT "
                 "SERVER\n"),
  .flags = WEFT_COMMAND_PLACE | WEFT_COMMAND_CLOCKS,
  .options =
      (const GOptionEntry[]){
          { "pair", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &pair_texts,
            N_ ("A time on the --host, and the time that it is on the others"), "T=T" },
          { "list", 0, 0, G_OPTION_ARG_NONE, &lists, N_ ("Only show what is kept") },
          { "forget", 0, 0, G_OPTION_ARG_NONE, &forgets, N_ ("Go back to the hosts’ own clocks") },
          G_OPTION_ENTRY_NULL,
      },
  .run = run_sync,
};
