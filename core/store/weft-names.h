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

typedef struct
{
  guint64 words[3];
  guint length;
  WeftName name;
} WeftNameCacheEntry;

/* Spares one thread the lock for the names that it meets most. Starts out zeroed, and grows with
 * the number of names. */
typedef struct
{
  WeftNameCacheEntry *entries;
  guint n_entries; /* a power of two, or 0 */
} WeftNameCache;

void weft_name_cache_clear (WeftNameCache *self);
WeftName
weft_name_cache_intern (WeftNameCache *self, WeftNames *names, const char *text, gsize length);
