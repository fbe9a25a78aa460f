/* Reads each event through its tracer's table, and emits the fact that it states. System calls
 * and interrupts travel in a run behind their CPU's previous fact, which spares the merge most of
 * its work, and most of them are only skimmed. */
#include "core/index/weft-extractor.h"

#include "core/index/weft-pass.h"
#include "core/index/weft-stretch.h"
#include "core/rules/weft-rule-reader.h"
#include "core/state/weft-switch-finder.h"

/* How far a switch is held against the next one. */
#define MAX_FORESIGHT_NS WEFT_NS_PER_SECOND
#define FORESIGHT_BYTES 16384
/* How far a run may be ahead of the other CPUs' facts. */
#define MAX_RUN_NS 1000000
#define MAX_SKIMMED 128
#define SKIM_NOTHING G_MAXUINT32

typedef struct
{
  WeftIndex *index;
  const WeftTrace *trace;
  gboolean *owns_cpu; /* for each stream: no other has facts about its CPU */
  /* For each event type, the fact that stands for all of its events, or SKIM_NOTHING; 0 if they
   * must be read, or none has been. */
  WeftBriefFact *skims;
  WeftNameCache names;
  WeftRuleReader *rules; /* or NULL */

  /* Of the job in hand. */
  WeftScanJob *job;
  const WeftDialect *dialect;
  WeftFactHead head;    /* what all of its facts have in common */
  gsize context_record; /* the offset of the latest WEFT_FACT_CONTEXT, or 0 */
  gsize switch_record;  /* likewise of a WEFT_FACT_SWITCH that awaits the next */
  WeftTime switch_time;
  int latest_cpu;
  WeftRunner packet_runner;
  guint32 packet;      /* that it is of */
  gboolean has_states; /* by the tracer's table, or by rules */
  gboolean makes_runs;
  gsize run_record; /* the offset of the latest run's WeftRecord */
  gsize run_end;    /* it can grow while the batch ends here */
  WeftTime run_time;
} WeftExtractor;

typedef struct
{
  const WeftBriefFact *facts; /* by class index */
  guint64 *counts;
  WeftTime run_time;
  WeftRunItem *next;
} Skim;

static gboolean *
find_cpu_owners (WeftIndex *index, const WeftTrace *trace)
{
  g_autoptr (GHashTable) first = g_hash_table_new (NULL, NULL);
  gboolean *owns_cpu = g_new0 (gboolean, trace->streams->len);

  /* Rules may speak of any CPU. */
  for (guint i = 0; i < trace->sources->len; i++)
    if (index->states->scheduled_by_rules[i])
      return owns_cpu;
  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      const WeftDialect *dialect = weft_index_get_dialect (index, stream->source);
      gpointer cpu = GUINT_TO_POINTER (stream->source->machine << 16 | MAX (stream->cpu, 0));
      gboolean *rival = g_hash_table_lookup (first, cpu);

      if (!dialect->streams[stream->class->index].has_states)
        continue;
      if (rival != NULL)
        *rival = FALSE;
      else
        {
          owns_cpu[i] = !dialect->mixes_cpus && !(dialect->flags & WEFT_FACT_NO_SWITCHES);
          g_hash_table_insert (first, cpu, &owns_cpu[i]);
        }
    }
  return owns_cpu;
}

gpointer
weft_extractor_new (WeftProducer *producer, const WeftTrace *trace)
{
  WeftIndex *index = producer->index;
  WeftExtractor *self = g_new0 (WeftExtractor, 1);

  self->index = index;
  self->trace = trace;
  self->owns_cpu = find_cpu_owners (index, trace);
  self->skims = g_new0 (WeftBriefFact, trace->n_event_types + 1);
  self->rules = index->options.rules != NULL ? weft_rule_reader_new (index->options.rules) : NULL;
  return self;
}

void
weft_extractor_free (WeftWorker *worker)
{
  WeftExtractor *self = worker->data;

  g_clear_pointer (&self->rules, weft_rule_reader_free);
  weft_name_cache_clear (&self->names);
  g_free (self->owns_cpu);
  g_free (self->skims);
  g_free (self);
}

static inline gpointer
emit (WeftExtractor *self, WeftTime time, WeftFactKind kind, WeftName name)
{
  gsize offset = self->job->batch->length;
  WeftFactHead *head = weft_scan_job_emit_at (self->job, time, weft_fact_kind_get_size (kind));

  *head = (WeftFactHead){ kind, self->head.flags, self->head.cpu, name };
  self->run_record = offset;
  self->run_end = self->makes_runs ? self->job->batch->length : G_MAXSIZE;
  self->run_time = time;
  return head;
}

static inline void
extend_run (WeftExtractor *self, gsize n_items)
{
  weft_scan_job_extend (self->job, self->run_record, n_items * sizeof (WeftRunItem));
  self->run_end = self->job->batch->length;
}

G_ALWAYS_INLINE static inline void
emit_brief (WeftExtractor *self, WeftTime time, WeftBriefFact fact)
{
  WeftFactHead head = weft_brief_fact_unpack (fact, self->head);

  if (self->job->batch->length != self->run_end || time - self->run_time > MAX_RUN_NS)
    emit (self, time, head.kind, head.name);
  else
    {
      *(WeftRunItem *) weft_scan_job_reserve (self->job, sizeof (WeftRunItem)) =
          (WeftRunItem){ time - self->run_time, fact };
      extend_run (self, 1);
    }
}

G_ALWAYS_INLINE static inline gboolean
take_skimmed (guint class, WeftTime time, gpointer data)
{
  Skim *self = data;
  WeftBriefFact fact = self->facts[class];

  if (fact == 0)
    return FALSE;
  if (self->counts != NULL)
    self->counts[class]++;
  *self->next = (WeftRunItem){ time - self->run_time, fact };
  self->next += fact != SKIM_NOTHING;
  return TRUE;
}

G_ALWAYS_INLINE static inline void
skim_run (WeftExtractor *self, WeftStretch *stretch, const WeftBriefFact *facts)
{
  WeftRunItem *first = weft_scan_job_reserve (self->job, MAX_SKIMMED * sizeof *first);
  Skim skim = { facts, stretch->counts, self->run_time, first };

  weft_stretch_add_skimmed (
      stretch, weft_cursor_skim (
                   self->job->cursor, MIN (self->job->range.end, self->run_time + MAX_RUN_NS),
                   MIN (weft_stretch_count_skimmable (stretch), MAX_SKIMMED), take_skimmed, &skim));
  extend_run (self, skim.next - first);
}

static const WeftStreamDialect *
stream_dialect (const WeftExtractor *self)
{
  return &self->dialect->streams[self->job->batch->stream->class->index];
}

/* Says who runs where a stream starts or goes on, which only a later switch can tell. */
static void
emit_resume (WeftExtractor *self, guint packet)
{
  const WeftStream *stream = self->job->batch->stream;
  WeftEventId id = { MAX (MAX (weft_stream_packet (stream, packet)->begin,
                               stream->source->range.begin),
                          self->job->range.begin),
                     stream->index, packet, 0 };
  g_autoptr (WeftSwitchFinder) finder = NULL;
  const WeftRunner *runner;
  WeftFact *fact;

  if (!stream_dialect (self)->has_switches || self->dialect->mixes_cpus
      || id.order > self->job->range.end)
    return;

  finder = weft_switch_finder_new (stream, self->dialect);
  runner = weft_switch_finder_find (finder, &id);
  fact = emit (self, id.order, WEFT_FACT_RESUME, 0);
  fact->thread = (WeftFactThread){ WEFT_NO_TID, WEFT_NO_TID, 0, WEFT_NO_PRIORITY };
  if (runner->known)
    {
      fact->thread.tid = runner->tid;
      fact->thread.name =
          weft_names_intern (self->dialect->names, runner->comm, strlen (runner->comm));
    }
}

/* A gap in a stream that several CPUs share is about all of them. */
static void
emit_edge (WeftExtractor *self, WeftTime time, WeftFactKind kind)
{
  WeftFactHead *head = emit (self, time, kind, 0);

  if (kind == WEFT_FACT_END || self->dialect->mixes_cpus)
    head->cpu = WEFT_FACT_NO_CPU;
  self->run_end = G_MAXSIZE;
}

static void
emit_start (WeftExtractor *self, guint packet)
{
  const WeftStream *stream = self->job->batch->stream;
  WeftTime begin = weft_stream_packet (stream, 0)->begin, first = stream->source->range.begin;

  if (self->has_states && first >= self->job->range.begin && first >= begin
      && first <= self->job->range.end)
    emit_edge (self, first, WEFT_FACT_START);
  if (begin >= self->job->range.begin && weft_dialect_starts_late (self->dialect, stream))
    emit_edge (self, begin, WEFT_FACT_GAP_END);
  emit_resume (self, packet);
}

/* Another recording or another host may go on where this one has ended. */
static void
emit_end (WeftExtractor *self)
{
  const WeftScanJob *job = self->job;
  const WeftStream *stream = job->batch->stream;
  WeftTime last =
      MAX (stream->source->range.end, MAX (job->cursor->event.order, job->batch->key.order));

  if (self->has_states && !job->stopped_full && job->batch->end_packet == stream->packets->len
      && self->trace->horizon > WEFT_TIME_MAX && last < self->trace->range.end
      && weft_range_overlaps (job->range, (WeftRange){ last, last }))
    emit_edge (self, last, WEFT_FACT_END);
}

/* What the other CPUs show during a gap is in doubt too, so that its end is marked as well. */
static void
emit_gap (guint packet, WeftTime order, gpointer worker)
{
  WeftExtractor *self = ((WeftWorker *) worker)->data;
  const WeftStream *stream = self->job->batch->stream;
  WeftRange range = self->job->range;
  WeftTime end = packet + 1 < stream->packets->len ? weft_stream_packet (stream, packet + 1)->begin
                                                   : G_MAXINT64;

  self->switch_record = 0;
  weft_pass_emit_gaps (packet, order, worker);
  if (!self->has_states || order > range.end || end < range.begin)
    return;

  emit_edge (self, MAX (order, range.begin), WEFT_FACT_GAP);
  if (end <= range.end)
    {
      emit_edge (self, end, WEFT_FACT_GAP_END);
      emit_resume (self, packet + 1);
    }
}

G_GNUC_NO_INLINE static WeftFact *
start_context (WeftExtractor *self,
               const WeftEvent *event,
               gint64 tid,
               WeftName name,
               guint32 space)
{
  const char *saved = weft_runner_find_saved_name (event->stream->source, tid);
  WeftFact *fact = emit (self, event->order, WEFT_FACT_CONTEXT,
                         saved != NULL ? weft_name_cache_intern (&self->names, self->dialect->names,
                                                                 saved, strlen (saved))
                                       : 0);

  fact->thread = (WeftFactThread){ tid, WEFT_NO_TID, name, WEFT_NO_PRIORITY };
  fact->space = space;
  fact->waker = self->dialect->tracer != NULL;
  self->context_record = (guint8 *) fact - self->job->batch->bytes;
  return fact;
}

/* One fact stands for all of a thread's events in a row. */
static inline WeftFact *
emit_context (WeftExtractor *self, const WeftEvent *event, gint64 tid, WeftName name, guint32 space)
{
  WeftFact *fact = (WeftFact *) (self->job->batch->bytes + self->context_record);

  if (self->context_record == 0 || fact->thread.tid != tid || fact->thread.name != name
      || fact->space != space || fact->head.cpu != self->head.cpu)
    fact = start_context (self, event, tid, name, space);
  fact->until = event->order;
  return fact;
}

static void
read_context (WeftExtractor *self, const WeftEvent *event, const WeftOrigin *origin)
{
  gint64 tid = weft_event_read_integer (event, &origin->tid);
  guint32 space = origin->space.type != NULL ? weft_event_read_integer (event, &origin->space) : 0;
  WeftName name = 0;
  WeftFact *fact;

  if (tid <= 0)
    return;
  if (origin->comm.type != NULL)
    {
      gsize length;
      const char *comm = weft_event_read_text (event, &origin->comm, &length);

      name = weft_name_cache_intern (&self->names, self->dialect->names, comm, length);
    }

  fact = emit_context (self, event, tid, name, space);
  fact->head.flags |= origin->is_virtual ? WEFT_FACT_VIRTUAL : 0;
  if (fact->thread.pid == WEFT_NO_TID && origin->pid.type != NULL
      && (origin->pid_owner.type == NULL
          || weft_event_read_integer (event, &origin->pid_owner) == tid))
    fact->thread.pid = weft_event_read_integer (event, &origin->pid);
}

G_GNUC_NO_INLINE static void
read_packet_context (WeftExtractor *self, const WeftEvent *event)
{
  if (event->packet != self->packet)
    weft_runner_read_packet (&self->packet_runner, event->stream, self->packet = event->packet);
  if (self->packet_runner.known)
    emit_context (self, event, self->packet_runner.tid,
                  weft_name_cache_intern (&self->names, self->dialect->names,
                                          self->packet_runner.comm,
                                          strlen (self->packet_runner.comm)),
                  0);
}

static void
set_cpu (WeftExtractor *self, int cpu)
{
  int chosen = weft_dialect_default_cpu (self->dialect, cpu);

  self->head.cpu = chosen >= 0 ? chosen : WEFT_FACT_NO_CPU;
  self->head.flags = self->dialect->flags | (chosen != cpu ? WEFT_FACT_NO_CPUS : 0);
}

G_GNUC_NO_INLINE static void
read_origin (WeftExtractor *self, const WeftEvent *event, const WeftOrigin *origin)
{
  if (origin->cpu.type != NULL || self->dialect->mixes_cpus)
    {
      int cpu = weft_dialect_read_cpu (self->dialect, event);

      set_cpu (self, cpu);
      self->makes_runs = FALSE;
      self->run_end = G_MAXSIZE;
      if (cpu != self->latest_cpu)
        emit (self, event->order, WEFT_FACT_PRESENCE, 0);
      self->latest_cpu = cpu;
    }
  if (origin->tid.type != NULL)
    read_context (self, event, origin);
}

/* Marks a switch that the next contradicts, so that the model credits nobody with the events
 * between them. A thread may change its id in execve(). */
static void
check_switch (WeftExtractor *self, const WeftEvent *event, const WeftReading *reading)
{
  WeftFactKind kind = reading != NULL ? reading->meaning->kind : WEFT_FACT_NONE;

  if (kind == WEFT_FACT_SWITCH && event->order - self->switch_time <= MAX_FORESIGHT_NS)
    {
      WeftFact *latest = (WeftFact *) (self->job->batch->bytes + self->switch_record);
      gint64 from = weft_event_read_integer (event, &reading->fields[WEFT_SLOT_TID]);

      latest->is_contradicted = from != latest->other.tid && MIN (from, latest->other.tid) >= 0;
    }
  if (kind == WEFT_FACT_SWITCH || kind == WEFT_FACT_EXEC
      || event->order - self->switch_time > MAX_FORESIGHT_NS)
    self->switch_record = 0;
}

static void
forget_switch (guint packet, WeftTime order, gpointer data)
{
  ((WeftExtractor *) data)->switch_record = 0;
}

/* The switch after a stretch's last is in another's hands. */
static void
check_last_switch (WeftExtractor *self)
{
  const WeftScanJob *job = self->job;
  g_autoptr (WeftCursor) cursor = weft_cursor_new (NULL, FORESIGHT_BYTES);
  WeftPosition from = { job->batch->end_packet };
  const WeftEvent *event;

  if (job->cursor->in_packet)
    from =
        job->stopped_full ? weft_cursor_tell (job->cursor) : weft_cursor_tell_before (job->cursor);
  weft_cursor_set_gap_func (cursor, forget_switch, self);
  weft_cursor_seek (cursor, job->batch->stream, from, job->batch->stream->packets->len);
  while ((event = weft_cursor_next (cursor)) != NULL && self->switch_record != 0)
    check_switch (self, event, weft_dialect_find_reading (self->dialect, event));
}

G_GNUC_NO_INLINE static void
emit_fact (WeftExtractor *self, const WeftEvent *event)
{
  const WeftReading *reading = weft_dialect_find_reading (self->dialect, event);
  WeftFactKind kind;
  WeftName name;

  if (reading == NULL)
    return;

  kind = reading->meaning->kind;
  name = weft_fact_kind_has_name (kind)
             ? weft_dialect_read_name (self->dialect, reading, event, &self->names)
             : 0;
  if (!weft_fact_kind_is_brief (kind))
    {
      WeftFact *fact = emit (self, event->order, kind, name);

      weft_dialect_read_fact (self->dialect, reading, event, &self->names, fact);
      fact->is_contradicted = FALSE;
      if (self->switch_record != 0)
        check_switch (self, event, reading);
      if (kind == WEFT_FACT_SWITCH && !self->dialect->mixes_cpus)
        {
          self->switch_record = (guint8 *) fact - self->job->batch->bytes;
          self->switch_time = event->order;
        }
      return;
    }

  emit_brief (self, event->order, weft_brief_fact_pack (kind, name));
  if (reading->fields == NULL)
    __atomic_store_n (&self->dialect->events[event->class->index].constant_fact,
                      weft_brief_fact_pack (kind, name), __ATOMIC_RELAXED);
}

/* FALSE if no rule applies. */
G_GNUC_NO_INLINE static gboolean
emit_readings (WeftExtractor *self, const WeftEvent *event)
{
  const GByteArray *readings = weft_rule_reader_read (self->rules, event);
  WeftRecord *record;

  if (readings == NULL)
    return FALSE;
  record = (WeftRecord *) weft_scan_job_emit (self->job, readings->len) - 1;
  record->kind = WEFT_RECORD_READINGS;
  memcpy (record + 1, readings->data, readings->len);
  return TRUE;
}

void
weft_extractor_map (WeftWorker *worker, const WeftStretch *stretch)
{
  WeftStretch rest = *stretch;
  const WeftClassDialect *classes;
  gboolean in_packet;
  const WeftEvent *event;
  WeftExtractor *self = worker->data;
  WeftScanJob *job = worker->job;
  const WeftStream *stream = job->batch->stream;
  WeftBriefFact *skims = self->skims + stream->source->first_event_type;

  self->job = job;
  self->dialect = weft_index_get_dialect (self->index, stream->source);
  self->has_states =
      stream_dialect (self)->has_states
      || (self->rules != NULL && self->index->states->scheduled_by_rules[stream->source->index]);
  self->packet = G_MAXUINT32;
  in_packet = stream_dialect (self)->has_thread;
  self->context_record = self->switch_record = 0;
  self->latest_cpu = -1;
  self->makes_runs = self->owns_cpu[stream->index];
  self->run_end = G_MAXSIZE;
  set_cpu (self, stream->cpu);
  weft_cursor_set_gap_func (job->cursor, emit_gap, worker);
  if (job->batch->opens_stream)
    emit_start (self, job->batch->from.packet);

  for (classes = self->dialect->events; (event = weft_stretch_next (&rest)) != NULL;)
    {
      guint index = event->class->index;
      const WeftClassDialect *class = &classes[index];
      WeftBriefFact constant = __atomic_load_n (&class->constant_fact, __ATOMIC_RELAXED);

      if (class->origin != NULL)
        read_origin (self, event, class->origin);
      else if (G_UNLIKELY (in_packet))
        read_packet_context (self, event);
      if (constant != 0)
        emit_brief (self, event->order, constant);
      else if (class->reading != NULL)
        emit_fact (self, event);
      if (G_UNLIKELY (self->rules != NULL && emit_readings (self, event)) || class->origin != NULL
          || in_packet)
        continue;

      if (rest.taps[index] == NULL)
        skims[index] = class->reading != NULL ? constant : SKIM_NOTHING;
      if (job->batch->length == self->run_end)
        skim_run (self, &rest, skims);
    }
  if (self->switch_record != 0)
    check_last_switch (self);
  emit_end (self);
}
