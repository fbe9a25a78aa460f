#include "core/formats/ctf/weft-ctf-carry-over.h"

#include "core/base/weft-counted.h"

WeftCtfDescription *
weft_ctf_description_new (const char *name, gboolean growing)
{
  WeftCtfDescription *self = g_atomic_rc_box_new0 (WeftCtfDescription);

  self->diagnostics = weft_diagnostics_new ();
  self->metadata = weft_ctf_metadata_new (name, self->diagnostics, growing);
  return self;
}

static void
description_clear (gpointer data)
{
  WeftCtfDescription *self = data;

  weft_ctf_metadata_free (self->metadata);
  g_clear_pointer (&self->schema, weft_schema_unref);
  weft_diagnostics_unref (self->diagnostics);
}

WEFT_DEFINE_COUNTED (WeftCtfDescription, weft_ctf_description, description_clear)

WeftCtfCarryOver *
weft_ctf_carry_over_new (void)
{
  WeftCtfCarryOver *self = g_atomic_rc_box_new0 (WeftCtfCarryOver);

  self->descriptions = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_ctf_description_unref);
  self->scans =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) weft_ctf_scan_unref);
  return self;
}

static void
memo_clear (gpointer data)
{
  WeftCtfCarryOver *self = data;

  g_ptr_array_unref (self->descriptions);
  g_hash_table_unref (self->scans);
}

void
weft_ctf_carry_over_unref (WeftCtfCarryOver *self)
{
  g_atomic_rc_box_release_full (self, memo_clear);
}
