#include "core/formats/ctf/weft-ctf-names.h"

typedef struct
{
  gconstpointer owner;
  const char *name;
  gpointer value;
} Entry;

static guint
hash_entry (gconstpointer data)
{
  const Entry *entry = data;

  return (guint) (((guint64) (guintptr) entry->owner * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15))
                  >> 32)
         + g_direct_hash (entry->name);
}

static gboolean
entries_equal (gconstpointer a, gconstpointer b)
{
  const Entry *first = a, *second = b;

  return first->owner == second->owner && first->name == second->name;
}

GHashTable *
weft_ctf_names_new (void)
{
  return g_hash_table_new_full (hash_entry, entries_equal, g_free, NULL);
}

gboolean
weft_ctf_names_add (GHashTable *names, gconstpointer owner, const char *name, gpointer value)
{
  Entry entry = { owner, name, value };

  return !g_hash_table_contains (names, &entry)
         && g_hash_table_add (names, g_memdup2 (&entry, sizeof entry));
}

gpointer
weft_ctf_names_find (GHashTable *names, gconstpointer owner, const char *name)
{
  const Entry *entry = g_hash_table_lookup (names, &(Entry){ owner, name });

  return entry != NULL ? entry->value : NULL;
}
