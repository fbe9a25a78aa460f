#include "core/analysis/profile/weft-stacks.h"

#define FIRST_SLOTS 256

void
weft_stacks_init (WeftStacks *self, guint max_frames)
{
  *self = (WeftStacks){ g_array_new (FALSE, TRUE, sizeof (WeftFrame)),
                        g_new0 (guint32, FIRST_SLOTS), FIRST_SLOTS, max_frames };
  g_array_set_size (self->frames, 1);
}

void
weft_stacks_clear (WeftStacks *self)
{
  g_clear_pointer (&self->frames, g_array_unref);
  g_clear_pointer (&self->slots, g_free);
}

/* The slot that has the frame, or else the free one for it. */
static guint32 *
find_slot (const WeftStacks *self, const WeftFrame *frame)
{
  guint64 hash = (frame->value ^ (guint64) frame->parent << 28 ^ frame->tag) * 0x9e3779b97f4a7c15;

  for (guint at = (hash ^ hash >> 21) >> 22;; at++)
    {
      guint32 *slot = &self->slots[at & (self->n_slots - 1)];
      const WeftFrame *other = weft_stacks_get (self, *slot);

      if (*slot == WEFT_EMPTY_STACK
          || (other->value == frame->value && other->parent == frame->parent
              && other->tag == frame->tag))
        return slot;
    }
}

static void
grow (WeftStacks *self)
{
  g_free (self->slots);
  self->n_slots *= 2;
  self->slots = g_new0 (guint32, self->n_slots);
  for (guint i = 1; i < self->frames->len; i++)
    *find_slot (self, weft_stacks_get (self, i)) = i;
}

guint32
weft_stacks_push (WeftStacks *self, guint32 parent, guint64 value, guint32 tag)
{
  WeftFrame frame = { value, tag, parent };
  guint32 *slot = find_slot (self, &frame);

  if (*slot != WEFT_EMPTY_STACK)
    return *slot;
  if (parent == WEFT_NO_STACK || self->frames->len == self->max_frames)
    return WEFT_NO_STACK;

  *slot = self->frames->len;
  g_array_append_val (self->frames, frame);
  if (self->frames->len > self->n_slots / 2)
    grow (self);
  return self->frames->len - 1;
}
