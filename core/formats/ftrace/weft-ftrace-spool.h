/* Holds the events of a text until they are read. The text mixes its CPUs, and only its end tells
 * which fields are always numbers; so events wait in a scratch file, by CPU and with their values
 * still as text. */
#pragma once

#include "core/formats/ftrace/weft-ftrace-line.h"
#include "core/formats/ftrace/weft-ftrace.h"

typedef struct _WeftFtraceSpool WeftFtraceSpool;

WeftFtraceSpool *weft_ftrace_spool_new (WeftLoader *loader, WeftFile *file, GError **error);
void weft_ftrace_spool_free (WeftFtraceSpool *self);

/* Returns FALSE if there is no room for another kind of event, or another stream. `offset` is the
 * line's in the file. */
gboolean weft_ftrace_spool_add_event (WeftFtraceSpool *self,
                                      const WeftFtraceLine *line,
                                      const WeftFtraceBody *body,
                                      guint64 offset);
/* For a line that announces a stack: where to append its frames, each with a line feed, until the
 * next event is added. NULL if its event is not there. */
GString *weft_ftrace_spool_start_stack (WeftFtraceSpool *self,
                                        const WeftFtraceLine *line,
                                        WeftFtraceStack stack);
/* Events are missing before the next on that CPU. `n_events` is 0 if their number is unknown. */
void weft_ftrace_spool_add_loss (WeftFtraceSpool *self,
                                 const char *instance,
                                 int number,
                                 guint64 n_events);
/* The oldest events of some CPUs are missing. */
void weft_ftrace_spool_note_overwriting (WeftFtraceSpool *self);

/* Adds the source and its streams to the loader. Takes `self`, also if it fails. */
WeftSource *weft_ftrace_spool_finish (WeftFtraceSpool *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftFtraceSpool, weft_ftrace_spool_free)
