#include "core/bookmarks/weft-bookmark-list.h"

#include "core/base/weft-counted.h"

WeftBookmark *
weft_bookmark_copy (const WeftBookmark *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  WeftBookmark *copy = g_memdup2 (self, sizeof *self);

  copy->name = g_strdup (self->name);
  copy->note = g_strdup (self->note);
  copy->color = g_strdup (self->color);
  copy->event = g_strdup (self->event);
  copy->view = g_strdup (self->view);
  return copy;
}

void
weft_bookmark_free (WeftBookmark *self)
{
  g_free ((char *) self->name);
  g_free ((char *) self->note);
  g_free ((char *) self->color);
  g_free ((char *) self->event);
  g_free ((char *) self->view);
  g_free (self);
}

static int
compare_ranges (gconstpointer left, gconstpointer right, gpointer unused)
{
  WeftRange a = ((const WeftBookmark *) left)->range, b = ((const WeftBookmark *) right)->range;

  if (a.begin != b.begin)
    return a.begin < b.begin ? -1 : 1;
  return (a.end > b.end) - (a.end < b.end);
}

WeftBookmarkList *
weft_bookmark_list_new (const GArray *items)
{
  WeftBookmarkList *self = g_atomic_rc_box_new0 (WeftBookmarkList);
  WeftBookmark *copies = g_memdup2 (items->data, items->len * sizeof (WeftBookmark));

  self->strings = g_string_chunk_new (4096);
  for (guint i = 0; i < items->len; i++)
    {
      const char **texts[] = { &copies[i].name, &copies[i].note, &copies[i].color, &copies[i].event,
                               &copies[i].view };

      for (guint j = 0; j < G_N_ELEMENTS (texts); j++)
        if (*texts[j] != NULL)
          *texts[j] = g_string_chunk_insert (self->strings, *texts[j]);
    }
  g_qsort_with_data (copies, (int) items->len, sizeof *copies, compare_ranges, NULL);
  self->items = copies;
  self->length = items->len;
  return self;
}

static void
list_clear (gpointer data)
{
  WeftBookmarkList *self = data;

  g_free ((WeftBookmark *) self->items);
  g_free (self->path);
  g_strfreev (self->files);
  g_strfreev (self->warnings);
  g_string_chunk_free (self->strings);
}

WEFT_DEFINE_COUNTED (WeftBookmarkList, weft_bookmark_list, list_clear)

const WeftBookmark *
weft_bookmark_list_find (const WeftBookmarkList *self, guint64 id)
{
  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->length; i++)
    if (self->items[i].id == id)
      return &self->items[i];
  return NULL;
}

static gboolean
bookmarks_equal (const WeftBookmark *a, const WeftBookmark *b)
{
  return a->id == b->id && compare_ranges (a, b, NULL) == 0 && a->cpu == b->cpu && a->tid == b->tid
         && g_str_equal (a->name, b->name) && g_str_equal (a->note, b->note)
         && g_strcmp0 (a->color, b->color) == 0 && g_strcmp0 (a->event, b->event) == 0
         && g_strcmp0 (a->view, b->view) == 0 && a->source == b->source;
}

gboolean
weft_bookmark_list_equal (const WeftBookmarkList *a, const WeftBookmarkList *b)
{
  if (a->length != b->length || !g_str_equal (a->path, b->path)
      || !g_strv_equal ((const char *const *) a->warnings, (const char *const *) b->warnings))
    return FALSE;
  for (guint i = 0; i < a->length; i++)
    if (!bookmarks_equal (&a->items[i], &b->items[i]))
      return FALSE;
  return TRUE;
}
