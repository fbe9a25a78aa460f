/* What the window asks of filters and exports. tests/cli has the language itself. */
#include "core/export/weft-export.h"
#include "core/filter/weft-filter-text.h"
#include "core/trace/weft-cursor.h"
#include "weft-scenario.h"

static const char *const texts[] = { "plain", "pl*", "pl?in", "a\"b\\", "two\nlines", "\xff",
                                     "\xfe",  "ÉTÉ", "",      "\\x41",  "10" };

typedef struct
{
  WeftScenario *scenario;
  WeftIndex *index;
  WeftTrace *trace;
} Fixture;

static void
set_up (Fixture *self, gconstpointer data)
{
  self->scenario = weft_scenario_new (&(WeftScenarioOptions){ .n_cpus = 1 });
  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    weft_scenario_add (self->scenario,
                       (WeftScenarioEvent){ 1000, 0, WEFT_SCENARIO_SAMPLE, .value = (gint64) i - 5,
                                            .text = texts[i] });
  self->index = weft_scenario_build_index (self->scenario, NULL);
  self->trace = weft_index_dup_trace (self->index);
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  weft_trace_unref (self->trace);
  weft_index_unref (self->index);
  weft_scenario_free (self->scenario);
}

/* The `value` of each row, each followed by a space. */
static char *
export_values (Fixture *self, const char *text, const WeftEventId *first, const WeftEventId *last)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WeftFilter) filter = weft_filter_new (self->trace, text, NULL, &error);
  GString *rows = g_string_new (NULL);
  g_autoptr (WeftOutput) output = weft_output_new_for_string (rows);
  WeftExportOptions options = WEFT_EXPORT_OPTIONS_INIT;

  g_assert_no_error (error);
  options.filter = filter;
  options.first = first;
  options.last = last;
  options.columns = (const char *const[]){ "value", NULL };
  options.continues = TRUE;
  g_assert_true (weft_export_events (self->index, &options, output, NULL, NULL, NULL));
  g_clear_pointer (&output, weft_output_free);
  g_string_replace (rows, "\r\n", " ", 0);
  return g_string_free (rows, FALSE);
}

/* Takes `filter`. */
static void
assert_keeps (Fixture *self, char *filter, const char *expected)
{
  g_autofree char *values = export_values (self, filter, NULL, NULL);

  g_test_message ("%s", filter);
  g_assert_cmpstr (values, ==, expected);
  g_free (filter);
}

static WeftCursor *
open_cursor (Fixture *self)
{
  WeftCursor *cursor = weft_cursor_new (NULL, 4096);

  weft_cursor_seek (cursor, weft_trace_stream (self->trace, 0), (WeftPosition){ 0 }, G_MAXUINT);
  return cursor;
}

static void
test_clause_keeps_only_its_value (Fixture *self, gconstpointer data)
{
  g_autoptr (WeftCursor) cursor = open_cursor (self);
  g_autoptr (WeftFields) fields = weft_fields_new ();

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autofree char *own = g_strdup_printf ("%d ", (int) i - 5);

      weft_event_decode (weft_cursor_next (cursor), fields);
      assert_keeps (
          self,
          weft_filter_clause_for_value (fields, weft_value_find_member (fields->payload, "text")),
          own);
      assert_keeps (
          self,
          weft_filter_clause_for_value (fields, weft_value_find_member (fields->payload, "value")),
          own);
      assert_keeps (self, weft_filter_clause_for_value (fields, fields->payload), own);
    }
}

static void
test_narrowing (Fixture *self, gconstpointer data)
{
  assert_keeps (self, weft_filter_keep_only ("value == 1 or value == 2", "value > 1"), "2 ");
  assert_keeps (self, weft_filter_keep_only (" ", "value > 4"), "5 ");
  assert_keeps (self, weft_filter_exclude ("value > 2", "value == 4 || value == 5"), "3 ");
  assert_keeps (self, weft_filter_exclude ("value > 3", "next_tid == 1"), "4 5 ");
  assert_keeps (self, g_strdup ("été"), "2 ");
  assert_keeps (self, g_strdup ("text == 10 || value < -4.5"), "-5 5 ");
}

static void
test_rows_between_events_of_one_time (Fixture *self, gconstpointer data)
{
  g_autoptr (WeftCursor) cursor = open_cursor (self);
  g_autofree char *values = NULL;
  WeftEventId ids[4];

  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    ids[i] = weft_event_get_id (weft_cursor_next (cursor));
  values = export_values (self, "", &ids[1], &ids[3]);
  g_assert_cmpstr (values, ==, "-4 -3 -2 ");
}

static void
test_completion (Fixture *self, gconstpointer data)
{
  /* "^" marks the cursor. */
  static const char *const cases[][2] = {
    { "ev^", "event" },
    { "é && next_t^ == 1", "é && next_tid == 1" },
    { "fields.next_c^", "fields.next_comm" },
    { "sched_sw^", "event == \"sched_switch\"" },
    { "event == \"sched_sw^", "event == \"sched_switch\"" },
    { "event in (sample, 'swit^ch') or x", "event in (sample, \"sched_switch\") or x" },
    { "cpu == 1 and not chann^", "cpu == 1 and not channel" },
    { "cpu == ev^", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GString) text = g_string_new (cases[i][0]);
      guint cursor = g_utf8_pointer_to_offset (text->str, strchr (text->str, '^'));
      g_autoptr (GArray) offers = NULL;
      const WeftCompletion *best;
      const char *start;

      g_string_replace (text, "^", "", 1);
      offers = weft_filter_complete (self->trace, text->str, cursor, 1);
      g_assert_cmpuint (offers->len, ==, cases[i][1] != NULL);
      if (offers->len == 0)
        continue;
      best = &g_array_index (offers, WeftCompletion, 0);
      start = g_utf8_offset_to_pointer (text->str, best->start);
      g_string_erase (text, start - text->str,
                      g_utf8_offset_to_pointer (text->str, best->end) - start);
      g_assert_cmpstr (g_string_insert (text, start - text->str, best->text)->str, ==, cases[i][1]);
    }
}

static void
test_odd_names (void)
{
  static const char *const names[] = { "plain", "tid", "AND", "fields", "a.b", "a b", "`\\", "" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *text = weft_field_path_for_member (names[i]);
      g_autoptr (WeftFieldPath) path = weft_field_path_parse (text, NULL);

      g_assert_cmpint (g_str_equal (text, names[i]), ==, i == 0);
      g_assert_cmpuint (path->steps->len, ==, 1);
      g_assert_cmpstr (g_array_index (path->steps, WeftPathStep, 0).name, ==, names[i]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add ("/filter/clause", Fixture, NULL, set_up, test_clause_keeps_only_its_value, tear_down);
  g_test_add ("/filter/narrowing", Fixture, NULL, set_up, test_narrowing, tear_down);
  g_test_add ("/filter/completion", Fixture, NULL, set_up, test_completion, tear_down);
  g_test_add_func ("/filter/odd-names", test_odd_names);
  g_test_add ("/export/between-events", Fixture, NULL, set_up, test_rows_between_events_of_one_time,
              tear_down);
  return g_test_run ();
}
