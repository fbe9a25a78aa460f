#include <glib/gstdio.h>

#include "ui/session/weft-bookmark-model.h"
#include "weft-scenario.h"

#define WAIT_UNTIL(condition)                                                                      \
  while (!(condition))                                                                             \
  g_main_context_iteration (NULL, TRUE)

typedef struct
{
  WeftScenario *scenario;
  WeftTrace *trace;
  WeftBookmarkModel *model;
} Fixture;

static void
set_up (Fixture *f, gconstpointer data)
{
  f->scenario = weft_scenario_new (&(WeftScenarioOptions){ .n_cpus = 1 });
  weft_scenario_add (f->scenario, (WeftScenarioEvent){ 1000, 0, WEFT_SCENARIO_SAMPLE });
  f->trace = weft_scenario_open (f->scenario);
  f->model = weft_bookmark_model_new (f->trace, WEFT_BOOKMARKS_DEFAULT);
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  g_object_unref (f->model);
  weft_trace_unref (f->trace);
  weft_scenario_free (f->scenario);
}

static WeftBookmark
named (const char *name, WeftTime time)
{
  return (WeftBookmark){ .name = name, .note = "", .range = { time, time }, .cpu = -1, .tid = -1 };
}

static void
add (Fixture *f, const char *name, WeftTime time)
{
  WeftBookmark bookmark = named (name, time);

  weft_bookmark_model_add (f->model, &bookmark);
}

static guint
length (Fixture *f)
{
  return g_list_model_get_n_items (G_LIST_MODEL (f->model));
}

static const WeftBookmark *
item (Fixture *f, guint position)
{
  return &weft_bookmark_model_get_list (f->model)->items[position];
}

static void
test_add_remove_restore (Fixture *f, gconstpointer data)
{
  guint64 id;

  /* Even before the file has been read. */
  add (f, "second", 2000);
  add (f, "first", 1000);
  WAIT_UNTIL (length (f) == 2);
  g_assert_cmpstr (item (f, 0)->name, ==, "first");

  id = item (f, 0)->id;
  weft_bookmark_model_remove (f->model, id);
  WAIT_UNTIL (length (f) == 1);
  g_assert_cmpstr (item (f, 0)->name, ==, "second");
  weft_bookmark_model_undo_removal (f->model);
  WAIT_UNTIL (length (f) == 2);
  g_assert_cmpstr (item (f, 0)->name, ==, "first");
}

static void
test_sees_other_writers (Fixture *f, gconstpointer data)
{
  g_autoptr (WeftBookmarks) other = weft_bookmarks_open (f->trace, WEFT_BOOKMARKS_DEFAULT);
  WeftBookmark bookmark = named ("theirs", 1500);

  WAIT_UNTIL (weft_bookmark_model_get_list (f->model) != NULL);
  g_assert_cmpuint (weft_bookmarks_add (other, &bookmark, NULL), !=, 0);
  WAIT_UNTIL (length (f) == 1);
  g_assert_cmpstr (item (f, 0)->name, ==, "theirs");
}

static void
test_failed_change_is_kept (Fixture *f, gconstpointer data)
{
  g_autofree char *path = NULL;

  add (f, "saved", 1000);
  WAIT_UNTIL (length (f) == 1);
  path = g_strdup (weft_bookmark_model_get_list (f->model)->path);
  g_assert_true (g_file_set_contents (path, "<bookmarks><location name=\"", -1, NULL));

  add (f, "kept", 2000);
  WAIT_UNTIL (weft_bookmark_model_get_failure (f->model) != NULL);
  g_assert_cmpint (g_remove (path), ==, 0);
  weft_bookmark_model_retry (f->model);
  WAIT_UNTIL (length (f) == 1 && g_str_equal (item (f, 0)->name, "kept"));
  g_assert_null (weft_bookmark_model_get_failure (f->model));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add ("/bookmark-model/add-remove-restore", Fixture, NULL, set_up, test_add_remove_restore,
              tear_down);
  g_test_add ("/bookmark-model/sees-other-writers", Fixture, NULL, set_up, test_sees_other_writers,
              tear_down);
  g_test_add ("/bookmark-model/failed-change-is-kept", Fixture, NULL, set_up,
              test_failed_change_is_kept, tear_down);
  return g_test_run ();
}
