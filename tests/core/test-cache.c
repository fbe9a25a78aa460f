/* The cache: whatever happens to it or to the trace, the answer is right or there is an error. */
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/analysis/tracks/weft-counter.h"
#include "core/analysis/tracks/weft-spans.h"
#include "core/base/weft-cache-dir.h"
#include "core/base/weft-error.h"
#include "core/index/weft-index-private.h"
#include "core/query/weft-intervals.h"
#include "weft-scenario.h"

static const WeftIndexOptions cached = { .jobs = 1 };

static WeftScenario *
new_scenario (guint32 seed)
{
  WeftScenario *scenario = weft_scenario_new (&(WeftScenarioOptions){ 2 });

  weft_scenario_add_schedule (scenario, &(WeftScenarioSchedule){ seed, 10, 200000 });
  weft_scenario_finish (scenario);
  return scenario;
}

/* Depends on every step of every thread. */
static guint64
fingerprint (WeftIndex *index)
{
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  guint64 hash = catalog->n_events;

  for (guint i = 0; i < catalog->event_counts->len; i++)
    hash = hash * 31 + g_array_index (catalog->event_counts, guint64, i);
  for (guint i = 0; i < catalog->threads->len; i++)
    {
      const WeftThread *thread = weft_catalog_thread (catalog, i);
      WeftLaneKey key = weft_lane_key_for_thread (thread);
      g_autoptr (WeftIntervals) intervals = weft_intervals_new (index, &key, WEFT_RANGE_ALL);
      WeftInterval interval;

      hash = hash * 31 + g_str_hash (thread->name) + thread->times.running_ns;
      while (weft_intervals_next (intervals, &interval))
        hash = hash * 31 + interval.end + interval.state
               + (interval.detail != NULL ? g_str_hash (interval.detail) : 0);
    }
  return hash;
}

static guint64
build_fingerprint (WeftScenario *scenario, const WeftIndexOptions *options)
{
  g_autoptr (WeftIndex) index = weft_scenario_build_index (scenario, options);

  return fingerprint (index);
}

static char *
fill_cache (WeftScenario *scenario)
{
  g_autoptr (WeftIndex) index = weft_scenario_build_index (scenario, &cached);

  g_assert_nonnull (index->states->producer.cache_path);
  return g_strdup (index->states->producer.cache_path);
}

static GStatBuf
stat_file (const char *path)
{
  GStatBuf status;

  g_assert_no_errno (g_stat (path, &status));
  return status;
}

static void
flip_byte (const char *path, off_t offset)
{
  int fd = open (path, O_RDWR | O_CLOEXEC);
  guint8 byte;

  g_assert_cmpint (pread (fd, &byte, 1, offset), ==, 1);
  byte ^= 0x10;
  g_assert_cmpint (pwrite (fd, &byte, 1, offset), ==, 1);
  close (fd);
}

static void
test_reuse (void)
{
  g_autoptr (WeftScenario) scenario = new_scenario (1);
  guint64 expected = build_fingerprint (scenario, NULL);
  g_autofree char *path = NULL;
  ino_t inode;

  g_assert_cmpuint (weft_cache_dir_clear (), ==, 0);
  path = fill_cache (scenario);
  inode = stat_file (path).st_ino;
  g_assert_cmpuint (build_fingerprint (scenario, &cached), ==, expected);
  g_assert_cmpuint (stat_file (path).st_ino, ==, inode);
}

/* Neither the size nor the modification time gives the change away. */
static void
test_changed_trace (void)
{
  g_autoptr (WeftScenario) scenario = new_scenario (1);
  g_autofree char *stream = g_build_filename (weft_scenario_finish (scenario), "chan_0", NULL);
  guint64 before = build_fingerprint (scenario, &cached);
  GStatBuf status = stat_file (stream);

  flip_byte (stream, (off_t) 4096 * 100 + 68);
  g_assert_no_errno (
      utimensat (AT_FDCWD, stream, (struct timespec[]){ status.st_atim, status.st_mtim }, 0));
  g_assert_cmpuint (build_fingerprint (scenario, NULL), !=, before);
  g_assert_cmpuint (build_fingerprint (scenario, &cached), ==, build_fingerprint (scenario, NULL));
}

static void
test_damaged (void)
{
  g_autoptr (WeftScenario) scenario = new_scenario (1);
  guint64 expected = build_fingerprint (scenario, NULL);
  g_autofree char *path = fill_cache (scenario);

  for (off_t part = 0; part <= 8; part++)
    {
      off_t size = stat_file (path).st_size;

      flip_byte (path, part % 2 ? size / 8 * part : size - 1 - part * 500);
      g_assert_cmpuint (build_fingerprint (scenario, &cached), ==, expected);
      g_assert_no_errno (truncate (path, size / 9 * part));
      g_assert_cmpuint (build_fingerprint (scenario, &cached), ==, expected);
    }
}

/* A large cache is not read whole on loading, so that damage shows only later. */
static void
test_damaged_in_use (void)
{
  g_autoptr (WeftScenario) scenario = new_scenario (1);
  g_autofree char *path = fill_cache (scenario);
  g_autoptr (WeftIndex) index = weft_scenario_build_index (scenario, &cached);
  g_autoptr (GError) error = NULL;

  g_assert_true (weft_index_check (index, NULL));
  g_assert_no_errno (truncate (path, 1000));
  fingerprint (index);
  g_assert_false (weft_index_check (index, &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_DAMAGED);
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
}

static pid_t
start_builder (WeftTrace *trace)
{
  pid_t child = fork ();

  g_assert_cmpint (child, >=, 0);
  if (child == 0)
    _exit (!weft_index_build (weft_index_new (trace, &cached), NULL, NULL));
  return child;
}

static void
test_rivals_and_kills (void)
{
  g_autoptr (WeftScenario) scenario = new_scenario (1);
  g_autoptr (WeftTrace) trace = weft_scenario_open (scenario);
  guint64 expected = build_fingerprint (scenario, NULL);

  for (gulong round = 0; round < 20; round++)
    {
      pid_t victim, rival;
      int status;

      weft_cache_dir_clear ();
      victim = start_builder (trace);
      rival = round % 2 ? start_builder (trace) : 0;
      g_usleep (round * 1000);
      kill (victim, SIGKILL);
      g_assert_cmpuint (build_fingerprint (scenario, &cached), ==, expected);
      waitpid (victim, &status, 0);
      if (rival != 0)
        {
          waitpid (rival, &status, 0);
          g_assert_cmpint (status, ==, 0);
        }
    }
}

static void
test_full_disk (void)
{
  g_autoptr (WeftScenario) scenario = new_scenario (1);
  g_autoptr (WeftTrace) trace = weft_scenario_open (scenario);
  g_autoptr (WeftIndex) index = weft_index_new (trace, &cached);
  g_autoptr (GError) error = NULL;
  struct rlimit limit;
  gboolean built;

  signal (SIGXFSZ, SIG_IGN);
  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &limit));
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 100000, limit.rlim_max }));
  built = weft_index_build (index, NULL, &error);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &limit));
  g_assert_true (built);
  g_assert_no_error (error);
  g_assert_null (index->states->producer.cache_path);
  g_assert_cmpuint (fingerprint (index), ==, build_fingerprint (scenario, NULL));
}

static void
test_limit (void)
{
  g_autoptr (WeftScenario) first = new_scenario (1);
  g_autoptr (WeftScenario) second = new_scenario (2);
  g_autoptr (WeftScenario) third = new_scenario (3);
  g_autofree char *used_again = fill_cache (first);
  g_autofree char *forgotten = fill_cache (second);
  g_autofree char *newest = NULL;
  g_autoptr (WeftIndex) in_use = NULL;

  /* Each takes a little under 1 MiB. */
  g_setenv ("WEFT_CACHE_LIMIT_MB", "2", TRUE);
  g_assert_no_errno (utimensat (AT_FDCWD, used_again, (struct timespec[]){ { 1 }, { 1 } }, 0));
  g_assert_no_errno (utimensat (AT_FDCWD, forgotten, (struct timespec[]){ { 2 }, { 2 } }, 0));
  build_fingerprint (first, &cached);
  newest = fill_cache (third);
  g_unsetenv ("WEFT_CACHE_LIMIT_MB");
  g_assert_true (g_file_test (used_again, G_FILE_TEST_EXISTS));
  g_assert_false (g_file_test (forgotten, G_FILE_TEST_EXISTS));

  in_use = weft_scenario_build_index (third, &cached);
  g_assert_cmpuint (weft_cache_dir_clear (), >, 0);
  g_assert_false (g_file_test (used_again, G_FILE_TEST_EXISTS));
  g_assert_true (g_file_test (newest, G_FILE_TEST_EXISTS));
}

static const WeftSpanDefinition reads = { "reads",
                                          { "event == syscall_entry_read",
                                            "event == syscall_exit_read" } };

static guint64
fingerprint_spans (WeftSpans *spans)
{
  WeftTracks *tracks = weft_spans_get_tracks (spans);
  g_autoptr (GArray) list = weft_tracks_list (tracks);
  guint64 hash = 0;

  g_assert_cmpuint (list->len, >, 5);
  for (guint i = 0; i < list->len; i++)
    {
      const WeftTrack *track = &g_array_index (list, WeftTrack, i);
      g_autoptr (WeftBarReader) reader = weft_bar_reader_new (tracks, track, WEFT_RANGE_ALL);
      WeftBar bar;

      while (weft_bar_reader_next (reader, &bar))
        hash = hash * 31 + track->thread.id + track->thread.birth + bar.begin + bar.end
               + g_str_hash (bar.name);
    }
  return hash;
}

static GCancellable *stopper;
static guint n_rounds;

static void
stop_at_once (double fraction)
{
  n_rounds++;
  g_cancellable_cancel (stopper);
}

/* One scan that is stopped after every round gives what a scan for each producer does. */
static void
test_stopped_and_shared (void)
{
  g_autoptr (WeftScenario) scenario = new_scenario (1);
  g_autoptr (WeftTrace) trace = weft_scenario_open (scenario);
  g_autoptr (WeftIndex) apart = weft_scenario_build_index (scenario, NULL);
  g_autoptr (WeftIndex) shared = weft_index_new (trace, &(WeftIndexOptions){ 2, TRUE });
  WeftSpans *late = weft_spans_define (apart, &reads, NULL);
  WeftSpans *early = weft_spans_define (shared, &reads, NULL);
  g_autoptr (GCancellable) cancellable = stopper = g_cancellable_new ();
  WeftTime frontier = WEFT_TIME_MIN;

  for (n_rounds = 0;
       !weft_index_build (shared, &(WeftProgress){ stopper, .notify = stop_at_once }, NULL);
       g_cancellable_reset (stopper))
    {
      g_assert_cmpint (weft_index_get_frontier (shared), >=, frontier);
      frontier = weft_index_get_frontier (shared);
    }
  g_assert_cmpuint (n_rounds, >, 3);
  g_assert_cmpuint (fingerprint (shared), ==, fingerprint (apart));
  g_assert_true (weft_producer_build (&weft_spans_get_tracks (late)->producer, NULL, NULL));
  g_assert_cmpuint (fingerprint_spans (early), ==, fingerprint_spans (late));
}

/* A scan reports its progress, so that no report means no scan. */
static void
test_sections (void)
{
  g_autoptr (WeftScenario) scenario = new_scenario (1);
  g_autoptr (WeftTrace) trace = weft_scenario_open (scenario);
  WeftGrid whole = { trace->range.begin, trace->range.end - trace->range.begin + 1, 1 };
  WeftProgress progress = { .notify = stop_at_once };
  guint64 hashes[2];
  double maxima[2];

  stopper = NULL;
  for (guint opening = 0; opening < 2; opening++)
    {
      g_autoptr (WeftIndex) index = weft_index_new (trace, &cached);
      WeftSpans *spans = weft_spans_define (index, &reads, NULL);
      g_autofree WeftCounterBin *bin = NULL;
      g_autoptr (WeftChart) chart = NULL;
      WeftCounter *counter;

      n_rounds = 0;
      g_assert_true (weft_index_build (index, &progress, NULL));
      counter = weft_counter_get (index, "value", NULL, NULL);
      chart = weft_counter_build (counter, &progress, NULL);
      g_assert_cmpint (n_rounds == 0, ==, opening == 1);
      hashes[opening] = fingerprint_spans (spans);
      maxima[opening] = (bin = weft_chart_read (chart, 1, &whole))->max;

      n_rounds = 0;
      counter = weft_counter_get (index, "value", opening == 0 ? "cpu == 0" : "cpu == 1", NULL);
      weft_chart_unref (weft_counter_build (counter, &progress, NULL));
      g_assert_cmpuint (n_rounds, >, 0);
    }
  g_assert_cmpuint (hashes[0], ==, hashes[1]);
  g_assert_cmpfloat (maxima[0], ==, maxima[1]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/cache/reuse", test_reuse);
  g_test_add_func ("/cache/changed-trace", test_changed_trace);
  g_test_add_func ("/cache/damaged", test_damaged);
  g_test_add_func ("/cache/damaged-in-use", test_damaged_in_use);
  g_test_add_func ("/cache/rivals-and-kills", test_rivals_and_kills);
  g_test_add_func ("/cache/full-disk", test_full_disk);
  g_test_add_func ("/cache/stopped-and-shared", test_stopped_and_shared);
  g_test_add_func ("/cache/sections", test_sections);
  g_test_add_func ("/cache/limit", test_limit);
  return g_test_run ();
}
