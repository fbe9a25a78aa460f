#include "ui/events/weft-history.h"

#include "ui/session/weft-job.h"

#define MAX_ENTRIES 50
#define MAX_ENTRY_BYTES 2000

typedef struct
{
  const char *file_name;
  GPtrArray *entries;
  GPtrArray *unsaved; /* entries that are not in the file yet */
  WeftJob *job;
} History;

typedef struct
{
  const char *file_name;
  GPtrArray *added;
} Merge;

static History histories[] = { { "filter-history" }, { "query-history" } };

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
  const GPtrArray *added = ((const Merge *) input)->added;
  g_autofree char *folder = g_build_filename (g_get_user_state_dir (), "weft", NULL);
  g_autofree char *path = g_build_filename (folder, ((const Merge *) input)->file_name, NULL);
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
  History *self = owner;

  if (weft_job_is_busy (self->job))
    return;

  g_ptr_array_set_size (self->unsaved, 0);
  g_ptr_array_unref (self->entries);
  self->entries = g_ptr_array_ref (entries);
}

static void
free_merge (gpointer merge)
{
  g_ptr_array_unref (((Merge *) merge)->added);
  g_free (merge);
}

static void
start_merge (History *self)
{
  Merge merge = { self->file_name, concatenate (self->unsaved, NULL, 0) };

  weft_job_queue (self->job, g_memdup2 (&merge, sizeof merge));
}

const GPtrArray *
weft_history_get (WeftHistoryKind kind)
{
  static const WeftJobFuncs funcs = { merge_with_file, on_merged, free_merge,
                                      (GDestroyNotify) g_ptr_array_unref };
  History *self = &histories[kind];

  if (self->entries == NULL)
    {
      self->entries = g_ptr_array_new ();
      self->unsaved = g_ptr_array_new_with_free_func (g_free);
      self->job = weft_job_new (&funcs, self);
      start_merge (self);
    }
  return self->entries;
}

void
weft_history_add (WeftHistoryKind kind, const char *text)
{
  const GPtrArray *before = weft_history_get (kind);
  History *self = &histories[kind];
  GPtrArray *after;

  if (strlen (text) > MAX_ENTRY_BYTES || (before->len > 0 && g_str_equal (before->pdata[0], text)))
    return;

  g_ptr_array_insert (self->unsaved, 0, g_strdelimit (g_strdup (text), "\r\n", ' '));
  after = concatenate (self->unsaved, (char **) before->pdata, before->len);
  g_ptr_array_unref (self->entries);
  self->entries = after;
  start_merge (self);
}
