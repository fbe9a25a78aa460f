#include "core/analysis/tracks/weft-spans.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/tracks/weft-span-cuts.h"
#include "core/analysis/tracks/weft-span-gives.h"
#include "core/analysis/tracks/weft-span-messages.h"
#include "core/analysis/tracks/weft-span-notes.h"
#include "core/base/weft-error.h"
#include "core/filter/weft-field-path.h"
#include "core/filter/weft-filter.h"
#include "core/rules/weft-datum.h"

struct _WeftSpans
{
  WeftTracks tracks;
  char *name;
  WeftSpanKind kind; /* it has no name if the user defined it */
  WeftSpanPairs *pairs;
  WeftSpanNames *names;
  WeftSpanMessages *messages;
  WeftSpanGives *gives;
  WeftSpanCuts *cuts;
  guint64 tallies[WEFT_N_TALLIES];

  /* Of the scan under way. */
  const WeftTrace *trace;
  GPtrArray *probes; /* by event type, until the pass takes them */

  /* Of a kind that the user defined. */
  char *parts[WEFT_N_SPAN_PARTS];
  WeftFilter *begin;
  WeftFilter *end;
  WeftFieldPath *fields[WEFT_N_SPAN_PARTS];
};

static gboolean
is_builtin (const WeftSpans *self)
{
  return self->kind.name != NULL;
}

static WeftSpanPart
get_end_key (const WeftSpans *self)
{
  return self->parts[WEFT_SPAN_END_KEY] != NULL ? WEFT_SPAN_END_KEY : WEFT_SPAN_KEY;
}

/* Like weft_span_probes_new(), but NULL only if no event has a part in the spans. */
static GPtrArray *
new_probes (const WeftSpans *self, const WeftSource *source)
{
  g_autoptr (GPtrArray) probes = NULL;
  gboolean has_any = FALSE;

  if (is_builtin (self))
    return weft_span_probes_new (&self->kind, source);

  probes = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < source->schema->event_classes->len; i++)
    {
      const WeftEventClass *class = g_ptr_array_index (source->schema->event_classes, i);
      gboolean is_wanted = weft_filter_wants_class (self->begin, source, class)
                           || weft_filter_wants_class (self->end, source, class);

      g_ptr_array_add (probes, is_wanted ? g_malloc (1) : NULL);
      has_any |= is_wanted;
    }
  return has_any ? g_steal_pointer (&probes) : NULL;
}

static void
begin_scan (WeftProducer *producer, const WeftTrace *trace, WeftRange range)
{
  WeftSpans *self = (WeftSpans *) producer;
  g_autoptr (GPtrArray) recordings = g_ptr_array_new ();

  self->trace = trace;
  g_ptr_array_set_size (self->probes, 0);
  g_ptr_array_set_size (self->probes, (int) trace->n_event_types);
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);
      g_autoptr (GPtrArray) probes = new_probes (self, source);

      for (guint j = 0; probes != NULL && j < probes->len; j++)
        self->probes->pdata[source->first_event_type + j] = g_steal_pointer (&probes->pdata[j]);
      if (probes != NULL)
        g_ptr_array_add (recordings, (gpointer) source);
    }
  weft_span_pairs_set_trace (self->pairs, trace);
  weft_span_cuts_add_pauses (self->cuts, trace, recordings, producer->frontier);
}

static gpointer
probe (WeftProducer *producer, const WeftSource *source, const WeftEventClass *class)
{
  return g_steal_pointer (
      &((WeftSpans *) producer)->probes->pdata[source->first_event_type + class->index]);
}

static gboolean
wants_stream (WeftProducer *producer, const WeftStream *stream)
{
  const WeftSpans *self = (WeftSpans *) producer;

  return is_builtin (self) || weft_filter_wants_stream (self->begin, stream)
         || weft_filter_wants_stream (self->end, stream);
}

/* FALSE if the definition has that part, and the event lacks the field. */
static gboolean
read_part (WeftWorker *worker, const WeftEvent *event, WeftSpanPart part, WeftDatum *datum)
{
  const WeftFieldPath *path = ((WeftSpans *) worker->producer)->fields[part];

  *datum = weft_datum_from_value (path != NULL ? weft_field_path_resolve (
                                      path, weft_inspector_get_fields (worker->inspector, event))
                                               : NULL);
  return path == NULL || datum->kind != WEFT_DATUM_NONE;
}

/* An event that matches both filters ends one span and begins the next. */
static void
map_defined (WeftWorker *worker, const WeftEvent *event)
{
  const WeftSpans *self = (WeftSpans *) worker->producer;
  WeftDatum key, label;

  if (weft_filter_matches (self->end, worker->inspector, event))
    {
      gboolean has_key = read_part (worker, event, get_end_key (self), &key);

      weft_mark_emit (worker, event, has_key ? WEFT_MARK_END : WEFT_MARK_KEYLESS, NULL, 0)->key =
          weft_datum_hash (key);
    }
  if (weft_filter_matches (self->begin, worker->inspector, event))
    {
      gboolean has_key = read_part (worker, event, WEFT_SPAN_KEY, &key);
      g_autoptr (GString) text = g_string_new (NULL);

      read_part (worker, event, WEFT_SPAN_LABEL, &label);
      weft_datum_append (label, text);
      weft_mark_emit (worker, event, has_key ? WEFT_MARK_BEGIN : WEFT_MARK_KEYLESS_BEGIN, text->str,
                      text->len)
          ->key = weft_datum_hash (key);
    }
}

static void
map (WeftWorker *worker, const WeftEvent *event, gconstpointer data)
{
  if (is_builtin ((WeftSpans *) worker->producer))
    weft_span_probe_map (worker, event, data);
  else
    map_defined (worker, event);
}

static guint32
find_name (WeftSpans *self, WeftTime time, const WeftMark *mark)
{
  if (self->kind.naming == WEFT_NAMING_TEXT || mark->is_named)
    return weft_tracks_intern (&self->tracks, mark->length > 0 ? mark->text : self->name);
  return weft_span_names_get (self->names, &self->tracks, time, mark);
}

static void
fold_mark (WeftSpans *self, WeftTime time, const WeftMark *mark)
{
  switch (mark->kind)
    {
    case WEFT_MARK_BEGIN:
      weft_span_pairs_begin (self->pairs, time, mark, find_name (self, time, mark));
      break;
    case WEFT_MARK_END:
    case WEFT_MARK_END_INNERMOST:
    case WEFT_MARK_END_ATTEMPT:
      weft_span_pairs_end (self->pairs, time, mark,
                           mark->has_failed ? find_name (self, time, mark) : 0);
      break;
    case WEFT_MARK_INSTANT:
      weft_span_pairs_add (self->pairs, (WeftRange){ time, time }, mark,
                           find_name (self, time, mark), NULL);
      break;
    case WEFT_MARK_TICK:
      if (weft_span_names_is_timer (self->names, mark))
        {
          weft_span_pairs_end (self->pairs, time, mark, 0);
          weft_span_pairs_begin (self->pairs, time, mark, find_name (self, time, mark));
        }
      else
        self->tallies[WEFT_TALLY_UNNAMED] += weft_span_names_find_label (self->names, mark) == NULL;
      break;
    case WEFT_MARK_PUBLISH:
    case WEFT_MARK_STAMP:
    case WEFT_MARK_TAKE:
    case WEFT_MARK_ENQUEUE:
    case WEFT_MARK_DEQUEUE:
    case WEFT_MARK_DELIVER:
      weft_span_messages_fold (self->messages, time, mark);
      break;
    case WEFT_MARK_PEND:
    case WEFT_MARK_GIVE:
    case WEFT_MARK_GET:
    case WEFT_MARK_INTERRUPT:
    case WEFT_MARK_RETURN:
      weft_span_gives_fold (self->gives, time, mark);
      break;
    case WEFT_MARK_ASK:
      weft_span_pairs_ask (self->pairs, time, mark);
      break;
    case WEFT_MARK_RETRY:
      weft_span_pairs_retry (self->pairs, mark);
      break;
    case WEFT_MARK_KEYLESS:
      self->tallies[WEFT_TALLY_KEYLESS]++;
      break;
    case WEFT_MARK_KEYLESS_BEGIN:
      self->tallies[WEFT_TALLY_KEYLESS_BEGIN]++;
      break;
    default:
      weft_span_names_learn (self->names, mark);
    }
}

static void
cut_before (WeftSpans *self, WeftTime now)
{
  WeftTime time;
  guint machine;

  while (weft_span_cuts_take (self->cuts, now, &time, &machine))
    {
      weft_span_pairs_cut (self->pairs, time, machine);
      weft_span_messages_cut (self->messages);
      weft_span_gives_cut (self->gives);
    }
}

/* A span that begins on another stream during the gap may have lost its end in it too. */
static void
fold_gap (WeftSpans *self, const WeftRecord *record)
{
  guint machine = weft_trace_stream (self->trace, record->stream)->source->machine;
  WeftTime until = *(const WeftTime *) weft_record_data (record);

  weft_span_cuts_add (self->cuts, record->order, machine);
  cut_before (self, record->order + 1);
  if (until > record->order)
    weft_span_cuts_add (self->cuts, until - 1, machine);
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  WeftSpans *self = (WeftSpans *) producer;

  for (guint i = 0; i < n_records; i++)
    {
      cut_before (self, records[i]->order);
      if (records[i]->kind == WEFT_RECORD_GAP)
        fold_gap (self, records[i]);
      else
        fold_mark (self, records[i]->order, weft_record_data (records[i]));
    }
}

static void
pack (WeftProducer *producer, GByteArray *out)
{
  WeftSpans *self = (WeftSpans *) producer;

  weft_tracks_pack (producer, out);
  weft_span_names_pack (self->names, out);
  for (guint i = 0; i < WEFT_N_TALLIES; i++)
    weft_pack_number (out, self->tallies[i]);
}

static void
unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  WeftSpans *self = (WeftSpans *) producer;

  weft_tracks_unpack (producer, in, trace);
  weft_span_names_unpack (self->names, in);
  for (guint i = 0; i < WEFT_N_TALLIES; i++)
    self->tallies[i] = weft_unpack_number (in);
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
  weft_span_messages_free (self->messages);
  weft_span_gives_free (self->gives);
  weft_span_pairs_free (self->pairs);
  weft_span_names_free (self->names);
  weft_span_cuts_free (self->cuts);
  g_ptr_array_unref (self->probes);
  g_clear_pointer (&self->begin, weft_filter_unref);
  g_clear_pointer (&self->end, weft_filter_unref);
  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    {
      g_clear_pointer (&self->fields[i], weft_field_path_free);
      g_free (self->parts[i]);
    }
  g_free (self->name);
}

static const WeftProducerClass spans_class = { .name = "spans",
                                               .version = 6,
                                               .wants_gaps = TRUE,
                                               .probe = probe,
                                               .wants_stream = wants_stream,
                                               .map = map,
                                               .begin_scan = begin_scan,
                                               .fold = fold,
                                               .pack = pack,
                                               .unpack = unpack,
                                               .finish = finish,
                                               .free = free_spans };

static WeftSpans *
new_spans (const char *name, WeftSpanKind kind)
{
  WeftSpans *self = g_new0 (WeftSpans, 1);

  self->tracks.producer.class = &spans_class;
  weft_tracks_init (&self->tracks);
  self->name = g_strdup (name);
  self->kind = kind;
  self->pairs = weft_span_pairs_new (&self->tracks, kind.pairing,
                                     kind.flags & WEFT_SPAN_KIND_NEEDS_THREAD, self->tallies);
  self->names = weft_span_names_new (kind.naming);
  self->messages = weft_span_messages_new (&self->tracks, self->pairs, self->names, self->tallies);
  self->gives = weft_span_gives_new (&self->tracks, self->pairs, self->names);
  self->cuts = weft_span_cuts_new ();
  self->probes = g_ptr_array_new_with_free_func (g_free);
  return self;
}

/* One that needs all states gets a scan of its own, which waits until it is asked for. */
static WeftSpans *
add_spans (WeftIndex *index, WeftSpans *self)
{
  WeftProducer *producer = &self->tracks.producer;
  GString *key = g_string_new (self->name);

  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    g_string_append_printf (key, "\n%s", self->parts[i] != NULL ? self->parts[i] : "");
  producer->key = g_string_free (key, FALSE);
  producer->needs =
      weft_inspector_needs_index (index) || (self->kind.flags & WEFT_SPAN_KIND_ON_REQUEST)
              || (!is_builtin (self)
                  && (weft_filter_needs_index (self->begin) || weft_filter_needs_index (self->end)))
          ? WEFT_NEEDS_ALL_STATES
          : WEFT_NEEDS_EARLIER_STATES;
  return weft_index_add_producer (index, producer);
}

/* NULL if the trace lacks its events, unless it is wanted `anyway`. Linux declares much that was
 * not asked for, and has pairs of events so frequent that they would slow indexing down. */
static WeftSpans *
get_builtin (WeftIndex *index, WeftSpanKind kind, gboolean anyway)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  gboolean of_linux = FALSE, of_programs = FALSE;

  for (guint i = 0; i < trace->sources->len && !of_programs; i++)
    {
      g_autoptr (GPtrArray) probes = weft_span_probes_new (&kind, weft_trace_source (trace, i));

      if (probes != NULL)
        *(weft_source_is_linux (weft_trace_source (trace, i)) ? &of_linux : &of_programs) = TRUE;
    }
  if (of_linux && !of_programs)
    {
      kind.flags &= ~WEFT_SPAN_KIND_COMES_FIRST;
      if (kind.events == NULL)
        kind.flags = WEFT_SPAN_KIND_ON_REQUEST;
    }
  return anyway || of_linux || of_programs ? add_spans (index, new_spans (kind.name, kind)) : NULL;
}

static const WeftSpanKind *
find_builtin (const char *name)
{
  for (const WeftSpanKind *kind = weft_span_kinds; kind->name != NULL; kind++)
    if (g_str_equal (kind->name, name))
      return kind;
  return NULL;
}

static gboolean
compile_part (WeftSpans *self, WeftTrace *trace, WeftSpanPart part, GError **error)
{
  const char *text = self->parts[part];

  if (part == WEFT_SPAN_BEGIN || part == WEFT_SPAN_END)
    return (*(part == WEFT_SPAN_BEGIN ? &self->begin : &self->end) =
                weft_filter_new (trace, text, NULL, error))
           != NULL;
  if (part == WEFT_SPAN_END_KEY && text != NULL && self->parts[WEFT_SPAN_KEY] == NULL)
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                           _ ("A key for the end needs one for the begin too"));
      return FALSE;
    }
  return text == NULL
         || ((self->fields[part] = weft_field_path_parse (text, error)) != NULL
             && weft_field_path_check (self->fields[part], text, trace, error));
}

WeftSpans *
weft_spans_define (WeftIndex *index, const WeftSpanDefinition *definition, GError **error)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (definition != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  WeftSpanKind kind = { .pairing = definition->parts[WEFT_SPAN_KEY] != NULL ? WEFT_PAIRING_BY_KEY
                                                                            : WEFT_PAIRING_NESTED,
                        .flags = WEFT_SPAN_KIND_HAS_LANES | WEFT_SPAN_KIND_COMES_FIRST };
  WeftSpans *self = new_spans (definition->name, kind);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  WeftSpanPart part = 0;

  for (guint i = 0; i < WEFT_N_SPAN_PARTS; i++)
    self->parts[i] = g_strdup (definition->parts[i]);
  while (part < WEFT_N_SPAN_PARTS && compile_part (self, trace, part, error))
    part++;
  if (part == WEFT_N_SPAN_PARTS)
    return add_spans (index, self);

  if (definition->file != NULL)
    g_prefix_error (error, "%s:%u: ", definition->file, definition->lines[part]);
  else
    g_prefix_error (error, "%s: ", weft_span_part_name (part));
  free_spans (&self->tracks.producer);
  g_free (self);
  return NULL;
}

WeftSpans *
weft_spans_get_like (WeftIndex *index, const WeftSpans *model, GError **error)
{
  WeftSpanDefinition definition = { model->name };

  if (is_builtin (model))
    return get_builtin (index, *find_builtin (model->name), TRUE);
  memcpy (definition.parts, model->parts, sizeof definition.parts);
  return weft_spans_define (index, &definition, error);
}

static gboolean
is_defined_by_rules (WeftIndex *index, const char *name)
{
  const WeftRules *rules = weft_index_get_rules (index);

  for (guint i = 0; rules != NULL && i < rules->spans->len; i++)
    if (g_str_equal (g_array_index (rules->spans, WeftSpanDefinition, i).name, name))
      return TRUE;
  return FALSE;
}

GPtrArray *
weft_spans_list (WeftIndex *index, GError **error)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  const WeftRules *rules = weft_index_get_rules (index);
  g_autoptr (GPtrArray) all = NULL;
  GPtrArray *list = g_ptr_array_new ();
  WeftSpans *spans;

  for (const WeftSpanKind *kind = weft_span_kinds; kind->name != NULL; kind++)
    if (!is_defined_by_rules (index, kind->name)
        && (spans = get_builtin (index, *kind, FALSE)) != NULL)
      g_ptr_array_add (list, spans);
  for (guint i = 0; rules != NULL && i < rules->spans->len; i++)
    weft_spans_define (index, &g_array_index (rules->spans, WeftSpanDefinition, i),
                       error != NULL && *error == NULL ? error : NULL);

  all = weft_index_list_producers (index, &spans_class);
  for (guint i = 0; i < all->len; i++)
    if (!is_builtin (all->pdata[i]))
      g_ptr_array_add (list, all->pdata[i]);
  return list;
}

WeftSpans *
weft_spans_find (WeftIndex *index, const char *name)
{
  g_autoptr (GPtrArray) list = NULL;

  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);

  if (find_builtin (name) != NULL && !is_defined_by_rules (index, name))
    return get_builtin (index, *find_builtin (name), TRUE);

  list = weft_spans_list (index, NULL);
  for (guint i = 0; i < list->len; i++)
    if (g_str_equal (((WeftSpans *) list->pdata[i])->name, name))
      return list->pdata[i];
  return NULL;
}

WeftSpans *
weft_spans_peek (WeftIndex *index, const char *name)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);

  g_autoptr (GPtrArray) all = weft_index_list_producers (index, &spans_class);

  for (guint i = 0; i < all->len; i++)
    if (g_strcmp0 (((WeftSpans *) all->pdata[i])->kind.name, name) == 0)
      return all->pdata[i];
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

  return is_builtin (self) ? _ (self->kind.title) : self->name;
}

const char *
weft_spans_get_events_to_record (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->kind.to_record;
}

WeftTracks *
weft_spans_get_tracks (WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return &self->tracks;
}

static gboolean
is_hex (const WeftType *type, gconstpointer data)
{
  return type->base == 16;
}

char *
weft_spans_spell_label (const WeftSpans *self, const char *label)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (label != NULL, NULL);

  const WeftFieldPath *field = self->fields[WEFT_SPAN_LABEL];
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (self->tracks.producer.index);
  gint64 number;

  if (field != NULL && weft_field_path_any_type_in_trace (field, trace, is_hex, NULL)
      && g_ascii_string_to_signed (label, 10, G_MININT64, G_MAXINT64, &number, NULL))
    return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", number);
  return g_strdup (label);
}

gboolean
weft_spans_have_lanes (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return (self->kind.flags & WEFT_SPAN_KIND_HAS_LANES) != 0;
}

gboolean
weft_spans_come_first (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return (self->kind.flags & WEFT_SPAN_KIND_COMES_FIRST) != 0;
}

gboolean
weft_spans_wait_for_request (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return (self->kind.flags & WEFT_SPAN_KIND_ON_REQUEST) != 0;
}

gboolean
weft_spans_are_instants (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return (self->kind.flags & WEFT_SPAN_KIND_INSTANT) != 0;
}

gboolean
weft_spans_nest (const WeftSpans *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->kind.pairing == WEFT_PAIRING_NESTED;
}

gboolean
weft_spans_want_class (const WeftSpans *self, const WeftSource *source, const WeftEventClass *class)
{
  g_return_val_if_fail (self != NULL, FALSE);

  g_autoptr (GPtrArray) probes = new_probes (self, source);

  return probes != NULL && probes->pdata[class->index] != NULL;
}

guint64
weft_spans_get_address (WeftSpans *self, const WeftBar *bar)
{
  guint64 address;

  g_return_val_if_fail (self != NULL, 0);
  g_return_val_if_fail (bar != NULL, 0);

  weft_store_lock (self->tracks.producer.store);
  address = weft_span_names_get_key (self->names, bar->name_id);
  weft_store_unlock (self->tracks.producer.store);
  return address;
}

void
weft_spans_add_notes (WeftSpans *self, WeftReport *report)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (report != NULL);

  report->to_record = self->kind.to_record;
  weft_store_lock (self->tracks.producer.store);
  weft_span_notes_add (report, self->tallies, self->parts[WEFT_SPAN_KEY],
                       self->parts[get_end_key (self)]);
  weft_span_names_add_notes (self->names, &self->tracks, report);
  if (self->kind.advice != NULL && report->notes->len == 0
      && self->tallies[WEFT_TALLY_BEGUN] + self->tallies[WEFT_TALLY_WHOLE] == 0)
    weft_report_note (report, "%s", _ (self->kind.advice));
  weft_store_unlock (self->tracks.producer.store);
}
