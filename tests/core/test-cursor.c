/* The cursor: its short way against its general one, any window size, and going on from anywhere.
 */
#include "core/trace/weft-cursor-private.h"
#include "weft-scenario.h"

static WeftScenario *
new_scenario (void)
{
  WeftScenario *scenario = weft_scenario_new (&(WeftScenarioOptions){ 1, 8192 });

  weft_scenario_add_schedule (scenario, &(WeftScenarioSchedule){ 1, 5, 20000 });
  return scenario;
}

static void
assert_same (const WeftEvent *a, const WeftEvent *b)
{
  g_assert_nonnull (a);
  g_assert_nonnull (b);
  g_assert_true (a->class == b->class);
  g_assert_cmpint (a->time, ==, b->time);
  g_assert_cmpint (a->order, ==, b->order);
  g_assert_cmpuint (a->start_bit, ==, b->start_bit);
  g_assert_cmpuint (a->end_bit, ==, b->end_bit);
}

/* Each field, read in place, is what decoding the whole event gives. */
static void
assert_fields_agree (const WeftEvent *event, WeftFields *fields)
{
  weft_event_decode (event, fields);
  for (guint i = 0; i < fields->payload->n_children; i++)
    {
      const WeftValue *value = weft_value_get_child (fields->payload, i);
      WeftField field = weft_decoder_find_field (event->stream->source->decoder, event->class,
                                                 WEFT_FIELD_SCOPE_ANY, value->name);
      gsize length;
      const char *text = weft_event_read_text (event, &field, &length);

      if (value->type->kind == WEFT_TYPE_INTEGER)
        g_assert_cmpint (weft_event_read_integer (event, &field), ==, value->s);
      else
        g_assert_cmpmem (text, length, value->bytes, value->length);
    }
}

static void
test_ways_agree (void)
{
  g_autoptr (WeftScenario) scenario = new_scenario ();
  g_autoptr (WeftTrace) trace = weft_scenario_open (scenario);
  g_autoptr (WeftCursor) quick = weft_cursor_new (NULL, 65536);
  g_autoptr (WeftCursor) general = weft_cursor_new (NULL, 1);
  g_autoptr (WeftCursor) resumed = weft_cursor_new (NULL, 1000);
  g_autoptr (WeftFields) fields = weft_fields_new ();
  const WeftStream *stream = weft_trace_stream (trace, 0);
  const GArray *written = weft_scenario_get_events (scenario);

  weft_cursor_seek (quick, stream, (WeftPosition){ 0 }, G_MAXUINT);
  weft_cursor_seek (general, stream, (WeftPosition){ 0 }, G_MAXUINT);
  g_assert_true (quick->header.applies);
  for (guint i = 0; i < written->len; i++)
    {
      WeftPosition before = weft_cursor_tell (quick);
      const WeftEvent *event = weft_cursor_next (quick);

      assert_same (event, weft_cursor_next_general (general));
      g_assert_cmpint (event->time, ==, g_array_index (written, WeftScenarioEvent, i).time);
      assert_fields_agree (event, fields);

      weft_cursor_seek (resumed, stream, i % 2 ? before : weft_cursor_tell_before (quick),
                        G_MAXUINT);
      assert_same (event, weft_cursor_next (resumed));
    }
  g_assert_null (weft_cursor_next (quick));
  g_assert_null (weft_cursor_next_general (general));
}

static gboolean
take_same (guint class, WeftTime time, gpointer general)
{
  const WeftEvent *event;

  if (g_test_rand_int_range (0, 20) == 0)
    return FALSE;
  event = weft_cursor_next_general (general);
  g_assert_cmpuint (class, ==, event->class->index);
  g_assert_cmpint (time, ==, event->time);
  return TRUE;
}

static void
test_skimming_agrees (void)
{
  g_autoptr (WeftScenario) scenario = new_scenario ();
  g_autoptr (WeftTrace) trace = weft_scenario_open (scenario);
  g_autoptr (WeftCursor) quick = weft_cursor_new (NULL, 1000);
  g_autoptr (WeftCursor) general = weft_cursor_new (NULL, 65536);
  const WeftEvent *event;
  guint n_read = 0, n_skimmed = 0;

  weft_cursor_seek (quick, weft_trace_stream (trace, 0), (WeftPosition){ 0 }, G_MAXUINT);
  weft_cursor_seek (general, weft_trace_stream (trace, 0), (WeftPosition){ 0 }, G_MAXUINT);
  for (; (event = weft_cursor_next (quick)) != NULL; n_read++)
    {
      WeftTime until = event->time + g_test_rand_int_range (0, 1000000);

      assert_same (event, weft_cursor_next_general (general));
      n_skimmed += weft_cursor_skim (quick, until, 16, take_same, general);
      g_assert_cmpint (weft_cursor_tell (quick).order, <=, until);
    }
  g_assert_cmpuint (n_read + n_skimmed, ==, weft_scenario_get_events (scenario)->len);
  g_assert_cmpuint (n_skimmed, >, n_read);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/cursor/ways-agree", test_ways_agree);
  g_test_add_func ("/cursor/skimming-agrees", test_skimming_agrees);
  return g_test_run ();
}
