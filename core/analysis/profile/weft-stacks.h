/* A table of frames and their parents, in which a whole stack is one number: that of its innermost
 * frame. A parent's number is lower than its children's. For one thread at a time. */
#pragma once

#include <glib.h>

#define WEFT_EMPTY_STACK 0
#define WEFT_NO_STACK G_MAXUINT32

/* What `value` and `tag` mean is up to the table's owner. */
typedef struct
{
  guint64 value;
  guint32 tag;
  guint32 parent;
} WeftFrame;

typedef struct
{
  GArray *frames; /* WeftFrame; the first stands for the empty stack */

  /* Private. */
  guint32 *slots;
  guint n_slots;
  guint max_frames;
} WeftStacks;

void weft_stacks_init (WeftStacks *self, guint max_frames);
void weft_stacks_clear (WeftStacks *self);

/* The stack with one frame more than `parent`. WEFT_NO_STACK if the table is full, or if `parent`
 * is that. */
guint32 weft_stacks_push (WeftStacks *self, guint32 parent, guint64 value, guint32 tag);

static inline const WeftFrame *
weft_stacks_get (const WeftStacks *self, guint32 stack)
{
  return &g_array_index (self->frames, WeftFrame, stack);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftStacks, weft_stacks_clear)
