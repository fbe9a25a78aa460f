/* What one data file holds: its packets, by stream. The steps in weft-ctf-file.h fill it in. */
#pragma once

#include "core/decode/weft-decoder.h"
#include "core/formats/weft-format.h"

typedef struct
{
  WeftPacket entry;
  /* As the tracer wrote them; 0 where the stream has no such field. */
  guint64 size; /* bytes */
  guint64 begin_clock;
  guint64 end_clock;
  guint64 discarded;
  guint64 sequence;
  guint is_open : 1;  /* events may stop anywhere before `end_bit` */
  guint is_piece : 1; /* it continues the packet before it */
} WeftCtfPacket;

/* The packets of one stream within one file. */
typedef struct
{
  guint64 class_id;
  guint64 instance;
  int cpu;                   /* or -1 */
  guint8 bits[WEFT_N_ROLES]; /* the widths of its packets' fields; 0 for those that they lack */
  GArray *packets;           /* WeftCtfPacket */

  /* Where the steps go on when the file has grown. */
  guint n_finished;
  guint64 clock;
  gboolean has_events;
} WeftCtfTable;

/* Bytes that could not be used. They are reported once the times around them are known. */
typedef struct
{
  WeftDiagnosticKind kind;
  const WeftCtfTable *table; /* or NULL */
  guint64 offset;
  guint64 amount;
  const char *cause; /* static */
} WeftCtfHole;

typedef struct
{
  WeftFile *file;
  GPtrArray *tables;
  WeftDiagnostics *diagnostics;
  guint64 next_offset; /* of the first packet that is not wholly in the tables */
  guint64 next_bit;    /* how far its events are, if it has no size; else 0 */

  /* Only while it is being scanned. */
  const WeftLoader *loader;
  const WeftSource *source;
  GArray *holes;
  gboolean is_damaged;
} WeftCtfScan;

/* Takes `file`. */
WeftCtfScan *weft_ctf_scan_new (WeftFile *file);
void weft_ctf_scan_unref (WeftCtfScan *self);

static inline WeftCtfPacket *
weft_ctf_table_packet (const WeftCtfTable *table, guint index)
{
  return &g_array_index (table->packets, WeftCtfPacket, index);
}

/* The rest is for the steps. */

const WeftStreamClass *weft_ctf_scan_get_class (const WeftCtfScan *self, const WeftCtfTable *table);
WeftCtfTable *weft_ctf_scan_add_table (WeftCtfScan *self, const WeftPacketInfo *info);
void weft_ctf_scan_add_hole (WeftCtfScan *self, WeftCtfHole hole);
/* Reports damage that costs no events. */
void weft_ctf_scan_report (WeftCtfScan *self,
                           WeftDiagnosticKind kind,
                           guint64 offset,
                           const char *cause);
/* The offset of the first byte that is not zero, or `end`. */
guint64 weft_ctf_scan_skip_zeros (const WeftCtfScan *self, guint64 offset, guint64 end);
gboolean weft_ctf_scan_is_cancelled (const WeftCtfScan *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftCtfScan, weft_ctf_scan_unref)
