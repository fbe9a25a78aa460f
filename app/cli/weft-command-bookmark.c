#include "weft-commands.h"

#include <glib/gi18n.h>

#include "core/base/weft-limits.h"
#include "core/base/weft-text.h"
#include "core/bookmarks/weft-bookmarks.h"
#include "weft-console.h"

#define BOOKMARK_FLAGS (WEFT_COMMAND_RANGE | WEFT_COMMAND_AT | WEFT_COMMAND_TID)

static char *name, *note, *cpu;

static const GOptionEntry options[] = {
  { "name", 0, 0, G_OPTION_ARG_FILENAME, &name, N_ ("The bookmark’s name"), "S" },
  { "note", 0, 0, G_OPTION_ARG_FILENAME, &note, N_ ("Its note"), "S" },
  { "cpu", 0, 0, G_OPTION_ARG_FILENAME, &cpu, N_ ("The CPU that it is about"), "N" },
  G_OPTION_ENTRY_NULL,
};

/* What the options say; NULL or -1 where they say nothing. */
static gboolean
read_bookmark (WeftCli *cli, WeftBookmark *wanted, GError **error)
{
  const WeftArguments *given = &cli->arguments;
  gint64 number = -1;

  if (cli->live != NULL)
    return weft_cli_refuse (error,
                            _ ("Bookmarks are kept beside a trace on disk; use --save first"));
  if (given->at != NULL && (given->from != NULL || given->to != NULL))
    return weft_cli_refuse (error, _ ("Give either --at, or --from and --to"));
  if (cpu != NULL && !weft_cli_parse_number ("--cpu", cpu, 0, WEFT_MAX_CPUS, &number, error))
    return FALSE;
  *wanted = (WeftBookmark){
    .name = name,
    .note = note,
    .range = given->at != NULL ? (WeftRange){ cli->at, cli->at } : cli->scope.range,
    .cpu = (int) number,
    .tid = given->tid != NULL ? cli->tid : -1,
  };
  return TRUE;
}

static WeftBookmarks *
open_bookmarks (WeftCli *cli)
{
  WeftBookmarks *bookmarks = weft_bookmarks_open (cli->trace, WEFT_BOOKMARKS_DEFAULT);
  g_autoptr (WeftBookmarkList) list = weft_bookmarks_get_list (bookmarks);

  for (guint i = 0; list->warnings[i] != NULL; i++)
    weft_console_warn ("%s", list->warnings[i]);
  return bookmarks;
}

static gboolean
matches (const WeftBookmark *bookmark, const WeftBookmark *wanted)
{
  return (wanted->name == NULL || g_str_equal (bookmark->name, wanted->name))
         && (wanted->note == NULL || g_str_equal (bookmark->note, wanted->note))
         && (wanted->cpu == -1 || bookmark->cpu == wanted->cpu)
         && (wanted->tid == -1 || bookmark->tid == wanted->tid)
         && weft_range_overlaps (bookmark->range, wanted->range);
}

static gboolean
run_list (WeftCli *cli, GError **error)
{
  static const WeftColumn columns[] = { { "name" },   { "note" }, { "start_ns" },
                                        { "end_ns" }, { "cpu" },  { NULL } };
  g_autoptr (WeftBookmarks) bookmarks = open_bookmarks (cli);
  g_autoptr (WeftBookmarkList) list = weft_bookmarks_get_list (bookmarks);
  g_autoptr (WeftTable) table = NULL;
  WeftBookmark wanted;

  if (!read_bookmark (cli, &wanted, error))
    return FALSE;
  table = weft_table_new (cli->output, columns, cli->style);
  for (const WeftBookmark *bookmark = list->items; bookmark < list->items + list->length;
       bookmark++)
    {
      if (!matches (bookmark, &wanted))
        continue;
      weft_table_add_text (table, bookmark->name);
      weft_table_add_text (table, bookmark->note);
      weft_table_add_time (table, bookmark->range.begin);
      weft_table_add_time (table, bookmark->range.end);
      weft_table_add_id (table, bookmark->cpu, FALSE);
    }
  return weft_table_finish (table, error);
}

const WeftCommand weft_command_bookmark_list = {
  .name = "bookmark list",
  .summary = N_ ("List a trace’s bookmarks"),
  .details = N_ ("The options narrow the list.\n"),
  .flags = BOOKMARK_FLAGS,
  .options = options,
  .run = run_list,
};

static gboolean
run_add (WeftCli *cli, GError **error)
{
  const WeftArguments *given = &cli->arguments;
  g_autofree char *valid_name = weft_text_valid (name != NULL ? name : "", -1);
  g_autofree char *valid_note = weft_text_valid (note != NULL ? note : "", -1);
  g_autoptr (WeftBookmarks) bookmarks = NULL;
  g_autoptr (WeftBookmarkList) list = NULL;
  WeftBookmark bookmark;

  if (!read_bookmark (cli, &bookmark, error))
    return FALSE;
  if (given->at == NULL && (given->from == NULL || given->to == NULL))
    return weft_cli_refuse (error, _ ("Give either --at, or --from and --to"));
  bookmark.name = valid_name;
  bookmark.note = valid_note;
  bookmarks = open_bookmarks (cli);
  if (weft_bookmarks_add (bookmarks, &bookmark, error) == 0)
    return FALSE;

  list = weft_bookmarks_get_list (bookmarks);
  if (list->is_fallback)
    weft_console_warn (_ ("The bookmark cannot be kept beside the trace, and is in %s"),
                       list->path);
  if (!weft_range_overlaps (bookmark.range, cli->trace->range))
    weft_console_warn (_ ("The bookmark is outside the trace’s time range"));
  return TRUE;
}

const WeftCommand weft_command_bookmark_add = {
  .name = "bookmark add",
  .summary = N_ ("Add a bookmark at a time or on a range"),
  .details =
      N_ ("  weft-cli bookmark add --name 'Late cycle' --from +1.9s --to +1.92s --cpu 1 TRACE\n"),
  .flags = BOOKMARK_FLAGS,
  .options = options,
  .run = run_add,
};

static gboolean
run_remove (WeftCli *cli, GError **error)
{
  const WeftArguments *given = &cli->arguments;
  g_autoptr (WeftBookmarks) bookmarks = open_bookmarks (cli);
  g_autoptr (WeftBookmarkList) list = weft_bookmarks_get_list (bookmarks);
  WeftBookmark wanted;
  gboolean found = FALSE;

  if (!read_bookmark (cli, &wanted, error))
    return FALSE;
  if (name == NULL && note == NULL && given->at == NULL
      && (given->from == NULL || given->to == NULL))
    return weft_cli_refuse (error,
                            _ ("Say which bookmark to remove: --name, --at, or --from and --to"));

  for (const WeftBookmark *bookmark = list->items; bookmark < list->items + list->length;
       bookmark++)
    {
      /* Merely touching the times that were given is not enough to lose a note. */
      gboolean within = bookmark->range.begin >= wanted.range.begin
                        && (given->at != NULL || bookmark->range.end <= wanted.range.end);

      if (!within || !matches (bookmark, &wanted))
        continue;
      if (!weft_bookmarks_remove (bookmarks, bookmark->id, error))
        return FALSE;
      found = TRUE;
    }
  return found
         || weft_cli_refuse (error, _ ("No bookmark matches; “weft-cli bookmark list” shows them"));
}

const WeftCommand weft_command_bookmark_remove = {
  .name = "bookmark remove",
  .summary = N_ ("Remove the bookmarks that match"),
  .details =
      N_ ("A bookmark must match every option: it has that --name, starts --at that time, or lies\n"
          "within --from and --to.\n"),
  .flags = BOOKMARK_FLAGS,
  .options = options,
  .run = run_remove,
};
