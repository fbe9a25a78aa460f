/* The rules for states at the edges: starts, forks, exits, reused ids and losses. */
#include "core/filter/weft-filter-text.h"
#include "core/query/weft-intervals.h"
#include "weft-scenario.h"

#define SWITCH(time, cpu, from, state, to)                                                         \
  {                                                                                                \
    time, cpu, WEFT_SCENARIO_SWITCH, from, to, WEFT_SCENARIO_##state                               \
  }
#define EVENT(time, cpu, kind, ...)                                                                \
  {                                                                                                \
    time, cpu, WEFT_SCENARIO_##kind, __VA_ARGS__                                                   \
  }
/* Not an event: the tracer loses some before this time. */
#define LOSS(time, cpu)                                                                            \
  {                                                                                                \
    time, cpu, WEFT_SCENARIO_N_KINDS                                                               \
  }

static const char *const state_names[WEFT_N_STATES] = {
  "unknown",         "running", "syscall", "preempted", "woken", "blocked",
  "uninterruptible", "off-cpu", "absent",  "idle",      "irq",   "softirq"
};

static WeftIndex *
build (const WeftScenarioEvent *events)
{
  g_autoptr (WeftScenario) scenario = weft_scenario_new (&(WeftScenarioOptions){ 2 });

  for (const WeftScenarioEvent *event = events; event->time != 0; event++)
    if (event->kind == WEFT_SCENARIO_N_KINDS)
      weft_scenario_lose (scenario, event->time, event->cpu, 7);
    else
      weft_scenario_add (scenario, *event);
  return weft_scenario_build_index (scenario, NULL);
}

/* Such as "10 running, 20 blocked futex". */
static char *
describe (WeftIndex *index, WeftLaneKey lane)
{
  g_autoptr (WeftIntervals) intervals = weft_intervals_new (index, &lane, WEFT_RANGE_ALL);
  GString *text = g_string_new (NULL);
  WeftInterval interval;
  WeftThread thread;

  while (weft_intervals_next (intervals, &interval))
    {
      if (interval.begin == interval.end)
        continue;
      g_string_append_printf (text, "%s%d %s", text->len > 0 ? ", " : "", (int) interval.begin,
                              state_names[interval.state]);
      if (interval.detail != NULL)
        g_string_append_printf (text, " %s", interval.detail);
      if (weft_index_get_thread (
              index, lane.kind == WEFT_LANE_CPU ? interval.thread : interval.waker_thread, &thread))
        g_string_append_printf (text, " by %d", (int) thread.tid);
      if (interval.waker_name != NULL)
        g_string_append_printf (text, " by %s", interval.waker_name);
    }
  return g_string_free (text, FALSE);
}

static void
assert_lane (WeftIndex *index, WeftLaneKind kind, gint64 id, WeftTime birth, const char *expected)
{
  g_autofree char *text = describe (index, (WeftLaneKey){ kind, 0, id, birth });

  g_assert_cmpstr (text, ==, expected);
}

static void
test_start (void)
{
  g_autoptr (WeftIndex) index = build ((WeftScenarioEvent[]){ EVENT (10, 0, EXIT_READ),
                                                              EVENT (15, 0, DUMP, 8, 7, 5),
                                                              EVENT (16, 0, DUMP, 5, 5, 2),
                                                              EVENT (20, 0, ENTER_FUTEX),
                                                              SWITCH (30, 0, 5, SLEEPING, 0),
                                                              SWITCH (40, 1, 0, PREEMPTED, 6),
                                                              EVENT (50, 1, SAMPLE),
                                                              { 0 } });
  WeftThread thread;

  assert_lane (index, WEFT_LANE_THREAD, 5, 0, "10 running, 20 syscall futex, 30 blocked futex");
  assert_lane (index, WEFT_LANE_THREAD, 6, 0, "10 unknown, 40 running");
  assert_lane (index, WEFT_LANE_THREAD, 8, 0, "10 unknown, 15 blocked");
  assert_lane (index, WEFT_LANE_CPU, 0, 0, "10 running by 5, 30 idle");
  assert_lane (index, WEFT_LANE_CPU, 1, 0, "10 idle, 40 running by 6");
  g_assert_true (weft_index_get_thread (index, weft_index_find_thread (index, 0, 8, 0), &thread));
  g_assert_cmpint (thread.pid, ==, 7);
}

static void
test_wakers (void)
{
  g_autoptr (WeftIndex) index =
      build ((WeftScenarioEvent[]){ SWITCH (10, 0, 5, UNINTERRUPTIBLE, 6),
                                    EVENT (15, 0, WAKING, 6),
                                    EVENT (20, 0, SOFTIRQ_ENTRY, 0, 0, 4),
                                    EVENT (22, 0, IRQ_ENTRY, 0, 0, 9, "disk"),
                                    EVENT (24, 0, IRQ_EXIT),
                                    EVENT (25, 0, WAKING, 5),
                                    EVENT (26, 0, SOFTIRQ_EXIT),
                                    EVENT (27, 0, IRQ_EXIT),
                                    EVENT (28, 0, WAKEUP, 5),
                                    SWITCH (30, 1, 0, PREEMPTED, 5),
                                    SWITCH (40, 1, 5, SLEEPING, 0),
                                    EVENT (50, 0, WAKING, 5),
                                    { 60, 0, WEFT_SCENARIO_SWITCH, 6, 5, 256 },
                                    EVENT (70, 1, SAMPLE),
                                    { 0 } });

  assert_lane (
      index, WEFT_LANE_THREAD, 5, 0,
      "10 uninterruptible, 25 woken by BLOCK, 30 running, 40 blocked, 50 woken by 6, 60 running");
  assert_lane (index, WEFT_LANE_THREAD, 6, 0, "10 running, 60 preempted");
  assert_lane (index, WEFT_LANE_IRQ, 0, 0,
               "10 absent, 20 softirq BLOCK, 22 irq disk, 24 softirq BLOCK, 26 absent");
}

static void
assert_clause (WeftIndex *index, WeftLaneKey lane, const char *expected)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autofree char *clause = weft_filter_clause_for_lane (trace, catalog, &lane);

  g_assert_cmpstr (clause, ==, expected);
}

static void
test_reused_id (void)
{
  g_autoptr (WeftIndex) index = build (
      (WeftScenarioEvent[]){ EVENT (10, 0, FORK, 5, 9, 9),
                             EVENT (12, 0, WAKING, 9),
                             SWITCH (20, 1, 0, PREEMPTED, 9),
                             EVENT (25, 1, EXIT, 9),
                             SWITCH (30, 1, 9, DEAD, 0),
                             EVENT (40, 0, FORK, 5, 9, 5),
                             SWITCH (50, 0, 5, PREEMPTED, 9),
                             EVENT (55, 0, EXEC, 9, 9, 0, "/usr/bin/a-very-long-program-name"),
                             EVENT (60, 1, SAMPLE),
                             { 0 } });
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  const WeftThread *second =
      weft_catalog_thread (catalog, weft_index_find_thread (index, 0, 9, 45));

  g_assert_cmpuint (catalog->threads->len, ==, 3);
  assert_lane (index, WEFT_LANE_THREAD, 9, 10, "10 blocked, 12 woken by 5, 20 running, 30 absent");
  /* Its wake-up is missing, so it may have been asleep or ready. */
  assert_lane (index, WEFT_LANE_THREAD, 9, 40, "40 off-cpu, 50 running");
  g_assert_cmpstr (second->name, ==, "a-very-long-pro");
  g_assert_cmpint (second->pid, ==, 5);
  g_assert_cmpint (second->birth, ==, 40);
  assert_clause (index, (WeftLaneKey){ WEFT_LANE_THREAD, 0, 9, 10 }, "tid == 9 && time < 40ns");
  assert_clause (index, weft_lane_key_for_thread (second), "tid == 9 && time >= 40ns");
}

static void
test_exec_by_other_thread (void)
{
  g_autoptr (WeftIndex) index = build ((WeftScenarioEvent[]){ SWITCH (10, 0, 5, SLEEPING, 6),
                                                              EVENT (20, 0, EXEC, 5, 6, 0, "sh"),
                                                              SWITCH (30, 0, 5, SLEEPING, 0),
                                                              EVENT (40, 1, SAMPLE),
                                                              { 0 } });

  assert_lane (index, WEFT_LANE_THREAD, 6, 0, "10 running, 20 absent");
  assert_lane (index, WEFT_LANE_THREAD, 5, 20, "20 running, 30 blocked");
}

static void
test_loss (void)
{
  g_autoptr (WeftIndex) index = build ((WeftScenarioEvent[]){ SWITCH (10, 0, 4, SLEEPING, 5),
                                                              SWITCH (11, 1, 0, PREEMPTED, 6),
                                                              EVENT (20, 0, ENTER_READ),
                                                              LOSS (40, 0),
                                                              EVENT (45, 0, EXIT_FUTEX),
                                                              SWITCH (50, 0, 7, SLEEPING, 4),
                                                              EVENT (60, 1, SAMPLE),
                                                              { 0 } });
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);

  g_assert_cmpuint (catalog->n_lost_events, ==, 7);
  assert_lane (index, WEFT_LANE_CPU, 0, 0,
               "10 running by 5, 20 unknown, 40 running by 7, 50 running by 4");
  assert_lane (index, WEFT_LANE_THREAD, 5, 0, "10 running, 20 unknown");
  assert_lane (index, WEFT_LANE_THREAD, 4, 0, "10 blocked, 20 unknown, 50 running");
  assert_lane (index, WEFT_LANE_THREAD, 6, 0, "10 unknown, 11 running");
}

static void
test_wake_into_loss (void)
{
  g_autoptr (WeftIndex) index = build ((WeftScenarioEvent[]){ SWITCH (10, 0, 0, PREEMPTED, 5),
                                                              SWITCH (22, 1, 4, SLEEPING, 0),
                                                              EVENT (25, 1, WAKING, 4, 0, 0),
                                                              LOSS (40, 0),
                                                              SWITCH (50, 0, 7, SLEEPING, 4),
                                                              EVENT (60, 1, SAMPLE),
                                                              { 0 } });

  /* The wake-up says that it ran last on CPU 0, which it can only have done unseen. */
  assert_lane (index, WEFT_LANE_THREAD, 4, 0, "10 running, 22 unknown, 25 unknown, 50 running");
}

static void
test_move_into_loss (void)
{
  g_autoptr (WeftIndex) index = build ((WeftScenarioEvent[]){ SWITCH (10, 0, 0, PREEMPTED, 5),
                                                              SWITCH (22, 1, 4, PREEMPTED, 6),
                                                              EVENT (25, 1, MIGRATE, 4, 0, 0),
                                                              LOSS (40, 0),
                                                              SWITCH (50, 0, 7, SLEEPING, 4),
                                                              EVENT (60, 1, SAMPLE),
                                                              { 0 } });

  assert_lane (index, WEFT_LANE_THREAD, 4, 0, "10 running, 22 unknown, 25 unknown, 50 running");
}

static void
test_wait_beside_loss (void)
{
  g_autoptr (WeftIndex) index = build ((WeftScenarioEvent[]){ SWITCH (10, 0, 5, PREEMPTED, 0),
                                                              SWITCH (20, 1, 4, PREEMPTED, 5),
                                                              SWITCH (25, 1, 5, PREEMPTED, 4),
                                                              SWITCH (30, 1, 4, PREEMPTED, 5),
                                                              LOSS (40, 0),
                                                              EVENT (60, 1, SAMPLE),
                                                              { 0 } });

  /* Only the thread that has been on CPU 0 is suspected of going there again. */
  assert_lane (index, WEFT_LANE_THREAD, 4, 0, "10 running, 20 preempted, 25 running, 30 unknown");
  assert_lane (index, WEFT_LANE_THREAD, 5, 0, "10 unknown, 20 running, 25 unknown, 30 running");
}

static void
test_switch_from_stranger (void)
{
  g_autoptr (WeftIndex) index =
      build ((WeftScenarioEvent[]){ SWITCH (10, 0, 0, PREEMPTED, 5),
                                    SWITCH (20, 0, 6, SLEEPING, 7),
                                    /* The next CPU's clock is a little behind. */
                                    SWITCH (30, 1, 0, PREEMPTED, 7),
                                    SWITCH (31, 0, 7, PREEMPTED, 0),
                                    EVENT (40, 1, SAMPLE),
                                    { 0 } });

  /* Nothing tells when 6 took over from 5. */
  assert_lane (index, WEFT_LANE_THREAD, 5, 0, "10 unknown");
  assert_lane (index, WEFT_LANE_THREAD, 6, 0, "10 unknown, 20 blocked");
  assert_lane (index, WEFT_LANE_THREAD, 7, 0, "10 unknown, 20 running, 30 running");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/states/start", test_start);
  g_test_add_func ("/states/wakers", test_wakers);
  g_test_add_func ("/states/reused-id", test_reused_id);
  g_test_add_func ("/states/exec-by-other-thread", test_exec_by_other_thread);
  g_test_add_func ("/states/loss", test_loss);
  g_test_add_func ("/states/wake-into-loss", test_wake_into_loss);
  g_test_add_func ("/states/move-into-loss", test_move_into_loss);
  g_test_add_func ("/states/wait-beside-loss", test_wait_beside_loss);
  g_test_add_func ("/states/switch-from-stranger", test_switch_from_stranger);
  return g_test_run ();
}
