#include "ui/session/weft-bookmark-model.h"

#include "ui/session/weft-job.h"

struct _WeftBookmarkItem
{
  GObject parent_instance;
  WeftBookmarkList *list;
  guint position;
};

G_DEFINE_FINAL_TYPE (WeftBookmarkItem, weft_bookmark_item, G_TYPE_OBJECT)

static void
weft_bookmark_item_finalize (GObject *object)
{
  weft_bookmark_list_unref (WEFT_BOOKMARK_ITEM (object)->list);
  G_OBJECT_CLASS (weft_bookmark_item_parent_class)->finalize (object);
}

static void
weft_bookmark_item_class_init (WeftBookmarkItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_bookmark_item_finalize;
}

static void
weft_bookmark_item_init (WeftBookmarkItem *self)
{
}

const WeftBookmark *
weft_bookmark_item_get (WeftBookmarkItem *self)
{
  g_return_val_if_fail (WEFT_IS_BOOKMARK_ITEM (self), NULL);

  return &self->list->items[self->position];
}

/* What the steps for one trace share. Steps run one at a time, and the first fills in `store`. */
typedef struct
{
  WeftTrace *trace;
  WeftBookmarksFlags flags;
  WeftBookmarks *store;
} Shelf;

typedef enum
{
  STEP_READ,
  STEP_ADD,
  STEP_UPDATE,
  STEP_REMOVE,
  STEP_RESTORE
} StepKind;

typedef struct
{
  StepKind kind;
  Shelf *shelf;
  WeftBookmark *bookmark;
} Step;

struct _WeftBookmarkModel
{
  GObject parent_instance;
  Shelf *shelf;
  WeftBookmarkList *list;
  GQueue steps; /* the first is running */
  GQueue failed;
  GQueue undoings; /* the steps that would bring back what was removed */
  char *failure;
  GHashTable *monitors; /* path -> GFileMonitor */
};

enum
{
  CHANGED,
  FAILED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

static GType
get_item_type (GListModel *model)
{
  return WEFT_TYPE_BOOKMARK_ITEM;
}

static guint
get_n_items (GListModel *model)
{
  WeftBookmarkList *list = WEFT_BOOKMARK_MODEL (model)->list;

  return list != NULL ? list->length : 0;
}

static gpointer
get_item (GListModel *model, guint position)
{
  WeftBookmarkItem *item;

  if (position >= get_n_items (model))
    return NULL;

  item = g_object_new (WEFT_TYPE_BOOKMARK_ITEM, NULL);
  item->list = weft_bookmark_list_ref (WEFT_BOOKMARK_MODEL (model)->list);
  item->position = position;
  return item;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (WeftBookmarkModel,
                               weft_bookmark_model,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
shelf_clear (gpointer data)
{
  Shelf *shelf = data;

  g_clear_pointer (&shelf->store, weft_bookmarks_unref);
  weft_trace_unref (shelf->trace);
}

static void
shelf_unref (Shelf *shelf)
{
  g_rc_box_release_full (shelf, shelf_clear);
}

static void
step_free (gpointer data)
{
  Step *step = data;

  shelf_unref (step->shelf);
  g_clear_pointer (&step->bookmark, weft_bookmark_free);
  g_free (step);
}

static gboolean
step_apply (const Step *step, GError **error)
{
  Shelf *shelf = step->shelf;

  switch (step->kind)
    {
    case STEP_ADD:
      return weft_bookmarks_add (shelf->store, step->bookmark, error) != 0;
    case STEP_UPDATE:
      return weft_bookmarks_update (shelf->store, step->bookmark, error);
    case STEP_REMOVE:
      return weft_bookmarks_remove (shelf->store, step->bookmark->id, error);
    case STEP_RESTORE:
      return weft_bookmarks_restore (shelf->store, step->bookmark->id, error);
    default:
      if (shelf->store == NULL)
        shelf->store = weft_bookmarks_open (shelf->trace, shelf->flags);
      else
        weft_bookmarks_reload (shelf->store);
      return TRUE;
    }
}

static void
run_step (GTask *task, gpointer source, gpointer step, GCancellable *cancellable)
{
  GError *error = NULL;

  if (step_apply (step, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static Step *
step_new (Shelf *shelf, StepKind kind, const WeftBookmark *bookmark)
{
  Step step = { kind, g_rc_box_acquire (shelf), bookmark ? weft_bookmark_copy (bookmark) : NULL };

  return g_memdup2 (&step, sizeof step);
}

static void queue_change (WeftBookmarkModel *self, StepKind kind, const WeftBookmark *bookmark);

static void
on_file_changed (WeftBookmarkModel *self)
{
  const Step *last = g_queue_peek_tail (&self->steps);

  if (self->steps.length < 2 || last->kind != STEP_READ)
    queue_change (self, STEP_READ, NULL);
}

static void
watch_files (WeftBookmarkModel *self)
{
  for (char **path = self->list->files; *path != NULL; path++)
    {
      g_autoptr (GFile) file = NULL;
      GFileMonitor *monitor;

      if (g_hash_table_contains (self->monitors, *path))
        continue;

      file = g_file_new_for_path (*path);
      monitor = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, NULL);
      if (monitor == NULL)
        continue;
      g_signal_connect_object (monitor, "changed", G_CALLBACK (on_file_changed), self,
                               G_CONNECT_SWAPPED);
      g_hash_table_insert (self->monitors, g_strdup (*path), monitor);
    }
}

static gboolean
bookmarks_equal (const WeftBookmark *a, const WeftBookmark *b)
{
  return a->id == b->id && a->range.begin == b->range.begin && a->range.end == b->range.end
         && a->cpu == b->cpu && a->tid == b->tid && g_str_equal (a->name, b->name)
         && g_str_equal (a->note, b->note) && g_strcmp0 (a->color, b->color) == 0;
}

/* Announces only the stretch that differs, so that a view keeps its focus and its place. */
static void
take_list (WeftBookmarkModel *self, WeftBookmarkList *list)
{
  guint n_old = get_n_items (G_LIST_MODEL (self));
  guint n_new = list != NULL ? list->length : 0;
  g_autoptr (WeftBookmarkList) old = self->list;
  guint first = 0;

  while (first < MIN (n_old, n_new) && bookmarks_equal (&old->items[first], &list->items[first]))
    first++;
  while (MIN (n_old, n_new) > first
         && bookmarks_equal (&old->items[n_old - 1], &list->items[n_new - 1]))
    n_old--, n_new--;

  self->list = list;
  if (list != NULL)
    watch_files (self);
  if (MAX (n_old, n_new) > first)
    g_list_model_items_changed (G_LIST_MODEL (self), first, n_old - first, n_new - first);
  g_signal_emit (self, signals[CHANGED], 0);
}

static void on_step_done (GObject *object, GAsyncResult *result, gpointer data);

static void
start_first_step (WeftBookmarkModel *self)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, on_step_done, NULL);

  g_task_set_task_data (task, g_queue_peek_head (&self->steps), NULL);
  weft_task_run_to_end (task, run_step);
}

static void
on_step_done (GObject *object, GAsyncResult *result, gpointer data)
{
  WeftBookmarkModel *self = WEFT_BOOKMARK_MODEL (object);
  Step *step = g_queue_pop_head (&self->steps);
  gboolean is_current = step->shelf == self->shelf;
  g_autoptr (GError) error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    step_free (step);
  else
    {
      g_queue_push_tail (&self->failed, step);
      g_free (self->failure);
      self->failure = g_strdup (error->message);
    }

  if (self->steps.length > 0)
    start_first_step (self);
  if (is_current)
    take_list (self, weft_bookmarks_get_list (self->shelf->store));
  else
    on_file_changed (self);
  if (error != NULL)
    g_signal_emit (self, signals[FAILED], 0, error->message);
}

static void
queue_step (WeftBookmarkModel *self, Step *step)
{
  g_queue_push_tail (&self->steps, step);
  if (self->steps.length == 1)
    start_first_step (self);
}

static void
queue_change (WeftBookmarkModel *self, StepKind kind, const WeftBookmark *bookmark)
{
  queue_step (self, step_new (self->shelf, kind, bookmark));
}

static void
weft_bookmark_model_finalize (GObject *object)
{
  WeftBookmarkModel *self = WEFT_BOOKMARK_MODEL (object);

  g_queue_clear_full (&self->failed, step_free);
  g_queue_clear_full (&self->undoings, step_free);
  g_clear_pointer (&self->shelf, shelf_unref);
  g_clear_pointer (&self->list, weft_bookmark_list_unref);
  g_hash_table_unref (self->monitors);
  g_free (self->failure);
  G_OBJECT_CLASS (weft_bookmark_model_parent_class)->finalize (object);
}

static void
weft_bookmark_model_class_init (WeftBookmarkModelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_bookmark_model_finalize;

  signals[CHANGED] = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 0);
  signals[FAILED] = g_signal_new ("failed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
weft_bookmark_model_init (WeftBookmarkModel *self)
{
  self->monitors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
}

WeftBookmarkModel *
weft_bookmark_model_new (WeftTrace *trace, WeftBookmarksFlags flags)
{
  g_return_val_if_fail (trace != NULL, NULL);

  WeftBookmarkModel *self = g_object_new (WEFT_TYPE_BOOKMARK_MODEL, NULL);

  self->shelf = g_rc_box_new0 (Shelf);
  self->shelf->trace = weft_trace_ref (trace);
  self->shelf->flags = flags;
  queue_change (self, STEP_READ, NULL);
  return self;
}

WeftBookmarkList *
weft_bookmark_model_get_list (WeftBookmarkModel *self)
{
  g_return_val_if_fail (WEFT_IS_BOOKMARK_MODEL (self), NULL);

  return self->list;
}

void
weft_bookmark_model_add (WeftBookmarkModel *self, const WeftBookmark *bookmark)
{
  g_return_if_fail (WEFT_IS_BOOKMARK_MODEL (self));

  queue_change (self, STEP_ADD, bookmark);
}

void
weft_bookmark_model_update (WeftBookmarkModel *self, const WeftBookmark *bookmark)
{
  g_return_if_fail (WEFT_IS_BOOKMARK_MODEL (self));

  queue_change (self, STEP_UPDATE, bookmark);
}

void
weft_bookmark_model_remove (WeftBookmarkModel *self, guint64 id)
{
  WeftBookmark bookmark = { .id = id, .name = "", .note = "" };

  g_return_if_fail (WEFT_IS_BOOKMARK_MODEL (self));

  queue_change (self, STEP_REMOVE, &bookmark);
  g_queue_push_tail (&self->undoings, step_new (self->shelf, STEP_RESTORE, &bookmark));
}

void
weft_bookmark_model_undo_removal (WeftBookmarkModel *self)
{
  g_return_if_fail (WEFT_IS_BOOKMARK_MODEL (self));

  if (self->undoings.length > 0)
    queue_step (self, g_queue_pop_tail (&self->undoings));
}

/* A step stays with the store that it was made for, which alone knows what it removed. */
void
weft_bookmark_model_take_over (WeftBookmarkModel *self, WeftBookmarkModel *earlier)
{
  g_return_if_fail (WEFT_IS_BOOKMARK_MODEL (self));
  g_return_if_fail (WEFT_IS_BOOKMARK_MODEL (earlier));

  while (earlier->undoings.length > 0)
    g_queue_push_head (&self->undoings, g_queue_pop_tail (&earlier->undoings));
  while (earlier->failed.length > 0)
    g_queue_push_head (&self->failed, g_queue_pop_tail (&earlier->failed));
  if (self->failure == NULL)
    self->failure = g_steal_pointer (&earlier->failure);
}

const char *
weft_bookmark_model_get_failure (WeftBookmarkModel *self)
{
  g_return_val_if_fail (WEFT_IS_BOOKMARK_MODEL (self), NULL);

  return self->failed.length > 0 ? self->failure : NULL;
}

void
weft_bookmark_model_retry (WeftBookmarkModel *self)
{
  g_return_if_fail (WEFT_IS_BOOKMARK_MODEL (self));

  while (self->failed.length > 0)
    queue_step (self, g_queue_pop_head (&self->failed));
  g_signal_emit (self, signals[CHANGED], 0);
}
