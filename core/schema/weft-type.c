#include "core/schema/weft-type.h"

void
weft_type_add_label (WeftType *type, const char *name, WeftBounds bounds)
{
  WeftLabel label = { name, bounds };

  if (type->labels == NULL)
    type->labels = g_array_new (FALSE, FALSE, sizeof (WeftLabel));
  g_array_append_val (type->labels, label);
}

void
weft_type_add_member (WeftType *type, const char *name, WeftType *member, GArray *selectors)
{
  WeftMember entry = { name, member, selectors };

  if (type->members == NULL)
    type->members = g_array_sized_new (FALSE, FALSE, sizeof (WeftMember), 4);
  g_array_append_val (type->members, entry);
}

WeftType *
weft_type_find_register_owner (WeftType *type)
{
  WeftType *owner = type;

  while (owner->shares_register_with != NULL)
    owner = owner->shares_register_with;
  if (owner != type)
    type->shares_register_with = owner;
  return owner;
}

void
weft_type_link (WeftType *type, WeftType *source)
{
  WeftType *owner, *other;

  if (type->source == NULL)
    type->source = source;

  /* Only one option of a variant is ever decoded, so its fields can share a register. */
  owner = weft_type_find_register_owner (type->source);
  other = weft_type_find_register_owner (source);
  if (other != owner)
    other->shares_register_with = owner;
}

int
weft_type_find_member (const WeftType *type, const char *name)
{
  for (guint i = 0; i < weft_type_n_members (type); i++)
    if (g_strcmp0 (weft_type_member (type, i)->name, name) == 0)
      return (int) i;
  return -1;
}

/* Subtracting first makes one comparison right for signed and unsigned bounds alike. */
static gboolean
bounds_hold (WeftBounds bounds, guint64 value)
{
  return value - bounds.low <= bounds.high - bounds.low;
}

int
weft_type_select (const WeftType *type, guint64 selector)
{
  for (guint i = 0; i < weft_type_n_members (type); i++)
    {
      const GArray *selectors = weft_type_member (type, i)->selectors;

      for (guint j = 0; selectors != NULL && j < selectors->len; j++)
        if (bounds_hold (g_array_index (selectors, WeftBounds, j), selector))
          return (int) i;
    }
  return -1;
}

gboolean
weft_type_label_applies (const WeftType *type, const WeftLabel *label, guint64 value)
{
  if (!type->labels_are_bits)
    return bounds_hold (label->bounds, value);

  for (guint64 bit = label->bounds.low; bit <= MIN (label->bounds.high, 63); bit++)
    if (value >> bit & 1)
      return TRUE;
  return FALSE;
}

gboolean
weft_type_has_role (const WeftType *type, WeftRole role)
{
  if (type == NULL)
    return FALSE;

  for (guint i = 0; i < weft_type_n_members (type); i++)
    if (weft_type_has_role (weft_type_member (type, i)->type, role))
      return TRUE;
  return (type->roles & WEFT_ROLE_BIT (role)) != 0 || weft_type_has_role (type->element, role);
}
