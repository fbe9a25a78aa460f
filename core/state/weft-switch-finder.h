/* Tells who was running at any point of a stream from the nearest switch, without an index. The
 * next switch is asked first, since it knows the name that the thread had by then. For one thread
 * at a time; fastest when asked in order. */
#pragma once

#include "core/state/weft-dialect.h"
#include "core/state/weft-lane-key.h"
#include "core/trace/weft-cursor.h"

#define WEFT_COMM_SIZE 64

/* The thread that was running. A scheduler switch belongs to the thread that it switches from. */
typedef struct
{
  gboolean known;
  gboolean hex_id;
  gint64 tid;
  gboolean is_virtual; /* it may be the id within the PID namespace `space`, or an unknown one */
  guint32 space;
  char comm[WEFT_COMM_SIZE]; /* "" if unknown; may be invalid UTF-8 */
} WeftRunner;

/* Takes it from two fields of an event, of which `comm` may be absent. */
void weft_runner_read (WeftRunner *self,
                       const WeftEvent *event,
                       const WeftField *tid,
                       const WeftField *comm);

/* The name that the tracer saved for a thread when the recording ended; or NULL. */
const char *weft_runner_find_saved_name (const WeftSource *source, gint64 tid);

/* Takes it from the context of a packet, if that names a thread. */
void weft_runner_read_packet (WeftRunner *self, const WeftStream *stream, guint packet);

/* What the index knows it by, or -1. */
static inline gint64
weft_runner_get_id (const WeftRunner *self)
{
  return !self->known       ? -1
         : self->is_virtual ? weft_virtual_id (self->space, self->tid)
                            : self->tid;
}

typedef struct _WeftSwitchFinder WeftSwitchFinder;

/* Both must outlive it. */
WeftSwitchFinder *weft_switch_finder_new (const WeftStream *stream, const WeftDialect *dialect);
void weft_switch_finder_free (WeftSwitchFinder *self);
/* `id` may be of another stream. The result is valid until the next call. */
const WeftRunner *weft_switch_finder_find (WeftSwitchFinder *self, const WeftEventId *id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftSwitchFinder, weft_switch_finder_free)
