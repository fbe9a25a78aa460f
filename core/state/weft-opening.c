/* The text is a GVariant dictionary, to which later versions can add. */
#include "core/state/weft-opening.h"

#include "core/state/weft-moment.h"

/* Its id, process, name, state, CPU, priority and system call. */
#define THREAD "(xxssqns)"
/* Its number, who runs (0 is idle), and whether each interrupt is a softirq, with its name. */
#define CPU "(qxa(bs))"

/* A woken thread is merely ready: its wake-up is not in the cut, and must not seem to be. Who runs
 * is told with the CPUs. */
static const char *const state_names[WEFT_N_STATES] = {
  [WEFT_STATE_PREEMPTED] = "ready", [WEFT_STATE_WOKEN] = "ready",
  [WEFT_STATE_BLOCKED] = "blocked", [WEFT_STATE_UNINTERRUPTIBLE] = "uninterruptible",
  [WEFT_STATE_OFF_CPU] = "off-cpu",
};

static const char *
get_name (const WeftModel *model, WeftName name)
{
  return weft_names_get (model->names, name) ?: "";
}

/* The name must agree, as the id may have been used again where `roster` has not looked. */
static gint64
find_process (const WeftModel *roster, const WeftModelThread *thread, const char *name)
{
  const WeftModelThread *same =
      weft_model_find_thread (roster, thread->info.machine, thread->info.tid, thread->since);

  return thread->info.pid == WEFT_NO_TID && same != NULL
                 && g_str_equal (get_name (roster, same->name), name)
             ? same->info.pid
             : thread->info.pid;
}

static GVariant *
describe_threads (const WeftModel *model,
                  const WeftModel *roster,
                  WeftModelMachine *machine,
                  gboolean with_states)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" THREAD));

  for (guint i = 0; i < model->threads->len; i++)
    {
      const WeftModelThread *thread = g_ptr_array_index (model->threads, i);
      const char *name = get_name (model, thread->name);

      if (!thread->is_dead && weft_model_find_latest (machine, thread->info.tid) == thread)
        g_variant_builder_add (&list, THREAD, thread->info.tid, find_process (roster, thread, name),
                               name, with_states ? state_names[thread->state] ?: "" : "",
                               thread->cpu, thread->priority,
                               with_states ? get_name (model, thread->syscall) : "");
    }
  return g_variant_builder_end (&list);
}

static GVariant *
describe_cpus (const WeftModel *model, const WeftModelMachine *machine, gboolean with_states)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" CPU));

  for (guint i = 0; with_states && !machine->has_unnumbered_cpus && i < machine->cpus->len; i++)
    {
      const WeftModelCpu *cpu = g_ptr_array_index (machine->cpus, i);
      GVariantBuilder levels = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(bs)"));

      if (cpu == NULL || !cpu->is_known || cpu->is_vacant)
        continue;
      for (guint j = 1; j <= cpu->irq_depth; j++)
        g_variant_builder_add (&levels, "(bs)", cpu->levels[j].state == WEFT_STATE_SOFTIRQ,
                               get_name (model, cpu->levels[j].name));
      g_variant_builder_add (&list, "(qx@a(bs))", i,
                             cpu->current != NULL ? cpu->current->info.tid : (gint64) 0,
                             g_variant_builder_end (&levels));
    }
  return g_variant_builder_end (&list);
}

static GVariant *
describe_aliases (WeftModelMachine *machine)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(xx)"));
  GHashTableIter aliases;
  const WeftModelThread *thread;
  const gint64 *id;

  g_hash_table_iter_init (&aliases, machine->aliases);
  while (g_hash_table_iter_next (&aliases, (gpointer *) &id, (gpointer *) &thread))
    if (!thread->is_dead && weft_model_find_latest (machine, thread->info.tid) == thread)
      g_variant_builder_add (&list, "(xx)", *id, thread->info.tid);
  return g_variant_builder_end (&list);
}

/* Their waits are in doubt beside any CPU's gap. */
static GVariant *
describe_moved (const WeftModel *model, WeftModelMachine *machine)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("ax"));

  for (guint i = 0; i < model->threads->len; i++)
    {
      const WeftModelThread *thread = g_ptr_array_index (model->threads, i);

      if (thread->has_moved && !thread->is_dead
          && weft_model_find_latest (machine, thread->info.tid) == thread)
        g_variant_builder_add (&list, "x", thread->info.tid);
    }
  return g_variant_builder_end (&list);
}

static void
add_name (gpointer first, gpointer present, gpointer list)
{
  g_variant_builder_add (list, "(ss)", first, present);
}

/* Old tracers log system calls and interrupts by number, and name those once. */
static GVariant *
describe_names (const WeftModel *model)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ss)"));

  weft_names_list_redefined (model->names, add_name, &list);
  return g_variant_builder_end (&list);
}

char *
weft_opening_describe (const WeftModel *model,
                       const WeftModel *roster,
                       guint machine,
                       gboolean with_states)
{
  g_return_val_if_fail (model != NULL, NULL);
  g_return_val_if_fail (roster != NULL, NULL);

  WeftModelMachine *host = machine < model->machines->len ? model->machines->pdata[machine] : NULL;
  g_autoptr (GVariant) all = NULL;

  if (host == NULL || g_hash_table_size (host->threads) == 0)
    return NULL;
  all = g_variant_ref_sink (g_variant_new_parsed (
      "{'threads': %v, 'cpus': %v, 'aliases': %v, 'names': %v, 'moved': %v}",
      describe_threads (model, roster, host, with_states), describe_cpus (model, host, with_states),
      describe_aliases (host), describe_names (roster), describe_moved (model, host)));
  return g_variant_print (all, FALSE);
}

static WeftName
intern (const WeftMoment *now, const char *text)
{
  return *text != '\0' ? weft_names_intern (now->model->names, text, strlen (text)) : 0;
}

static WeftState
find_state (const char *name)
{
  for (WeftState state = 0; state < WEFT_N_STATES; state++)
    if (g_strcmp0 (state_names[state], name) == 0)
      return state;
  return WEFT_STATE_UNKNOWN;
}

static void
apply_threads (const WeftMoment *now, GVariantIter *list)
{
  const char *name, *state, *syscall;
  WeftFactThread said;
  guint16 cpu;

  while (g_variant_iter_next (list, "(xx&s&sqn&s)", &said.tid, &said.pid, &name, &state, &cpu,
                              &said.priority, &syscall))
    {
      WeftModelThread *thread;

      said.name = intern (now, name);
      if ((thread = weft_moment_meet_thread (now, &said)) == NULL)
        continue;
      thread->cpu = cpu;
      thread->syscall = intern (now, syscall);
      if (find_state (state) != WEFT_STATE_UNKNOWN)
        weft_moment_set_state (now, thread, find_state (state));
    }
}

static void
apply_interrupts (const WeftMoment *now, GVariantIter *levels)
{
  WeftModelCpu *cpu = now->cpu;
  gboolean is_soft;
  const char *name;

  while (cpu->irq_depth < WEFT_MAX_IRQ_DEPTH
         && g_variant_iter_next (levels, "(b&s)", &is_soft, &name))
    {
      WeftModelLevel level = { intern (now, name), is_soft ? WEFT_STATE_SOFTIRQ : WEFT_STATE_IRQ };

      cpu->levels[++cpu->irq_depth] = level;
      weft_store_append (now->model->store, cpu->info.irq_lane, now->time, level.state,
                         level.name << 2, 0);
    }
}

static void
apply_cpus (WeftMoment now, GVariantIter *list)
{
  GVariantIter *levels;
  guint16 number;
  gint64 tid;

  while (g_variant_iter_loop (list, CPU, &number, &tid, &levels))
    {
      WeftModelThread *thread = weft_model_find_latest (now.machine, tid);

      if (number == WEFT_FACT_NO_CPU
          || (thread != NULL ? thread->state != WEFT_STATE_UNKNOWN : tid != 0))
        continue;
      now.cpu = weft_model_get_cpu (now.model, now.machine, number);
      if (now.cpu->is_known || now.cpu->is_in_gap)
        continue;
      weft_moment_occupy_cpu (&now, now.time, thread, FALSE);
      apply_interrupts (&now, levels);
    }
}

static void
apply_aliases (WeftModelMachine *machine, GVariantIter *list)
{
  WeftModelThread *thread;
  gint64 id, tid;

  while (g_variant_iter_next (list, "(xx)", &id, &tid))
    if ((thread = weft_model_find_latest (machine, tid)) != NULL)
      weft_model_set_alias (machine, id >> 32, thread->vtid = id, thread);
}

void
weft_opening_apply (const char *text,
                    WeftModel *model,
                    guint machine,
                    WeftTime time,
                    WeftFactFlags flags)
{
  g_return_if_fail (text != NULL);
  g_return_if_fail (model != NULL);

  g_autoptr (GVariant) all = g_utf8_validate (text, -1, NULL)
                                 ? g_variant_parse (G_VARIANT_TYPE_VARDICT, text, NULL, NULL, NULL)
                                 : NULL;
  g_autoptr (GVariantIter) threads = NULL;
  g_autoptr (GVariantIter) cpus = NULL;
  g_autoptr (GVariantIter) aliases = NULL;
  g_autoptr (GVariantIter) names = NULL;
  g_autoptr (GVariantIter) moved = NULL;
  const char *first, *present;
  gint64 tid;
  WeftMoment now = { model, weft_model_get_machine (model, machine), NULL, time, flags };

  if (all == NULL || !g_variant_lookup (all, "threads", "a" THREAD, &threads))
    return;
  apply_threads (&now, threads);
  if (g_variant_lookup (all, "cpus", "a" CPU, &cpus))
    apply_cpus (now, cpus);
  if (g_variant_lookup (all, "aliases", "a(xx)", &aliases))
    apply_aliases (now.machine, aliases);
  g_variant_lookup (all, "moved", "ax", &moved);
  while (moved != NULL && g_variant_iter_next (moved, "x", &tid))
    if (weft_model_find_latest (now.machine, tid) != NULL)
      weft_model_find_latest (now.machine, tid)->has_moved = TRUE;
  g_variant_lookup (all, "names", "a(ss)", &names);
  while (names != NULL && g_variant_iter_next (names, "(&s&s)", &first, &present))
    weft_names_redefine (model->names, intern (&now, first), intern (&now, present));
}
