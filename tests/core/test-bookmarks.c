#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/weft-cache-dir.h"
#include "core/base/weft-error.h"
#include "core/bookmarks/weft-bookmarks.h"
#include "core/formats/open/weft-open.h"
#include "weft-scenario.h"

#define SECOND WEFT_NS_PER_SECOND
#define START (1700000000 * SECOND)
#define OWN_FILE "session/info/bookmarks.xml"

/* The tests run in a folder that has the trace session/kernel. */
static void
set_up (char **folder, gconstpointer unused)
{
  g_autoptr (WeftScenario) scenario = NULL;

  *folder = g_dir_make_tmp ("weft-bookmarks-XXXXXX", NULL);
  g_assert_no_errno (g_chdir (*folder));
  g_assert_no_errno (g_mkdir_with_parents ("session/kernel", 0777));
  scenario = weft_scenario_new (&(WeftScenarioOptions){ .n_cpus = 1, .folder = "session/kernel" });
  for (int i = 0; i <= 10; i++)
    weft_scenario_add (scenario,
                       (WeftScenarioEvent){ START + i * SECOND, .kind = WEFT_SCENARIO_SAMPLE });
  weft_scenario_finish (scenario);
}

static void
tear_down (char **folder, gconstpointer unused)
{
  g_chmod ("session", 0777);
  g_chmod ("session/info", 0777);
  g_assert_no_errno (g_chdir ("/"));
  weft_remove_tree (*folder);
  g_free (*folder);
}

static WeftBookmarks *
open_with (const char *path, gint64 offset_ns, WeftBookmarksFlags flags)
{
  WeftOpenOptions options = { .jobs = 1,
                              .offsets = &(WeftOffset){ path, { offset_ns } },
                              .n_offsets = offset_ns != 0 };
  g_autoptr (GError) error = NULL;
  g_autoptr (WeftTrace) trace =
      weft_trace_open ((const char *[]){ path, NULL }, &options, NULL, &error);

  g_assert_no_error (error);
  return weft_bookmarks_open (trace, flags);
}

static WeftBookmarks *
open_store (const char *path)
{
  return open_with (path, 0, WEFT_BOOKMARKS_DEFAULT);
}

static WeftBookmarkList *
read_list (const char *path)
{
  g_autoptr (WeftBookmarks) store = open_store (path);

  return weft_bookmarks_get_list (store);
}

static void
assert_names (const char *path, const char *expected)
{
  g_autoptr (WeftBookmarkList) list = read_list (path);
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < list->length; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? " " : "", list->items[i].name);
  g_assert_cmpstr (names->str, ==, expected);
}

static guint64
try_to_add (WeftBookmarks *store, const char *name, int second, GError **error)
{
  WeftBookmark bookmark = WEFT_BOOKMARK_INIT;

  bookmark.name = name;
  bookmark.range = (WeftRange){ START + second * SECOND, START + second * SECOND };
  return weft_bookmarks_add (store, &bookmark, error);
}

static guint64
add (const char *path, const char *name, int second)
{
  g_autoptr (WeftBookmarks) store = open_store (path);
  g_autoptr (GError) error = NULL;
  guint64 id = try_to_add (store, name, second, &error);

  g_assert_no_error (error);
  return id;
}

static WeftBookmark *
copy_item (WeftBookmarks *store, guint index)
{
  g_autoptr (WeftBookmarkList) list = weft_bookmarks_get_list (store);

  g_assert_cmpuint (index, <, list->length);
  return weft_bookmark_copy (&list->items[index]);
}

static void
rename_item (WeftBookmarks *store, guint index, const char *name)
{
  g_autoptr (WeftBookmark) item = copy_item (store, index);
  WeftBookmark changed = *item;

  changed.name = name;
  g_assert_true (weft_bookmarks_update (store, &changed, NULL));
}

static guint64
remove_item (WeftBookmarks *store, guint index)
{
  g_autoptr (WeftBookmark) item = copy_item (store, index);

  g_assert_true (weft_bookmarks_remove (store, item->id, NULL));
  return item->id;
}

static void
write_file (const char *path, const char *content, gssize length)
{
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0777));
  g_assert_true (g_file_set_contents (path, content, length, NULL));
}

static char *
read_file (const char *path)
{
  char *content = NULL;

  g_assert_true (g_file_get_contents (path, &content, NULL, NULL));
  return content;
}

static void
assert_holds (const char *path, const char *part)
{
  g_autofree char *content = read_file (path);
  g_autoptr (GMarkupParseContext) parser =
      g_markup_parse_context_new (&(GMarkupParser){ 0 }, 0, NULL, NULL);

  if (strstr (content, part) == NULL)
    g_error ("%s is not in %s", part, content);
  g_assert_true (g_markup_parse_context_parse (parser, content, -1, NULL)
                 && g_markup_parse_context_end_parse (parser, NULL));
}

static void
test_round_trip (char **folder, gconstpointer unused)
{
  WeftBookmark written = { 0,
                           "<b>&amp; \"%n\"\n",
                           "two\r\nlines ]]> é",
                           { START + 1, START + 999999999 },
                           0,
                           4000000000,
                           "#ff8800" };
  g_autoptr (WeftBookmarks) store = open_store ("session");
  g_autoptr (WeftBookmarkList) list = NULL;
  const WeftBookmark *read;

  g_assert_false (g_file_test ("session/info", G_FILE_TEST_EXISTS));
  written.id = weft_bookmarks_add (store, &written, NULL);
  list = read_list ("session");
  g_assert_nonnull (read = weft_bookmark_list_find (list, written.id));
  g_assert_cmpstr (read->name, ==, written.name);
  g_assert_cmpstr (read->note, ==, written.note);
  g_assert_cmpstr (read->color, ==, written.color);
  g_assert_cmpmem (&read->range, sizeof read->range, &written.range, sizeof written.range);
  g_assert_true (read->cpu == 0 && read->tid == written.tid && !list->is_fallback);
  assert_holds (OWN_FILE, "start_time=\"1700000000.000000001\" end_time=\"1700000000.999999999\"");

  add ("session", "\x1b[2J\xff", 3);
  assert_holds (OWN_FILE, "␛[2J\uFFFD");
}

static void
test_loose_file (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarkList) list = NULL;

  write_file ("session/info/bookmark.xml",
              "<bookmarks>\n"
              "<location name=a time=1700000001.5>  R&D &lt; 3 < 4 &#x41;\n</location>\n"
              "<location name='b c' cpu=1 end_time=1700000002 start_time=1700000003.1234567899/>\n"
              "<location name=none time=soon/>\n"
              "<location end_time=1800000000 cycle=1/>\n"
              "</bookmarks>",
              -1);
  list = read_list ("session");
  g_assert_cmpuint (list->length, ==, 3);
  g_assert_cmpstr (list->items[0].note, ==, "R&D < 3 < 4 A");
  g_assert_cmpint (list->items[0].range.end, ==, START + 1500000000);
  g_assert_cmpint (list->items[1].range.begin, ==, START + 2 * SECOND);
  g_assert_cmpint (list->items[1].range.end, ==, START + 3123456789);
  g_assert_cmpint (list->items[1].cpu, ==, 1);
  g_assert_cmpint (list->items[2].range.begin, ==, 1800000000 * SECOND);
  g_assert_nonnull (strstr (list->warnings[0], ":5: 1 bookmark has no usable position"));

  add ("session", "new", 9);
  assert_holds (OWN_FILE, "time=\"soon\"");
  assert_names ("session", "a b c new ");
}

static void
test_encodings (char **folder, gconstpointer unused)
{
  static const char *const charsets[] = { "UTF-8", "UTF-16", "UTF-16BE", "UTF-32", "WINDOWS-1252" };

  for (guint i = 0; i < G_N_ELEMENTS (charsets); i++)
    {
      g_autofree char *text =
          g_strdup_printf ("%s<?xml version='1.0' encoding='%s'?>\r\n<bookmarks>\r\n<location "
                           "name=é€ time=1/>\r\n</bookmarks>\r\n",
                           i == 0 ? "\uFEFF" : "", charsets[i]);
      gsize length;
      g_autofree char *bytes = g_convert (text, -1, charsets[i], "UTF-8", NULL, &length, NULL);

      write_file (OWN_FILE, bytes, (gssize) length);
      add ("session", "new", 1);
      assert_names ("session", "é€ new");
      assert_holds (OWN_FILE, "encoding=\"UTF-8\"?>\n<bookmarks>");
    }
}

static void
test_foreign_content (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarks) store = NULL;

  write_file (OWN_FILE,
              "<bookmarks tool=x><!-- mine --><view zoom=2/><location name=a time=1 "
              "rank=7>note<tag>t</tag></location></bookmarks>",
              -1);
  store = open_store ("session");
  rename_item (store, 0, "b");
  g_assert_true (weft_bookmarks_restore (store, remove_item (store, 0), NULL));
  assert_holds (OWN_FILE, "<bookmarks tool=\"x\"><!-- mine --><view zoom=\"2\"/>");
  assert_holds (OWN_FILE, "name=\"b\" time=\"1\" rank=\"7\"");
  assert_holds (OWN_FILE, ">note<tag>t</tag></location>");
}

static void
test_identical_lines (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarks) store = NULL;
  g_autoptr (WeftBookmark) last = NULL;
  g_autoptr (WeftBookmarkList) list = NULL;

  write_file (OWN_FILE,
              "<bookmarks><location time=1/><location time=1/><location time=1/></bookmarks>", -1);
  store = open_store ("session");
  last = copy_item (store, 2);
  remove_item (store, 0);
  list = read_list ("session");
  g_assert_cmpuint (list->length, ==, 2);
  g_assert_cmpuint (list->items[1].id, ==, last->id);
}

static void
test_broken_file (char **folder, gconstpointer unused)
{
  static const char *const broken[] = {
    "<bookmarks><location name=a time=1/><location name=\"b",
    "<bookmarks><location time=1></bookmarks>",
    "shopping list",
    "<html></html>",
    "<bookmarks><!-- ",
  };

  for (guint i = 0; i < G_N_ELEMENTS (broken); i++)
    {
      g_autoptr (WeftBookmarks) store =
          (write_file (OWN_FILE, broken[i], -1), open_store ("session"));
      g_autoptr (WeftBookmarkList) list = weft_bookmarks_get_list (store);
      g_autoptr (GError) error = NULL;
      g_autofree char *after = NULL;

      g_assert_nonnull (strstr (list->warnings[0], "bookmarks.xml:1: "));
      g_assert_cmpuint (try_to_add (store, "new", 1, &error), ==, 0);
      g_assert_error (error, WEFT_ERROR, WEFT_ERROR_WRITE);
      g_assert_cmpstr (after = read_file (OWN_FILE), ==, broken[i]);
    }
}

static void
test_session (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarks) store = NULL;

  add ("session", "outer", 99);
  add ("session/kernel", "inner", 1);
  add (".", "above", 2);
  add (".", "elsewhere", 200);
  assert_names ("session", "inner above outer");
  assert_names ("session/kernel", "inner above outer");

  store = open_store ("session/kernel/metadata");
  rename_item (store, 2, "renamed");
  assert_holds (OWN_FILE, "renamed");
  assert_holds ("session/kernel/info/bookmarks.xml", "inner");
}

/* Changes to the bookmark "a" of `path`, whose own file cannot be written. */
static void
check_overlay (const char *path, const char *overlay)
{
  g_autoptr (WeftBookmarks) store = open_store (path);
  guint64 id;

  add (path, "b", 2);
  assert_holds (overlay, "name=\"b\"");
  id = remove_item (store, 0);
  assert_names (path, "b");
  g_assert_true (weft_bookmarks_restore (store, id, NULL));
  assert_names (path, "a b");
  rename_item (store, 0, "c");
  assert_names (path, "c b");
  remove_item (store, 0);
  assert_names (path, "b");
}

static void
test_archive (char **folder, gconstpointer unused)
{
  add ("session/kernel", "a", 1);
  g_assert_true (g_spawn_command_line_sync ("tar -czf x.tar.gz session", NULL, NULL, NULL, NULL));
  check_overlay ("x.tar.gz", "x.tar.gz.info/bookmarks.xml");
}

static void
test_linked_archive (char **folder, gconstpointer unused)
{
  g_assert_true (g_spawn_command_line_sync ("tar -czf x.tar.gz session", NULL, NULL, NULL, NULL));
  g_assert_no_errno (symlink ("x.tar.gz", "latest"));
  write_file ("latest.info/bookmarks.xml",
              "<bookmarks><location name=c time=1700000003/></bookmarks>", -1);
  add ("x.tar.gz", "a", 1);
  add ("latest", "b", 2);
  assert_names ("latest", "a b c");
  assert_names ("x.tar.gz", "a b");
}

static void
test_renamed (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarks) store = NULL;

  add ("session", "a", 1);
  store = open_store ("session/kernel");
  g_assert_no_errno (g_rename ("session", "kept"));
  g_assert_cmpuint (try_to_add (store, "b", 2, NULL), !=, 0);
  rename_item (store, 0, "A");
  assert_names ("kept", "A b");

  /* Another folder takes its name. */
  g_assert_no_errno (g_rename ("kept/kernel", "kept/old"));
  g_assert_no_errno (g_mkdir ("kept/kernel", 0777));
  g_assert_cmpuint (try_to_add (store, "c", 3, NULL), !=, 0);
  assert_names ("kept/old", "A b c");

  weft_remove_tree ("kept");
  g_assert_cmpuint (try_to_add (store, "d", 4, NULL), !=, 0);
  g_assert_false (g_file_test ("kept", G_FILE_TEST_EXISTS));
  g_assert_false (g_file_test ("session", G_FILE_TEST_EXISTS));
}

static void
test_read_only (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarkList) list = NULL;

  add ("session", "a", 1);
  g_assert_no_errno (g_chmod ("session/info", 0555));
  list = read_list ("session");
  g_assert_true (list->is_fallback && g_str_has_prefix (list->path, g_get_user_data_dir ()));
  check_overlay ("session", list->path);
  assert_names ("session/kernel", "b");
  assert_holds (OWN_FILE, "name=\"a\"");
}

static void
test_private (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarks) store = open_with ("session", 0, WEFT_BOOKMARKS_PRIVATE);
  g_autoptr (WeftBookmarks) moved = NULL;
  g_autoptr (WeftBookmark) item = NULL;

  try_to_add (store, "a", 1, NULL);
  g_assert_false (g_file_test ("session/info", G_FILE_TEST_EXISTS));
  g_assert_no_errno (g_mkdir ("prefix", 0777));
  g_assert_no_errno (g_rename ("session", "prefix/session"));
  moved = open_with ("prefix/session", 0, WEFT_BOOKMARKS_PRIVATE);
  g_assert_cmpstr ((item = copy_item (moved, 0))->name, ==, "a");
}

static void
test_offset (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarks) store = open_with ("session", 5 * SECOND, WEFT_BOOKMARKS_DEFAULT);
  g_autoptr (WeftBookmark) item = NULL;

  try_to_add (store, "a", 6, NULL);
  g_assert_cmpint ((item = copy_item (store, 0))->range.begin, ==, START + 6 * SECOND);
  assert_holds (OWN_FILE, "time=\"1700000001.000000000\"");
}

static void
test_cycles (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarks) store = NULL;
  g_autoptr (WeftBookmark) item = NULL;

  write_file (OWN_FILE, "<bookmarks><location cycle=5000/></bookmarks>", -1);
  store = open_store ("session");
  item = copy_item (store, 0);
  item->range.end += 25;
  g_assert_true (weft_bookmarks_update (store, item, NULL));
  assert_holds (OWN_FILE, "start_cycle=\"5000\" end_cycle=\"5025\"");
}

static void
test_merge (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarks) first = (add ("session", "a", 1), open_store ("session"));
  g_autoptr (WeftBookmarks) second = open_store ("session");
  g_autoptr (WeftBookmark) item = copy_item (second, 0);

  rename_item (first, 0, "b");
  item->cpu = 3;
  g_assert_true (weft_bookmarks_update (second, item, NULL));
  assert_holds (OWN_FILE, "cpu=\"3\"");
  assert_names ("session", "b");
  g_assert_true (weft_bookmarks_reload (first));
  g_assert_false (weft_bookmarks_reload (first));

  remove_item (first, 0);
  rename_item (second, 0, "back");
  assert_names ("session", "back");
}

static void
assert_succeeds (pid_t child)
{
  int status;

  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
}

static void
test_twenty_writers (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarks) store = open_store ("session");
  g_autoptr (WeftBookmarkList) list = NULL;
  pid_t children[20];

  for (guint i = 0; i < G_N_ELEMENTS (children); i++)
    if ((children[i] = fork ()) == 0)
      {
        for (int j = 0; j < 10; j++)
          if (try_to_add (store, "a", j, NULL) == 0)
            _exit (1);
        _exit (0);
      }
  for (guint i = 0; i < G_N_ELEMENTS (children); i++)
    assert_succeeds (children[i]);
  g_assert_cmpuint ((list = read_list ("session"))->length, ==, 200);
}

/* A limit on the size of files fails a write half-way, as a full disk does. */
static void
test_full_disk (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarks) store = (add ("session", "a", 1), open_store ("session"));
  pid_t child = fork ();

  if (child == 0)
    {
      GError *error = NULL;

      signal (SIGXFSZ, SIG_IGN);
      setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 50, 50 });
      _exit (try_to_add (store, "b", 2, &error) != 0 || strstr (error->message, OWN_FILE) == NULL);
    }
  assert_succeeds (child);
  assert_names ("session", "a");
  g_assert_false (g_file_test (OWN_FILE ".new", G_FILE_TEST_EXISTS));
}

/* Kills a writer at a random moment. Appends the ids that it was told were saved. */
static void
kill_writer (WeftBookmarks *store, gint64 lifetime_us, GArray *saved)
{
  int channel[2];
  guint64 id;
  pid_t child;

  g_assert_no_errno (pipe (channel));
  if ((child = fork ()) == 0)
    {
      for (id = 0;
           write (channel[1], &id, sizeof id) > 0 && (id = try_to_add (store, "a", 1, NULL)) != 0;)
        continue;
      _exit (1);
    }
  close (channel[1]);
  g_assert_cmpint (read (channel[0], &id, sizeof id), ==, sizeof id);
  g_usleep (g_test_rand_int_range (0, (gint32) lifetime_us));
  kill (child, SIGKILL);
  waitpid (child, NULL, 0);
  while (read (channel[0], &id, sizeof id) > 0)
    g_array_append_val (saved, id);
  close (channel[0]);
}

static void
test_kills (char **folder, gconstpointer unused)
{
  g_autoptr (WeftBookmarks) store = open_store ("session");

  for (int round = 0; round < 20; round++)
    {
      g_autoptr (GArray) saved = g_array_new (FALSE, FALSE, sizeof (guint64));
      gint64 start = (g_remove (OWN_FILE), g_get_monotonic_time ());
      guint64 first = try_to_add (store, "first", 0, NULL);
      gint64 save_us = CLAMP (g_get_monotonic_time () - start, 500, 20000);

      g_array_append_val (saved, first);
      for (int i = 0; i < 50; i++)
        {
          g_autoptr (WeftBookmarkList) list = NULL;

          kill_writer (store, 3 * save_us, saved);
          weft_bookmarks_reload (store);
          list = weft_bookmarks_get_list (store);
          g_assert_null (list->warnings[0]);
          for (guint j = 0; j < saved->len; j++)
            g_assert_nonnull (weft_bookmark_list_find (list, g_array_index (saved, guint64, j)));
        }
    }
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (char **folder, gconstpointer unused);
  } tests[] = {
    { "/bookmarks/round-trip", test_round_trip },
    { "/bookmarks/loose-file", test_loose_file },
    { "/bookmarks/encodings", test_encodings },
    { "/bookmarks/foreign-content", test_foreign_content },
    { "/bookmarks/identical-lines", test_identical_lines },
    { "/bookmarks/broken-file", test_broken_file },
    { "/bookmarks/session", test_session },
    { "/bookmarks/archive", test_archive },
    { "/bookmarks/linked-archive", test_linked_archive },
    { "/bookmarks/renamed", test_renamed },
    { "/bookmarks/read-only", test_read_only },
    { "/bookmarks/private", test_private },
    { "/bookmarks/offset", test_offset },
    { "/bookmarks/cycles", test_cycles },
    { "/bookmarks/merge", test_merge },
    { "/bookmarks/twenty-writers", test_twenty_writers },
    { "/bookmarks/full-disk", test_full_disk },
    { "/bookmarks/a-thousand-kills", test_kills },
  };
  g_autofree char *home = g_dir_make_tmp ("weft-home-XXXXXX", NULL);
  int status;

  g_setenv ("XDG_DATA_HOME", home, TRUE);
  g_setenv ("XDG_CACHE_HOME", home, TRUE);
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].name, char *, NULL, set_up, tests[i].run, tear_down);
  status = g_test_run ();
  weft_remove_tree (home);
  return status;
}
