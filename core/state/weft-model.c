#include "core/state/weft-model.h"

#include "core/base/weft-bisect.h"
#include "core/store/weft-store-private.h"

#define MIN_SHORTCUTS 64

G_STATIC_ASSERT (WEFT_N_STATES <= WEFT_STORE_STATES);

static void
machine_free (gpointer data)
{
  WeftModelMachine *machine = data;

  g_hash_table_unref (machine->threads);
  g_hash_table_unref (machine->aliases);
  g_hash_table_unref (machine->past_aliases);
  g_clear_pointer (&machine->recorded, g_hash_table_unref);
  g_free (machine->shortcuts);
  g_ptr_array_unref (machine->cpus);
  g_ptr_array_unref (machine->known);
  g_free (machine);
}

WeftModel *
weft_model_new (WeftStore *store, WeftNames *names, WeftTime begin)
{
  WeftModel *self = g_new0 (WeftModel, 1);

  self->store = store;
  self->names = names;
  self->begin = begin;
  self->threads = g_ptr_array_new_with_free_func (g_free);
  self->machines = g_ptr_array_new_with_free_func (machine_free);
  return self;
}

void
weft_model_free (WeftModel *self)
{
  g_ptr_array_unref (self->machines);
  g_ptr_array_unref (self->threads);
  g_free (self);
}

WeftModelMachine *
weft_model_get_machine (WeftModel *self, guint index)
{
  while (self->machines->len <= index)
    {
      WeftModelMachine *machine = g_new0 (WeftModelMachine, 1);

      machine->index = self->machines->len;
      machine->idle_at = WEFT_TIME_NONE;
      machine->threads = g_hash_table_new (g_int64_hash, g_int64_equal);
      machine->aliases = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
      machine->past_aliases = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free,
                                                     (GDestroyNotify) g_ptr_array_unref);
      machine->recorded_since = WEFT_TIME_MIN;
      machine->n_shortcuts = MIN_SHORTCUTS;
      machine->shortcuts = g_new0 (WeftModelThread *, MIN_SHORTCUTS);
      machine->cpus = g_ptr_array_new_with_free_func (g_free);
      machine->known = g_ptr_array_new ();
      g_ptr_array_add (self->machines, machine);
    }
  return g_ptr_array_index (self->machines, index);
}

static WeftModelCpu *
put_cpu (WeftModelMachine *machine, WeftCpu info)
{
  WeftModelCpu *cpu = g_new0 (WeftModelCpu, 1);

  if (machine->cpus->len <= (guint) info.number)
    g_ptr_array_set_size (machine->cpus, info.number + 1);
  g_free (machine->cpus->pdata[info.number]);
  machine->cpus->pdata[info.number] = cpu;
  cpu->info = info;
  return cpu;
}

WeftModelCpu *
weft_model_get_cpu (WeftModel *self, WeftModelMachine *machine, guint number)
{
  WeftCpu info = { .machine = machine->index, .number = (int) number };
  WeftModelCpu *cpu;

  if (number < machine->cpus->len && (cpu = g_ptr_array_index (machine->cpus, number)) != NULL)
    return cpu;

  info.lane = weft_store_add_lane (self->store);
  info.irq_lane = weft_store_add_lane (self->store);
  weft_store_append (self->store, info.lane, self->begin, WEFT_STATE_UNKNOWN, 0, 0);
  weft_store_append (self->store, info.irq_lane, self->begin, WEFT_STATE_ABSENT, 0, 0);
  cpu = put_cpu (machine, info);
  cpu->since = self->begin;
  return cpu;
}

static gboolean
is_guest_birth (WeftTime birth)
{
  return birth > WEFT_TIME_MIN && birth <= weft_guest_birth (WEFT_SPACE_MASK);
}

static WeftModelThread *
put_thread (WeftModel *self, WeftModelMachine *machine, WeftThread info)
{
  WeftModelThread *thread = g_new0 (WeftModelThread, 1);
  const WeftModelThread *predecessor = g_hash_table_lookup (machine->threads, &info.tid);

  thread->info = info;
  thread->id = self->threads->len;
  thread->predecessor = predecessor != NULL ? predecessor->id : WEFT_NO_THREAD;
  thread->cpu = WEFT_FACT_NO_CPU;
  thread->priority = WEFT_NO_PRIORITY;
  thread->since = self->begin;
  g_ptr_array_add (self->threads, thread);
  if (is_guest_birth (info.birth))
    {
      weft_model_set_alias (machine, info.birth - WEFT_TIME_MIN, info.tid, thread);
      return thread;
    }

  g_hash_table_replace (machine->threads, &thread->info.tid, thread);
  if (g_hash_table_size (machine->threads) > machine->n_shortcuts / 2)
    {
      machine->n_shortcuts *= 4;
      g_free (machine->shortcuts);
      machine->shortcuts = g_new0 (WeftModelThread *, machine->n_shortcuts);
    }
  *weft_model_shortcut (machine, info.tid) = thread;
  return thread;
}

WeftModelThread *
weft_model_add_thread (WeftModel *self, WeftModelMachine *machine, gint64 tid, WeftTime birth)
{
  return put_thread (self, machine,
                     (WeftThread){ .tid = tid,
                                   .pid = WEFT_NO_TID,
                                   .machine = machine->index,
                                   .birth = birth,
                                   .death = WEFT_TIME_MAX,
                                   .heir = WEFT_NO_THREAD,
                                   .lane = weft_store_add_lane (self->store) });
}

WeftModelThread *
weft_model_add_guest (WeftModel *self, WeftModelMachine *machine, guint32 space, guint32 vtid)
{
  return weft_model_add_thread (self, machine, vtid, weft_guest_birth (space));
}

/* How many of the threads were born by `time`. */
static guint
count_born (const GPtrArray *threads, WeftTime time)
{
  return WEFT_BISECT (threads->len, i, ((WeftModelThread *) threads->pdata[i])->info.birth <= time);
}

static void
retire_alias (WeftModelMachine *machine, gint64 id, WeftModelThread *thread)
{
  GPtrArray *past = g_hash_table_lookup (machine->past_aliases, &id);
  guint place;

  if (past == NULL)
    g_hash_table_insert (machine->past_aliases, g_memdup2 (&id, sizeof id),
                         past = g_ptr_array_new ());
  place = count_born (past, thread->info.birth);
  if (place > 0 && ((WeftModelThread *) past->pdata[place - 1])->info.birth == thread->info.birth)
    past->pdata[place - 1] = thread;
  else
    g_ptr_array_insert (past, (int) place, thread);
}

void
weft_model_set_alias (WeftModelMachine *machine,
                      guint32 space,
                      guint32 vtid,
                      WeftModelThread *thread)
{
  gint64 id = weft_virtual_id (space, vtid);
  WeftModelThread *earlier = g_hash_table_lookup (machine->aliases, &id);

  if (earlier == thread)
    return;
  if (earlier != NULL)
    retire_alias (machine, id, earlier);
  g_hash_table_insert (machine->aliases, g_memdup2 (&id, sizeof id), thread);
}

WeftModelThread *
weft_model_find_alias (const WeftModelMachine *machine, guint32 space, guint32 vtid)
{
  return g_hash_table_lookup (machine->aliases, &(gint64){ weft_virtual_id (space, vtid) });
}

const WeftModelCpu *
weft_model_find_cpu (const WeftModel *self, guint machine, gint64 number)
{
  const WeftModelMachine *found =
      machine < self->machines->len ? g_ptr_array_index (self->machines, machine) : NULL;

  return found != NULL && (guint64) number < found->cpus->len
             ? g_ptr_array_index (found->cpus, number)
             : NULL;
}

const WeftModelThread *
weft_model_find_thread (const WeftModel *self, guint machine, gint64 tid, WeftTime time)
{
  const WeftModelMachine *host;
  const WeftModelThread *thread;

  if (machine >= self->machines->len)
    return NULL;
  host = g_ptr_array_index (self->machines, machine);
  if (is_guest_birth (time)
      && (thread = weft_model_find_alias (host, time - WEFT_TIME_MIN, tid)) != NULL)
    return thread;
  if (weft_id_is_virtual (tid))
    {
      const GPtrArray *past = g_hash_table_lookup (host->past_aliases, &tid);

      thread = g_hash_table_lookup (host->aliases, &tid);
      if (past != NULL && (thread->info.birth > time || thread->info.death < time))
        thread = past->pdata[MAX (count_born (past, time), 1) - 1];
      if (thread != NULL && thread->info.birth <= time && time <= thread->info.death)
        return thread;
      if (weft_id_is_contained (tid))
        return NULL;
      tid = (guint32) tid;
    }

  thread = g_hash_table_lookup (host->threads, &tid);
  while (thread != NULL && thread->info.birth > time && thread->predecessor != WEFT_NO_THREAD)
    thread = g_ptr_array_index (self->threads, thread->predecessor);
  return thread;
}

/* Each load needs the one before it, so one loop for each lets the threads' misses overlap. */
void
weft_model_prefetch (const WeftModel *self, WeftModelThread *const *threads, guint n_threads)
{
  const WeftStoreLane *lanes = (const WeftStoreLane *) self->store->lanes->data;

  for (guint i = 0; i < n_threads; i++)
    if (threads[i] != NULL)
      {
        const WeftStoreLane *lane = &lanes[threads[i]->info.lane];

        __builtin_prefetch (&threads[i]->info.tid);
        __builtin_prefetch (&threads[i]->since);
        __builtin_prefetch (&lane->tail);
        __builtin_prefetch (&lane->sums[WEFT_STATE_BLOCKED]);
      }
  for (guint i = 0; i < n_threads; i++)
    if (threads[i] != NULL)
      {
        const WeftStoreLane *lane = &lanes[threads[i]->info.lane];

        if (lane->tail != NULL)
          __builtin_prefetch (lane->tail + lane->tail_length);
      }
}

WeftThread
weft_model_describe_thread (const WeftModel *self, const WeftModelThread *thread)
{
  WeftThread info = thread->info;
  const char *name = weft_names_get (self->names, thread->name);

  info.name = name != NULL ? name : "";
  return info;
}

/* A new array of WeftCpu. */
static GArray *
list_cpus (const WeftModel *self)
{
  GArray *cpus = g_array_new (FALSE, FALSE, sizeof (WeftCpu));

  for (guint i = 0; i < self->machines->len; i++)
    {
      const WeftModelMachine *machine = g_ptr_array_index (self->machines, i);

      for (guint number = 0; number < machine->cpus->len; number++)
        if (g_ptr_array_index (machine->cpus, number) != NULL)
          g_array_append_val (cpus,
                              ((WeftModelCpu *) g_ptr_array_index (machine->cpus, number))->info);
    }
  return cpus;
}

void
weft_model_fill_catalog (const WeftModel *self, WeftCatalog *catalog)
{
  g_autoptr (GArray) cpus = list_cpus (self);

  g_array_append_vals (catalog->cpus, cpus->data, cpus->len);
  for (guint i = 0; i < self->threads->len; i++)
    {
      WeftThread info = weft_model_describe_thread (self, g_ptr_array_index (self->threads, i));
      gint64 sums[WEFT_STORE_STATES];

      weft_store_get_totals (self->store, info.lane, sums);
      info.times = weft_thread_times_from_sums (sums);
      g_array_append_val (catalog->threads, info);
    }
}

static void
pack_thread (const WeftModel *self, const WeftModelThread *thread, GByteArray *out)
{
  const WeftThread *info = &thread->info;
  gboolean is_born = info->birth != WEFT_TIME_MIN, has_died = info->death != WEFT_TIME_MAX;

  weft_pack_number (out, info->machine);
  weft_pack_number (out, info->lane);
  weft_pack_number (out, info->has_states | info->hex_id << 1 | is_born << 2 | has_died << 3
                             | info->is_real_time << 4);
  weft_pack_number (out, info->heir + 1);
  weft_pack_after (out, info->tid, 0);
  weft_pack_after (out, info->pid, WEFT_NO_TID);
  weft_pack_number (out, info->switches);
  weft_pack_after (out, info->seen.begin, self->begin);
  weft_pack_after (out, info->seen.end, info->seen.begin);
  if (is_born)
    weft_pack_after (out, info->birth, info->seen.begin);
  if (has_died)
    weft_pack_after (out, info->death, info->seen.begin);
  weft_pack_number (out, thread->name);
}

static void
unpack_thread (WeftModel *self, WeftUnpacker *in, guint n_machines)
{
  WeftThread info = { 0 };
  guint flags;

  info.machine = weft_unpack_below (in, n_machines);
  info.lane = weft_unpack_below (in, weft_store_get_n_lanes (self->store));
  flags = weft_unpack_number (in);
  info.has_states = flags & 1;
  info.hex_id = flags >> 1 & 1;
  info.is_real_time = flags >> 4 & 1;
  info.heir = weft_unpack_number (in) - 1;
  info.tid = weft_unpack_after (in, 0);
  info.pid = weft_unpack_after (in, WEFT_NO_TID);
  info.switches = weft_unpack_number (in);
  info.seen.begin = weft_unpack_time (in, self->begin);
  info.seen.end = weft_unpack_time (in, info.seen.begin);
  info.birth = flags >> 2 & 1 ? weft_unpack_time (in, info.seen.begin) : WEFT_TIME_MIN;
  info.death = flags >> 3 & 1 ? weft_unpack_time (in, info.seen.begin) : WEFT_TIME_MAX;
  put_thread (self, weft_model_get_machine (self, info.machine), info)->name =
      weft_unpack_number (in);
}

static void
pack_aliases (const WeftModel *self, GByteArray *out)
{
  for (guint i = 0; i < self->machines->len; i++)
    {
      const WeftModelMachine *machine = g_ptr_array_index (self->machines, i);
      GHashTableIter aliases;
      gpointer id, thread;

      g_hash_table_iter_init (&aliases, machine->aliases);
      while (g_hash_table_iter_next (&aliases, &id, &thread))
        {
          const GPtrArray *past = g_hash_table_lookup (machine->past_aliases, id);
          guint n_past = past != NULL ? past->len : 0;

          for (guint j = 0; j <= n_past; j++)
            {
              weft_pack_number (out, *(gint64 *) id);
              weft_pack_number (out,
                                ((WeftModelThread *) (j < n_past ? past->pdata[j] : thread))->id);
            }
        }
    }
  weft_pack_number (out, 0);
}

static void
unpack_aliases (WeftModel *self, WeftUnpacker *in)
{
  for (guint64 id; (id = weft_unpack_number (in)) != 0;)
    {
      WeftThreadId place = weft_unpack_below (in, self->threads->len);
      WeftModelThread *thread = !in->failed ? self->threads->pdata[place] : NULL;

      if (thread != NULL)
        weft_model_set_alias (weft_model_get_machine (self, thread->info.machine), id >> 32, id,
                              thread);
    }
}

void
weft_model_pack (const WeftModel *self, GByteArray *out)
{
  g_autoptr (GArray) cpus = list_cpus (self);

  weft_pack_number (out, self->threads->len);
  for (guint i = 0; i < self->threads->len; i++)
    pack_thread (self, g_ptr_array_index (self->threads, i), out);

  pack_aliases (self, out);
  weft_pack_number (out, cpus->len);
  for (guint i = 0; i < cpus->len; i++)
    {
      const WeftCpu *cpu = &g_array_index (cpus, WeftCpu, i);

      weft_pack_number (out, cpu->machine);
      weft_pack_number (out, cpu->number);
      weft_pack_number (out, cpu->has_states);
      weft_pack_number (out, cpu->lane);
      weft_pack_number (out, cpu->irq_lane);
    }
}

void
weft_model_unpack (WeftModel *self, WeftUnpacker *in, guint n_machines)
{
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    unpack_thread (self, in, n_machines);
  unpack_aliases (self, in);

  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      WeftCpu cpu;

      cpu.machine = weft_unpack_below (in, n_machines);
      cpu.number = (int) weft_unpack_below (in, WEFT_FACT_NO_CPU);
      cpu.has_states = (gboolean) weft_unpack_below (in, 2);
      cpu.lane = weft_unpack_below (in, weft_store_get_n_lanes (self->store));
      cpu.irq_lane = weft_unpack_below (in, weft_store_get_n_lanes (self->store));
      put_cpu (weft_model_get_machine (self, cpu.machine), cpu);
    }
}
