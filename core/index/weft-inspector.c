/* Finds the thread of an event from its context, or else from the nearest switch on its CPU.
 * Only tracers whose switches cannot tell need the index. */
#include "core/index/weft-inspector-private.h"

#include "core/index/weft-lanes.h"

/* Each has a read buffer. Wide traces have more CPUs than that is worth keeping for. */
#define MAX_FINDERS 512
#define N_REMEMBERED 61
/* Linux cuts the names of threads to this. */
#define COMM_LENGTH 15

struct _WeftInspector
{
  WeftIndex *index;
  WeftTrace *trace;
  GHashTable *finders; /* for each CPU, an array with one for each stream that has its switches */

  /* For the latest event's stream. */
  const WeftStream *stream;
  const WeftDialect *dialect;
  GPtrArray *cpu_finders; /* or NULL if they have not been looked up */
  int finders_cpu;

  /* For the latest event. */
  guint32 packet;
  guint64 bit;
  const guint8 *data;
  gboolean has_fields;
  gboolean has_runner;
  WeftFields *fields;
  WeftRunner runner;

  WeftRunner packet_runner; /* of `runner_packet` in the latest event's stream */
  guint32 runner_packet;
  WeftRunner on_host[N_REMEMBERED]; /* threads whose own id proved to be the kernel's */

  WeftFields *scopes; /* of the packet that was last asked for */
  const WeftStream *scopes_stream;
  guint32 scopes_packet;
  gboolean has_scopes;

  WeftThread thread; /* the latest that the index was asked for */
  gboolean has_thread;
  gpointer address_cache;
};

WeftInspector *
weft_inspector_new (WeftIndex *index)
{
  WeftInspector *self = g_new0 (WeftInspector, 1);

  g_return_val_if_fail (index != NULL, NULL);

  self->index = index;
  self->trace = weft_index_dup_trace (index);
  self->finders = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free,
                                         (GDestroyNotify) g_ptr_array_unref);
  self->fields = weft_fields_new ();
  self->scopes = weft_fields_new ();
  return self;
}

void
weft_inspector_free (WeftInspector *self)
{
  weft_fields_free (self->fields);
  weft_fields_free (self->scopes);
  g_hash_table_unref (self->finders);
  weft_trace_unref (self->trace);
  g_free (self->address_cache);
  g_free (self);
}

WeftIndex *
weft_inspector_get_index (const WeftInspector *self)
{
  return self->index;
}

gpointer
weft_inspector_get_address_cache (WeftInspector *self, gsize size)
{
  if (self->address_cache == NULL)
    self->address_cache = g_malloc0 (size);
  return self->address_cache;
}

gboolean
weft_inspector_needs_index (WeftIndex *index)
{
  g_return_val_if_fail (index != NULL, FALSE);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftDialect *dialect = weft_index_get_dialect (index, weft_trace_source (trace, i));

      if (dialect->switches_lack_names || dialect->mixes_cpus)
        return TRUE;
    }
  return index->options.rules != NULL;
}

static inline void
turn_to (WeftInspector *self, const WeftEvent *event)
{
  if (G_UNLIKELY (self->stream != event->stream))
    {
      if (self->stream == NULL || self->dialect->decoder != event->stream->source->decoder)
        self->dialect = weft_index_get_dialect (self->index, event->stream->source);
      self->stream = event->stream;
      self->cpu_finders = NULL;
      self->runner_packet = G_MAXUINT32;
    }
  else if (self->bit == event->start_bit && self->packet == event->packet)
    return;

  self->packet = event->packet;
  self->bit = event->start_bit;
  self->has_fields = self->has_runner = FALSE;
}

const WeftFields *
weft_inspector_get_fields (WeftInspector *self, const WeftEvent *event)
{
  turn_to (self, event);
  /* The same event, read again, may lie elsewhere in memory. */
  if (!self->has_fields || self->data != event->data)
    weft_event_decode (event, self->fields);
  self->has_fields = TRUE;
  self->data = event->data;
  return self->fields;
}

const WeftFields *
weft_inspector_get_packet (WeftInspector *self, const WeftEvent *event)
{
  const WeftStream *stream = event->stream;

  if (stream->class->packet_context == NULL)
    return NULL;
  if (self->scopes_stream != stream || self->scopes_packet != event->packet)
    {
      const WeftPacket *packet = weft_stream_packet (stream, event->packet);
      WeftPacketInfo info;

      self->scopes_stream = stream;
      self->scopes_packet = event->packet;
      self->has_scopes =
          weft_decoder_read_packet (stream->source->decoder, stream->files->pdata[packet->file],
                                    packet->offset, self->scopes, &info)
          == WEFT_DECODE_OK;
    }
  return self->has_scopes ? self->scopes : NULL;
}

int
weft_inspector_get_cpu (WeftInspector *self, const WeftEvent *event)
{
  turn_to (self, event);
  return weft_dialect_read_cpu (self->dialect, event);
}

static GPtrArray *
new_finders (const WeftInspector *self, guint machine, int cpu)
{
  GPtrArray *finders = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_switch_finder_free);

  for (guint i = 0; i < self->trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (self->trace, i);
      const WeftDialect *dialect;

      if (stream->source->machine != machine || MAX (stream->cpu, 0) != cpu)
        continue;
      dialect = weft_index_get_dialect (self->index, stream->source);
      if (dialect->streams[stream->class->index].has_switches && !dialect->mixes_cpus)
        g_ptr_array_add (finders, weft_switch_finder_new (stream, dialect));
    }
  return finders;
}

static GPtrArray *
get_finders (WeftInspector *self, int cpu)
{
  guint machine = self->stream->source->machine;
  gint64 key = (gint64) machine * G_MAXUINT16 + cpu;
  GPtrArray *finders;

  if (self->cpu_finders != NULL && cpu == self->finders_cpu)
    return self->cpu_finders;

  if ((finders = g_hash_table_lookup (self->finders, &key)) == NULL)
    {
      if (g_hash_table_size (self->finders) == MAX_FINDERS)
        g_hash_table_remove_all (self->finders);
      finders = new_finders (self, machine, cpu);
      g_hash_table_insert (self->finders, g_memdup2 (&key, sizeof key), finders);
    }
  self->finders_cpu = cpu;
  return self->cpu_finders = finders;
}

/* NULL if the index does not know it. */
static const WeftThread *
get_thread (WeftInspector *self, gint64 tid, WeftTime time)
{
  guint machine = self->stream->source->machine;
  WeftThread *thread = &self->thread;

  if (!self->has_thread || thread->tid != tid || thread->machine != machine || time < thread->birth
      || time > MIN (thread->death, thread->seen.end))
    self->has_thread = weft_index_get_thread (
        self->index, weft_index_find_thread (self->index, machine, tid, time), thread);
  return self->has_thread ? thread : NULL;
}

static gboolean
ask_switches (WeftInspector *self, const WeftEvent *event, int cpu, WeftRunner *runner)
{
  const GPtrArray *finders = get_finders (self, cpu);
  WeftEventId id = weft_event_get_id (event);

  for (guint i = 0; i < finders->len; i++)
    {
      const WeftRunner *found = weft_switch_finder_find (g_ptr_array_index (finders, i), &id);

      if (found->known)
        {
          *runner = *found;
          return TRUE;
        }
    }
  return FALSE;
}

static gboolean
ask_cpu_lane (const WeftInspector *self, const WeftEvent *event, int cpu, WeftRunner *runner)
{
  WeftLaneKey lane = { WEFT_LANE_CPU, self->stream->source->machine, cpu, 0 };
  WeftRange just_before = { event->order - 1, event->order - 1 };
  g_autoptr (WeftLaneReader) reader = weft_lane_open (self->index, &lane, just_before, NULL);
  WeftThread thread = { .name = "" };
  WeftStep step;

  if (reader == NULL || !weft_lane_reader_next (reader, &step) || step.end < event->order)
    return FALSE;
  if (step.detail != 0 ? !weft_index_get_thread (self->index, step.detail - 1, &thread)
                       : step.state != WEFT_STATE_IDLE)
    return FALSE;

  *runner = (WeftRunner){ TRUE, thread.hex_id, thread.tid };
  g_strlcpy (runner->comm, thread.name, sizeof runner->comm);
  return TRUE;
}

static gboolean
ask_scheduler (WeftInspector *self, const WeftEvent *event, WeftRunner *runner)
{
  int cpu = weft_dialect_read_cpu (self->dialect, event);

  if (self->index->options.rules != NULL && ask_cpu_lane (self, event, MAX (cpu, 0), runner))
    return TRUE;
  if ((cpu = weft_dialect_default_cpu (self->dialect, cpu)) < 0)
    return FALSE;
  return self->dialect->mixes_cpus ? ask_cpu_lane (self, event, cpu, runner)
                                   : ask_switches (self, event, cpu, runner);
}

static gboolean
names_agree (const WeftRunner *a, const WeftRunner *b)
{
  return strncmp (a->comm, b->comm, COMM_LENGTH) == 0;
}

/* A program logs the id that it has in its PID namespace. The kernel's is that of whoever was
 * running, provided that something confirms it: the two clocks may differ, and threads move. */
static void
find_host_id (WeftInspector *self, const WeftEvent *event)
{
  WeftRunner *runner = &self->runner,
             *remembered = &self->on_host[(guint64) runner->tid % N_REMEMBERED];
  gboolean is_contained = runner->space != 0 && runner->space != WEFT_ROOT_SPACE;
  WeftRunner scheduled;
  WeftLaneKey key;

  if (runner->comm[0] != '\0'
      && (runner->space == WEFT_ROOT_SPACE
          || (remembered->tid == runner->tid && remembered->space == runner->space
              && names_agree (remembered, runner))))
    runner->is_virtual = FALSE;
  else if (ask_scheduler (self, event, &scheduled) && scheduled.tid != 0
           && (scheduled.tid == runner->tid || is_contained || self->dialect->tracer != NULL
               || (runner->comm[0] != '\0' && names_agree (&scheduled, runner))))
    {
      if (scheduled.tid == runner->tid)
        *remembered = *runner;
      if (runner->comm[0] == '\0')
        *runner = scheduled;
      runner->tid = scheduled.tid;
      runner->is_virtual = FALSE;
    }
  else if (weft_index_is_complete (self->index))
    {
      key = weft_index_identify_thread (self->index, self->stream->source->machine,
                                        weft_runner_get_id (runner), event->order);
      runner->is_virtual = key.id == runner->tid;
      runner->tid = key.id;
    }
}

static void
find_runner (WeftInspector *self, const WeftEvent *event)
{
  const WeftOrigin *origin = self->dialect->events[event->class->index].origin;
  WeftRunner *runner = &self->runner;
  const WeftThread *thread;
  WeftRunner scheduled;

  runner->known = FALSE;
  runner->comm[0] = '\0';
  if (origin != NULL && origin->tid.type != NULL)
    {
      weft_runner_read (runner, event, &origin->tid, &origin->comm);
      runner->space =
          origin->space.type != NULL ? weft_event_read_integer (event, &origin->space) : 0;
      runner->is_virtual = origin->is_virtual && runner->tid > 0 && runner->tid <= G_MAXUINT32;
    }
  else if (G_UNLIKELY (self->dialect->streams[event->stream->class->index].has_thread))
    {
      if (self->runner_packet != event->packet)
        weft_runner_read_packet (&self->packet_runner, event->stream,
                                 self->runner_packet = event->packet);
      *runner = self->packet_runner;
    }

  /* perf gives -1 for a thread that is exiting. */
  if (!runner->known || runner->tid < 0)
    runner->known = ask_scheduler (self, event, runner);
  else if (runner->is_virtual)
    find_host_id (self, event);
  else if (runner->comm[0] == '\0' && ask_scheduler (self, event, &scheduled)
           && scheduled.tid == runner->tid)
    *runner = scheduled;

  if (runner->known && runner->comm[0] == '\0' && self->dialect->switches_lack_names
      && (thread = get_thread (self, runner->tid, event->order)) != NULL)
    g_strlcpy (runner->comm, thread->name, sizeof runner->comm);
  if (runner->known && runner->comm[0] == '\0')
    g_strlcpy (runner->comm, weft_runner_find_saved_name (event->stream->source, runner->tid) ?: "",
               sizeof runner->comm);
}

const WeftRunner *
weft_inspector_get_runner (WeftInspector *self, const WeftEvent *event)
{
  turn_to (self, event);
  if (!self->has_runner)
    find_runner (self, event);
  self->has_runner = TRUE;
  return &self->runner;
}

const WeftRunner *
weft_inspector_get_nameless_runner (WeftInspector *self, const WeftEvent *event)
{
  const WeftOrigin *origin;

  turn_to (self, event);
  origin = self->dialect->events[event->class->index].origin;
  if (!self->has_runner && origin != NULL && origin->tid.type != NULL && !origin->is_virtual)
    {
      weft_runner_read (&self->runner, event, &origin->tid, &origin->comm);
      if (self->runner.tid >= 0)
        return &self->runner;
    }
  return weft_inspector_get_runner (self, event);
}

gint64
weft_inspector_get_pid (WeftInspector *self, const WeftEvent *event)
{
  const WeftOrigin *origin;
  const WeftRunner *runner;
  const WeftThread *thread;

  turn_to (self, event);
  origin = self->dialect->events[event->class->index].origin;
  runner = weft_inspector_get_runner (self, event);
  /* Within a PID namespace it is not the kernel's either. */
  if (origin != NULL && origin->pid.type != NULL
      && (origin->tid.type == NULL
          || weft_event_read_integer (event, origin->pid_owner.type != NULL ? &origin->pid_owner
                                                                            : &origin->tid)
                 == runner->tid))
    return weft_event_read_integer (event, &origin->pid);

  if (!runner->known || runner->tid == 0)
    return runner->known ? 0 : -1;
  return (thread = get_thread (self, runner->tid, event->order)) != NULL ? thread->pid : -1;
}

gboolean
weft_inspector_is_user_event (WeftInspector *self, const WeftEvent *event)
{
  g_return_val_if_fail (self != NULL, FALSE);

  turn_to (self, event);
  return self->dialect->tracer == NULL;
}
