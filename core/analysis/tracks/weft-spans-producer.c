/* Maps events to marks, and hands each mark to the part that knows what to do with it. */
#include "core/analysis/tracks/weft-spans-private.h"
#include "core/rules/weft-datum.h"

/* Like weft_span_probes_new(), but NULL only if no event has a part in the spans. */
static GPtrArray *
new_probes (const WeftSpans *self, const WeftSource *source)
{
  g_autoptr (GPtrArray) probes = NULL;
  gboolean has_any = FALSE;

  if (weft_spans_are_builtin (self))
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

  return weft_spans_are_builtin (self) || weft_filter_wants_stream (self->begin, stream)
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
      gboolean has_key = read_part (worker, event, weft_spans_get_end_key (self), &key);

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
  if (weft_spans_are_builtin ((WeftSpans *) worker->producer))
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
          if (weft_span_names_has_begun (self->names, mark))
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

const WeftProducerClass weft_spans_class = { .name = "spans",
                                             .version = 7,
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

WeftSpans *
weft_spans_new (const char *name, WeftSpanKind kind)
{
  WeftSpans *self = g_new0 (WeftSpans, 1);

  self->tracks.producer.class = &weft_spans_class;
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

gboolean
weft_spans_want_class (const WeftSpans *self, const WeftSource *source, const WeftEventClass *class)
{
  g_return_val_if_fail (self != NULL, FALSE);

  g_autoptr (GPtrArray) probes = new_probes (self, source);

  return probes != NULL && probes->pdata[class->index] != NULL;
}
