#include "ui/analysis/weft-inquiry.h"

#include "core/base/weft-counted.h"

WeftInquiry *
weft_inquiry_new (WeftQuestion *question)
{
  WeftInquiry *self = g_atomic_rc_box_new0 (WeftInquiry);

  self->question = question;
  return self;
}

static void
clear_inquiry (gpointer data)
{
  WeftInquiry *self = data;

  g_clear_pointer (&self->report, weft_report_unref);
  weft_question_free (self->question);
}

WEFT_DEFINE_COUNTED (WeftInquiry, weft_inquiry, clear_inquiry)

gpointer
weft_inquiry_answer (gpointer data, GCancellable *cancellable, GError **error)
{
  WeftInquiry *self = data;

  self->progress.cancellable = cancellable;
  return self->report = weft_ask (self->question, &self->progress, error);
}
