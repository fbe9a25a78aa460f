#include "core/analysis/tracks/weft-span-probes.h"

#include "core/analysis/resources/weft-disks.h"
#include "core/analysis/resources/weft-probing.h"
#include "core/analysis/tracks/weft-markers.h"
#include "core/index/weft-code-map.h"
#include "core/rules/weft-datum.h"

#define MAX_TEXT_BYTES 4096
#define MAX_INSTANT_BYTES 200
#define NO_PROCESS ((WeftPidField){ .otherwise = -1 })

/* One meaning of an event class. A probe is an array of these. */
typedef struct
{
  const WeftSpanKind *spans;
  WeftMarkKind kind;
  gboolean is_last;
  WeftField key, value, text, status;
  WeftField tid, scope, rwbs, n_sectors;
  WeftPidField pid;
  WeftDatum stem; /* what the names of a pair of events have in common */
} Meaning;

static const char *const suffixes[][2] = {
  { "_entry", "_exit" },
  { "_enter", "_exit" },
  { "_begin", "_end" },
  { ".begin", ".end" },
};

static void
add_meanings (GArray *meanings,
              const WeftSpanKind *kind,
              const WeftMarkSource *table,
              const WeftSource *source,
              const WeftEventClass *class)
{
  for (const WeftMarkSource *row = table; row != NULL && row->event != NULL; row++)
    if (strcmp (row->event, class->name) == 0)
      {
        gboolean is_request = kind->naming == WEFT_NAMING_DISK;
        Meaning meaning = {
          .spans = kind,
          .kind = row->kind,
          .key = weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, row->key),
          .value = weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, row->value),
          .text = weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, row->text),
          .status = weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, row->status),
          .tid =
              weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, is_request ? "tid" : NULL),
          .pid = is_request ? NO_PROCESS : weft_pid_field_find (source, class),
          .scope = weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, "namespace"),
          .rwbs = weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, "rwbs"),
          .n_sectors = weft_find_any_field (source, class, WEFT_FIELD_SCOPE_ANY, "nr_sector"),
        };

        if ((row->key == NULL || meaning.key.type != NULL)
            && (row->value == NULL || meaning.value.type != NULL)
            && (row->kind != WEFT_MARK_MARKER || meaning.text.type != NULL))
          g_array_append_val (meanings, meaning);
      }
}

/* The names of a source's events, but for those that a table has a meaning for. */
static GHashTable *
list_free_names (const WeftSource *source)
{
  GHashTable *names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < source->schema->event_classes->len; i++)
    g_hash_table_add (names,
                      (char *) ((WeftEventClass *) source->schema->event_classes->pdata[i])->name);
  for (const WeftSpanKind *kind = weft_span_kinds; kind->name != NULL; kind++)
    for (const WeftMarkSource *row = kind->events; row != NULL && row->event != NULL; row++)
      g_hash_table_remove (names, row->event);
  return names;
}

static void
add_half_of_pair (GArray *meanings, const WeftSpanKind *kind, GHashTable *names, const char *name)
{
  for (guint i = 0; i < 2 * G_N_ELEMENTS (suffixes) && meanings->len == 0; i++)
    if (g_str_has_suffix (name, suffixes[i / 2][i % 2]))
      {
        int length = (int) (strlen (name) - strlen (suffixes[i / 2][i % 2]));
        g_autofree char *other =
            g_strdup_printf ("%.*s%s", length, name, suffixes[i / 2][!(i % 2)]);
        Meaning meaning = { kind, i % 2 == 0 ? WEFT_MARK_BEGIN : WEFT_MARK_END, .pid = NO_PROCESS,
                            .stem = { WEFT_DATUM_TEXT, 0, name, length } };

        if (length > 0 && g_hash_table_contains (names, other))
          g_array_append_val (meanings, meaning);
      }
}

static gboolean
may_begin (WeftMarkKind kind)
{
  return kind == WEFT_MARK_BEGIN || kind == WEFT_MARK_MARKER || kind == WEFT_MARK_TICK
         || kind == WEFT_MARK_PUBLISH || kind == WEFT_MARK_TAKE || kind == WEFT_MARK_PEND;
}

GPtrArray *
weft_span_probes_new (const WeftSpanKind *kind, const WeftSource *source)
{
  g_autoptr (GPtrArray) probes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) names = kind->events == NULL ? list_free_names (source) : NULL;
  g_autoptr (GArray) meanings = g_array_new (FALSE, FALSE, sizeof (Meaning));
  gboolean begins = FALSE;

  for (guint i = 0; i < source->schema->event_classes->len; i++)
    {
      const WeftEventClass *class = g_ptr_array_index (source->schema->event_classes, i);

      if (names != NULL)
        add_half_of_pair (meanings, kind, names, class->name);
      add_meanings (meanings, kind, kind->events, source, class);
      add_meanings (meanings, kind, kind->names, source, class);
      if (meanings->len > 0)
        {
          begins |= may_begin (g_array_index (meanings, Meaning, 0).kind);
          g_array_index (meanings, Meaning, meanings->len - 1).is_last = TRUE;
        }
      g_ptr_array_add (probes, g_memdup2 (meanings->data, meanings->len * sizeof (Meaning)));
      g_array_set_size (meanings, 0);
    }
  return begins ? g_steal_pointer (&probes) : NULL;
}

gboolean
weft_source_is_linux (const WeftSource *source)
{
  static const char *const telling[] = { "sched_switch", "sched:sched_switch", "funcgraph_entry",
                                         NULL };

  for (guint i = 0; i < source->schema->event_classes->len; i++)
    if (g_strv_contains (telling,
                         ((WeftEventClass *) source->schema->event_classes->pdata[i])->name))
      return TRUE;
  return g_strcmp0 (weft_schema_get_env (source->schema, "domain"), "kernel") == 0;
}

/* Finding the thread may cost a second reading of the stream. */
static WeftMark *
emit (WeftWorker *worker,
      const WeftEvent *event,
      WeftMarkKind kind,
      gboolean wants_thread,
      const char *text,
      gsize length)
{
  const WeftRunner *runner =
      wants_thread ? weft_inspector_get_nameless_runner (worker->inspector, event) : NULL;
  gsize kept = text != NULL ? MIN (length, MAX_TEXT_BYTES) : 0;
  WeftMark *mark = weft_scan_job_emit (worker->job, sizeof *mark + kept + 1);

  *mark = (WeftMark){ runner != NULL ? weft_runner_get_id (runner) : -1,
                      -1,
                      .machine = event->stream->source->machine,
                      .stream = event->stream->index,
                      .cpu = weft_inspector_get_cpu (worker->inspector, event),
                      .length = kept,
                      .kind = kind };
  if (kept > 0)
    memcpy (mark->text, text, kept);
  mark->text[kept] = '\0';
  return mark;
}

WeftMark *
weft_mark_emit (WeftWorker *worker,
                const WeftEvent *event,
                WeftMarkKind kind,
                const char *text,
                gsize length)
{
  return emit (worker, event, kind, kind < WEFT_MARK_INTERRUPT, text, length);
}

static WeftDatum
read_text (const WeftEvent *event, const WeftField *field)
{
  WeftDatum text = { WEFT_DATUM_TEXT };

  text.text = field->type != NULL ? weft_event_read_text (event, field, &text.length) : NULL;
  return text.text != NULL ? text : (WeftDatum){ WEFT_DATUM_TEXT };
}

static WeftDatum
read_node_name (const WeftEvent *event, const Meaning *meaning, GString *name)
{
  weft_datum_append (read_text (event, &meaning->scope), name);
  if (!g_str_has_suffix (name->str, "/"))
    g_string_append_c (name, '/');
  weft_datum_append (read_text (event, &meaning->text), name);
  return (WeftDatum){ WEFT_DATUM_TEXT, 0, name->str, name->len };
}

/* Tells a read from a write of the same sector, and either from the completion without data that
 * follows a flush. */
static guint64
read_operation (const WeftEvent *event, const Meaning *meaning)
{
  return (guint8) weft_disk_read_operation (event, &meaning->rwbs) << 1
         | (weft_read_integer_or (event, &meaning->n_sectors, 1) == 0);
}

static void
map_request (WeftWorker *worker, const WeftEvent *event, const Meaning *meaning)
{
  WeftMark *mark = emit (worker, event, meaning->kind,
                         meaning->kind == WEFT_MARK_BEGIN && meaning->tid.type == NULL, NULL, 0);
  guint64 sector = weft_read_integer_or (event, &meaning->key, 0);

  mark->tid = weft_read_integer_or (event, &meaning->tid, mark->tid);
  /* A flush is issued at sector 0, and completes at sector -1. */
  mark->key = sector != G_MAXUINT64 ? sector : 0;
  mark->value = (guint32) weft_read_integer_or (event, &meaning->value, 0)
                | read_operation (event, meaning) << 32;
}

static void
map_marker (WeftWorker *worker, const WeftEvent *event, const Meaning *meaning)
{
  WeftDatum line = read_text (event, &meaning->text);
  WeftMarker marker = weft_marker_parse (line.text, line.length);

  if (meaning->spans->flags & WEFT_SPAN_KIND_INSTANT)
    {
      if (marker.kind == WEFT_MARKER_OTHER)
        weft_mark_emit (worker, event, WEFT_MARK_INSTANT, marker.name,
                        MIN (marker.length, MAX_INSTANT_BYTES));
    }
  else if (marker.kind == WEFT_MARKER_BEGIN)
    weft_mark_emit (worker, event, WEFT_MARK_BEGIN, marker.name, marker.length);
  else if (marker.kind == WEFT_MARKER_END)
    weft_mark_emit (worker, event, WEFT_MARK_END_INNERMOST, NULL, 0);
}

/* A key that is text, as the kernel prints a function, is its own name. */
static void
map_fields (WeftWorker *worker, const WeftEvent *event, const Meaning *meaning)
{
  WeftDatum key = meaning->stem.text != NULL ? meaning->stem : read_text (event, &meaning->key);
  gboolean has_failed = weft_read_integer_or (event, &meaning->status, 0) != 0;
  g_autoptr (GString) made = NULL;
  WeftDatum text;
  WeftMark *mark;

  if (has_failed && meaning->kind != WEFT_MARK_END_ATTEMPT && meaning->kind != WEFT_MARK_GET)
    return;

  if (meaning->kind == WEFT_MARK_NODE_NAME)
    text = read_node_name (event, meaning, made = g_string_new (NULL));
  else
    text = key.text != NULL ? key : read_text (event, &meaning->text);

  mark = weft_mark_emit (worker, event, meaning->kind, text.text, text.length);
  mark->pid = weft_pid_field_read (&meaning->pid, event);
  mark->key = key.text != NULL ? weft_datum_hash (key)
                               : (guint64) weft_read_integer_or (event, &meaning->key, 0);
  mark->value = weft_read_integer_or (event, &meaning->value, 0);
  mark->has_failed = has_failed;
  mark->is_named = key.text != NULL;
}

void
weft_span_probe_map (WeftWorker *worker, const WeftEvent *event, gconstpointer data)
{
  const Meaning *meaning = data;

  do
    if (meaning->kind == WEFT_MARK_MARKER)
      map_marker (worker, event, meaning);
    else if (meaning->spans->naming == WEFT_NAMING_DISK && meaning->kind != WEFT_MARK_DISK)
      map_request (worker, event, meaning);
    else
      map_fields (worker, event, meaning);
  while (!meaning++->is_last);
}
