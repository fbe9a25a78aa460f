#include "core/analysis/tracks/weft-spans.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/tracks/weft-span-names.h"
#include "core/analysis/tracks/weft-span-pairs.h"
#include "core/filter/weft-field-path.h"
#include "core/filter/weft-filter.h"
#include "core/rules/weft-datum.h"

struct _WeftSpans
{
  WeftTracks *tracks; /* which count the references */
  char *name;
  const char *title;
  WeftSpanPairs *pairs;
  WeftSpanNames *names; /* of a built-in kind */
  gboolean is_block_io;

  /* Of a kind that the user defined. */
  char *parts[WEFT_N_SPAN_PARTS];
  WeftFilter *begin;
  WeftFilter *end;
  WeftFieldPath *key;
  WeftFieldPath *label;
};

static const struct
{
  const char *name;
  const char *title;
} builtins[] = {
  { WEFT_SPANS_FUNCTIONS, N_ ("Functions") },
  { WEFT_SPANS_CALLBACKS, N_ ("ROS 2 Callbacks") },
  { WEFT_SPANS_BLOCK_IO, N_ ("Block I/O") },
};

static void
free_spans (gpointer data)
{
  WeftSpans *self = data;

  weft_span_pairs_free (self->pairs);
  g_clear_pointer (&self->names, weft_span_names_free);
  g_clear_pointer (&self->begin, weft_filter_unref);
  g_clear_pointer (&self->end, weft_filter_unref);
  g_clear_pointer (&self->key, weft_field_path_free);
  g_clear_pointer (&self->label, weft_field_path_free);
  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    g_free (self->parts[i]);
  g_free (self->name);
  g_free (self);
}

static WeftSpans *
new_spans (WeftIndex *index, const char *name, const WeftPassFuncs *funcs, gboolean nested)
{
  WeftSpans *self = g_new0 (WeftSpans, 1);

  self->tracks = weft_tracks_new (index, funcs, self, free_spans);
  self->title = self->name = g_strdup (name);
  self->pairs = weft_span_pairs_new (nested);
  return self;
}

static guint32
find_name (WeftSpans *self, const WeftMark *mark)
{
  if (self->names == NULL)
    return weft_tracks_intern (self->tracks, mark->length > 0 ? mark->text : self->name);
  return (self->is_block_io ? weft_span_names_for_disk
                            : weft_span_names_for_code) (self->names, self->tracks, mark);
}

static void
fold_mark (const WeftRecord *record, gpointer data)
{
  const WeftMark *mark = weft_record_data (record);
  WeftSpans *self = data;

  if (mark->kind == WEFT_MARK_BEGIN)
    weft_span_pairs_begin (self->pairs, self->tracks, record->order, mark, find_name (self, mark));
  else if (mark->kind == WEFT_MARK_END || mark->kind == WEFT_MARK_END_INNERMOST)
    weft_span_pairs_end (self->pairs, self->tracks, record->order, mark);
  else
    weft_span_names_learn (self->names, mark);
}

static gpointer
probe_builtin (const WeftSource *source, const WeftEventClass *class, gpointer data)
{
  return weft_span_probe_new (((WeftSpans *) data)->name, source, class);
}

static void
resolve_names (gpointer data)
{
  WeftSpans *self = data;

  weft_span_names_resolve (self->names, self->tracks);
}

WeftSpans *
weft_spans_new_builtin (WeftIndex *index, const char *name, const char *const *symbol_paths)
{
  static const WeftPassFuncs funcs = {
    .probe = probe_builtin, .map = weft_span_probe_map, .fold = fold_mark, .finish = resolve_names
  };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);

  for (guint i = 0; i < G_N_ELEMENTS (builtins); i++)
    if (g_str_equal (name, builtins[i].name))
      {
        gboolean is_block_io = g_str_equal (name, WEFT_SPANS_BLOCK_IO);
        WeftSpans *self = new_spans (index, name, &funcs, !is_block_io);

        self->title = _ (builtins[i].title);
        self->is_block_io = is_block_io;
        self->names = weft_span_names_new (g_str_equal (name, WEFT_SPANS_FUNCTIONS)
                                               ? weft_symbols_new (trace, symbol_paths)
                                               : NULL);
        return self;
      }
  return NULL;
}

static gpointer
probe_defined (const WeftSource *source, const WeftEventClass *class, gpointer data)
{
  WeftSpans *self = data;

  return self->key == NULL || weft_field_path_fits (self->key, class) ? g_malloc (1) : NULL;
}

static gboolean
wants_defined (const WeftStream *stream, gpointer data)
{
  WeftSpans *self = data;

  return weft_filter_wants_stream (self->begin, stream)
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
map_defined (WeftScanJob *job,
             const WeftEvent *event,
             gconstpointer probe,
             WeftInspector *inspector,
             gpointer data)
{
  WeftSpans *self = data;
  gboolean ends = weft_filter_matches (self->end, inspector, event),
           begins = weft_filter_matches (self->begin, inspector, event);
  WeftDatum key;

  if (!begins && !ends)
    return;

  key = read_datum (self->key, inspector, event);
  if (self->key != NULL && key.kind == WEFT_DATUM_NONE)
    return;
  if (ends)
    weft_mark_emit (job, event, inspector, WEFT_MARK_END, NULL, 0)->key = weft_datum_hash (key);
  if (begins)
    {
      g_autoptr (GString) label = g_string_new (NULL);

      weft_datum_append (read_datum (self->label, inspector, event), label);
      weft_mark_emit (job, event, inspector, WEFT_MARK_BEGIN, label->str, label->len)->key =
          weft_datum_hash (key);
    }
}

static gboolean
compile_field (const WeftTrace *trace, const char *text, WeftFieldPath **path, GError **error)
{
  return text == NULL
         || ((*path = weft_field_path_parse (text, error)) != NULL
             && weft_field_path_check (*path, text, trace, error));
}

WeftSpans *
weft_spans_new_defined (WeftIndex *index, const WeftSpanDefinition *definition, GError **error)
{
  static const WeftPassFuncs funcs = {
    .probe = probe_defined, .wants_stream = wants_defined, .map = map_defined, .fold = fold_mark
  };
  g_autoptr (WeftSpans) self =
      new_spans (index, definition->name, &funcs, definition->parts[WEFT_SPAN_KEY] == NULL);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  WeftSpanPart failed;

  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    self->parts[i] = g_strdup (definition->parts[i]);

  if ((self->begin = weft_filter_new (trace, definition->parts[WEFT_SPAN_BEGIN], NULL, error))
      == NULL)
    failed = WEFT_SPAN_BEGIN;
  else if ((self->end = weft_filter_new (trace, definition->parts[WEFT_SPAN_END], NULL, error))
           == NULL)
    failed = WEFT_SPAN_END;
  else if (!compile_field (trace, definition->parts[WEFT_SPAN_KEY], &self->key, error))
    failed = WEFT_SPAN_KEY;
  else if (!compile_field (trace, definition->parts[WEFT_SPAN_LABEL], &self->label, error))
    failed = WEFT_SPAN_LABEL;
  else
    return g_steal_pointer (&self);

  if (definition->file != NULL)
    g_prefix_error (error, "%s:%u: ", definition->file, definition->lines[failed]);
  else
    g_prefix_error (error, "%s: ", weft_span_part_name (failed));
  return NULL;
}

WeftSpans *
weft_spans_new_like (WeftIndex *index,
                     const WeftSpans *model,
                     const char *const *symbol_paths,
                     GError **error)
{
  WeftSpanDefinition definition = { model->name };

  if (model->begin == NULL)
    return weft_spans_new_builtin (index, model->name, symbol_paths);
  memcpy (definition.parts, model->parts, sizeof definition.parts);
  return weft_spans_new_defined (index, &definition, error);
}

GPtrArray *
weft_spans_list (WeftIndex *index,
                 const WeftRules *rules,
                 const char *const *symbol_paths,
                 GError **error)
{
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_spans_unref);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);

  for (guint i = 0; i < G_N_ELEMENTS (builtins); i++)
    if (weft_span_probes_apply (builtins[i].name, trace))
      g_ptr_array_add (list, weft_spans_new_builtin (index, builtins[i].name, symbol_paths));
  for (guint i = 0; rules != NULL && i < rules->spans->len; i++)
    {
      WeftSpans *spans = weft_spans_new_defined (
          index, &g_array_index (rules->spans, WeftSpanDefinition, i), error);

      if (spans == NULL)
        return NULL;
      g_ptr_array_add (list, spans);
    }
  return g_steal_pointer (&list);
}

WeftSpans *
weft_spans_ref (WeftSpans *self)
{
  weft_tracks_ref (self->tracks);
  return self;
}

void
weft_spans_unref (WeftSpans *self)
{
  weft_tracks_unref (self->tracks);
}

const char *
weft_spans_get_name (const WeftSpans *self)
{
  return self->name;
}

const char *
weft_spans_get_title (const WeftSpans *self)
{
  return self->title;
}

WeftTracks *
weft_spans_get_tracks (const WeftSpans *self)
{
  return self->tracks;
}
