#include "weft-commands.h"

#include <glib/gi18n.h>

#include "core/base/weft-limits.h"
#include "core/base/weft-text.h"

#include "core/bookmarks/weft-bookmark-event.h"
#include "core/bookmarks/weft-bookmark-table.h"
#include "core/filter/weft-filter-text.h"
#include "weft-console.h"

#define BOOKMARK_FLAGS (WEFT_COMMAND_SCOPE | WEFT_COMMAND_AT)

static char *name, *note, *color, *event;
static char *new_name, *new_note, *new_color, *new_time, *new_tid, *new_cpu;

#define TEXT(option, variable, help, placeholder)                                                  \
  {                                                                                                \
    option, 0, 0, G_OPTION_ARG_FILENAME, &(variable), help, placeholder                            \
  }

/* "edit" has them all, and the others only the last few. */
#define N_EDIT_OPTIONS 6
static const GOptionEntry options[] = {
  TEXT ("set-name", new_name, N_ ("Its new name"), "S"),
  TEXT ("set-note", new_note, N_ ("Its new note"), "S"),
  TEXT ("set-color", new_color, N_ ("Its new colour, or nothing for the usual one"), "S"),
  TEXT ("set-time", new_time, N_ ("Its new time or range"), "T[..T]"),
  TEXT ("set-tid", new_tid, N_ ("Its new thread, or nothing for none"), "N"),
  TEXT ("set-cpu", new_cpu, N_ ("Its new CPU, or nothing for none"), "N"),
  TEXT ("name", name, N_ ("The bookmark’s name"), "S"),
  TEXT ("note", note, N_ ("Its note"), "S"),
  TEXT ("color", color, N_ ("Its colour: a name such as red, or #rrggbb"), "S"),
  TEXT ("event", event, N_ ("The name of the event that it is attached to"), "S"),
  G_OPTION_ENTRY_NULL,
};

/* Of the first trace of --host; or 0. */
static guint64
identify_host (const WeftCli *cli)
{
  for (guint i = 0; i < cli->trace->sources->len; i++)
    if (weft_trace_source (cli->trace, i)->machine == cli->scope.machine)
      return weft_trace_source (cli->trace, i)->identity;
  return 0;
}

/* What the options say; NULL or -1 where they say nothing. */
static gboolean
read_bookmark (WeftCli *cli, WeftBookmark *wanted, GError **error)
{
  const WeftArguments *given = &cli->arguments;
  const WeftLaneKey *cpu = weft_scope_get_cpu (&cli->scope);

  if (cli->live != NULL)
    return weft_cli_refuse (error,
                            _ ("Bookmarks are kept beside a trace on disk; use --save first"));
  if (given->fail_if != NULL && cli->command != &weft_command_bookmark_list)
    return weft_cli_refuse (error, _ ("--fail-if needs a table, and “%s” has written none"),
                            cli->command->name);
  if (given->at != NULL && (given->from != NULL || given->to != NULL))
    return weft_cli_refuse (error, _ ("Give either --at, or --from and --to"));

  *wanted = (WeftBookmark){
    .name = name,
    .note = note,
    .range = given->at != NULL ? (WeftRange){ cli->at, cli->at } : cli->scope.range,
    .cpu = cpu != NULL ? (int) cpu->id : -1,
    .tid = given->tid != NULL ? cli->tid : -1,
    .color = color,
    .event = event,
    .source = identify_host (cli),
  };
  return TRUE;
}

WeftBookmarks *
weft_cli_open_bookmarks (WeftCli *cli)
{
  WeftBookmarks *bookmarks = weft_bookmarks_open (cli->trace, WEFT_BOOKMARKS_DEFAULT);
  g_autoptr (WeftBookmarkList) list = weft_bookmarks_get_list (bookmarks);

  for (guint i = 0; list->warnings[i] != NULL; i++)
    weft_console_warn ("%s", list->warnings[i]);
  return bookmarks;
}

static gboolean
matches (const WeftCli *cli, const WeftBookmark *bookmark, const WeftBookmark *wanted)
{
  const WeftSource *source = weft_trace_find_source (cli->trace, bookmark->source);

  return (wanted->source == 0 || (source != NULL ? source->machine : 0) == cli->scope.machine)
         && (wanted->color == NULL || g_strcmp0 (bookmark->color, wanted->color) == 0)
         && (wanted->event == NULL || g_strcmp0 (bookmark->event, wanted->event) == 0)
         && (wanted->name == NULL || g_str_equal (bookmark->name, wanted->name))
         && (wanted->note == NULL || g_str_equal (bookmark->note, wanted->note))
         && (wanted->cpu == -1 || bookmark->cpu == wanted->cpu)
         && (wanted->tid == -1 || bookmark->tid == wanted->tid)
         && weft_range_overlaps (bookmark->range, wanted->range);
}

static gboolean
run_list (WeftCli *cli, GError **error)
{
  g_autoptr (WeftBookmarks) bookmarks = weft_cli_open_bookmarks (cli);
  g_autoptr (WeftBookmarkList) list = weft_bookmarks_get_list (bookmarks);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (WeftBookmark));
  WeftBookmark wanted;

  if (!read_bookmark (cli, &wanted, error))
    return FALSE;
  for (guint i = 0; i < list->length; i++)
    if (matches (cli, &list->items[i], &wanted))
      g_array_append_val (rows, list->items[i]);
  return weft_bookmark_table_write ((const WeftBookmark *) rows->data, rows->len, cli->output,
                                    cli->style, error);
}

const WeftCommand weft_command_bookmark_list = {
  .name = "bookmark list",
  .summary = N_ ("List a trace’s bookmarks"),
  .details = N_ ("The options narrow the list.\n"),
  .flags = BOOKMARK_FLAGS,
  .options = options + N_EDIT_OPTIONS,
  .run = run_list,
};

/* To the first event of its name from its time on, on its thread, CPU and host. */
static gboolean
attach (WeftCli *cli, WeftBookmark *bookmark, GError **error)
{
  g_autoptr (WeftRowList) rows = NULL;
  g_autoptr (WeftRowPage) page = NULL;
  WeftEventId anchor = weft_event_id_at (bookmark->range.begin);

  if (cli->arguments.at == NULL)
    return weft_cli_refuse (error, _ ("--event needs --at"));
  g_free (cli->arguments.filter);
  cli->arguments.filter = weft_filter_clause_for_text ("event", event, -1);
  if (!weft_cli_compile_filter (cli, error)
      || (weft_inspector_needs_index (cli->index) && !weft_cli_build_index (cli, error)))
    return FALSE;

  rows = weft_row_list_new (cli->index, cli->scope.filter);
  if ((page = weft_row_list_fetch (rows, &anchor, 0, 1, cli->cancellable, error)) == NULL)
    return FALSE;
  if (page->rows->len == 0)
    return weft_cli_refuse (error, _ ("There is no event “%s” from that time on"), event);
  weft_bookmark_attach (bookmark, &g_array_index (page->rows, WeftRow, 0));
  return TRUE;
}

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
  if (event != NULL && !attach (cli, &bookmark, error))
    return FALSE;
  bookmark.name = valid_name;
  bookmark.note = valid_note;
  bookmarks = weft_cli_open_bookmarks (cli);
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
      N_ ("  weft-cli bookmark add --name 'Late cycle' --from +1.9s --to +1.92s --cpu 1 TRACE\n"
          "  weft-cli bookmark add --event sched_waking --at +1.9s TRACE\n"),
  .flags = BOOKMARK_FLAGS | WEFT_COMMAND_EVENTS,
  .options = options + N_EDIT_OPTIONS,
  .run = run_add,
};

/* Merely touching the times that were given is not enough to lose a note. */
static gboolean
is_meant (const WeftCli *cli, const WeftBookmark *bookmark, const WeftBookmark *wanted)
{
  return bookmark->range.begin >= wanted->range.begin
         && (cli->arguments.at != NULL || bookmark->range.end <= wanted->range.end)
         && matches (cli, bookmark, wanted);
}

/* Leaves `id` alone without `text`. */
static gboolean
change_id (const char *option, const char *text, gint64 most, gint64 *id, GError **error)
{
  if (text != NULL && *text == '\0')
    *id = -1;
  return text == NULL || *text == '\0' || weft_cli_parse_number (option, text, 0, most, id, error);
}

static gboolean
change (WeftCli *cli, WeftBookmark *bookmark, GError **error)
{
  gint64 cpu = bookmark->cpu;

  if ((new_time != NULL
       && !weft_range_parse (new_time, weft_trace_time_base (cli->trace), &bookmark->range, error))
      || !change_id ("--set-tid", new_tid, G_MAXINT64, &bookmark->tid, error)
      || !change_id ("--set-cpu", new_cpu, WEFT_MAX_CPUS, &cpu, error))
    return FALSE;
  bookmark->cpu = (int) cpu;
  bookmark->name = new_name ?: bookmark->name;
  bookmark->note = new_note ?: bookmark->note;
  if (new_color != NULL)
    bookmark->color = *new_color != '\0' ? new_color : NULL;
  if (new_time != NULL)
    bookmark->event = NULL;
  return TRUE;
}

static gboolean
run_edit (WeftCli *cli, GError **error)
{
  g_autoptr (WeftBookmarks) bookmarks = weft_cli_open_bookmarks (cli);
  g_autoptr (WeftBookmarkList) list = weft_bookmarks_get_list (bookmarks);
  WeftBookmark wanted, bookmark;
  guint n_found = 0;

  if (!read_bookmark (cli, &wanted, error))
    return FALSE;
  if ((new_name ?: new_note ?: new_color ?: new_time ?: new_tid ?: new_cpu) == NULL)
    return weft_cli_refuse (error, _ ("Say what to change, as with --set-note"));
  for (guint i = 0; i < list->length; i++)
    if (is_meant (cli, &list->items[i], &wanted) && n_found++ == 0)
      bookmark = list->items[i];
  if (n_found != 1)
    return weft_cli_refuse (error, "%s",
                            n_found == 0
                                ? _ ("No bookmark matches; “weft-cli bookmark list” shows them")
                                : _ ("Several bookmarks match; choose one with --name or --at"));
  return change (cli, &bookmark, error) && weft_bookmarks_update (bookmarks, &bookmark, error);
}

const WeftCommand weft_command_bookmark_edit = {
  .name = "bookmark edit",
  .summary = N_ ("Change the one bookmark that matches"),
  .details = N_ ("  weft-cli bookmark edit --name 'Late cycle' --set-color red TRACE\n"),
  .flags = BOOKMARK_FLAGS,
  .options = options,
  .run = run_edit,
};

static gboolean
run_remove (WeftCli *cli, GError **error)
{
  const WeftArguments *given = &cli->arguments;
  g_autoptr (WeftBookmarks) bookmarks = weft_cli_open_bookmarks (cli);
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
      if (!is_meant (cli, bookmark, &wanted))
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
  .options = options + N_EDIT_OPTIONS,
  .run = run_remove,
};
