/* Walks events to learn what packet contexts do not say. Shared by weft-ctf-survey.c, for packets
 * whose size is known, and weft-ctf-dump.c, for those that may hold anything. */
#pragma once

#include "decode/weft-cursor.h"
#include "formats/ctf/weft-ctf-scan.h"

/* The events at the end of a run that may turn out to be junk. */
#define WEFT_CTF_RUN_TAIL 4

typedef struct
{
  WeftCtfScan *scan;
  WeftCtfTable *table; /* its packets are those settled so far */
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

/* Adds all runs of an open packet that are worth believing, and reports the rest. */
void weft_ctf_salvage_dump (WeftCtfSurvey *survey, const WeftCtfPacket *packet);
