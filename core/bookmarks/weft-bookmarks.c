#include "core/bookmarks/weft-bookmarks.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/weft-error.h"
#include "core/bookmarks/weft-bookmark-file.h"
#include "core/bookmarks/weft-bookmark-layers.h"
#include "core/bookmarks/weft-bookmark-list.h"
#include "core/bookmarks/weft-location.h"
#include "core/trace/weft-info.h"

/* A bookmark together with where it came from. */
typedef struct
{
  WeftBookmark *bookmark;
  WeftXml *location;
  guint layer;
} Original;

/* What the user opened, held by a descriptor so that it is found again after a renaming. */
typedef struct
{
  int fd;
  char *path; /* where it was last seen */
} Anchor;

struct _WeftBookmarks
{
  WeftTrace *trace;

  GMutex io_lock; /* guards the next four */
  GArray *anchors;
  GArray *layers;
  GPtrArray *files;    /* each layer's WeftBookmarkFile, from which `list` was made */
  GHashTable *removed; /* id -> Original */

  GMutex list_lock; /* never held during I/O; `list` is set under both */
  WeftBookmarkList *list;
};

/* Turns `original`, if there is one, into `bookmark`. */
typedef struct
{
  const WeftTrace *trace;
  const WeftSource *source;
  const Original *original;
  const WeftBookmark *bookmark;
} Change;

static void
original_free (Original *original)
{
  weft_bookmark_free (original->bookmark);
  weft_xml_free (original->location);
  g_free (original);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Original, original_free)

static void
anchor_clear (gpointer data)
{
  Anchor *anchor = data;

  if (anchor->fd >= 0)
    close (anchor->fd);
  g_free (anchor->path);
}

static GArray *
anchor_roots (const WeftTrace *trace)
{
  GArray *anchors = g_array_new (FALSE, FALSE, sizeof (Anchor));

  g_array_set_clear_func (anchors, anchor_clear);
  for (guint i = 0; i < trace->roots->len; i++)
    {
      const WeftRoot *root = g_ptr_array_index (trace->roots, i);
      Anchor anchor = { open (root->path, O_PATH | O_CLOEXEC), g_strdup (root->path) };

      g_array_append_val (anchors, anchor);
    }
  return anchors;
}

static gboolean
is_at (const Anchor *anchor, const char *path)
{
  struct stat own, there;

  return fstat (anchor->fd, &own) == 0 && stat (path, &there) == 0 && own.st_dev == there.st_dev
         && own.st_ino == there.st_ino;
}

static void
follow_anchors (WeftBookmarks *self)
{
  for (guint i = 0; i < self->anchors->len; i++)
    {
      Anchor *anchor = &g_array_index (self->anchors, Anchor, i);
      g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", anchor->fd);
      g_autofree char *path = g_file_read_link (link, NULL);

      if (path == NULL || is_at (anchor, anchor->path) || !is_at (anchor, path))
        continue;
      weft_bookmark_layers_move (self->layers, anchor->path, path);
      g_free (anchor->path);
      anchor->path = g_steal_pointer (&path);
    }
}

static const WeftBookmarkLayer *
get_layer (const WeftBookmarks *self, guint index)
{
  return &g_array_index (self->layers, WeftBookmarkLayer, index);
}

static gboolean
is_writable (const WeftBookmarkLayer *layer)
{
  return layer->is_fallback || (!layer->is_frozen && weft_info_is_writable (layer->path));
}

/* The first layer from `index` on that takes new bookmarks. */
static guint
find_home (const WeftBookmarks *self, guint index)
{
  while (!get_layer (self, index)->is_home || !is_writable (get_layer (self, index)))
    index++;
  return index;
}

static void
report_skipped (const WeftBookmarkLayer *layer, guint line, guint count, GStrvBuilder *warnings)
{
  g_autofree char *warning = g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%s:%u: %u bookmark has no usable position, and is not shown",
                   "%s:%u: %u bookmarks have no usable position, and are not shown", count),
      layer->name, line, count);

  g_strv_builder_add (warnings, warning);
}

/* `latest` maps each id to the entry that counts. */
static void
collect_layer (const WeftBookmarks *self,
               guint index,
               GHashTable *latest,
               GArray *items,
               GStrvBuilder *warnings)
{
  const WeftBookmarkLayer *layer = get_layer (self, index);
  const WeftBookmarkFile *file = g_ptr_array_index (self->files, index);
  guint n_skipped = 0, first_skipped = 0;

  if (file->error != NULL && !layer->is_distant)
    g_strv_builder_add (warnings, file->error->message);

  for (guint i = 0; i < file->entries->len; i++)
    {
      const WeftBookmarkEntry *entry = &g_array_index (file->entries, WeftBookmarkEntry, i);
      WeftBookmark bookmark = { .id = entry->id };

      if (entry->is_removal || g_hash_table_lookup (latest, &entry->id) != entry)
        continue;
      if (!weft_location_read (entry->element, self->trace, layer->source, &bookmark))
        {
          if (n_skipped++ == 0)
            first_skipped = entry->element->line;
        }
      else if (!layer->is_distant || weft_range_overlaps (bookmark.range, self->trace->range))
        {
          bookmark.note = weft_xml_get_text (entry->element);
          g_array_append_val (items, bookmark);
        }
    }
  if (n_skipped > 0 && !layer->is_distant)
    report_skipped (layer, first_skipped, n_skipped, warnings);
}

static void
clear_note (gpointer bookmark)
{
  g_free ((char *) ((WeftBookmark *) bookmark)->note);
}

static WeftBookmarkList *
read_list (WeftBookmarks *self)
{
  g_autoptr (GHashTable) latest = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GArray) items = g_array_new (FALSE, FALSE, sizeof (WeftBookmark));
  g_autoptr (GStrvBuilder) warnings = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  const WeftBookmarkLayer *home = get_layer (self, find_home (self, 0));
  WeftBookmarkList *list;

  g_array_set_clear_func (items, clear_note);
  g_ptr_array_set_size (self->files, 0);
  for (guint i = 0; i < self->layers->len; i++)
    {
      const WeftBookmarkLayer *layer = get_layer (self, i);
      WeftBookmarkFile *file = weft_bookmark_file_read (layer->path, layer->name);

      g_ptr_array_add (self->files, file);
      if (!layer->is_frozen && (!layer->is_distant || file->entries->len > 0))
        g_strv_builder_add (paths, layer->path);
      for (guint j = 0; j < file->entries->len; j++)
        {
          WeftBookmarkEntry *entry = &g_array_index (file->entries, WeftBookmarkEntry, j);

          g_hash_table_insert (latest, &entry->id, entry);
        }
    }
  for (guint i = 0; i < self->layers->len; i++)
    collect_layer (self, i, latest, items, warnings);

  list = weft_bookmark_list_new (items);
  list->path = g_strdup (home->path);
  list->is_fallback = home->is_fallback;
  list->files = g_strv_builder_end (paths);
  list->warnings = g_strv_builder_end (warnings);
  return list;
}

static gboolean
refresh (WeftBookmarks *self)
{
  g_autoptr (WeftBookmarkList) list = NULL;
  g_autoptr (WeftBookmarkList) previous = NULL;

  follow_anchors (self);
  list = read_list (self);
  if (weft_bookmark_list_equal (list, self->list))
    return FALSE;

  g_mutex_lock (&self->list_lock);
  previous = g_steal_pointer (&self->list);
  self->list = g_steal_pointer (&list);
  g_mutex_unlock (&self->list_lock);
  return TRUE;
}

WeftBookmarks *
weft_bookmarks_open (WeftTrace *trace, WeftBookmarksFlags flags)
{
  WeftBookmarks *self;

  g_return_val_if_fail (trace->roots->len > 0, NULL);

  self = g_atomic_rc_box_new0 (WeftBookmarks);
  self->trace = weft_trace_ref (trace);
  self->anchors = anchor_roots (trace);
  self->layers = weft_bookmark_layers_find (trace, flags);
  self->files = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_bookmark_file_free);
  self->removed =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, (GDestroyNotify) original_free);
  g_mutex_init (&self->io_lock);
  g_mutex_init (&self->list_lock);
  self->list = read_list (self);
  return self;
}

static void
bookmarks_clear (gpointer data)
{
  WeftBookmarks *self = data;

  weft_bookmark_list_unref (self->list);
  g_hash_table_unref (self->removed);
  g_ptr_array_unref (self->files);
  g_array_unref (self->layers);
  g_array_unref (self->anchors);
  weft_trace_unref (self->trace);
  g_mutex_clear (&self->io_lock);
  g_mutex_clear (&self->list_lock);
}

void
weft_bookmarks_unref (WeftBookmarks *self)
{
  g_atomic_rc_box_release_full (self, bookmarks_clear);
}

WeftBookmarkList *
weft_bookmarks_get_list (WeftBookmarks *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->list_lock);

  return weft_bookmark_list_ref (self->list);
}

gboolean
weft_bookmarks_reload (WeftBookmarks *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->io_lock);

  return refresh (self);
}

static const WeftBookmarkEntry *
find_location (const WeftBookmarks *self, guint layer, guint64 id)
{
  return weft_bookmark_file_find (g_ptr_array_index (self->files, layer), id, FALSE);
}

/* NULL if the list has no such bookmark. */
static Original *
find_original (const WeftBookmarks *self, guint64 id)
{
  const WeftBookmark *bookmark = weft_bookmark_list_find (self->list, id);

  for (guint i = self->layers->len; bookmark != NULL && i-- > 0;)
    {
      const WeftBookmarkEntry *entry = find_location (self, i, id);

      if (entry != NULL)
        return g_memdup2 (
            &(Original){ weft_bookmark_copy (bookmark), weft_xml_copy (entry->element), i },
            sizeof (Original));
    }
  return NULL;
}

static WeftXml *
edit_location (const WeftXml *current, gpointer data)
{
  const Change *change = data;
  WeftXml *location;
  WeftBookmark before, copied;

  if (change->original == NULL)
    {
      location = weft_xml_new (WEFT_XML_ELEMENT, "location");
      weft_location_write (location, change->trace, change->source, NULL, change->bookmark);
      return location;
    }

  /* A copy from another file may have been on another clock. */
  before = *change->original->bookmark;
  location = weft_xml_copy (current != NULL ? current : change->original->location);
  if (current == NULL)
    {
      weft_location_read (location, change->trace, change->source, &copied);
      before.range = copied.range;
    }
  weft_location_write (location, change->trace, change->source, &before, change->bookmark);
  return location;
}

static WeftXml *
remove_location (const WeftXml *current, gpointer data)
{
  return NULL;
}

/* A bookmark is changed where it is, or else overridden from a later layer. */
static gboolean
save (WeftBookmarks *self,
      guint64 id,
      const Original *original,
      const WeftBookmark *bookmark,
      GError **error)
{
  guint index = original != NULL ? original->layer : 0;
  const WeftBookmarkLayer *layer = get_layer (self, index);
  Change change = { self->trace, NULL, original, bookmark };

  follow_anchors (self);
  if (original == NULL || !is_writable (layer))
    layer = get_layer (self, find_home (self, index));
  change.source = layer->source;
  if (!weft_bookmark_file_edit (layer->path, id, edit_location, &change, FALSE, error))
    return FALSE;
  refresh (self);
  return TRUE;
}

guint64
weft_bookmarks_add (WeftBookmarks *self, const WeftBookmark *bookmark, GError **error)
{
  g_return_val_if_fail (self != NULL, 0);
  g_return_val_if_fail (error == NULL || *error == NULL, 0);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->io_lock);
  /* Not the shared generator, which a forked process would repeat. */
  g_autoptr (GRand) random = g_rand_new ();
  guint64 id = (guint64) g_rand_int (random) << 32 | g_rand_int (random) | 1;

  return save (self, id, NULL, bookmark, error) ? id : 0;
}

gboolean
weft_bookmarks_update (WeftBookmarks *self, const WeftBookmark *bookmark, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (bookmark != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->io_lock);
  g_autoptr (Original) original = find_original (self, bookmark->id);

  return save (self, bookmark->id, original, bookmark, error);
}

/* Whether they are beside two places of which neither holds the other. */
static gboolean
lie_apart (const WeftBookmarkLayer *a, const WeftBookmarkLayer *b)
{
  gsize length = MIN (strlen (a->path), strlen (b->path)) - strlen ("/info/bookmarks.xml");

  return !a->is_fallback && !b->is_fallback && strncmp (a->path, b->path, length + 1) != 0;
}

/* Takes `id` out of every file that has it. What cannot be taken out is hidden from a later layer,
 * which `original` then names. */
static gboolean
remove_everywhere (WeftBookmarks *self, guint64 id, Original *original, GError **error)
{
  const WeftBookmarkLayer *shown = get_layer (self, original->layer);
  guint hiding = G_MAXUINT;

  for (guint i = 0; i < self->layers->len; i++)
    {
      const WeftBookmarkLayer *layer = get_layer (self, i);

      /* A copy of a trace has the same ids, for bookmarks that may have been edited since. */
      if (i != hiding
          && (find_location (self, i, id) == NULL
              || (is_writable (layer) && lie_apart (layer, shown))))
        continue;
      if (!is_writable (layer))
        hiding = find_home (self, i);
      else if (!weft_bookmark_file_edit (layer->path, id, remove_location, NULL, i == hiding,
                                         error))
        return FALSE;
    }
  if (hiding != G_MAXUINT)
    original->layer = MAX (original->layer, hiding);
  return TRUE;
}

gboolean
weft_bookmarks_remove (WeftBookmarks *self, guint64 id, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->io_lock);
  g_autoptr (Original) seen = find_original (self, id);
  g_autoptr (Original) original = NULL;

  refresh (self);
  if ((original = find_original (self, id)) == NULL && (original = g_steal_pointer (&seen)) == NULL)
    return TRUE;
  if (!remove_everywhere (self, id, original, error))
    return FALSE;

  g_hash_table_replace (self->removed, &original->bookmark->id, original);
  original = NULL;
  refresh (self);
  return TRUE;
}

gboolean
weft_bookmarks_restore (WeftBookmarks *self, guint64 id, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->io_lock);
  const Original *original = g_hash_table_lookup (self->removed, &id);

  if (original == NULL)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND,
                   _ ("There is no such bookmark to bring back"));
      return FALSE;
    }
  return save (self, id, original, original->bookmark, error)
         && g_hash_table_remove (self->removed, &id);
}
