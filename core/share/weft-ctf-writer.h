/* Writes a part of one source as a CTF 1.8 trace, with the times of the shared axis. Private to
 * cuts. */
#pragma once

#include "core/share/weft-cut.h"

/* What the traces of one cut have in common. */
typedef struct
{
  WeftIndex *index;
  const WeftTrace *trace;
  WeftRange range;    /* within the trace's */
  WeftFilter *filter; /* or NULL */
  const char *clock_uuid;
  WeftProgress *progress;
  WeftDiagnostics *diagnostics;

  guint64 n_bytes;     /* an estimate of all that is to be read */
  GPtrArray *openings; /* from weft_look_back(); for the traces that states come from */
  guint64 n_bytes_read;
  guint64 n_events;
  gboolean lacks_states; /* the filter has left only some events of a type that states come from */
} WeftCtfWriting;

/* Whether the filter leaves out a type of event that states come from. */
gboolean weft_ctf_drops_states (const WeftCtfWriting *writing);
/* `folder` must exist. */
gboolean weft_ctf_write (WeftCtfWriting *writing,
                         const WeftSource *source,
                         const char *folder,
                         GError **error);
