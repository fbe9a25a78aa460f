/* The findings of the open trace, which are looked for in the background once it is indexed, and
 * again as it grows. For the main thread.
 *
 * Signal "changed". */
#pragma once

#include "core/analysis/findings/weft-findings.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_FINDINGS_MODEL (weft_findings_model_get_type ())
G_DECLARE_FINAL_TYPE (WeftFindingsModel, weft_findings_model, WEFT, FINDINGS_MODEL, GObject)

/* It belongs to the session. */
WeftFindingsModel *weft_findings_model_get (WeftSession *session);

/* These give NULL if there is none, and are valid until the next "changed". */
WeftReport *weft_findings_model_get_report (WeftFindingsModel *self);
const char *weft_findings_model_get_failure (WeftFindingsModel *self);
/* The finding whose range and lane are the selection. */
const WeftReportRow *weft_findings_model_get_selected (WeftFindingsModel *self);

gboolean weft_findings_model_is_busy (WeftFindingsModel *self);
/* Until it is started again. */
void weft_findings_model_stop (WeftFindingsModel *self);
/* Also for when spans or their names have changed. */
void weft_findings_model_start (WeftFindingsModel *self);

/* Selects a finding and zooms to it. Its threads and its CPU are pinned, in place of the last
 * one's. */
void weft_findings_model_choose (WeftFindingsModel *self, const WeftReportRow *finding);
/* Clears the selection and those pins. */
void weft_findings_model_leave (WeftFindingsModel *self);

/* "Late cycle of control", translated. */
char *weft_finding_get_title (const WeftReportRow *finding);

static inline gboolean
weft_finding_is_high (const WeftReportRow *finding)
{
  return g_strcmp0 (finding->cells[WEFT_FINDINGS_SEVERITY].text, "high") == 0;
}
