/* Sorts a text's lines into events, stacks, losses, comments and what does not belong there. */
#include <fnmatch.h>
#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-text-file.h"
#include "core/formats/ftrace/weft-ftrace-graph.h"
#include "core/formats/ftrace/weft-ftrace-spool.h"

#define BLOCK_BYTES WEFT_MIB
#define MAX_STACK_BYTES 65536
#define COUNTS_COMMENT "# entries-in-buffer/entries-written: "

typedef struct
{
  WeftLoader *loader;
  WeftFile *file;
  WeftFtraceSpool *spool;
  WeftFtraceBody body;
  WeftFtraceGraph graph;
  GHashTable *thread_names;
  gboolean is_in_stack;
  GString *stack; /* NULL if its event is not there */
  guint64 offset;
  guint64 n_lines;
  guint64 n_events;
  gboolean is_count;
  guint64 first_foreign_line;
  guint n_foreign_lines;
  guint64 n_foreign_bytes;
} Reader;

static void
reader_clear (Reader *self)
{
  g_clear_pointer (&self->spool, weft_ftrace_spool_free);
  g_string_free (self->body.shape, TRUE);
  g_string_free (self->body.values, TRUE);
  weft_ftrace_graph_clear (&self->graph);
  g_hash_table_unref (self->thread_names);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

/* The column has the last name that the thread had, whenever the event was. */
static void
note_name (Reader *self, const WeftFtraceLine *line)
{
  gpointer key = GINT_TO_POINTER (line->tid);

  /* The first line may have lost its start. */
  if (self->n_lines > 1 && line->tid > 0 && *line->comm != '\0' && strcmp (line->comm, "<...>") != 0
      && !g_hash_table_contains (self->thread_names, key))
    g_hash_table_insert (self->thread_names, key, g_strdup (line->comm));
}

static gboolean
read_stack_start (Reader *self, const WeftFtraceLine *line)
{
  gboolean is_user = g_str_has_suffix (line->body, "<user stack trace>");

  self->is_in_stack = is_user || strcmp (line->body, "<stack trace>") == 0
                      || (g_str_has_prefix (line->body, "kernel_stack:")
                          && strstr (line->body, "<stack trace") != NULL);
  if (self->is_in_stack)
    self->stack = weft_ftrace_spool_start_stack (
        self->spool, line, is_user ? WEFT_FTRACE_USER_STACK : WEFT_FTRACE_KERNEL_STACK);
  return self->is_in_stack;
}

/* "=> schedule", perhaps with an offset, a module or an address after the name. */
static void
read_frame (Reader *self, const char *frame)
{
  frame += strspn (frame, " ");
  if (self->stack != NULL && self->stack->len < MAX_STACK_BYTES)
    g_string_append_c (g_string_append_len (self->stack, frame, (gssize) strcspn (frame, " +")),
                       '\n');
}

static gboolean
add_event (Reader *self, const WeftFtraceLine *line, const char *body)
{
  if (!weft_ftrace_body_parse (body, &self->body)
      || !weft_ftrace_spool_add_event (self->spool, line, &self->body, self->offset))
    {
      weft_ftrace_spool_add_loss (self->spool, line->instance, line->cpu, 1);
      return FALSE;
    }

  note_name (self, line);
  self->is_count |= line->is_count;
  self->n_events++;
  return TRUE;
}

static gboolean
add_call (Reader *self, const WeftFtraceLine *line, const char *edge, WeftFtraceCall call)
{
  g_autofree char *body =
      g_strdup_printf ("funcgraph_%s: func=%s depth=%u", edge, call.name, call.depth);

  return add_event (self, line, body);
}

/* function_graph does not say which of its comments are markers. Events have fields. */
static gboolean
add_comment (Reader *self, const WeftFtraceLine *line)
{
  g_autofree char *marker = g_strconcat ("tracing_mark_write: ", line->body, NULL);
  gboolean is_event = weft_ftrace_body_parse (line->body, &self->body)
                      && !g_str_has_suffix (self->body.shape->str, " text");

  return add_event (self, line, is_event ? line->body : marker);
}

static gboolean
read_event (Reader *self, WeftFtraceLine *line)
{
  WeftFtraceCall call = weft_ftrace_graph_read (&self->graph, line);
  gboolean is_added;

  switch (call.kind)
    {
    case WEFT_FTRACE_CALL_ENTRY:
      return add_call (self, line, "entry", call);
    case WEFT_FTRACE_CALL_EXIT:
      return add_call (self, line, "exit", call);
    case WEFT_FTRACE_CALL_LEAF:
      is_added = add_call (self, line, "entry", call);
      line->time = weft_time_clamp ((__int128) line->time + call.duration);
      return is_added && add_call (self, line, "exit", call);
    default:
      if (line->is_graph) /* Arrows mark an interrupt. */
        return strstr (line->body, "==========") != NULL;
      if (line->is_comment)
        return add_comment (self, line);
      return read_stack_start (self, line) || add_event (self, line, line->body);
    }
}

/* "CPU:1 [LOST 5 EVENTS]" or "CPU:1 [5 EVENTS DROPPED]", perhaps without the number. */
static gboolean
read_loss (Reader *self, char *text)
{
  char *start = strstr (text, "CPU:"), *rest;
  guint64 cpu = start != NULL ? g_ascii_strtoull (start + strlen ("CPU:"), &rest, 10) : G_MAXUINT64;

  if (cpu >= WEFT_MAX_CPUS || !g_str_has_prefix (rest, " [") || strstr (rest, "EVENTS") == NULL)
    return FALSE;

  text[MIN (strcspn (text, ": "), (gsize) (start - text))] = '\0';
  weft_ftrace_graph_forget (&self->graph);
  weft_ftrace_spool_add_loss (
      self->spool, text, (int) cpu,
      (guint32) g_ascii_strtoull (rest + strcspn (rest, G_CSET_DIGITS), NULL, 10));
  return TRUE;
}

/* The header counts the events that newer ones have overwritten. */
static void
read_comment (Reader *self, const char *text)
{
  const char *counts = g_str_has_prefix (text, COUNTS_COMMENT)  ? text + strlen (COUNTS_COMMENT) - 1
                       : g_str_has_prefix (text, "# latency: ") ? strchr (text + 1, '#')
                                                                : NULL;
  guint64 n_kept, n_written;
  char *rest;

  if (counts == NULL)
    return;

  n_kept = g_ascii_strtoull (counts + 1, &rest, 10);
  n_written = *rest == '/' ? g_ascii_strtoull (rest + 1, NULL, 10) : 0;
  if (n_written <= n_kept)
    return;

  weft_ftrace_spool_note_overwriting (self->spool);
  weft_diagnostics_add (self->loader->diagnostics, WEFT_DIAGNOSTIC_LOST_EVENTS,
                        WEFT_PLACE (self->file->name, (gint64) self->offset), n_written - n_kept,
                        _ ("the tracer discarded events"));
}

/* The tools' own headings, and function_graph's between threads. */
static gboolean
is_heading (const char *text)
{
  static const char *const patterns[] = {
    "", "#*", "cpus=*", "version = *", "CPU * is empty", "----------*", "*)*-* => *-*"
  };

  for (guint i = 0; i < G_N_ELEMENTS (patterns); i++)
    if (fnmatch (patterns[i], text, 0) == 0)
      return TRUE;
  return FALSE;
}

/* Returns FALSE if the line is foreign. */
static gboolean
read_line (Reader *self, char *text)
{
  WeftFtraceLine line;

  g_strchomp (text += strspn (text, "> \t"));
  if (self->is_in_stack && g_str_has_prefix (text, "=>"))
    {
      read_frame (self, text + 2);
      return TRUE;
    }

  self->is_in_stack &= *text == '\0';
  if (weft_ftrace_line_parse (text, &line))
    return read_event (self, &line);

  read_comment (self, text);
  return is_heading (text) || read_loss (self, text);
}

/* `text` has a byte to spare after `length`. */
static void
read_lines (Reader *self, char *text, gsize length)
{
  for (char *end = text + length, *stop; text < end; text = stop + 1)
    {
      if ((stop = memchr (text, '\n', end - text)) == NULL)
        stop = end;
      *stop = '\0';
      self->n_lines++;
      if (!read_line (self, text))
        {
          if (self->n_foreign_lines++ == 0)
            self->first_foreign_line = self->n_lines;
          self->n_foreign_bytes += stop - text + (stop < end);
        }
      self->offset += stop - text + 1;
    }
}

/* A text of this size has been through no editor, and is read as it is. */
static void
read_large_file (Reader *self)
{
  g_autofree char *block = g_malloc (BLOCK_BYTES + 1);
  gsize length;

  while ((length = weft_file_read (self->file, self->offset, block, BLOCK_BYTES)) > 0
         && !g_cancellable_is_cancelled (self->loader->cancellable))
    {
      const char *last = length == BLOCK_BYTES ? memrchr (block, '\n', length) : NULL;

      read_lines (self, block, last != NULL ? (gsize) (last + 1 - block) : length);
    }
}

static gboolean
read_file (Reader *self, GError **error)
{
  g_autoptr (GString) text = NULL;

  if (self->file->size > WEFT_MAX_METADATA_BYTES)
    read_large_file (self);
  else if ((text = weft_text_file_read (self->file->path, self->file->name, error)) != NULL)
    read_lines (self, text->str, text->len);
  else
    return FALSE;

  if (self->n_events == 0)
    g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_UNSUPPORTED,
                         _ ("no line has a thread, a CPU, a time and an event; function_graph "
                            "needs the options funcgraph-abstime and funcgraph-proc"));
  return self->n_events > 0;
}

static void
report (const Reader *self)
{
  g_autofree char *place =
      g_strdup_printf ("%s:%" G_GUINT64_FORMAT, self->file->name, self->first_foreign_line);

  if (self->n_foreign_lines > 0)
    weft_diagnostics_add (self->loader->diagnostics, WEFT_DIAGNOSTIC_JUNK, WEFT_PLACE (place, -1),
                          self->n_foreign_bytes,
                          g_dngettext (GETTEXT_PACKAGE, "%u line is not an event",
                                       "%u lines are not events", self->n_foreign_lines),
                          self->n_foreign_lines);
  if (self->is_count)
    weft_diagnostics_add (
        self->loader->diagnostics, WEFT_DIAGNOSTIC_CLOCKS, WEFT_PLACE (self->file->name, -1), 0,
        _ ("the clock has no known rate, so each count is shown as a nanosecond"));
}

static gboolean
load_file (WeftLoader *loader, WeftFile *file, GError **error)
{
  g_auto (Reader) self = { loader, file, weft_ftrace_spool_new (loader, file, error),
                           .body = { g_string_new (NULL), g_string_new (NULL) },
                           .thread_names = g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  WeftSource *source;

  weft_ftrace_graph_init (&self.graph);
  if (self.spool == NULL || !read_file (&self, error)
      || (source = weft_ftrace_spool_finish (g_steal_pointer (&self.spool), error)) == NULL)
    return FALSE;

  source->thread_names = g_hash_table_ref (self.thread_names);
  report (&self);
  return TRUE;
}

static gboolean
probe_file (const char *head, gsize length)
{
  g_autoptr (GString) text = weft_text_decode (head, length);
  WeftFtraceLine line;

  /* A tar file or a program may have such lines too, among its zeros. */
  if (strlen (text->str) < text->len / 2)
    return FALSE;

  for (char *rest = text->str, *one; (one = strsep (&rest, "\n")) != NULL;)
    if (g_str_has_prefix (one, "# tracer: ") || weft_ftrace_line_parse (one, &line))
      return TRUE;
  return FALSE;
}

static void
load (WeftLoader *loader, GPtrArray *paths)
{
  weft_ftrace_load_files (loader, paths, load_file);
}

const WeftFormat weft_ftrace_text_format = { .probe_file = probe_file, .load = load };
