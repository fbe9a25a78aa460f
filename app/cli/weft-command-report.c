#include "weft-commands.h"

#include <glib/gi18n.h>

#include "core/base/weft-extension.h"
#include "core/share/weft-html-report.h"
#include "core/sql/weft-sql.h"

static gboolean
run_report (WeftCli *cli, GError **error)
{
  g_autoptr (WeftBookmarks) store = weft_cli_open_bookmarks (cli);
  g_autoptr (WeftBookmarkList) bookmarks = weft_bookmarks_get_list (store);
  const char *path = cli->arguments.output;
  g_autoptr (WeftOutput) output = NULL;
  WeftProgress progress;

  if (path != NULL
      && (!weft_extension_check (path, NULL) || weft_table_format_for_path (path) != WEFT_TABLE_TEXT
          || weft_sql_is_database_path (path)))
    return weft_cli_refuse (error, _ ("A report is an HTML page; end its name in .html"));
  output = weft_output_open (path, error);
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
