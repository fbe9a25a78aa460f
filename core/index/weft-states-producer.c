#include "core/index/weft-states-producer.h"

#include "core/index/weft-extractor.h"
#include "core/rules/weft-rule-facts.h"
#include "core/rules/weft-rule-reader.h"
#include "core/state/weft-opening.h"
#include "core/state/weft-scheduler.h"

/* Fewer threads than this stay in the processor's cache by themselves. */
#define MANY_THREADS 8192
#define MAX_PREFETCHED 512

static gboolean
is_first_recording (const WeftTrace *trace, const WeftSource *source)
{
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *other = weft_trace_source (trace, i);

      if (other->machine == source->machine && other->range.begin != WEFT_TIME_NONE
          && other->range.end < source->range.begin)
        return FALSE;
    }
  return TRUE;
}

/* What a cut knows of the time before it holds from its first packet on. */
static void
apply_opening (WeftStatesProducer *self, const WeftSource *source)
{
  const char *text = weft_schema_get_env (source->schema, WEFT_ENV_OPENING);
  WeftTime time = source->range.begin;

  if (text == NULL || time < self->range.begin || time > self->range.end
      || !is_first_recording (self->trace, source))
    return;
  for (guint i = 0; i < self->trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (self->trace, i);

      if (stream->source == source && stream->packets->len > 0)
        time = CLAMP (weft_stream_packet (stream, 0)->begin, self->range.begin, time);
    }
  weft_opening_apply (text, self->model, source->machine, time,
                      self->scheduled_by_rules[source->index]
                          ? WEFT_FACT_FIRMWARE | WEFT_FACT_BY_RULES
                          : weft_index_get_dialect (self->producer.index, source)->flags);
}

/* A tracer may have been told to record only some. */
static void
note_recorded_cpus (WeftStatesProducer *self)
{
  const WeftTrace *trace = self->trace;

  for (guint i = 0; i < trace->streams->len; i++)
    if (self->machines[i]->recorded == NULL)
      self->machines[i]->recorded = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      const WeftDialect *dialect = weft_index_get_dialect (self->producer.index, stream->source);

      if (!dialect->streams[stream->class->index].has_switches
          || self->machines[i]->recorded == NULL)
        continue;
      if (stream->cpu < 0 || dialect->mixes_cpus)
        g_clear_pointer (&self->machines[i]->recorded, g_hash_table_unref);
      else
        g_hash_table_add (self->machines[i]->recorded, GINT_TO_POINTER (stream->cpu));
    }
}

static void
begin_scan (WeftProducer *producer, const WeftTrace *trace, WeftRange range)
{
  WeftStatesProducer *self = (WeftStatesProducer *) producer;

  self->trace = trace;
  self->range = range;
  self->machines = g_renew (WeftModelMachine *, self->machines, trace->streams->len);
  self->scheduled_by_rules = g_renew (gboolean, self->scheduled_by_rules, trace->sources->len);
  for (guint i = 0; i < trace->sources->len; i++)
    self->scheduled_by_rules[i] =
        self->engine != NULL
        && weft_rules_schedule (producer->index->options.rules, weft_trace_source (trace, i));

  if (!self->has_begun)
    self->model->begin = range.begin;
  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      const WeftDialect *dialect = weft_index_get_dialect (producer->index, stream->source);

      self->machines[i] = weft_model_get_machine (self->model, stream->source->machine);
      /* Nothing is known of a CPU until its stream starts. */
      if (!self->has_begun && stream->cpu >= 0 && weft_dialect_starts_late (dialect, stream)
          && weft_stream_packet (stream, 0)->begin > range.begin
          && is_first_recording (trace, stream->source))
        weft_model_get_cpu (self->model, self->machines[i], stream->cpu)->is_in_gap = TRUE;
    }
  note_recorded_cpus (self);
  for (guint i = 0; !self->has_begun && i < trace->sources->len; i++)
    apply_opening (self, weft_trace_source (trace, i));
  self->has_begun |= trace->has_events && trace->horizon > range.begin;
}

/* Folding is serial, and would wait for memory at each wake-up and switch in turn. */
static void
prefetch_threads (const WeftStatesProducer *self, const WeftRecord *const *records, guint n_records)
{
  WeftModelThread *threads[MAX_PREFETCHED];
  guint n_threads = 0;

  for (guint i = 0; i < MIN (n_records, MAX_PREFETCHED); i++)
    {
      const WeftFact *fact = weft_record_data (records[i]);

      if (records[i]->kind == WEFT_RECORD_FACT
          && (fact->head.kind == WEFT_FACT_SWITCH || fact->head.kind == WEFT_FACT_WAKING))
        threads[n_threads++] = *weft_model_shortcut (
            self->machines[records[i]->stream],
            fact->head.kind == WEFT_FACT_SWITCH ? fact->other.tid : fact->thread.tid);
    }
  weft_model_prefetch (self->model, threads, n_threads);
}

static gboolean
is_left_to_rules (const WeftStatesProducer *self, const WeftRecord *record)
{
  const WeftFactHead *head = weft_record_data (record);

  return weft_rule_facts_replace (head->kind)
         && self->scheduled_by_rules[weft_trace_stream (self->trace, record->stream)
                                         ->source->index];
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  const WeftStatesProducer *self = (WeftStatesProducer *) producer;

  if (!self->trace->has_events)
    return;
  if (self->model->threads->len >= MANY_THREADS)
    prefetch_threads (self, records, n_records);
  for (guint i = 0; i < n_records; i++)
    {
      const WeftRecord *record = records[i];
      WeftModelMachine *machine = self->machines[record->stream];
      WeftTime time = CLAMP (record->order, self->range.begin, self->range.end);

      if (G_UNLIKELY (record->kind == WEFT_RECORD_READINGS))
        weft_rule_facts_apply (self->engine, weft_record_data (record), self->model, machine, time);
      else if (G_LIKELY (self->engine == NULL) || !is_left_to_rules (self, record))
        weft_scheduler_apply (self->model, machine, time, weft_record_data (record),
                              record->size - sizeof *record);
    }
}

static void
pack (WeftProducer *producer, GByteArray *out)
{
  weft_model_pack (((WeftStatesProducer *) producer)->model, out);
  weft_names_pack (producer->index->names, out);
}

static void
unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  WeftModel *model = ((WeftStatesProducer *) producer)->model;

  model->begin = trace->range.begin;
  weft_model_unpack (model, in, trace->machines->len);
  weft_names_unpack (producer->index->names, in);
}

static void
free_states (WeftProducer *producer)
{
  WeftStatesProducer *self = (WeftStatesProducer *) producer;

  weft_model_free (self->model);
  g_clear_pointer (&self->engine, weft_rule_engine_free);
  g_free (self->machines);
  g_free (self->scheduled_by_rules);
}

WeftStatesProducer *
weft_states_producer_add (WeftIndex *index)
{
  static const WeftProducerClass class = { .name = "states",
                                           .version = 6,
                                           .worker_new = weft_extractor_new,
                                           .worker_free = weft_extractor_free,
                                           .map_stretch = weft_extractor_map,
                                           .begin_scan = begin_scan,
                                           .fold = fold,
                                           .pack = pack,
                                           .unpack = unpack,
                                           .free = free_states };
  WeftStatesProducer *self = g_new0 (WeftStatesProducer, 1);
  WeftRules *rules = index->options.rules;

  self->producer.class = &class;
  self->producer.key = g_strdup (rules != NULL ? rules->text : "");
  self->engine = rules != NULL ? weft_rule_engine_new (rules) : NULL;
  weft_index_add_producer (index, &self->producer);
  self->model = weft_model_new (self->producer.store, index->names, WEFT_TIME_MIN);
  return self;
}
