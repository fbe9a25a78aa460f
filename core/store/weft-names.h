/* Numbers the names of threads, system calls and interrupts, so that facts and steps can carry
 * them. Any thread may call these functions; reading a name never waits. */
#pragma once

#include "core/base/weft-pack.h"

/* 0 stands for no name. */
typedef guint32 WeftName;

typedef struct _WeftNames WeftNames;

WeftNames *weft_names_new (void);
void weft_names_free (WeftNames *self);

/* `text` need be neither terminated nor valid UTF-8. */
WeftName weft_names_intern (WeftNames *self, const char *text, gsize length);
/* Gives a name another text: what was known by number may be named later in the trace. */
void weft_names_redefine (WeftNames *self, WeftName name, WeftName as);
/* Calls `func` with the first and the present text of each such name. */
void weft_names_list_redefined (WeftNames *self, GHFunc func, gpointer data);
/* Valid UTF-8 that lives as long as `self`; NULL for 0, or for a number that was never given. */
const char *weft_names_get (WeftNames *self, WeftName name);

void weft_names_pack (WeftNames *self, GByteArray *out);
/* Into names that are still empty. */
void weft_names_unpack (WeftNames *self, WeftUnpacker *in);

/* What stands for a name in a cache. Texts have their length as their `form`, which is at most the
 * size of the words. */
typedef struct
{
  guint64 words[3];
  guint form;
  WeftName name; /* private */
} WeftNameKey;

/* Spares one thread the lock for the names that it meets most. Starts out zeroed, and grows with
 * the number of names. */
typedef struct
{
  WeftNameKey *entries;
  guint n_entries; /* a power of two, or 0 */
  guint n_misses;
} WeftNameCache;

void weft_name_cache_clear (WeftNameCache *self);
WeftName
weft_name_cache_intern (WeftNameCache *self, WeftNames *names, const char *text, gsize length);

/* Private: the long way for what follows. */
WeftName *weft_name_cache_add (WeftNameCache *self, guint hash, const WeftNameKey *key);

/* Where the name for a key is kept, until the next call. A new place holds 0. */
static inline WeftName *
weft_name_cache_find (WeftNameCache *self, guint64 first, guint64 second, guint64 third, guint form)
{
  guint64 sum = first + second * 31 + third * 127;
  guint hash = (sum ^ sum >> 32) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 40;
  WeftNameKey *entry = self->n_entries > 0 ? &self->entries[hash & (self->n_entries - 1)] : NULL;

  if (G_LIKELY (entry != NULL && entry->form == form && entry->words[0] == first
                && entry->words[1] == second && entry->words[2] == third))
    return &entry->name;
  return weft_name_cache_add (self, hash, &(WeftNameKey){ { first, second, third }, form });
}
