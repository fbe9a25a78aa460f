/* A question on its way through a job, and then its answer. */
#pragma once

#include "core/analysis/report/weft-question.h"

typedef struct
{
  WeftQuestion *question;
  WeftProgress progress;
  WeftReport *report;
} WeftInquiry;

/* Takes `question`. */
WeftInquiry *weft_inquiry_new (WeftQuestion *question);
WeftInquiry *weft_inquiry_ref (WeftInquiry *self);
void weft_inquiry_unref (WeftInquiry *self);

/* A WeftJob's `work`, given an inquiry. Returns its report, which it keeps. */
gpointer weft_inquiry_answer (gpointer data, GCancellable *cancellable, GError **error);
