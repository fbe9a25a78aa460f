#include "weft-commands.h"

#include <glib/gi18n.h>

#include "core/share/weft-cut.h"
#include "weft-console.h"

static gboolean
run_cut (WeftCli *cli, GError **error)
{
  g_autoptr (WeftBookmarks) store = weft_cli_open_bookmarks (cli);
  g_autoptr (WeftBookmarkList) bookmarks = weft_bookmarks_get_list (store);
  WeftCutOptions options = { cli->scope.range, cli->scope.filter, bookmarks, cli->diagnostics };
  const char *path = cli->arguments.output;
  WeftProgress progress;
  WeftCutResult result;

  if (path == NULL || g_str_equal (path, "-"))
    return weft_cli_refuse (error, _ ("“cut” needs -o with a new folder, or an archive such as "
                                      "cut.tar.gz"));
  if (weft_cut_needs_index (cli->index, &options) && !weft_cli_build_index (cli, error))
    return FALSE;

  progress = weft_cli_begin_work (cli, _ ("Cutting"));
  if (!weft_cut_write (cli->index, &options, path, &result, &progress, error))
    return FALSE;
  weft_console_end_progress ();
  if (result.lacks_states)
    weft_console_warn (_ ("the filter leaves out some of the scheduler’s events, so the cut has no "
                          "thread states"));
  return TRUE;
}

const WeftCommand weft_command_cut = {
  .name = "cut",
  .summary = N_ ("Save a part of a trace as a CTF 1.8 trace"),
  .details = N_ ("-o names a new folder, or an archive: .tar, .tar.gz, .tar.xz, .tar.zst or .zip.\n"
                 "The range’s bookmarks, the rules and the symbols go along.\n"
                 "\n"
                 "  weft-cli cut --from +1.9s --to +2s -o late-cycle.tar.gz TRACE\n"),
  .flags =
      WEFT_COMMAND_RANGE | WEFT_COMMAND_FILTER | WEFT_COMMAND_SYMBOLS | WEFT_COMMAND_OWN_OUTPUT,
  .run = run_cut,
};
