/* Turns the events that have stacks, or that allocate memory, into records. Private to the profile.
 */
#pragma once

#include "core/analysis/profile/weft-profile.h"
#include "core/index/weft-producer.h"
#include "core/store/weft-names.h"

/* The tags of frames. */
typedef enum
{
  WEFT_FRAME_EXACT,  /* an address */
  WEFT_FRAME_RETURN, /* the address after a call */
  WEFT_FRAME_CALL,   /* that of a function whose entry was traced */
  WEFT_FRAME_NAME,   /* a WeftName */
} WeftFrameTag;

typedef enum
{
  WEFT_STACK_SAMPLE,
  WEFT_STACK_SWITCH,    /* whose stack may follow */
  WEFT_STACK_OF_KERNEL, /* these two belong to the CPU's latest event */
  WEFT_STACK_OF_USER,
  WEFT_STACK_ALLOCATION, /* frees `freed` unless that is 0, and then allocates `block` likewise */
  WEFT_STACK_ENTRY,
  WEFT_STACK_EXIT, /* from the function of its frame; without one, from the innermost */
} WeftStackEvent;

typedef struct
{
  WeftStackEvent event;
  WeftName name; /* of a sample's event */
  guint machine;
  int cpu; /* these three may be -1 */
  gint64 tid;
  gint64 pid;
  guint64 freed;
  guint64 block;
  guint64 size;
  guint n_frames;
  WeftFrame frames[]; /* the innermost first, without parents */
} WeftStackRecord;

/* See WeftProducerClass. Frames and events that have names get numbers from `names`. */
gpointer weft_stack_probe_new (WeftProfileKind kind,
                               const WeftSource *source,
                               const WeftEventClass *class,
                               WeftNames *names);
void weft_stack_probe_map (WeftWorker *worker, const WeftEvent *event, gconstpointer data);

/* Whether events of the class give a profile of that kind something to show. */
gboolean weft_stack_probe_is_telling (WeftProfileKind kind, const WeftEventClass *class);
