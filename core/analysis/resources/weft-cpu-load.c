/* The CPUs' lanes say who ran when. The first reading walks them once and leaves milestones with
 * the sums so far, so that any later sum is exact and costs a short walk from the nearest. */
#include "core/analysis/resources/weft-cpu-load.h"

#include "core/base/weft-bisect.h"
#include "core/index/weft-lanes.h"
#include "core/query/weft-threads.h"

#define STEPS_BETWEEN_MILESTONES 2048

typedef struct
{
  WeftTime time;
  gint64 ns[WEFT_N_LOAD_SHARES];
} Milestone;

typedef struct
{
  WeftLaneKey lane;
  GArray *milestones; /* NULL until it is read */
} Cpu;

struct _WeftCpuLoad
{
  WeftIndex *index;
  WeftRange range;
  const char *names[WEFT_LOAD_OTHERS];
  GByteArray *shares; /* by WeftThreadId */
  GArray *cpus;
};

typedef struct
{
  const char *name;
  gint64 running_ns;
  guint8 share;
} Process;

static int
compare_processes (gconstpointer first, gconstpointer second)
{
  const Process *a = *(Process **) first, *b = *(Process **) second;

  return (a->running_ns < b->running_ns) - (a->running_ns > b->running_ns)
             ?: strcmp (a->name, b->name);
}

static void
share_out (WeftCpuLoad *self, const WeftCatalog *catalog, guint machine)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) processes = g_ptr_array_new_with_free_func (g_free);
  g_autofree Process **owners = g_new0 (Process *, catalog->threads->len);

  for (guint i = 0; i < catalog->threads->len; i++)
    {
      const WeftThread *thread = weft_catalog_thread (catalog, i);
      Process process = { weft_catalog_find_leader (catalog, self->index, thread)->name, 0,
                          WEFT_LOAD_OTHERS };

      if (thread->machine != machine || thread->times.running_ns == 0 || *process.name == '\0')
        continue;
      if ((owners[i] = g_hash_table_lookup (by_name, process.name)) == NULL)
        {
          g_ptr_array_add (processes, owners[i] = g_memdup2 (&process, sizeof process));
          g_hash_table_insert (by_name, (char *) process.name, owners[i]);
        }
      owners[i]->running_ns += thread->times.running_ns;
    }

  g_ptr_array_sort (processes, compare_processes);
  for (guint i = 0; i < MIN (processes->len, WEFT_LOAD_OTHERS); i++)
    {
      Process *process = processes->pdata[i];

      self->names[process->share = i] = process->name;
    }
  g_byte_array_set_size (self->shares, catalog->threads->len);
  for (guint i = 0; i < catalog->threads->len; i++)
    self->shares->data[i] = owners[i] != NULL ? owners[i]->share : WEFT_LOAD_OTHERS;
}

static void
clear_cpu (gpointer data)
{
  g_clear_pointer (&((Cpu *) data)->milestones, g_array_unref);
}

WeftCpuLoad *
weft_cpu_load_new (WeftIndex *index, const WeftCatalog *catalog, guint machine)
{
  g_return_val_if_fail (index != NULL && catalog != NULL, NULL);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  WeftCpuLoad *self = g_new0 (WeftCpuLoad, 1);

  self->index = index;
  self->range = weft_range_intersect (trace->range, catalog->range);
  self->shares = g_byte_array_new ();
  self->cpus = g_array_new (FALSE, FALSE, sizeof (Cpu));
  g_array_set_clear_func (self->cpus, clear_cpu);
  for (guint i = 0; i < catalog->cpus->len; i++)
    {
      const WeftCpu *cpu = &g_array_index (catalog->cpus, WeftCpu, i);

      if (cpu->machine == machine && cpu->has_states)
        g_array_append_vals (self->cpus, &(Cpu){ weft_lane_key_for_cpu (cpu, WEFT_LANE_CPU) }, 1);
    }
  share_out (self, catalog, machine);
  if (self->names[0] == NULL || self->cpus->len == 0)
    g_clear_pointer (&self, weft_cpu_load_free);
  return self;
}

void
weft_cpu_load_free (WeftCpuLoad *self)
{
  g_byte_array_unref (self->shares);
  g_array_unref (self->cpus);
  g_free (self);
}

const char *
weft_cpu_load_get_name (const WeftCpuLoad *self, guint share)
{
  g_return_val_if_fail (self != NULL && share < WEFT_LOAD_OTHERS, NULL);

  return self->names[share];
}

static guint
get_share (const WeftCpuLoad *self, const WeftStep *step)
{
  if (step->state != WEFT_STATE_RUNNING)
    return step->state == WEFT_STATE_IDLE ? WEFT_LOAD_IDLE : WEFT_LOAD_UNKNOWN;
  return step->detail - 1 < self->shares->len ? self->shares->data[step->detail - 1]
                                              : WEFT_LOAD_OTHERS;
}

/* Takes `at` on to `time`. With `milestones`, it leaves some on the way. */
static void
walk (const WeftCpuLoad *self,
      WeftLaneReader *reader,
      Milestone *at,
      WeftTime time,
      GArray *milestones)
{
  WeftStep step;

  weft_lane_reader_seek (reader, at->time);
  for (guint i = 1; at->time < time && weft_lane_reader_next (reader, &step); i++)
    {
      WeftTime begin = CLAMP (step.begin, at->time, time), end = CLAMP (step.end, at->time, time);

      at->ns[WEFT_LOAD_UNKNOWN] += begin - at->time;
      at->ns[get_share (self, &step)] += end - begin;
      at->time = end;
      if (milestones != NULL && i % STEPS_BETWEEN_MILESTONES == 0)
        g_array_append_vals (milestones, at, 1);
    }
  at->ns[WEFT_LOAD_UNKNOWN] += time - at->time;
  at->time = time;
}

static const GArray *
get_milestones (const WeftCpuLoad *self, Cpu *cpu, WeftLaneReader *reader)
{
  if (g_once_init_enter (&cpu->milestones))
    {
      GArray *milestones = g_array_new (FALSE, FALSE, sizeof (Milestone));
      Milestone at = { self->range.begin };

      g_array_append_val (milestones, at);
      walk (self, reader, &at, self->range.end, milestones);
      g_once_init_leave (&cpu->milestones, milestones);
    }
  return cpu->milestones;
}

static void
add_cpu (const WeftCpuLoad *self,
         Cpu *cpu,
         const WeftTime *edges,
         guint n_bins,
         WeftCpuShares *bins)
{
  g_autoptr (WeftLaneReader) reader = weft_lane_open (self->index, &cpu->lane, self->range, NULL);
  const GArray *list = get_milestones (self, cpu, reader);
  const Milestone *milestones = (const Milestone *) list->data;
  Milestone at = milestones[0];

  for (guint i = 0; i <= n_bins; i++)
    {
      WeftTime time = CLAMP (edges[i], self->range.begin, self->range.end);
      guint nearest = WEFT_BISECT (list->len, j, milestones[j].time <= time) - 1;
      Milestone before = at;

      if (milestones[nearest].time > at.time)
        at = milestones[nearest];
      walk (self, reader, &at, time, NULL);
      if (i == 0)
        continue;
      bins[i - 1].all_ns += at.time - before.time;
      for (guint share = 0; share < WEFT_N_LOAD_SHARES; share++)
        bins[i - 1].ns[share] += at.ns[share] - before.ns[share];
    }
}

WeftCpuShares *
weft_cpu_load_read (WeftCpuLoad *self, const WeftTime *edges, guint n_bins)
{
  g_return_val_if_fail (self != NULL && edges != NULL, NULL);

  WeftCpuShares *bins = g_new0 (WeftCpuShares, n_bins);

  for (guint i = 0; i < self->cpus->len; i++)
    add_cpu (self, &g_array_index (self->cpus, Cpu, i), edges, n_bins, bins);
  return bins;
}
