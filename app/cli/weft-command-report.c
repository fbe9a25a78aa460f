#include "weft-commands.h"

#include <glib/gi18n.h>

#include "core/share/weft-html-report.h"
#include "weft-console.h"

static gboolean
run_report (WeftCli *cli, GError **error)
{
  g_autoptr (WeftBookmarks) store = weft_bookmarks_open (cli->trace, WEFT_BOOKMARKS_DEFAULT);
  g_autoptr (WeftBookmarkList) bookmarks = weft_bookmarks_get_list (store);
  g_autoptr (WeftOutput) output = weft_output_open (cli->arguments.output, error);
  WeftProgress progress;

  for (char **warning = bookmarks->warnings; *warning != NULL; warning++)
    weft_console_warn ("%s", *warning);
  if (output == NULL || !weft_cli_build_index (cli, error))
    return FALSE;
  progress = weft_cli_begin_work (cli, _ ("Writing the report"));
  return weft_html_report_write (cli->index, bookmarks, cli->scope.range, output, &progress, error)
         && weft_output_finish (output, error);
}

const WeftCommand weft_command_report = {
  .name = "report",
  .summary = N_ ("Write the summary, findings and bookmarks as one HTML page"),
  .details = N_ ("  weft-cli report -o late-cycle.html TRACE\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_SYMBOLS | WEFT_COMMAND_OWN_OUTPUT,
  .run = run_report,
};
