#include "ui/window/weft-memory.h"

#include "core/base/weft-text.h"

/* Keys may be added freely. A file of a later version is not written to. */
#define VERSION 1
#define MAX_TRACES 100
#define TRACE_PREFIX "Trace "

static const struct
{
  const char *key;
  gsize offset;
  int min, max;
} shape_keys[] = {
  { "Width", offsetof (WeftShape, width), 320, 16384 },
  { "Height", offsetof (WeftShape, height), 240, 16384 },
  { "Maximized", offsetof (WeftShape, maximized), 0, 1 },
  { "SidebarWidth", offsetof (WeftShape, sidebar_width), 100, 8192 },
  { "TimelinePermille", offsetof (WeftShape, timeline_permille), 50, 1000 },
  { "SidebarPinned", offsetof (WeftShape, pins_sidebar), 0, 1 },
};

static char *
file_path (void)
{
  return g_build_filename (g_get_user_state_dir (), "weft", "state.ini", NULL);
}

static GKeyFile *
load (void)
{
  g_autofree char *path = file_path ();
  GKeyFile *file = g_key_file_new ();

  /* Of a damaged file, what could be read is used. */
  g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL);
  return file;
}

/* A failure loses nothing but convenience, and the window may be gone already. */
static void
save (GKeyFile *file)
{
  g_autofree char *path = file_path ();
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *text = NULL;

  if (g_key_file_get_integer (file, "Weft", "Version", NULL) > VERSION)
    return;
  g_key_file_set_integer (file, "Weft", "Version", VERSION);
  text = g_key_file_to_data (file, NULL, NULL);
  g_mkdir_with_parents (folder, 0700);
  g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

WeftShape
weft_memory_get_shape (void)
{
  g_autoptr (GKeyFile) file = load ();
  WeftShape shape = { 1360, 860, FALSE, 320, 660 };

  for (guint i = 0; i < G_N_ELEMENTS (shape_keys); i++)
    {
      int value = g_key_file_get_integer (file, "Window", shape_keys[i].key, NULL);

      if (value >= shape_keys[i].min && value <= shape_keys[i].max)
        G_STRUCT_MEMBER (int, &shape, shape_keys[i].offset) = value;
    }
  return shape;
}

void
weft_memory_set_shape (WeftShape shape)
{
  g_autoptr (GKeyFile) file = load ();

  for (guint i = 0; i < G_N_ELEMENTS (shape_keys); i++)
    g_key_file_set_integer (file, "Window", shape_keys[i].key,
                            G_STRUCT_MEMBER (int, &shape, shape_keys[i].offset));
  save (file);
}

static void
set_list (GKeyFile *file, const char *group, const char *key, GStrvBuilder *builder)
{
  g_auto (GStrv) list = g_strv_builder_end (builder);

  g_key_file_set_string_list (file, group, key, (const char *const *) list, g_strv_length (list));
}

/* Never NULL. */
static GStrv
get_list (GKeyFile *file, const char *group, const char *key)
{
  return g_key_file_get_string_list (file, group, key, NULL, NULL) ?: g_new0 (char *, 1);
}

/* Takes `text`. */
static void
add_text (GStrvBuilder *builder, char *text)
{
  g_strv_builder_add (builder, text);
  g_free (text);
}

static char *
group_for (const WeftRequest *request, WeftSession *session)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA1);
  GPtrArray *roots = weft_session_get_trace (session)->roots;

  for (guint i = 0; i < roots->len; i++)
    {
      const char *path = ((WeftRoot *) roots->pdata[i])->path;

      g_checksum_update (sum, (const guchar *) path, (gssize) strlen (path) + 1);
    }
  return g_strconcat (TRACE_PREFIX,
                      request->is_demo && roots->len == 1 ? "demo" : g_checksum_get_string (sum),
                      NULL);
}

static int
compare_ages (gconstpointer a, gconstpointer b, gpointer file)
{
  gint64 first = g_key_file_get_int64 (file, *(char *const *) a, "Viewed", NULL);
  gint64 second = g_key_file_get_int64 (file, *(char *const *) b, "Viewed", NULL);

  return (first < second) - (first > second);
}

/* The latest first. */
static GPtrArray *
list_trace_groups (GKeyFile *file)
{
  g_auto (GStrv) groups = g_key_file_get_groups (file, NULL);
  GPtrArray *traces = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; groups[i]; i++)
    if (g_str_has_prefix (groups[i], TRACE_PREFIX))
      g_ptr_array_add (traces, g_strdup (groups[i]));
  g_ptr_array_sort_with_data (traces, compare_ages, file);
  return traces;
}

/* Paths are escaped, since they need not be UTF-8. */
static void
save_request (GKeyFile *file, const char *group, const WeftRequest *request)
{
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();

  for (guint i = 0; i < request->paths->len; i++)
    add_text (list, g_uri_escape_string (request->paths->pdata[i], "/ ", TRUE));
  set_list (file, group, "Paths", list);
  for (guint i = 0; i < request->offsets->len; i++)
    {
      const WeftOffset *offset = &g_array_index (request->offsets, WeftOffset, i);

      add_text (list, g_uri_escape_string (offset->trace, "/ ", TRUE));
      add_text (list, g_strdup_printf ("%" G_GINT64_FORMAT, offset->map.offset_ns));
    }
  set_list (file, group, "Offsets", list);
  g_key_file_set_boolean (file, group, "Demo", request->is_demo);
}

static WeftRequest *
load_request (GKeyFile *file, const char *group)
{
  g_auto (GStrv) paths = get_list (file, group, "Paths");
  g_auto (GStrv) offsets = get_list (file, group, "Offsets");
  g_autoptr (WeftRequest) request = weft_request_new ();

  for (guint i = 0; paths[i]; i++)
    {
      g_autofree char *path = g_uri_unescape_string (paths[i], NULL);

      if (path)
        weft_request_add_path (request, path);
    }
  for (guint i = 0; offsets[i] && offsets[i + 1]; i += 2)
    {
      g_autofree char *trace = g_uri_unescape_string (offsets[i], NULL);

      if (trace)
        weft_request_set_offset (request, trace,
                                 (WeftClockMap){ g_ascii_strtoll (offsets[i + 1], NULL, 10) });
    }
  request->is_demo = g_key_file_get_boolean (file, group, "Demo", NULL);
  return request->paths->len > 0 ? g_steal_pointer (&request) : NULL;
}

static void
save_lists (GKeyFile *file, const char *group, WeftSession *session)
{
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();
  GtkStringList *columns = weft_session_get_field_columns (session);
  const GArray *pins = weft_session_get_pins (session);

  for (guint i = 0; i < pins->len; i++)
    {
      const WeftLaneKey *pin = &g_array_index (pins, WeftLaneKey, i);

      add_text (list, g_strdup_printf ("%s %u %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                                       pin->kind == WEFT_LANE_THREAD ? "thread" : "cpu",
                                       pin->machine, pin->id, pin->birth));
    }
  set_list (file, group, "Pins", list);
  for (guint i = 0; gtk_string_list_get_string (columns, i); i++)
    g_strv_builder_add (list, gtk_string_list_get_string (columns, i));
  set_list (file, group, "Columns", list);
}

static void
restore_lists (GKeyFile *file, const char *group, WeftSession *session)
{
  g_auto (GStrv) pins = get_list (file, group, "Pins");
  g_auto (GStrv) columns = get_list (file, group, "Columns");

  for (guint i = 0; pins[i]; i++)
    {
      g_auto (GStrv) words = g_strsplit (pins[i], " ", -1);

      if (g_strv_length (words) == 4)
        weft_session_set_pinned (
            session,
            &(WeftLaneKey){ g_str_equal (words[0], "thread") ? WEFT_LANE_THREAD : WEFT_LANE_CPU,
                            (guint) g_ascii_strtoull (words[1], NULL, 10),
                            g_ascii_strtoll (words[2], NULL, 10),
                            g_ascii_strtoll (words[3], NULL, 10) },
            TRUE);
    }
  gtk_string_list_splice (weft_session_get_field_columns (session), 0, 0,
                          (const char *const *) columns);
}

static const char *const time_styles[] = { "elapsed", "local", "utc", "raw" };

void
weft_memory_save_view (const WeftRequest *request, WeftSession *session)
{
  g_autoptr (GKeyFile) file = load ();
  g_autofree char *group = group_for (request, session);
  WeftTrace *trace = weft_session_get_trace (session);
  WeftRange range = weft_viewport_get_target (weft_session_get_viewport (session));
  g_autoptr (GPtrArray) groups = NULL;

  /* A stream is not there to come back to. */
  if (weft_request_is_stream (request))
    return;

  g_key_file_set_string (file, group, "Title", trace->title);
  g_key_file_set_int64 (file, group, "Viewed", g_get_real_time ());
  save_request (file, group, request);
  /* The whole trace stays the whole trace, also when that has changed. */
  if (range.begin <= trace->range.begin && range.end >= trace->range.end)
    range = WEFT_RANGE_ALL;
  g_key_file_set_int64 (file, group, "Begin", range.begin);
  g_key_file_set_int64 (file, group, "End", range.end);
  g_key_file_set_string (file, group, "Filter",
                         weft_matches_get_text (weft_session_get_filter (session)) ?: "");
  g_key_file_set_string (file, group, "Times", time_styles[weft_session_get_time_style (session)]);
  save_lists (file, group, session);

  groups = list_trace_groups (file);
  for (guint i = MAX_TRACES; i < groups->len; i++)
    g_key_file_remove_group (file, groups->pdata[i], NULL);
  save (file);
}

void
weft_memory_restore_view (const WeftRequest *request, WeftSession *session)
{
  g_autoptr (GKeyFile) file = load ();
  g_autofree char *group = group_for (request, session);
  g_autofree char *filter = g_key_file_get_string (file, group, "Filter", NULL);
  g_autofree char *times = g_key_file_get_string (file, group, "Times", NULL);
  WeftRange range = { g_key_file_get_int64 (file, group, "Begin", NULL),
                      g_key_file_get_int64 (file, group, "End", NULL) };

  range = weft_range_intersect (range, weft_session_get_trace (session)->range);
  if (range.begin < range.end && !request->from && !request->to)
    weft_viewport_go_to (weft_session_get_viewport (session), range);
  /* One that no longer fits the trace is dropped. */
  if (!request->filter)
    weft_matches_set_text (weft_session_get_filter (session), filter, NULL, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (time_styles); i++)
    if (g_strcmp0 (times, time_styles[i]) == 0)
      weft_session_set_time_style (session, i);
  restore_lists (file, group, session);
}

static void
recent_free (gpointer data)
{
  WeftRecent *recent = data;

  g_free (recent->id);
  g_free (recent->title);
  g_free (recent->place);
  g_free (recent);
}

static char *
describe_place (const char *path)
{
  g_autofree char *home = g_strconcat (g_get_home_dir (), "/", NULL);
  g_autofree char *brief = g_str_has_prefix (path, home)
                               ? g_strconcat ("~/", path + strlen (home), NULL)
                               : g_strdup (path);

  return weft_text_line (brief, -1);
}

GPtrArray *
weft_memory_list_recent (guint count)
{
  g_autoptr (GKeyFile) file = load ();
  g_autoptr (GPtrArray) groups = list_trace_groups (file);
  GPtrArray *list = g_ptr_array_new_with_free_func (recent_free);

  for (guint i = 0; i < groups->len && list->len < count; i++)
    {
      g_autoptr (WeftRequest) request = load_request (file, groups->pdata[i]);
      g_autofree char *title = g_key_file_get_string (file, groups->pdata[i], "Title", NULL);
      WeftRecent *recent;

      if (!request || request->is_demo || !title || !g_utf8_validate (groups->pdata[i], -1, NULL))
        continue;
      recent = g_new (WeftRecent, 1);
      *recent = (WeftRecent){ g_strdup (groups->pdata[i]), weft_text_line (title, -1),
                              describe_place (request->paths->pdata[0]) };
      g_ptr_array_add (list, recent);
    }
  return list;
}

WeftRequest *
weft_memory_find_recent (const char *id)
{
  g_autoptr (GKeyFile) file = load ();

  return load_request (file, id);
}

void
weft_memory_forget (const char *id)
{
  g_autoptr (GKeyFile) file = load ();

  if (g_key_file_remove_group (file, id, NULL))
    save (file);
}
