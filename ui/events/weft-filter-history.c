#include "ui/events/weft-filter-history.h"

#include "ui/session/weft-job.h"

#define MAX_ENTRIES 50
#define MAX_ENTRY_BYTES 2000

static GPtrArray *history;
/* Entries that are not in the file yet. */
static GPtrArray *unsaved;
static WeftJob *sync_job;

static void
append_all (GPtrArray *entries, char **texts, guint n_texts)
{
  for (guint i = 0; i < n_texts && entries->len < MAX_ENTRIES; i++)
    if (*texts[i] != '\0' && g_utf8_validate (texts[i], -1, NULL)
        && !g_ptr_array_find_with_equal_func (entries, texts[i], g_str_equal, NULL))
      g_ptr_array_add (entries, g_strdup (texts[i]));
}

static GPtrArray *
concatenate (const GPtrArray *newer, char **older, guint n_older)
{
  GPtrArray *entries = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  append_all (entries, (char **) newer->pdata, newer->len);
  append_all (entries, older, n_older);
  return entries;
}

/* Puts `input` before what the file has now, since another process may have added to it. */
static gpointer
merge_with_file (gpointer input, GCancellable *cancellable, GError **error)
{
  const GPtrArray *added = input;
  g_autofree char *folder = g_build_filename (g_get_user_state_dir (), "weft", NULL);
  g_autofree char *path = g_build_filename (folder, "filter-history", NULL);
  g_autofree char *content = NULL;
  g_auto (GStrv) lines =
      g_strsplit (g_file_get_contents (path, &content, NULL, NULL) ? content : "", "\n", -1);
  GPtrArray *entries = concatenate (added, lines, g_strv_length (lines));
  g_autofree char *merged = g_strjoinv ("\n", (char **) entries->pdata);

  /* A history that cannot be kept is not worth a message. */
  if (added->len > 0 && g_mkdir_with_parents (folder, 0700) == 0)
    g_file_set_contents (path, merged, -1, NULL);
  return entries;
}

static void
on_merged (gpointer owner, gpointer input, gpointer entries, const GError *error)
{
  if (weft_job_is_busy (sync_job))
    return;

  g_ptr_array_set_size (unsaved, 0);
  g_ptr_array_unref (history);
  history = g_ptr_array_ref (entries);
}

const GPtrArray *
weft_filter_history_get (void)
{
  static const WeftJobFuncs funcs = { merge_with_file, on_merged,
                                      (GDestroyNotify) g_ptr_array_unref,
                                      (GDestroyNotify) g_ptr_array_unref };

  if (history == NULL)
    {
      history = g_ptr_array_new ();
      unsaved = g_ptr_array_new_with_free_func (g_free);
      sync_job = weft_job_new (&funcs, NULL);
      weft_job_queue (sync_job, g_ptr_array_new ());
    }
  return history;
}

void
weft_filter_history_add (const char *text)
{
  const GPtrArray *before = weft_filter_history_get ();
  GPtrArray *after;

  if (strlen (text) > MAX_ENTRY_BYTES || (before->len > 0 && g_str_equal (before->pdata[0], text)))
    return;

  g_ptr_array_insert (unsaved, 0, g_strdelimit (g_strdup (text), "\r\n", ' '));
  after = concatenate (unsaved, (char **) before->pdata, before->len);
  g_ptr_array_unref (history);
  history = after;
  weft_job_queue (sync_job, concatenate (unsaved, NULL, 0));
}
