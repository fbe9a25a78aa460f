/* What the kernel's events tell beyond states: when a thread's timers were due, when a CPU took
 * page faults, and whose requests a disk served. A producer, and so it belongs to its index.
 * Readers are not for the main thread, and get as much as is built. */
#pragma once

#include "core/index/weft-producer.h"

typedef enum
{
  WEFT_CLUE_TIMER, /* one that a thread had set expires, and wakes it */
  WEFT_CLUE_FAULT, /* on a CPU */
  WEFT_CLUE_DISK,  /* of a machine, completes a request */
} WeftClueKind;

typedef struct
{
  WeftTime time;
  WeftTime next;  /* of the following clue, or where the trace ends */
  WeftTime since; /* when the timer was set, or the request issued; at most 4 s before `time` */
  WeftTime due;   /* of a timer */
  guint32 disk;
  gint64 tid; /* that submitted the request; or -1 */
} WeftClue;

typedef struct _WeftClues WeftClues;

/* NULL if the trace declares none of their events. Never waits. */
WeftClues *weft_clues_get (WeftIndex *index);
/* Builds them, if there are any, the spans of locks, and the index. */
gboolean weft_clues_build (WeftIndex *index, WeftProgress *progress, GError **error);
/* Whether the trace has any of that kind. `self` may be NULL, here and below. */
gboolean weft_clues_have (WeftClues *self, WeftClueKind kind);
/* "vda", or "254:0" if the trace does not tell; NULL for the disk 0. */
const char *weft_clues_get_disk_name (WeftClues *self, guint machine, guint32 disk);

/* Starts at the last clue before `range`. `id` is the thread's or the CPU's, or 0 for disks. NULL
 * if there are none. */
WeftLaneReader *
weft_clues_open (WeftClues *self, WeftClueKind kind, guint machine, gint64 id, WeftRange range);
/* `reader` may be NULL. */
gboolean weft_clues_next (WeftLaneReader *reader, WeftClue *clue);
