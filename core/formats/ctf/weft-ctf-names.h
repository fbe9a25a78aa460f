/* Finds what a name stands for within its owner, such as a struct, in constant time. Names are
 * compared by address, so they must come from weft_schema_intern(). */
#pragma once

#include <glib.h>

GHashTable *weft_ctf_names_new (void);
/* Gives FALSE, and changes nothing, if the owner has that name already. */
gboolean
weft_ctf_names_add (GHashTable *names, gconstpointer owner, const char *name, gpointer value);
gpointer weft_ctf_names_find (GHashTable *names, gconstpointer owner, const char *name);
