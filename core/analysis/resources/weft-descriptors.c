#include "core/analysis/resources/weft-descriptors.h"

#include "core/base/weft-counted.h"

#define MAX_IN_USE 200000

struct _WeftDescriptors
{
  GHashTable *by_number;
  guint *n_in_use;
};

static void
free_descriptor (gpointer data)
{
  WeftDescriptor *descriptor = data;

  --*descriptor->n_in_use;
  g_clear_pointer (&descriptor->name, g_ref_string_release);
  g_free (descriptor);
}

WeftDescriptors *
weft_descriptors_new (guint *n_in_use)
{
  WeftDescriptors *self = g_atomic_rc_box_new0 (WeftDescriptors);

  *self = (WeftDescriptors){ g_hash_table_new_full (NULL, NULL, NULL, free_descriptor), n_in_use };
  return self;
}

static void
clear_descriptors (gpointer data)
{
  g_hash_table_unref (((WeftDescriptors *) data)->by_number);
}

WEFT_DEFINE_COUNTED (WeftDescriptors, weft_descriptors, clear_descriptors)

WeftDescriptors *
weft_descriptors_copy (const WeftDescriptors *self, gboolean for_exec)
{
  WeftDescriptors *copy = weft_descriptors_new (self->n_in_use);
  WeftDescriptor *descriptor;
  GHashTableIter iter;
  gpointer fd;

  g_hash_table_iter_init (&iter, self->by_number);
  while (g_hash_table_iter_next (&iter, &fd, (gpointer *) &descriptor))
    if (!for_exec || !descriptor->closes_on_exec)
      weft_descriptors_set (copy, GPOINTER_TO_INT (fd), descriptor);
  return copy;
}

WeftDescriptor *
weft_descriptors_get (const WeftDescriptors *self, int fd)
{
  return g_hash_table_lookup (self->by_number, GINT_TO_POINTER (fd));
}

WeftDescriptor *
weft_descriptors_set (WeftDescriptors *self, int fd, const WeftDescriptor *descriptor)
{
  WeftDescriptor *copy;

  if (descriptor == NULL || *self->n_in_use >= MAX_IN_USE)
    {
      g_hash_table_remove (self->by_number, GINT_TO_POINTER (fd));
      return NULL;
    }
  copy = g_memdup2 (descriptor, sizeof *descriptor);
  copy->n_in_use = self->n_in_use;
  ++*copy->n_in_use;
  if (copy->name != NULL)
    g_ref_string_acquire (copy->name);
  g_hash_table_insert (self->by_number, GINT_TO_POINTER (fd), copy);
  return copy;
}

void
weft_descriptors_close (WeftDescriptors *self, guint first, guint last, gboolean on_exec)
{
  WeftDescriptor *descriptor;
  GHashTableIter iter;
  gpointer key;

  g_hash_table_iter_init (&iter, self->by_number);
  while (g_hash_table_iter_next (&iter, &key, (gpointer *) &descriptor))
    {
      int fd = GPOINTER_TO_INT (key);

      if (fd < 0 || (guint) fd < first || (guint) fd > last)
        continue;
      descriptor->closes_on_exec = TRUE;
      if (!on_exec)
        g_hash_table_iter_remove (&iter);
    }
}
