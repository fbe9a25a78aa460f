/* What went wrong in a trace, found without being asked where to look. */
#pragma once

#include "core/analysis/report/weft-question.h"

/* The kind of question that gives only severity, start_ns, end_ns, tid and text. */
#define WEFT_FINDINGS_BRIEF "brief"

typedef enum
{
  WEFT_FINDINGS_SEVERITY,
  WEFT_FINDINGS_KIND,
  WEFT_FINDINGS_START,
  WEFT_FINDINGS_END,
  WEFT_FINDINGS_TID,
  WEFT_FINDINGS_NAME,
  WEFT_FINDINGS_COUNT,
  WEFT_FINDINGS_USUAL,
  WEFT_FINDINGS_CAUSE,
  WEFT_FINDINGS_CULPRIT_TID,
  WEFT_FINDINGS_CULPRIT_NAME,
  WEFT_FINDINGS_CAUSE_NS,
  WEFT_FINDINGS_TEXT,
  WEFT_FINDINGS_CPU,
  WEFT_FINDINGS_GROUP,   /* the same in neighbouring rows that are victims of one cause */
  WEFT_FINDINGS_VIA_TID, /* the thread that it waited for */
  WEFT_FINDINGS_N_COLUMNS
} WeftFindingsColumn;

/* What the column "kind" can hold, and then NULL. */
extern const char *const weft_finding_kinds[];

/* The most serious first. A row leads to its thread, or else its CPU, and to the worst case. The
 * report's sentence sums up, and its notes tell what was checked and what could not be. It builds
 * the index, and is kept in the cache if it is about the whole trace. */
WeftReport *
weft_topic_findings (const WeftQuestion *question, WeftProgress *progress, GError **error);
