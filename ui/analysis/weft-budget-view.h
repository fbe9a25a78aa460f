/* A report of weft_topic_budget(), as one bar and its totals. A total leads to its longest step. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_BUDGET_VIEW (weft_budget_view_get_type ())
G_DECLARE_FINAL_TYPE (WeftBudgetView, weft_budget_view, WEFT, BUDGET_VIEW, GtkBox)

WeftBudgetView *weft_budget_view_new (WeftSession *session);
/* NULL hides it. */
void weft_budget_view_set_report (WeftBudgetView *self, WeftReport *report);
