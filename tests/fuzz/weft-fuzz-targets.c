#include <glib/gstdio.h>

#include "core/base/weft-cache-file.h"
#include "core/base/weft-time-text.h"
#include "core/bookmarks/weft-bookmarks.h"
#include "core/filter/weft-filter-text.h"
#include "core/formats/ctf/weft-ctf-metadata.h"
#include "core/index/weft-index-private.h"
#include "core/live/weft-receivers.h"
#include "core/query/weft-rows.h"
#include "core/rules/weft-rules.h"
#include "weft-fuzz.h"

static void
fuzz_ctf_metadata (const guint8 *bytes, gsize length)
{
  g_autoptr (WeftDiagnostics) diagnostics = weft_diagnostics_new ();
  g_autoptr (WeftCtfMetadata) metadata = weft_ctf_metadata_new ("metadata", diagnostics, FALSE);
  g_autoptr (WeftSchema) schema = NULL;

  if (weft_ctf_metadata_set_bytes (metadata, bytes, length)
      && (schema = weft_ctf_metadata_parse (metadata)) != NULL)
    weft_decoder_unref (weft_decoder_new (schema));
  else
    g_assert_nonnull (metadata->error);
}

static void
fuzz_folder (const guint8 *bytes, gsize length)
{
  weft_fuzz_use_trace (weft_fuzz_unpack (bytes, length));
}

static void
fuzz_archive (const guint8 *bytes, gsize length)
{
  g_autofree char *path = weft_fuzz_write ("archive/trace.tar", bytes, length);

  weft_fuzz_use_trace (path);
}

static void
fuzz_file (const guint8 *bytes, gsize length)
{
  g_autofree char *path = weft_fuzz_write ("single/recording", bytes, length);

  weft_fuzz_use_trace (path);
}

static void
fuzz_ctf_index (const guint8 *bytes, gsize length)
{
  const char *folder = weft_fuzz_get_trace_folder ();

  g_free (weft_fuzz_write ("fixed/index/chan_0.idx", bytes, length));
  weft_fuzz_use_trace (folder);
}

/* The input is the packed part of a cache file; the blocks are the real ones, and the checksum is
 * put right, so that the unpacking behind it is reached. */
static void
fuzz_cache (const guint8 *bytes, gsize length)
{
  static GBytes *real;
  static char *path;
  g_autoptr (WeftIndex) index =
      weft_index_new (weft_fuzz_get_trace (), &(WeftIndexOptions){ .jobs = 1 });
  g_autoptr (GByteArray) file = g_byte_array_new ();
  WeftCacheFooter footer;

  if (real == NULL)
    {
      g_autoptr (WeftIndex) first = weft_index_new (weft_fuzz_get_trace (), NULL);
      g_autoptr (GFile) cache = NULL;

      g_assert_true (weft_index_build (first, NULL, NULL));
      cache = g_file_new_for_path (path = g_strdup (first->states->producer.cache_path));
      real = g_file_load_bytes (cache, NULL, NULL, NULL);
    }

  memcpy (&footer,
          (const guint8 *) g_bytes_get_data (real, NULL) + g_bytes_get_size (real) - sizeof footer,
          sizeof footer);
  footer.checksum = weft_checksum (bytes, length);
  g_byte_array_append (file, g_bytes_get_data (real, NULL), footer.block_bytes);
  g_byte_array_append (file, bytes, length);
  g_byte_array_append (file, (const guint8 *) &footer, sizeof footer);
  g_assert_true (g_file_set_contents_full (path, (const char *) file->data, file->len,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));

  g_assert_true (weft_index_build (index, NULL, NULL));
  weft_fuzz_use_index (index);
}

/* A save must keep every bookmark, and add its own. */
static void
fuzz_bookmarks (const guint8 *bytes, gsize length)
{
  WeftTrace *trace = weft_fuzz_get_trace ();
  g_autofree char *path = weft_fuzz_write ("fixed/info/bookmarks.xml", bytes, length);
  g_autoptr (WeftBookmarks) store = weft_bookmarks_open (trace, WEFT_BOOKMARKS_DEFAULT);
  g_autoptr (WeftBookmarkList) before = weft_bookmarks_get_list (store);
  WeftBookmark bookmark = WEFT_BOOKMARK_INIT;

  bookmark.range = trace->range;
  if (weft_bookmarks_add (store, &bookmark, NULL) != 0)
    {
      g_autoptr (WeftBookmarks) again = weft_bookmarks_open (trace, WEFT_BOOKMARKS_DEFAULT);
      g_autoptr (WeftBookmarkList) after = weft_bookmarks_get_list (again);

      g_assert_cmpuint (after->length, ==, before->length + 1);
    }
  g_unlink (path);
}

static void
fuzz_filter (const guint8 *bytes, gsize length)
{
  static WeftIndex *index;
  WeftTrace *trace = weft_fuzz_get_trace ();
  g_autofree char *text = g_strndup ((const char *) bytes, length);
  g_autoptr (WeftFilter) filter = weft_filter_new (trace, text, NULL, NULL);
  g_autoptr (WeftRowList) rows = NULL;

  if (g_utf8_validate (text, -1, NULL))
    g_array_unref (weft_filter_complete (
        trace, text, g_utf8_strlen (text, -1) - (*text != '\0' && length % 2), 5));
  if (filter == NULL)
    return;

  if (index == NULL)
    weft_index_build (
        index = weft_index_new (trace, &(WeftIndexOptions){ .jobs = 1, .no_cache = TRUE }), NULL,
        NULL);
  rows = weft_row_list_new (index, filter);
  g_assert_true (weft_row_list_count (rows, NULL, NULL));
}

/* Whatever is read as a time must be written so that it reads back. */
static void
fuzz_time (const guint8 *bytes, gsize length)
{
  g_autofree char *text = g_strndup ((const char *) bytes, length);
  WeftTimeBase base = weft_trace_time_base (weft_fuzz_get_trace ());
  WeftTime time, again;
  WeftRange range;
  gint64 duration;

  weft_range_parse (text, base, &range, NULL);
  weft_range_parse (text, (WeftTimeBase){ 0, FALSE }, &range, NULL);
  if (weft_duration_parse (text, &duration, NULL))
    {
      g_free (weft_duration_format (duration));
      g_free (weft_duration_format_exact (duration));
    }
  if (!weft_time_parse (text, base, &time, NULL))
    return;

  for (WeftTimeStyle style = WEFT_TIME_ELAPSED; style <= WEFT_TIME_RAW; style++)
    {
      g_autofree char *written = weft_time_format (time, base, style);

      /* A time of day does not say which day. */
      if (style == WEFT_TIME_LOCAL)
        continue;
      g_assert_true (weft_time_parse (written, base, &again, NULL));
      g_assert_cmpint (again, ==, time);
    }
}

static void
fuzz_rules (const guint8 *bytes, gsize length)
{
  g_autofree char *path = weft_fuzz_write ("states.rules", bytes, length);
  g_autoptr (WeftRules) rules = NULL;
  g_autoptr (WeftIndex) index = NULL;

  if (!weft_rules_load (weft_fuzz_get_trace (), path, &rules, NULL))
    return;

  index = weft_index_new (weft_fuzz_get_trace (), &(WeftIndexOptions){ 1, TRUE, rules });
  g_assert_true (weft_index_build (index, NULL, NULL));
  weft_fuzz_use_index (index);
}

/* The input is all that a relay answers. */
static void
fuzz_live (const guint8 *bytes, gsize length)
{
  g_autoptr (GInputStream) answers =
      g_memory_input_stream_new_from_data (bytes, (gssize) length, NULL);
  g_autoptr (GOutputStream) requests = g_memory_output_stream_new_resizable ();
  g_autoptr (WeftSpool) spool = weft_spool_new ("fuzz", NULL);
  g_auto (WeftRelayUrl) url = { 0 };
  g_autoptr (WeftRelay) relay = NULL;

  g_assert_true (weft_relay_url_parse (&url, "net://relay/host/target/session", NULL));
  if ((relay = weft_relay_new (&url, g_simple_io_stream_new (answers, requests), NULL, NULL))
      != NULL)
    weft_receive_session (spool, relay, &url, NULL);
}

const WeftFuzzTarget weft_fuzz_targets[] = {
  { "tsdl", fuzz_ctf_metadata },   { "ctf2-metadata", fuzz_ctf_metadata },
  { "ctf-stream", fuzz_folder },   { "ctf-index", fuzz_ctf_index },
  { "ltt-2003", fuzz_folder },     { "lttng-0", fuzz_folder },
  { "ctf-draft", fuzz_folder },    { "perf", fuzz_file },
  { "trace-dat", fuzz_file },      { "ftrace-text", fuzz_file },
  { "archive", fuzz_archive },     { "cache", fuzz_cache },
  { "bookmarks", fuzz_bookmarks }, { "filter", fuzz_filter },
  { "time", fuzz_time },           { "rules", fuzz_rules },
  { "live", fuzz_live },           { NULL },
};
