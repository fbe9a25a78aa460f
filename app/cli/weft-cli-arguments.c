/* The options that commands share, as far as they can be judged without a trace. */
#include "weft-cli.h"

#include <glib/gi18n.h>

#include "core/base/weft-error.h"
#include "core/base/weft-extension.h"
#include "core/sql/weft-sql.h"
#include "weft-console.h"

#define MAX_JOBS 1024

gboolean
weft_cli_refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (WEFT_ERROR, WEFT_ERROR_USAGE, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
weft_cli_parse_number (const char *option,
                       const char *text,
                       gint64 least,
                       gint64 most,
                       gint64 *number,
                       GError **error)
{
  gboolean is_hex = g_ascii_strncasecmp (text, "0x", 2) == 0;
  g_autofree char *bounds =
      g_strdup_printf ("%" G_GINT64_FORMAT "..%" G_GINT64_FORMAT, least, most);
  guint64 read;

  /* An id that is an address may need all 64 bits. */
  if (g_ascii_string_to_unsigned (text + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, G_MAXUINT64, &read,
                                  NULL)
      && (*number = (gint64) read) >= least && *number <= most)
    return TRUE;
  if (most == G_MAXINT64)
    return weft_cli_refuse (error, _ ("%s takes a whole number that is not negative, not “%s”"),
                            option, text);
  return weft_cli_refuse (error, _ ("%s takes a number within %s, not “%s”"), option, bounds, text);
}

#define TEXT(name, letter, member, help, placeholder)                                              \
  {                                                                                                \
    name, letter, 0, G_OPTION_ARG_FILENAME, &given->member, help, placeholder                      \
  }
#define FLAG(name, letter, member, help)                                                           \
  {                                                                                                \
    name, letter, 0, G_OPTION_ARG_NONE, &given->member, help, NULL                                 \
  }

static void
add_shared_options (GArray *entries, WeftArguments *given, WeftCommandFlags flags)
{
  const struct
  {
    WeftCommandFlags needs;
    GOptionEntry entry;
  } options[] = {
    { WEFT_COMMAND_TID, TEXT ("tid", 0, tid, N_ ("The thread with this id"), "N") },
    { WEFT_COMMAND_PLACE, TEXT ("cpu", 0, cpu, N_ ("Only what happened on this CPU"), "N") },
    { WEFT_COMMAND_PLACE,
      TEXT ("host", 0, host, N_ ("Only what happened on this host"), N_ ("NAME")) },
    { WEFT_COMMAND_AT, TEXT ("at", 0, at, N_ ("At this time"), "T") },
    { WEFT_COMMAND_LIMIT, TEXT ("limit", 'n', limit, N_ ("Stop after this many rows"), "N") },
    { WEFT_COMMAND_FOLLOWS,
      FLAG ("follow", 'f', follow, N_ ("Go on as the trace grows, until Ctrl+C")) },
    { 0, TEXT ("from", 0, from, N_ ("Start at this time"), "T") },
    { 0, TEXT ("to", 0, to, N_ ("End at this time, which is included"), "T") },
    { 0, TEXT ("filter", 0, filter, N_ ("Only the events that match"), "EXPR") },
    { 0, TEXT ("fail-if", 0, fail_if, N_ ("Exit with 4 if a row matches, as in “max_ns > 1ms”"),
               "EXPR") },
    { 0, TEXT ("format", 0, format, N_ ("Text by default; with -o, by the file’s extension"),
               flags & WEFT_COMMAND_FOLDS ? "text|csv|jsonl|xlsx|folded" : "text|csv|jsonl|xlsx") },
    { 0, TEXT ("output", 'o', output, N_ ("Write to a file, which is replaced only on success"),
               N_ ("FILE")) },
    { 0, FLAG ("raw", 0, raw, N_ ("In CSV, put no ' before text that looks like a formula")) },
    { 0,
      { "offset", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->offsets,
        N_ ("Shift one trace in time"), N_ ("TRACE=DURATION") } },
    { 0,
      FLAG ("sync", 0, sync, N_ ("Align the hosts’ clocks by their TCP segments, and keep that")) },
    { 0, TEXT ("metadata", 0, metadata,
               N_ ("Read TRACE as a stream: a pipe, a device, or - for standard input"),
               N_ ("FILE")) },
    { 0, TEXT ("save", 0, save, N_ ("Keep what a relay or a stream sent, as a CTF trace"),
               N_ ("FOLDER")) },
    { 0, TEXT ("rules", 0, rules, N_ ("State rules and spans, instead of info/states.rules"),
               N_ ("FILE")) },
    { WEFT_COMMAND_SYMBOLS,
      { "symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->symbols,
        N_ ("Name functions from a program, a listing from nm, kallsyms, or a folder of these"),
        N_ ("PATH") } },
    { 0,
      TEXT ("jobs", 'j', jobs, N_ ("Threads to work on; one for each processor by default"), "N") },
    { 0, FLAG ("no-cache", 0, no_cache, N_ ("Neither read nor keep a cached index")) },
    { 0,
      { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->traces, NULL,
        flags & WEFT_COMMAND_STATEMENT ? N_ ("SQL TRACE…") : N_ ("TRACE…") } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    if ((options[i].needs & ~flags) == 0)
      g_array_append_val (entries, options[i].entry);
}

/* Whether `word` starts with a short option, or is a long one, that a value follows. */
static gboolean
takes_value (const GOptionEntry *entries, const char *word)
{
  for (; word[0] == '-' && word[1] != '\0' && entries->long_name != NULL; entries++)
    if (word[1] == '-' ? g_str_equal (word + 2, entries->long_name)
                       : word[1] == entries->short_name)
      return entries->arg != G_OPTION_ARG_NONE;
  return FALSE;
}

/* As in the text of a saved query: "-- what it counts", and further lines. */
static gboolean
starts_with_comment (const char *word)
{
  return g_str_has_prefix (word, "--") && strchr (word, '\n') != NULL
         && word[strcspn (word, "= \n")] != '=';
}

/* GLib does not take "-j1" for "-j 1", as getopt() does. It would take a statement that starts with
 * a comment for an option, so that goes to `statement`, if there is one to be had. */
static GStrv
detach_values (char **argv, const GOptionEntry *entries, char **statement)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (; *argv != NULL && !g_str_equal (*argv, "--"); argv++)
    {
      const char *word = *argv;
      gboolean has_value = takes_value (entries, word);

      if (statement != NULL && *statement == NULL && starts_with_comment (word))
        *statement = g_strdup (word);
      else if (has_value && word[1] != '-' && word[2] != '\0')
        g_strv_builder_add_many (words, (char[]){ '-', word[1], '\0' }, word + 2, NULL);
      else
        g_strv_builder_add_many (words, word, has_value && argv[1] != NULL ? *++argv : NULL, NULL);
    }
  g_strv_builder_addv (words, (const char **) argv);
  return g_strv_builder_end (words);
}

static gboolean
read_numbers (WeftCli *self, GError **error)
{
  const WeftArguments *given = &self->arguments;
  gint64 jobs = 0, limit = -1;

  if ((given->jobs != NULL
       && !weft_cli_parse_number ("--jobs", given->jobs, 0, MAX_JOBS, &jobs, error))
      || (given->limit != NULL
          && !weft_cli_parse_number ("--limit", given->limit, 0, G_MAXINT64, &limit, error))
      || (given->tid != NULL
          && !weft_cli_parse_number ("--tid", given->tid, G_MININT64, G_MAXINT64, &self->tid,
                                     error)))
    return FALSE;
  self->jobs = jobs;
  self->limit = limit;
  return TRUE;
}

static gboolean
choose_format (WeftCli *self, GError **error)
{
  WeftArguments *given = &self->arguments;

  if ((self->command->flags & WEFT_COMMAND_FOLDS) && given->format == NULL && given->output != NULL
      && g_str_has_suffix (given->output, ".folded"))
    given->format = g_strdup ("folded");
  self->style.raw = given->raw;
  self->style.format =
      given->output != NULL ? weft_table_format_for_path (given->output) : WEFT_TABLE_TEXT;
  if ((self->command->flags & WEFT_COMMAND_FOLDS) && g_strcmp0 (given->format, "folded") == 0)
    self->style.format = WEFT_TABLE_TEXT;
  else if (given->format != NULL
           && !weft_table_format_from_name (given->format, &self->style.format))
    return weft_cli_refuse (error, _ ("--format takes text, csv, jsonl or xlsx, not “%s”"),
                            given->format);

  if (given->format == NULL && given->output != NULL && self->style.format == WEFT_TABLE_TEXT
      && !weft_extension_check (given->output, error))
    return FALSE;
  if (given->format == NULL && weft_sql_is_database_path (given->output)
      && !(self->command->flags & WEFT_COMMAND_DATABASE))
    return weft_cli_refuse (error, _ ("Only “export” writes a database"));
  return TRUE;
}

static gboolean
check_arguments (WeftCli *self, GError **error)
{
  const WeftArguments *given = &self->arguments;
  const WeftCommand *command = self->command;

  if (given->traces == NULL || given->traces[0] == NULL)
    return weft_cli_refuse (error, _ ("Name a trace; see “weft-cli %s --help”"), command->name);
  if (given->metadata == NULL && g_strv_contains ((const char *const *) given->traces, "-"))
    return weft_cli_refuse (error, _ ("To read standard input, give --metadata FILE"));
  if (given->save != NULL && given->metadata == NULL && !weft_live_is_url (given->traces[0]))
    return weft_cli_refuse (
        error, _ ("--save is for a net:// URL, or a stream that is read with --metadata"));

  if (!(command->flags & WEFT_COMMAND_OWN_OUTPUT) && !choose_format (self, error))
    return FALSE;
  if ((command->flags & WEFT_COMMAND_OWN_OUTPUT) && (given->format ?: given->fail_if) != NULL)
    return weft_cli_refuse (error, _ ("“%s” writes no table, and takes no %s"), command->name,
                            given->format != NULL ? "--format" : "--fail-if");

  if (given->filter != NULL && !(command->flags & WEFT_COMMAND_FILTER))
    weft_console_warn (_ ("%s has no effect on “%s”"), "--filter", command->name);
  if ((given->from != NULL || given->to != NULL) && !(command->flags & WEFT_COMMAND_RANGE))
    weft_console_warn (_ ("%s has no effect on “%s”"), given->from != NULL ? "--from" : "--to",
                       command->name);
  return read_numbers (self, error);
}

static void
take_statement (WeftArguments *given)
{
  given->statement = given->traces[0];
  memmove (given->traces, given->traces + 1, g_strv_length (given->traces) * sizeof (char *));
}

gboolean
weft_cli_parse (WeftCli *self, char **argv, GError **error)
{
  const WeftCommand *command = self->command;
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GError) mistake = NULL;
  g_autoptr (GArray) entries = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));
  g_auto (GStrv) copy = NULL;
  char **statement = command->flags & WEFT_COMMAND_STATEMENT ? &self->arguments.statement : NULL;

  g_option_context_set_translation_domain (context, GETTEXT_PACKAGE);
  g_option_context_set_summary (context, command->summary);
  g_option_context_set_description (context, command->details);
  for (const GOptionEntry *own = command->options; own != NULL && own->long_name != NULL; own++)
    g_array_append_vals (entries, own, 1);
  add_shared_options (entries, &self->arguments, command->flags);
  g_option_context_add_main_entries (context, (GOptionEntry *) entries->data, GETTEXT_PACKAGE);
  copy = detach_values (argv, (GOptionEntry *) entries->data, statement);
  if (!g_option_context_parse_strv (context, &copy, &mistake))
    return weft_cli_refuse (error, _ ("%s; see “weft-cli %s --help”"), mistake->message,
                            command->name);
  if (statement != NULL && *statement == NULL && self->arguments.traces != NULL)
    take_statement (&self->arguments);
  return check_arguments (self, error);
}
