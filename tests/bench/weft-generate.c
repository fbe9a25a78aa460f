/* Writes a random kernel trace of any shape, for the benchmarks. */
#include <stdlib.h>

#include "weft-scenario.h"

int
main (int argc, char **argv)
{
  gint64 n_events = 3000000;
  int n_cpus = 4, n_threads = 200, n_traces = 1, packet_bytes = 1 << 20;
  gboolean lopsided = FALSE, no_index = FALSE;
  const GOptionEntry entries[] = {
    { "events", 0, 0, G_OPTION_ARG_INT64, &n_events, "Events in all", "N" },
    { "cpus", 0, 0, G_OPTION_ARG_INT, &n_cpus, "CPUs in each trace", "N" },
    { "threads", 0, 0, G_OPTION_ARG_INT, &n_threads, "Threads in each trace", "N" },
    { "traces", 0, 0, G_OPTION_ARG_INT, &n_traces, "Traces, each of a host of its own", "N" },
    { "packet-bytes", 0, 0, G_OPTION_ARG_INT, &packet_bytes, "The size of a packet", "N" },
    { "lopsided", 0, 0, G_OPTION_ARG_NONE, &lopsided, "Put nearly all events on one CPU", NULL },
    { "no-index", 0, 0, G_OPTION_ARG_NONE, &no_index, "Write no index files", NULL },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("FOLDER");
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error) || argc != 2 || n_events < 1
      || n_cpus < 1 || n_threads < 1 || n_traces < 1 || packet_bytes < 1)
    {
      g_printerr ("weft-generate: %s\n", error != NULL ? error->message : "see --help");
      return EXIT_FAILURE;
    }

  for (int i = 0; i < n_traces; i++)
    {
      g_autofree char *host = g_strdup_printf ("host-%03d", i);
      g_autofree char *folder = g_build_filename (argv[1], n_traces > 1 ? host : NULL, NULL);
      g_autoptr (WeftScenario) scenario = weft_scenario_new (
          &(WeftScenarioOptions){ n_cpus, packet_bytes, folder, host, !no_index, TRUE });

      weft_scenario_add_schedule (
          scenario, &(WeftScenarioSchedule){ i, n_threads, n_events / n_traces, lopsided });
    }
  return EXIT_SUCCESS;
}
