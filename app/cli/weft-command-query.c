#include <glib/gi18n.h>

#include "core/sql/weft-sql.h"
#include "weft-cli-analysis.h"
#include "weft-commands.h"

static gboolean
run_query (WeftCli *cli, GError **error)
{
  return weft_cli_ask (cli, weft_topic_query, cli->arguments.statement, error);
}

const WeftCommand weft_command_query = {
  .name = "query",
  .summary = N_ ("Answer a question in SQL"),
  .details =
      N_ ("The statement comes before the trace. Its tables are events, threads, states, spans,\n"
          "bookmarks, and one for each event type with a column for each field. percentile(x, p)\n"
          "gives the nearest rank. The options narrow every table.\n"
          "\n"
          "  weft-cli query 'select cpu, count(*) from sched_switch group by cpu' TRACE\n"
          "  weft-cli query 'pragma table_xinfo(sched_switch)' TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_FILTER | WEFT_COMMAND_LIMIT | WEFT_COMMAND_SYMBOLS
           | WEFT_COMMAND_STATEMENT,
  .run = run_query,
};
