#include "core/analysis/profile/weft-stack-log.h"

#define MAX_FRAMES (1 << 21)

/* A CPU's latest switch, whose stacks ftrace gives as further events. */
typedef struct
{
  gint64 cpu; /* with the machine */
  WeftTime time;
  const WeftStackSubject *subject;
  guint32 stack;
} Switch;

static gpointer
probe (WeftProducer *producer, const WeftSource *source, const WeftEventClass *class)
{
  const WeftStackLog *self = (WeftStackLog *) producer;

  return weft_stack_probe_new (self->kind, source, class, self->names);
}

static gboolean
subjects_equal (gconstpointer a, gconstpointer b)
{
  const WeftStackSubject *x = a, *y = b;

  return weft_lane_key_equal (&x->thread, &y->thread) && x->pid == y->pid && x->event == y->event;
}

static WeftStackSubject *
get_subject (WeftStackLog *self, WeftTime time, const WeftStackRecord *record)
{
  WeftStackSubject key = { weft_index_identify_thread (self->producer.index, record->machine,
                                                       record->tid, time),
                           record->pid, record->name, .index = self->subjects->len };
  WeftStackSubject *subject = g_hash_table_lookup (self->known, &key);

  if (subject == NULL)
    {
      if (self->kind != WEFT_PROFILE_LEAKS)
        key.lane = weft_store_add_lane (self->producer.store);
      else if (key.index == 0)
        for (guint i = 0; i < WEFT_N_HEAP_LANES; i++)
          weft_store_add_lane (self->producer.store);
      g_ptr_array_add (self->subjects, subject = g_memdup2 (&key, sizeof key));
      g_hash_table_add (self->known, subject);
    }
  return subject;
}

static guint32
push_frames (WeftStackLog *self, guint32 stack, const WeftStackRecord *record)
{
  for (guint i = record->n_frames; i-- > 0;)
    stack = weft_stacks_push (&self->stacks, stack, record->frames[i].value, record->frames[i].tag);
  return stack;
}

static guint32
push_stack (WeftStackLog *self, guint32 outer, guint32 inner)
{
  WeftFrame frame;

  if (inner == WEFT_EMPTY_STACK || inner == WEFT_NO_STACK)
    return inner == WEFT_EMPTY_STACK ? outer : inner;
  frame = *weft_stacks_get (&self->stacks, inner);
  return weft_stacks_push (&self->stacks, push_stack (self, outer, frame.parent), frame.value,
                           frame.tag);
}

static void
append_stack (WeftStackLog *self,
              guint32 lane,
              WeftTime time,
              guint32 stack,
              const WeftStackRecord *record)
{
  weft_store_append (self->producer.store, lane, time, WEFT_STEP_STACK, stack,
                     record->size << 16 | (guint16) (record->cpu + 1));
}

/* The idle thread waits for nothing. */
static void
fold_switch (WeftStackLog *self, WeftTime time, const WeftStackRecord *record)
{
  Switch key = { (gint64) record->machine << 32 | (guint32) record->cpu };
  Switch *latest = g_hash_table_lookup (self->switches, &key);

  if (latest == NULL)
    g_hash_table_add (self->switches, latest = g_memdup2 (&key, sizeof key));
  if (record->event == WEFT_STACK_SWITCH)
    *latest = (Switch){ key.cpu, time, record->tid > 0 ? get_subject (self, time, record) : NULL };
  else if (latest->subject == NULL || latest->subject->thread.id != record->tid
           || (record->event == WEFT_STACK_OF_KERNEL && latest->stack != WEFT_EMPTY_STACK))
    latest->subject = NULL;

  if (latest->subject == NULL || record->n_frames == 0)
    return;
  latest->stack = push_stack (self, push_frames (self, WEFT_EMPTY_STACK, record), latest->stack);
  append_stack (self, latest->subject->lane, latest->time, latest->stack, record);
  if (record->event == WEFT_STACK_OF_USER)
    latest->subject = NULL;
}

static guint32
find_heap_lane (guint64 block)
{
  return (block * 0x9e3779b97f4a7c15 >> 40) % WEFT_N_HEAP_LANES;
}

static void
fold_allocation (WeftStackLog *self, WeftTime time, const WeftStackRecord *record)
{
  const WeftStackSubject *subject = get_subject (self, time, record);
  WeftStore *store = self->producer.store;
  guint32 lane = find_heap_lane (record->block);

  if (record->freed != 0)
    weft_store_append (store, find_heap_lane (record->freed), time, WEFT_STEP_FREE, subject->index,
                       record->freed);
  if (record->block == 0)
    return;
  weft_store_append (store, lane, time, WEFT_STEP_ALLOCATE, subject->index, record->block);
  append_stack (self, lane, time, push_frames (self, subject->calls, record), record);
}

/* An exit also ends the calls that longjmp() has left. Once the table is full, the callers are
 * unknown. */
static void
fold_call (WeftStackLog *self, WeftTime time, const WeftStackRecord *record)
{
  WeftStackSubject *subject = get_subject (self, time, record);

  if (record->tid < 0 || subject->calls == WEFT_NO_STACK)
    return;
  if (record->event == WEFT_STACK_ENTRY)
    {
      subject->calls = push_frames (self, subject->calls, record);
      return;
    }
  for (guint32 call = subject->calls; call != WEFT_EMPTY_STACK;)
    {
      const WeftFrame *frame = weft_stacks_get (&self->stacks, call);

      call = frame->parent;
      if (record->n_frames == 0 || frame->value == record->frames[0].value)
        {
          subject->calls = call;
          return;
        }
    }
}

/* The calls that any thread was in may have ended unseen. */
static void
fold_gap (WeftStackLog *self)
{
  for (guint i = 0; self->kind == WEFT_PROFILE_LEAKS && i < self->subjects->len; i++)
    ((WeftStackSubject *) self->subjects->pdata[i])->calls = WEFT_EMPTY_STACK;
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  WeftStackLog *self = (WeftStackLog *) producer;

  for (guint i = 0; i < n_records; i++)
    {
      const WeftStackRecord *record = weft_record_data (records[i]);
      WeftTime time = records[i]->order;

      if (records[i]->kind == WEFT_RECORD_GAP)
        fold_gap (self);
      else if (record->event == WEFT_STACK_SAMPLE)
        append_stack (self, get_subject (self, time, record)->lane, time,
                      push_frames (self, WEFT_EMPTY_STACK, record), record);
      else if (self->kind == WEFT_PROFILE_WAITS)
        fold_switch (self, time, record);
      else if (record->event == WEFT_STACK_ALLOCATION)
        fold_allocation (self, time, record);
      else
        fold_call (self, time, record);
    }
}

static void
pack (WeftProducer *producer, GByteArray *out)
{
  const WeftStackLog *self = (WeftStackLog *) producer;

  weft_names_pack (self->names, out);
  weft_pack_number (out, self->stacks.frames->len - 1);
  for (guint i = 1; i < self->stacks.frames->len; i++)
    {
      const WeftFrame *frame = weft_stacks_get (&self->stacks, i);

      weft_pack_number (out, frame->parent);
      weft_pack_number (out, frame->value);
      weft_pack_number (out, frame->tag);
    }
  weft_pack_number (out, self->subjects->len);
  for (guint i = 0; i < self->subjects->len; i++)
    {
      const WeftStackSubject *subject = g_ptr_array_index (self->subjects, i);

      weft_pack_number (out, subject->thread.machine);
      weft_pack_after (out, subject->thread.id, -1);
      weft_pack_after (out, subject->thread.birth, WEFT_TIME_MIN);
      weft_pack_after (out, subject->pid, -1);
      weft_pack_number (out, subject->event);
      weft_pack_number (out, subject->lane);
    }
}

static void
unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  WeftStackLog *self = (WeftStackLog *) producer;

  weft_names_unpack (self->names, in);
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      guint32 parent = weft_unpack_below (in, self->stacks.frames->len);
      guint64 value = weft_unpack_number (in);

      weft_stacks_push (&self->stacks, parent, value, weft_unpack_number (in));
    }
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      WeftStackSubject subject = { { WEFT_LANE_THREAD,
                                     weft_unpack_below (in, trace->machines->len) } };

      subject.thread.id = weft_unpack_after (in, -1);
      subject.thread.birth = weft_unpack_time (in, WEFT_TIME_MIN);
      subject.pid = weft_unpack_after (in, -1);
      subject.event = weft_unpack_number (in);
      subject.lane = weft_unpack_below (in, weft_store_get_n_lanes (producer->store));
      if (!in->failed)
        g_ptr_array_add (self->subjects, g_memdup2 (&subject, sizeof subject));
    }
}

static void
free_log (WeftProducer *producer)
{
  WeftStackLog *self = (WeftStackLog *) producer;

  weft_stacks_clear (&self->stacks);
  weft_names_free (self->names);
  g_hash_table_unref (self->known);
  g_hash_table_unref (self->switches);
  g_ptr_array_unref (self->subjects);
}

WeftStackLog *
weft_stack_log_get (WeftIndex *index, WeftProfileKind kind)
{
  static const WeftProducerClass class = { .name = "stacks",
                                           .version = 2,
                                           .wants_gaps = TRUE,
                                           .probe = probe,
                                           .map = weft_stack_probe_map,

                                           .fold = fold,
                                           .pack = pack,
                                           .unpack = unpack,
                                           .free = free_log };
  WeftStackLog *self = g_new0 (WeftStackLog, 1);

  self->producer = (WeftProducer){ &class, g_strdup_printf ("%d", kind),
                                   weft_inspector_needs_index (index) ? WEFT_NEEDS_ALL_STATES
                                                                      : WEFT_NEEDS_EARLIER_STATES };
  self->kind = kind;
  weft_stacks_init (&self->stacks, MAX_FRAMES);
  self->names = weft_names_new ();
  self->subjects = g_ptr_array_new_with_free_func (g_free);
  self->known = g_hash_table_new (weft_lane_key_hash, subjects_equal);
  self->switches = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  return weft_index_add_producer (index, &self->producer);
}
