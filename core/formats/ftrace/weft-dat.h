/* The parts of the trace.dat front end. See trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5). */
#pragma once

#include "core/formats/ftrace/weft-ftrace.h"
#include "core/formats/tracefs/weft-tracefs-events.h"

typedef enum
{
  WEFT_DAT_PLAIN,
  WEFT_DAT_ZLIB,
  WEFT_DAT_ZSTD,
} WeftDatCompression;

typedef struct _WeftDat WeftDat;

/* The next page is `at` bytes into the chunk at `offset`. Without compression, `at` is 0. */
typedef struct
{
  guint64 offset;
  guint64 at;
} WeftDatPosition;

/* The pages of one CPU in one instance: a stream. */
typedef struct
{
  const WeftDat *dat;
  char *instance;
  int cpu;
  guint page_size;
  WeftDatCompression compression;
  guint64 offset;
  guint64 end;
  gboolean starts_late; /* its oldest events are lost */
  gboolean is_cut;      /* which has been reported */
  GArray *starts;       /* the WeftDatPosition of each packet, and of the end */
} WeftDatBuffer;

/* It never changes once the file is open. */
struct _WeftDat
{
  WeftFile *file;
  WeftTracefsEvents *events;
  GArray *buffers;
  GHashTable *lossless; /* "INSTANCE/CPU", where the kernel counted no overrun */
  GHashTable *dropped;  /* by the same, how many events a full buffer turned away */
  char *uname;          /* or NULL */
  char *clock;          /* the kernel's name for it, or NULL */
  gboolean has_date;
  gint64 offset_ns;
  guint32 multiplier; /* of a stamp, which is then shifted right to give nanoseconds */
  guint32 shift;
  /* The events that hold stacks; NULL unless the file has been seen to use them. */
  const WeftTracefsEvent *stacks[WEFT_FTRACE_N_STACKS];
};

/* Reads all but the pages. Fails if that leaves nothing to read. */
WeftDat *weft_dat_new (WeftFile *file, WeftDiagnostics *diagnostics, GError **error);
void weft_dat_free (WeftDat *self);

/* Replaces `out` with the chunk at `input`: two sizes, and the compressed bytes. If only the sizes
 * are sound, the input is past the chunk and has not failed. */
gboolean
weft_dat_read_chunk (WeftTracefsInput *input, WeftDatCompression compression, GByteArray *out);

static inline guint64
weft_dat_scale (const WeftDat *self, guint64 stamp)
{
  return (unsigned __int128) stamp * self->multiplier >> self->shift;
}

/* One page of the kernel's ring buffer, and the record that has been reached in it. */
typedef struct
{
  WeftDatPosition position;
  gboolean is_damaged;
  gboolean follows_loss;
  guint64 n_lost; /* or 0, if the page had no room to say */

  guint64 stamp; /* the page's, then the record's */
  const guint8 *record;
  guint size;

  /* Private. */
  const guint8 *next;
  const guint8 *end;
  gboolean big_endian;
} WeftDatPage;

/* Reads a buffer's pages in order. Fill in the first three members, and zero the rest. */
typedef struct
{
  const WeftDatBuffer *buffer;
  WeftDatPosition position;
  guint read_bytes; /* how much to read at once */

  /* Private. */
  GByteArray *block;
  guint64 block_offset;
  guint64 block_end;
} WeftDatReader;

/* FALSE at the end. A chunk that cannot be expanded is one damaged page. The page is valid until
 * the next call. */
gboolean weft_dat_reader_next (WeftDatReader *self, WeftDatPage *page);
/* Passes about `bytes` of pages unread, but never the last. Returns how many it passed. */
guint64 weft_dat_reader_skip (WeftDatReader *self, guint64 bytes);
void weft_dat_reader_clear (WeftDatReader *self);
/* Moves to the next record of an event, which has at least four bytes. FALSE at the end, and where
 * the page turns out to be damaged. */
gboolean weft_dat_page_next (WeftDatPage *self);

static inline const WeftTracefsEvent *
weft_dat_find_event (const WeftDat *self, const guint8 *record)
{
  return weft_tracefs_events_find (self->events,
                                   weft_tracefs_number (record, 2, self->events->big_endian));
}

/* Divides a buffer into the packets of `stream`, and reports losses. Sets the elements of `stacks`
 * that it meets. Buffers may be surveyed at the same time. */
void weft_dat_survey (WeftDatBuffer *buffer,
                      WeftStream *stream,
                      const WeftLoader *loader,
                      const WeftTracefsEvent **stacks);
/* A WeftExpandFunc for a stream whose `format_data` is its buffer. */
GByteArray *weft_dat_expand (const WeftStream *stream,
                             guint packet,
                             guint64 *end_bit,
                             WeftDiagnostics *diagnostics);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftDat, weft_dat_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftDatReader, weft_dat_reader_clear)
