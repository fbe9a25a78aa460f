/* Charts as tables. */
#pragma once

#include "core/analysis/report/weft-question.h"
#include "core/analysis/resources/weft-chart.h"

/* For each chart whose name matches the question's, each of `n_bins` and each series: start_ns,
 * end_ns, resource, series, unit, value, min, max. */
WeftReport *
weft_topic_resources (const WeftQuestion *question, WeftProgress *progress, GError **error);

/* The same for one chart, whatever its name. Not for the main thread. */
WeftReport *
weft_chart_tabulate (const WeftChart *chart, const WeftQuestion *question, WeftProgress *progress);

/* For topics. A counter's rows: start_ns, end_ns, and then min, max and last for the bins in which
 * it is set, or else rate. `series` and an enum's `label` follow where it has those. */
WeftReport *weft_chart_tabulate_counter (const WeftChart *chart,
                                         const WeftQuestion *question,
                                         WeftProgress *progress);
/* Says so if events are missing in the question's scope. */
void weft_question_note_gaps (const WeftQuestion *question, WeftReport *report);
