/* CTF files that change while their trace is open: they grow, shrink, are replaced or vanish. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "core/base/weft-cache-dir.h"
#include "core/formats/open/weft-open.h"
#include "core/trace/weft-cursor.h"
#include "weft-scenario.h"

#define N_CPUS 3
#define N_EVENTS 6000

typedef struct
{
  WeftScenario *scenario;
  const char *whole;
  char *folder;
} Fixture;

static void
set_up (Fixture *self, gconstpointer data)
{
  self->scenario = weft_scenario_new (&(WeftScenarioOptions){ N_CPUS, 512, .write_index = TRUE });
  weft_scenario_add_schedule (self->scenario, &(WeftScenarioSchedule){ 1, 8, N_EVENTS });
  self->whole = weft_scenario_finish (self->scenario);
  self->folder = g_dir_make_tmp ("weft-test-XXXXXX", NULL);
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  weft_remove_tree (self->folder);
  g_free (self->folder);
  weft_scenario_free (self->scenario);
}

static WeftTrace *
open_folder (const char *folder, gboolean growing, const WeftTrace *previous)
{
  g_autoptr (GError) error = NULL;
  WeftTrace *trace = weft_trace_open (
      (const char *[]){ folder, NULL },
      &(WeftOpenOptions){ .growing = growing, .previous = previous }, NULL, &error);

  g_assert_no_error (error);
  if (growing)
    trace->horizon = WEFT_TIME_MIN;
  return trace;
}

static guint
count_events (const WeftTrace *trace, WeftDiagnostics *diagnostics)
{
  g_autoptr (WeftCursor) cursor = weft_cursor_new (diagnostics, 1024);
  g_autoptr (WeftFields) fields = weft_fields_new ();
  const WeftEvent *event;
  guint n = 0;

  for (guint i = 0; i < trace->streams->len; i++)
    {
      weft_cursor_seek (cursor, weft_trace_stream (trace, i), (WeftPosition){ 0 }, G_MAXUINT);
      for (; (event = weft_cursor_next (cursor)) != NULL; n++)
        weft_event_decode (event, fields);
    }
  return n;
}

static guint
count_diagnostics (WeftDiagnostics *diagnostics)
{
  g_autoptr (GArray) list = weft_diagnostics_list (diagnostics);

  return list->len;
}

/* Appends to the file what it lacks of the first `length` bytes. */
static void
grow (const char *folder, const char *name, const char *bytes, gsize length)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  FILE *file = g_fopen (path, "ab");
  gsize present = ftell (file);

  g_assert_cmpuint (fwrite (bytes + present, 1, length - present, file), ==, length - present);
  g_assert_cmpint (fclose (file), ==, 0);
}

static void
grow_copy (const Fixture *self, const WeftFile *original, double share)
{
  g_autofree char *name = g_path_get_basename (original->path);
  g_autofree char *bytes = NULL;
  gsize length;

  g_assert_true (g_file_get_contents (original->path, &bytes, &length, NULL));
  grow (self->folder, name, bytes, (gsize) ((double) length * CLAMP (share, 0, 1)));
}

static void
assert_continues (const WeftTrace *earlier, const WeftTrace *later)
{
  g_assert_cmpuint (count_diagnostics (later->diagnostics), ==, 0);
  for (guint i = 0; earlier != NULL && i < earlier->streams->len; i++)
    {
      const WeftStream *a = weft_trace_stream (earlier, i), *b = weft_trace_stream (later, i);

      g_assert_cmpstr (a->name, ==, b->name);
      g_assert_cmpuint (a->packets->len, <=, b->packets->len);
      g_assert_cmpint (
          memcmp (a->packets->data, b->packets->data, a->packets->len * sizeof (WeftPacket)), ==,
          0);
    }
}

static const WeftFile *
get_file (const WeftTrace *trace, guint stream)
{
  return g_ptr_array_index (weft_trace_stream (trace, stream)->files, 0);
}

static void
test_packets_grow (Fixture *self, gconstpointer data)
{
  g_autoptr (WeftTrace) whole = open_folder (self->whole, FALSE, NULL);
  g_autofree char *path = g_build_filename (
      g_ptr_array_index (weft_trace_source (whole, 0)->folders, 0), "metadata", NULL);
  g_autoptr (WeftFile) metadata = weft_file_new (path, "", NULL);
  g_autoptr (WeftTrace) trace = NULL;

  for (guint step = 0; step <= 40; step++)
    {
      g_autoptr (WeftTrace) earlier = trace;

      /* The last declaration is half-written at first, and the last stream starts first. */
      grow_copy (self, metadata, step < 2 ? 0.99 : 1);
      for (guint i = 0; i < N_CPUS; i++)
        grow_copy (self, get_file (whole, i), (step + 5.0 * i - 10) / 29);

      trace = open_folder (self->folder, TRUE, earlier);
      assert_continues (earlier, trace);
      if (step > 2)
        g_assert_true (weft_trace_source (trace, 0)->schema
                       == weft_trace_source (earlier, 0)->schema);
    }
  g_assert_cmpuint (count_events (trace, NULL), ==, count_events (whole, NULL));
}

static void
test_dump_grows (Fixture *self, gconstpointer data)
{
  static const char metadata[] = "/* CTF 1.8 */ typealias integer { size = 8; } := u8;"
                                 "trace { major = 1; minor = 8; byte_order = le; };"
                                 "stream { event.header := struct { u8 timestamp; }; };"
                                 "event { name = e; fields := struct { u8 a[2]; }; };";
  g_autoptr (WeftTrace) trace = NULL;
  char events[3 * 20] = { 0 };

  for (gsize i = 0; i < sizeof events / 3; i++)
    events[3 * i] = (char) (30 * i + 1);
  grow (self->folder, "metadata", metadata, strlen (metadata));
  for (gsize length = 0; length <= sizeof events; length++)
    {
      g_autoptr (WeftTrace) earlier = trace;

      grow (self->folder, "stream", events, length);
      trace = open_folder (self->folder, TRUE, earlier);
      assert_continues (earlier, trace);
      g_assert_cmpuint (count_events (trace, NULL), ==, length / 3);
    }
  g_assert_cmpint (trace->range.end, ==, 30 * 19 + 1);
}

static void
test_files_change (Fixture *self, gconstpointer data)
{
  g_autoptr (WeftTrace) trace = open_folder (self->whole, FALSE, NULL);
  g_autoptr (WeftDiagnostics) diagnostics = weft_diagnostics_new ();
  g_autofree char *noise = g_malloc (get_file (trace, 1)->size);
  guint n_before = count_events (trace, NULL);

  for (gsize i = 0; i < get_file (trace, 1)->size; i++)
    noise[i] = (char) g_test_rand_int ();

  g_assert_cmpint (truncate (get_file (trace, 0)->path, (off_t) get_file (trace, 0)->size / 2 + 99),
                   ==, 0);
  g_assert_cmpuint (count_events (trace, diagnostics), <, n_before);
  g_assert_cmpuint (count_diagnostics (diagnostics), >, 0);
  n_before = count_events (trace, NULL);

  g_assert_true (g_file_set_contents (get_file (trace, 1)->path, noise,
                                      (gssize) get_file (trace, 1)->size, NULL));
  g_assert_cmpuint (count_events (trace, NULL), <=, n_before);

  g_assert_cmpint (truncate (get_file (trace, 2)->path, 0), ==, 0);
  grow ("/", get_file (trace, 2)->path, noise, get_file (trace, 1)->size);
  g_assert_cmpuint (count_events (trace, NULL), <, n_before);

  weft_remove_tree (self->whole);
  g_assert_cmpuint (count_events (trace, NULL), <, n_before);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/ctf-files/packets-grow", Fixture, NULL, set_up, test_packets_grow, tear_down);
  g_test_add ("/ctf-files/dump-grows", Fixture, NULL, set_up, test_dump_grows, tear_down);
  g_test_add ("/ctf-files/change", Fixture, NULL, set_up, test_files_change, tear_down);
  return g_test_run ();
}
