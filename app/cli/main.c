#include "config.h"

#include <glib/gi18n.h>
#include <signal.h>
#include <stdio.h>

#include "core/base/weft-error.h"
#include "core/base/weft-locale.h"
#include "weft-commands.h"
#include "weft-console.h"
#include "weft-signals.h"

/* clang-format off */
static const WeftCommand *const commands[] = {
  &weft_command_info,
  &weft_command_check,
  &weft_command_index,
  &weft_command_export,
  &weft_command_threads,
  &weft_command_cpus,
  &weft_command_states,
  &weft_command_stats,
  &weft_command_findings,
  &weft_command_latency,
  &weft_command_why,
  &weft_command_wakeups,
  &weft_command_spans,
  &weft_command_counter,
  &weft_command_resources,
  &weft_command_lanes,
  &weft_command_profile,
  &weft_command_compare,
  &weft_command_query,
  &weft_command_bookmark_list,
  &weft_command_bookmark_add,
  &weft_command_bookmark_edit,
  &weft_command_bookmark_remove,
  &weft_command_cut,
  &weft_command_report,
  &weft_command_sync,
};
/* clang-format on */

/* GLib would turn each quotation mark into "?" in the C locale. */
static void
print_unconverted (const char *text)
{
  fputs (text, stdout);
}

static void
print_help (FILE *stream)
{
  fprintf (stream, "%s\n\n", _ ("Usage: weft-cli COMMAND [OPTION…] TRACE…"));
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-16s %s\n", commands[i]->name, _ (commands[i]->summary));
  fprintf (
      stream, "\n%s\n",
      _ ("A TRACE is a trace’s folder, a folder above traces, a file within a trace, an archive,\n"
         "or a net:// URL. “weft-cli COMMAND --help” lists a command’s options.\n"
         "\n"
         "Times:      1798176113.021881082, +1.9s from the first event, 05:21:53.02, ISO 8601\n"
         "Filters:    event == \"sched_*\" && cpu == 3, comm ~ \"^irq/\" or tid in (12, 13), "
         "futex\n"
         "Exit codes: 0 done, 1 cannot read or write, 2 wrong usage, 3 “check” found damage,\n"
         "            4 a row matches --fail-if"));
}

/* Sets `n_words` to the arguments that name the command. */
static const WeftCommand *
find_command (char **words, guint *n_words)
{
  g_autofree char *pair = g_strjoin (" ", words[0], words[1], NULL);

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      *n_words = words[1] != NULL && g_str_equal (commands[i]->name, pair) ? 2 : 1;
      if (*n_words == 2 || g_str_equal (commands[i]->name, words[0]))
        return commands[i];
    }
  return NULL;
}

static gboolean
asks_for_help (const char *word)
{
  return word != NULL
         && g_strv_contains ((const char *const[]){ "--help", "-h", "help", NULL }, word);
}

static int
run_command (const WeftCommand *command, char **argv)
{
  g_autofree char *program = g_strconcat ("weft-cli ", command->name, NULL);
  g_autoptr (GError) error = NULL;
  WeftCli cli = { .command = command, .cancellable = g_cancellable_new () };
  int fatal_signal = 0;

  g_set_prgname (program);
  weft_signals_watch (cli.cancellable);
  if (!weft_cli_parse (&cli, argv, &error) || !weft_cli_run (&cli, &error))
    {
      fatal_signal = cli.output != NULL && weft_output_is_abandoned (cli.output)
                         ? SIGPIPE
                         : weft_signals_get_caught ();
      cli.status = g_error_matches (error, WEFT_ERROR, WEFT_ERROR_USAGE) ? WEFT_EXIT_USAGE
                                                                         : WEFT_EXIT_FAILED;
      if (fatal_signal == 0)
        weft_console_say (error->message);
    }
  weft_cli_clear (&cli);
  if (fatal_signal != 0)
    weft_signals_die (fatal_signal);
  return cli.status;
}

int
main (int argc, char **argv)
{
  g_autofree char *message = NULL;
  const WeftCommand *command;
  guint n_words;

  weft_locale_init ();
  g_set_print_handler (print_unconverted);

  if (argc < 2)
    {
      print_help (stderr);
      return WEFT_EXIT_USAGE;
    }
  if ((command = find_command (argv + 1, &n_words)) != NULL)
    return run_command (command, argv + n_words);
  if (asks_for_help (argv[1]) && argc > 2 && (command = find_command (argv + 2, &n_words)) != NULL)
    return run_command (command, (char *[]){ argv[0], "--help", NULL });

  if (asks_for_help (argv[1]) || asks_for_help (argv[2]))
    print_help (stdout);
  else if (g_str_equal (argv[1], "--version"))
    puts ("weft-cli " WEFT_VERSION);
  else
    {
      message = g_str_equal (argv[1], "bookmark")
                    ? g_strdup (_ ("“bookmark” is followed by list, add, edit or remove"))
                    : g_strdup_printf (_ ("“%s” is not a command; see “weft-cli --help”"), argv[1]);
      weft_console_say (message);
      return WEFT_EXIT_USAGE;
    }
  return WEFT_EXIT_DONE;
}
