/* Follows events from a given bit for as long as they decode, and adds them to a table in pieces.
 * Zeros and fill patterns decode too, so a run also ends where those begin. */
#pragma once

#include "core/formats/ctf/weft-ctf-scan.h"
#include "core/trace/weft-cursor.h"

/* The events at the end of a run that may turn out to be junk. */
#define WEFT_CTF_RUN_TAIL 4

typedef struct
{
  WeftCtfScan *scan;
  WeftCtfTable *table; /* its packets are those finished so far */
  WeftStream *stream;
  WeftCursor *cursor;
  WeftCursor *peek_cursor; /* reads little at a time */
  guint64 zeros_start;     /* the latest run of zeros met */
  guint64 zeros_end;
} WeftCtfSurvey;

/* Events that follow each other without fault. */
typedef struct
{
  guint64 n_events;
  guint64 end_bit;
  WeftDecodeStatus status; /* WEFT_DECODE_IMPLAUSIBLE if it met zeros */
  /* Of the latest events, by their number modulo the size. A step back is a huge one. */
  struct
  {
    guint64 start_bit;
    guint64 step;
  } tail[WEFT_CTF_RUN_TAIL];
  guint64 longest_step; /* between the events before those */
} WeftCtfRun;

/* Adds the run at the start of `packet` to the table, in pieces, and advances the table's clock. */
WeftCtfRun weft_ctf_survey_take_run (WeftCtfSurvey *self, const WeftCtfPacket *packet);
/* Prepares the cursor to walk `packet` from the table's clock on, which it stores in `packet`. */
void weft_ctf_survey_try (WeftCtfSurvey *self, WeftPacket *packet);
guint64 weft_ctf_survey_skip_zeros (WeftCtfSurvey *self, guint64 offset);

static inline WeftCtfPacket *
weft_ctf_table_last_packet (const WeftCtfTable *table)
{
  return table->packets->len > 0 ? weft_ctf_table_packet (table, table->packets->len - 1) : NULL;
}
