#include "core/analysis/tracks/weft-spans.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/tracks/weft-span-names.h"
#include "core/analysis/tracks/weft-span-pairs.h"
#include "core/filter/weft-field-path.h"
#include "core/filter/weft-filter.h"
#include "core/rules/weft-datum.h"

typedef struct
{
  const char *name;
  const char *title;
  const char *to_record;
} Builtin;

struct _WeftSpans
{
  WeftTracks tracks;
  char *name;
  WeftSpanPairs *pairs;

  /* Of a built-in kind. */
  const Builtin *builtin;
  WeftSpanNames *names;
  gboolean is_block_io;

  /* Of a kind that the user defined. */
  char *parts[WEFT_N_SPAN_PARTS];
  WeftFilter *begin;
  WeftFilter *end;
  WeftFieldPath *key;
  WeftFieldPath *label;
};

static const Builtin builtins[] = {
  { WEFT_SPANS_FUNCTIONS, N_ ("Functions"), "-u 'lttng_ust_cyg_profile*'" },
  { WEFT_SPANS_CALLBACKS, N_ ("ROS 2 Callbacks"), "-u 'ros2:*'" },
  { WEFT_SPANS_BLOCK_IO, N_ ("Block I/O"), "-k block_rq_issue,block_rq_complete" },
};

static gpointer
probe (WeftProducer *producer, const WeftSource *source, const WeftEventClass *class)
{
  const WeftSpans *self = (WeftSpans *) producer;

  if (self->builtin != NULL)
    return weft_span_probe_new (self->name, source, class);
  return self->key == NULL || weft_field_path_fits (self->key, class) ? g_malloc (1) : NULL;
}

static gboolean
wants_stream (WeftProducer *producer, const WeftStream *stream)
{
  const WeftSpans *self = (WeftSpans *) producer;

  return self->builtin != NULL || weft_filter_wants_stream (self->begin, stream)
         || weft_filter_wants_stream (self->end, stream);
}

static WeftDatum
read_datum (const WeftFieldPath *path, WeftInspector *inspector, const WeftEvent *event)
{
  return weft_datum_from_value (
      path != NULL ? weft_field_path_resolve (path, weft_inspector_get_fields (inspector, event))
                   : NULL);
}

/* An event that matches both filters ends one span and begins the next. */
static void
map_defined (WeftWorker *worker, const WeftEvent *event)
{
  const WeftSpans *self = (WeftSpans *) worker->producer;
  WeftInspector *inspector = worker->inspector;
  gboolean ends = weft_filter_matches (self->end, inspector, event),
           begins = weft_filter_matches (self->begin, inspector, event);
  WeftDatum key;

  if (!begins && !ends)
    return;

  key = read_datum (self->key, inspector, event);
  if (self->key != NULL && key.kind == WEFT_DATUM_NONE)
    return;
  if (ends)
    weft_mark_emit (worker, event, WEFT_MARK_END, NULL, 0)->key = weft_datum_hash (key);
  if (begins)
    {
      g_autoptr (GString) label = g_string_new (NULL);

      weft_datum_append (read_datum (self->label, inspector, event), label);
      weft_mark_emit (worker, event, WEFT_MARK_BEGIN, label->str, label->len)->key =
          weft_datum_hash (key);
    }
}

static void
map (WeftWorker *worker, const WeftEvent *event, gconstpointer data)
{
  if (((WeftSpans *) worker->producer)->builtin != NULL)
    weft_span_probe_map (worker, event, data);
  else
    map_defined (worker, event);
}

static guint32
find_name (WeftSpans *self, const WeftMark *mark)
{
  if (self->builtin == NULL)
    return weft_tracks_intern (&self->tracks, mark->length > 0 ? mark->text : self->name);
  return (self->is_block_io ? weft_span_names_for_disk
                            : weft_span_names_for_code) (self->names, &self->tracks, mark);
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  WeftSpans *self = (WeftSpans *) producer;

  for (guint i = 0; i < n_records; i++)
    {
      const WeftMark *mark = weft_record_data (records[i]);

      if (mark->kind == WEFT_MARK_BEGIN)
        weft_span_pairs_begin (self->pairs, &self->tracks, records[i]->order, mark,
                               find_name (self, mark));
      else if (mark->kind == WEFT_MARK_END || mark->kind == WEFT_MARK_END_INNERMOST)
        weft_span_pairs_end (self->pairs, &self->tracks, records[i]->order, mark);
      else
        weft_span_names_learn (self->names, mark);
    }
}

static void
pack (WeftProducer *producer, GByteArray *out)
{
  weft_tracks_pack (producer, out);
  weft_span_names_pack (((WeftSpans *) producer)->names, out);
}

static void
unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  weft_tracks_unpack (producer, in, trace);
  weft_span_names_unpack (((WeftSpans *) producer)->names, in);
}

static void
finish (WeftProducer *producer)
{
  weft_span_names_resolve (((WeftSpans *) producer)->names, (WeftTracks *) producer);
}

static void
free_spans (WeftProducer *producer)
{
  WeftSpans *self = (WeftSpans *) producer;

  weft_tracks_clear (&self->tracks);
  weft_span_pairs_free (self->pairs);
  weft_span_names_free (self->names);
  g_clear_pointer (&self->begin, weft_filter_unref);
  g_clear_pointer (&self->end, weft_filter_unref);
  g_clear_pointer (&self->key, weft_field_path_free);
  g_clear_pointer (&self->label, weft_field_path_free);
  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    g_free (self->parts[i]);
  g_free (self->name);
}

static const WeftProducerClass spans_class = { .name = "spans",
                                               .version = 1,
                                               .probe = probe,
                                               .wants_stream = wants_stream,
                                               .map = map,
                                               .fold = fold,
                                               .pack = pack,
                                               .unpack = unpack,
                                               .finish = finish,
                                               .free = free_spans };

static WeftSpans *
new_spans (const char *name, gboolean nested)
{
  WeftSpans *self = g_new0 (WeftSpans, 1);

  self->tracks.producer.class = &spans_class;
  weft_tracks_init (&self->tracks);
  self->name = g_strdup (name);
  self->pairs = weft_span_pairs_new (nested);
  self->names = weft_span_names_new (g_str_equal (name, WEFT_SPANS_FUNCTIONS));
  return self;
}

static WeftSpans *
add_spans (WeftIndex *index, WeftSpans *self)
{
  WeftProducer *producer = &self->tracks.producer;
  GString *key = g_string_new (self->name);

  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    g_string_append_printf (key, "\n%s", self->parts[i] != NULL ? self->parts[i] : "");
  producer->key = g_string_free (key, FALSE);
  producer->needs =
      weft_inspector_needs_index (index)
              || (self->builtin == NULL
                  && (weft_filter_needs_index (self->begin) || weft_filter_needs_index (self->end)))
          ? WEFT_NEEDS_ALL_STATES
          : WEFT_NEEDS_EARLIER_STATES;
  return weft_index_add_producer (index, producer);
}

static WeftSpans *
get_builtin (WeftIndex *index, const Builtin *builtin)
{
  gboolean is_block_io = g_str_equal (builtin->name, WEFT_SPANS_BLOCK_IO);
  WeftSpans *self = new_spans (builtin->name, !is_block_io);

  self->builtin = builtin;
  self->is_block_io = is_block_io;
  return add_spans (index, self);
}

static gboolean
compile_field (const WeftTrace *trace, const char *text, WeftFieldPath **path, GError **error)
{
  return text == NULL
         || ((*path = weft_field_path_parse (text, error)) != NULL
             && weft_field_path_check (*path, text, trace, error));
}

WeftSpans *
weft_spans_define (WeftIndex *index, const WeftSpanDefinition *definition, GError **error)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (definition != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  const char *const *parts = definition->parts;
  WeftSpans *self = new_spans (definition->name, parts[WEFT_SPAN_KEY] == NULL);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  WeftSpanPart failed;

  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    self->parts[i] = g_strdup (parts[i]);
  if ((self->begin = weft_filter_new (trace, parts[WEFT_SPAN_BEGIN], NULL, error)) == NULL)
    failed = WEFT_SPAN_BEGIN;
  else if ((self->end = weft_filter_new (trace, parts[WEFT_SPAN_END], NULL, error)) == NULL)
    failed = WEFT_SPAN_END;
  else if (!compile_field (trace, parts[WEFT_SPAN_KEY], &self->key, error))
    failed = WEFT_SPAN_KEY;
  else if (!compile_field (trace, parts[WEFT_SPAN_LABEL], &self->label, error))
    failed = WEFT_SPAN_LABEL;
  else
    return add_spans (index, self);

  if (definition->file != NULL)
    g_prefix_error (error, "%s:%u: ", definition->file, definition->lines[failed]);
  else
    g_prefix_error (error, "%s: ", weft_span_part_name (failed));
  free_spans (&self->tracks.producer);
  g_free (self);
  return NULL;
}

WeftSpans *
weft_spans_get_like (WeftIndex *index, const WeftSpans *model, GError **error)
{
  WeftSpanDefinition definition = { model->name };

  if (model->builtin != NULL)
    return get_builtin (index, model->builtin);
  memcpy (definition.parts, model->parts, sizeof definition.parts);
  return weft_spans_define (index, &definition, error);
}

GPtrArray *
weft_spans_list (WeftIndex *index, GError **error)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  const WeftRules *rules = weft_index_get_rules (index);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (GPtrArray) all = NULL;
  GPtrArray *list = g_ptr_array_new ();

  for (guint i = 0; i < G_N_ELEMENTS (builtins); i++)
    if (weft_span_probes_apply (builtins[i].name, trace))
      g_ptr_array_add (list, get_builtin (index, &builtins[i]));
  for (guint i = 0; rules != NULL && i < rules->spans->len; i++)
    weft_spans_define (index, &g_array_index (rules->spans, WeftSpanDefinition, i),
                       error != NULL && *error == NULL ? error : NULL);

  all = weft_index_list_producers (index, &spans_class);
  for (guint i = 0; i < all->len; i++)
    if (((WeftSpans *) all->pdata[i])->builtin == NULL)
      g_ptr_array_add (list, all->pdata[i]);
  return list;
}

WeftSpans *
weft_spans_find (WeftIndex *index, const char *name)
{
  g_autoptr (GPtrArray) list = NULL;

  g_return_val_if_fail (index != NULL, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (builtins); i++)
    if (g_str_equal (builtins[i].name, name))
      return get_builtin (index, &builtins[i]);

  list = weft_spans_list (index, NULL);
  for (guint i = 0; i < list->len; i++)
    if (g_str_equal (((WeftSpans *) list->pdata[i])->name, name))
      return list->pdata[i];
  return NULL;
}

const char *
weft_spans_get_name (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->name;
}

const char *
weft_spans_get_title (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->builtin != NULL ? _ (self->builtin->title) : self->name;
}

const char *
weft_spans_get_events_to_record (const WeftSpans *self)
{
  return self->builtin != NULL ? self->builtin->to_record : NULL;
}

WeftTracks *
weft_spans_get_tracks (WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return &self->tracks;
}

void
weft_spans_add_notes (WeftSpans *self, WeftReport *report)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (report != NULL);

  report->to_record = weft_spans_get_events_to_record (self);
}
