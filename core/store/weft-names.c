#include "core/store/weft-names.h"

#include <string.h>

/* Pages never move, which is what lets readers do without the lock. */
#define PAGE_SIZE 4096
#define N_PAGES 1024
#define MAX_NAME_BYTES 1024
#define MIN_CACHE_ENTRIES 512
#define MAX_CACHE_ENTRIES 131072

struct _WeftNames
{
  GMutex mutex;
  GStringChunk *strings;
  GHashTable *numbers;
  int n_names; /* atomic */
  const char **pages[N_PAGES];
};

static const char **
slot (const WeftNames *self, WeftName name)
{
  return &self->pages[name / PAGE_SIZE][name % PAGE_SIZE];
}

static WeftName
add_name (WeftNames *self, const char *text)
{
  WeftName name = self->n_names;

  if (name == N_PAGES * PAGE_SIZE)
    return 0;
  if (name % PAGE_SIZE == 0)
    self->pages[name / PAGE_SIZE] = g_new0 (const char *, PAGE_SIZE);
  if (text != NULL)
    {
      char *copy = g_string_chunk_insert (self->strings, text);

      *slot (self, name) = copy;
      g_hash_table_insert (self->numbers, copy, GUINT_TO_POINTER (name));
    }
  g_atomic_int_inc (&self->n_names);
  return name;
}

WeftNames *
weft_names_new (void)
{
  WeftNames *self = g_new0 (WeftNames, 1);

  g_mutex_init (&self->mutex);
  self->strings = g_string_chunk_new (4096);
  self->numbers = g_hash_table_new (g_str_hash, g_str_equal);
  add_name (self, NULL);
  return self;
}

void
weft_names_free (WeftNames *self)
{
  for (guint i = 0; i < N_PAGES; i++)
    g_free (self->pages[i]);
  g_hash_table_unref (self->numbers);
  g_string_chunk_free (self->strings);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

WeftName
weft_names_intern (WeftNames *self, const char *text, gsize length)
{
  g_autofree char *valid = NULL;
  WeftName name;

  if (length == 0)
    return 0;

  valid = g_utf8_make_valid (text, (gssize) MIN (length, MAX_NAME_BYTES));
  g_mutex_lock (&self->mutex);
  if ((name = GPOINTER_TO_UINT (g_hash_table_lookup (self->numbers, valid))) == 0)
    name = add_name (self, valid);
  g_mutex_unlock (&self->mutex);
  return name;
}

const char *
weft_names_get (WeftNames *self, WeftName name)
{
  return name < (guint) g_atomic_int_get (&self->n_names) ? g_atomic_pointer_get (slot (self, name))
                                                          : NULL;
}

void
weft_names_redefine (WeftNames *self, WeftName name, WeftName as)
{
  g_return_if_fail (self != NULL);

  if (name != 0 && as != 0)
    g_atomic_pointer_set (slot (self, name), weft_names_get (self, as));
}

void
weft_names_list_redefined (WeftNames *self, GHFunc func, gpointer data)
{
  g_return_if_fail (self != NULL);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  GHashTableIter names;
  gpointer first, name;

  g_hash_table_iter_init (&names, self->numbers);
  while (g_hash_table_iter_next (&names, &first, &name))
    if (weft_names_get (self, GPOINTER_TO_UINT (name)) != first)
      func (first, (char *) weft_names_get (self, GPOINTER_TO_UINT (name)), data);
}

void
weft_names_pack (WeftNames *self, GByteArray *out)
{
  g_return_if_fail (self != NULL);

  guint n_names = g_atomic_int_get (&self->n_names);

  weft_pack_number (out, n_names - 1);
  for (WeftName name = 1; name < n_names; name++)
    weft_pack_string (out, weft_names_get (self, name));
}

void
weft_names_unpack (WeftNames *self, WeftUnpacker *in)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (in != NULL);

  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      const char *text = weft_unpack_string (in);

      in->failed |= !g_utf8_validate (text, -1, NULL);
      if (!in->failed)
        add_name (self, text);
    }
}

/* Overlapping loads cover up to 24 bytes; memcpy() of a length that varies costs far more. */
static inline void
load_words (guint64 *words, const char *text, gsize length)
{
  guint32 halves[2];

  if (length >= 8)
    {
      memcpy (&words[0], text, 8);
      memcpy (&words[1], text + (length - 8) / 2, 8);
      memcpy (&words[2], text + length - 8, 8);
    }
  else if (length >= 4)
    {
      memcpy (&halves[0], text, 4);
      memcpy (&halves[1], text + length - 4, 4);
      words[0] = (guint64) halves[0] << 32 | halves[1];
    }
  else
    words[0] = (guint8) text[0] << 16 | (guint8) text[length / 2] << 8 | (guint8) text[length - 1];
}

void
weft_name_cache_clear (WeftNameCache *self)
{
  g_clear_pointer (&self->entries, g_free);
  self->n_entries = 0;
}

WeftName *
weft_name_cache_add (WeftNameCache *self, guint hash, const WeftNameKey *key)
{
  /* Growing forgets all entries. */
  if (++self->n_misses > self->n_entries / 2 && self->n_entries < MAX_CACHE_ENTRIES)
    {
      self->n_entries = MAX (self->n_entries * 4, MIN_CACHE_ENTRIES);
      self->n_misses = 0;
      g_free (self->entries);
      self->entries = g_new0 (WeftNameKey, self->n_entries);
    }
  self->entries[hash & (self->n_entries - 1)] = *key;
  return &self->entries[hash & (self->n_entries - 1)].name;
}

WeftName
weft_name_cache_intern (WeftNameCache *self, WeftNames *names, const char *text, gsize length)
{
  guint64 words[3] = { 0 };
  WeftName *name;

  if (length == 0 || length > sizeof words)
    return weft_names_intern (names, text, length);

  load_words (words, text, length);
  if (*(name = weft_name_cache_find (self, words[0], words[1], words[2], length)) == 0)
    *name = weft_names_intern (names, text, length);
  return *name;
}
