/* What was lost, damaged or doubtful in a trace. Any thread may call these functions. */
#pragma once

#include "core/base/weft-pack.h"
#include "core/base/weft-time.h"

/* The comments give the unit of `amount`. */
typedef enum
{
  /* Not the file's fault. */
  WEFT_DIAGNOSTIC_LOST_EVENTS,  /* events; 0 if their number is unknown */
  WEFT_DIAGNOSTIC_LOST_PACKETS, /* packets */
  WEFT_DIAGNOSTIC_CLOCKS,       /* the clocks of two traces are unrelated */
  WEFT_DIAGNOSTIC_LATE_EVENTS,  /* a growing trace had already been given out past them */
  WEFT_DIAGNOSTIC_NOTE,         /* unknown attribute, known tracer quirk: listed, but no warning */
  /* Violations and damage. */
  WEFT_DIAGNOSTIC_METADATA,   /* breaks the format, but its meaning is clear */
  WEFT_DIAGNOSTIC_UNREADABLE, /* a file or a whole trace was left out */
  WEFT_DIAGNOSTIC_STRAY_FILE, /* bytes */
  WEFT_DIAGNOSTIC_CUT,        /* bytes missing, or 0 */
  WEFT_DIAGNOSTIC_JUNK,       /* bytes skipped */
  WEFT_DIAGNOSTIC_BAD_PACKET, /* bytes skipped */
  WEFT_DIAGNOSTIC_BAD_EVENT,  /* bytes skipped */
  WEFT_DIAGNOSTIC_BAD_INDEX,
  WEFT_DIAGNOSTIC_BAD_BOUNDS,     /* a packet's sizes or times were repaired */
  WEFT_DIAGNOSTIC_TIME_BACKWARDS, /* nanoseconds */
  WEFT_DIAGNOSTIC_CHECKSUM,
  WEFT_DIAGNOSTIC_ENCRYPTED, /* bytes skipped */
  WEFT_N_DIAGNOSTIC_KINDS
} WeftDiagnosticKind;

typedef struct
{
  WeftDiagnosticKind kind;
  const char *file; /* as shown to the user; may end in ":LINE" */
  gint64 offset;    /* bytes into the file, or -1 */
  WeftRange range;  /* WEFT_RANGE_NONE if it has no place in time */
  guint64 amount;
  int cpu;           /* or -1 */
  guint64 count;     /* the cases that this stands for */
  const char *cause; /* a translated clause without file or offset */
} WeftDiagnostic;

/* Where a diagnostic applies. */
typedef struct
{
  const char *file;
  gint64 offset;
  WeftRange range;
  int cpu;
} WeftPlace;

#define WEFT_PLACE(file, offset) ((WeftPlace){ (file), (offset), WEFT_RANGE_NONE, -1 })

typedef struct _WeftDiagnostics WeftDiagnostics;

WeftDiagnostics *weft_diagnostics_new (void);
WeftDiagnostics *weft_diagnostics_ref (WeftDiagnostics *self);
void weft_diagnostics_unref (WeftDiagnostics *self);

/* Copies its strings. Does nothing if `self` is NULL. */
void weft_diagnostics_add (WeftDiagnostics *self,
                           WeftDiagnosticKind kind,
                           WeftPlace place,
                           guint64 amount,
                           const char *cause_format,
                           ...) G_GNUC_PRINTF (5, 6);
void weft_diagnostics_append (WeftDiagnostics *self, const WeftDiagnostic *diagnostic);
void weft_diagnostics_append_all (WeftDiagnostics *self, WeftDiagnostics *other);
/* For the cache. They are kept as they were worded, so that its key must have the language. */
void weft_diagnostics_pack (WeftDiagnostics *self, GByteArray *out);
void weft_diagnostics_unpack (WeftDiagnostics *self, WeftUnpacker *in);

/* New arrays of WeftDiagnostic, by file, kind and offset; their strings live as long as `self`.
 * The list has each case, up to some thousands for a kind and file. The summary has one entry for
 * each kind and file: the first case, with the count, amount and range of all. */
GArray *weft_diagnostics_list (WeftDiagnostics *self);
GArray *weft_diagnostics_summarize (WeftDiagnostics *self);

/* A stable name for scripts, such as "lost-events". */
const char *weft_diagnostic_kind_name (WeftDiagnosticKind kind);
/* Whether a strict reader rejects the trace for it. */
gboolean weft_diagnostic_kind_is_violation (WeftDiagnosticKind kind);
/* Whether events may be missing within its range. */
gboolean weft_diagnostic_kind_is_gap (WeftDiagnosticKind kind);
/* What happened and how much of it, as a clause without the place. */
char *weft_diagnostic_describe (const WeftDiagnostic *diagnostic);
/* One line: file, offset, description and time range. Not escaped. */
char *weft_diagnostic_to_string (const WeftDiagnostic *diagnostic);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftDiagnostics, weft_diagnostics_unref)
