/* Holds the event list's paging against the plain list of what was written. */
#include "ui/events/weft-event-pager.h"
#include "weft-scenario.h"

#define N_VISIBLE 12
#define N_SAMPLES 5000
#define BEGIN 1000000
#define STEP 100

typedef struct
{
  WeftScenario *scenario;
  WeftSession *session;
  WeftEventPager *pager;
} Fixture;

static WeftTime
time_of (gint64 sample)
{
  return BEGIN + sample * STEP;
}

/* Sample I has the value I. If `lost_after` is not 0, events are lost after that sample. */
static void
set_up (Fixture *f, gconstpointer lost_after)
{
  g_autoptr (WeftTrace) trace = NULL;

  f->scenario = weft_scenario_new (&(WeftScenarioOptions){ .n_cpus = 2 });
  for (int i = 0; i < N_SAMPLES; i++)
    {
      weft_scenario_add (
          f->scenario, (WeftScenarioEvent){ time_of (i), i % 2, WEFT_SCENARIO_SAMPLE, .value = i });
      if (lost_after != NULL && i == GPOINTER_TO_INT (lost_after))
        weft_scenario_lose (f->scenario, time_of (i) + 1, i % 2, 77);
    }
  trace = weft_scenario_open (f->scenario);
  f->session = weft_session_new (trace, &(WeftIndexOptions){ .no_cache = TRUE }, FALSE);
  f->pager = weft_event_pager_new (f->session);
  weft_event_pager_set_n_visible (f->pager, N_VISIBLE);
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  g_object_unref (f->pager);
  weft_session_close (f->session);
  g_object_unref (f->session);
  weft_scenario_free (f->scenario);
}

static const WeftEventWindow *
wait_for_lines (Fixture *f)
{
  const WeftEventWindow *window = weft_event_pager_get_window (f->pager);

  while (window->waiting)
    g_main_context_iteration (NULL, TRUE);
  return window;
}

static void
wait_for_index (Fixture *f)
{
  while (weft_session_is_indexing (f->session))
    g_main_context_iteration (NULL, TRUE);
}

static void
assert_top (Fixture *f, gint64 sample)
{
  const WeftEventWindow *window = wait_for_lines (f);

  g_assert_cmpuint (window->top + N_VISIBLE, <=, window->lines->len);
  for (guint i = 0; i < N_VISIBLE; i++)
    g_assert_cmpint (weft_lines_get (window->lines, window->top + i)->id.order, ==,
                     time_of (sample + i));
}

static void
test_keeps_to_the_range (Fixture *f, gconstpointer data)
{
  WeftViewport *viewport = weft_session_get_viewport (f->session);

  weft_viewport_go_to (viewport, (WeftRange){ time_of (3000), time_of (3500) });
  assert_top (f, 3000);
  weft_viewport_go_to (viewport, (WeftRange){ time_of (2000), time_of (3002) });
  assert_top (f, 3000);
  weft_selection_select_range (weft_session_get_selection (f->session),
                               (WeftRange){ time_of (3001), time_of (3002) }, NULL);
  weft_viewport_go_to (viewport, (WeftRange){ time_of (100), time_of (200) });
  assert_top (f, 3000);
}

static void
test_random_walk (Fixture *f, gconstpointer data)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  gint64 top = 0;

  for (guint i = 0; i < 600; i++)
    {
      gint64 sample = g_rand_int_range (random, 0, N_SAMPLES);
      gint64 lines = g_rand_int_range (random, -150, 150) / g_rand_int_range (random, 1, 20);

      switch (g_rand_int_range (random, 0, 12))
        {
        case 0:
          weft_event_pager_go_to (f->pager,
                                  (WeftRowPlace){ WEFT_ROW_PLACE_TIME, 0, time_of (top = sample) });
          break;
        case 1:
          wait_for_index (f);
          weft_event_pager_go_to (
              f->pager, (WeftRowPlace){ WEFT_ROW_PLACE_ROW, top = sample % 2 ? sample : 0 });
          break;
        case 2:
          weft_event_pager_go_to (f->pager, (WeftRowPlace){ WEFT_ROW_PLACE_END });
          top = N_SAMPLES;
          break;
        default:
          weft_event_pager_scroll_by (f->pager, lines);
          top += lines;
        }

      /* Away from the ends, further moves may come before the rows do. */
      if (top < 200 || top > N_SAMPLES - 200 || g_rand_boolean (random))
        assert_top (f, top = CLAMP (top, 0, N_SAMPLES - N_VISIBLE));
    }
}

static void
test_filter_keeps_place (Fixture *f, gconstpointer data)
{
  WeftMatches *filter = weft_session_get_filter (f->session);

  weft_event_pager_go_to (f->pager, (WeftRowPlace){ WEFT_ROW_PLACE_TIME, 0, time_of (3000) });
  assert_top (f, 3000);
  g_assert_true (weft_matches_set_text (filter, "value >= 2000", NULL, NULL));
  assert_top (f, 3000);
  g_assert_true (weft_matches_set_text (filter, "value < 100", NULL, NULL));
  assert_top (f, 100 - N_VISIBLE);
  g_assert_true (weft_matches_set_text (filter, "value < 0", NULL, NULL));
  g_assert_cmpuint (wait_for_lines (f)->lines->len, ==, 0);
  g_assert_true (weft_matches_set_text (filter, NULL, NULL, NULL));
  assert_top (f, 100 - N_VISIBLE);
}

static void
test_loss_has_a_line (Fixture *f, gconstpointer lost_after)
{
  WeftEventId id = weft_event_id_at (time_of (GPOINTER_TO_INT (lost_after)));
  const WeftEventWindow *window;
  guint n_losses = 0;

  wait_for_index (f);
  weft_event_pager_reveal (f->pager, &id);
  window = wait_for_lines (f);
  for (guint i = 0; i < window->lines->len; i++)
    if (weft_lines_get (window->lines, i)->kind == WEFT_LINE_LOSS)
      {
        g_assert_nonnull (strstr (weft_lines_get (window->lines, i)->text, "77"));
        n_losses++;
      }
  g_assert_cmpuint (n_losses, ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add ("/event-pager/random-walk", Fixture, NULL, set_up, test_random_walk, tear_down);
  g_test_add ("/event-pager/filter-keeps-place", Fixture, NULL, set_up, test_filter_keeps_place,
              tear_down);
  g_test_add ("/event-pager/loss-has-a-line", Fixture, GINT_TO_POINTER (20), set_up,
              test_loss_has_a_line, tear_down);
  g_test_add ("/event-pager/keeps-to-the-range", Fixture, NULL, set_up, test_keeps_to_the_range,
              tear_down);
  return g_test_run ();
}
