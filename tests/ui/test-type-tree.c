#include "core/query/weft-rows.h"
#include "ui/panels/weft-type-tree.h"
#include "weft-scenario.h"

static WeftTypeNode *
first_child (const WeftTypeNode *node)
{
  return node->children->pdata[0];
}

static guint64
count_matches (WeftIndex *index, WeftTrace *trace, const char *clause)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WeftFilter) filter =
      clause != NULL ? weft_filter_new (trace, clause, NULL, &error) : NULL;
  g_autoptr (WeftRowList) rows = weft_row_list_new (index, filter);

  g_assert_no_error (error);
  g_assert_true (weft_row_list_count (rows, NULL, NULL));
  return weft_row_list_get_count (rows);
}

/* Whatever is checked, the clause matches as many events as the checked types have. */
static void
test_clause_matches_checked_types (void)
{
  g_autoptr (WeftScenario) scenario = weft_scenario_new (&(WeftScenarioOptions){ .n_cpus = 2 });
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autoptr (WeftIndex) index = NULL;
  g_autoptr (WeftTrace) trace = NULL;
  g_autoptr (WeftCatalog) catalog = NULL;
  g_autoptr (WeftTypeNode) root = NULL;
  const GPtrArray *types;

  weft_scenario_add_schedule (
      scenario, &(WeftScenarioSchedule){ .seed = 1, .n_threads = 5, .n_events = 3000 });
  index = weft_scenario_build_index (scenario, NULL);
  trace = weft_index_dup_trace (index);
  catalog = weft_index_dup_catalog (index);
  root = weft_type_tree_new (trace);
  weft_type_tree_take_counts (root, catalog);
  g_assert_cmpuint (root->count, ==, weft_scenario_get_events (scenario)->len);
  types = first_child (first_child (root))->children;

  for (int percent = 0; percent <= 100; percent += 5)
    {
      g_autofree char *clause = NULL;
      g_autoptr (WeftTypeNode) later = weft_type_tree_new (trace);
      g_autofree char *later_clause = NULL;
      guint64 expected = 0;

      for (guint i = 0; i < types->len; i++)
        {
          gboolean checked = g_rand_int_range (random, 0, 100) < percent;

          weft_type_tree_check (root, types->pdata[i], checked);
          expected += checked ? WEFT_TYPE_NODE (types->pdata[i])->count : 0;
        }
      clause = weft_type_tree_dup_clause (root);
      g_assert_cmpuint (count_matches (index, trace, clause), ==, expected);

      weft_type_tree_copy_checks (later, root);
      g_assert_cmpstr (later_clause = weft_type_tree_dup_clause (later), ==, clause);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/type-tree/clause-matches-checked-types", test_clause_matches_checked_types);
  return g_test_run ();
}
