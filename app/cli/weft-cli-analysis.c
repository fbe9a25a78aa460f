#include "weft-cli-analysis.h"

#include <glib/gi18n.h>

#include "core/export/weft-report-writer.h"
#include "weft-cli-gate.h"
#include "weft-console.h"

WeftQuestion *
weft_cli_new_question (WeftCli *self, WeftTopic topic, const char *kind)
{
  WeftQuestion question = { self->index, topic, (char *) kind, self->scope, self->limit };

  if (!(self->command->flags & WEFT_COMMAND_FILTER))
    question.scope.filter = NULL;
  return weft_question_copy (&question);
}

static gboolean
write_rows (const WeftReport *report, gpointer writer)
{
  weft_console_end_progress ();
  return weft_report_writer_add (report, writer);
}

WeftReport *
weft_cli_measure (WeftCli *self, const WeftQuestion *question, GError **error)
{
  WeftProgress progress = weft_cli_begin_work (self, _ ("Measuring"));
  WeftReport *report = weft_ask (question, &progress, error);

  weft_console_end_progress ();
  for (guint i = 0; report != NULL && i < report->notes->len; i++)
    weft_console_say (report->notes->pdata[i]);
  /* For the warnings of damage. */
  if (report != NULL && self->catalog == NULL)
    self->catalog = weft_index_dup_catalog (self->index);
  return report;
}

gboolean
weft_cli_answer (WeftCli *self, WeftQuestion *question, GError **error)
{
  g_auto (WeftReportWriter) writer = { self->output, self->style };
  g_autoptr (WeftReport) report = NULL;

  question->drain = write_rows;
  question->drain_data = &writer;
  report = weft_cli_measure (self, question, error);
  return report != NULL && weft_cli_check_gate_kind (self, question, report, error)
         && weft_report_writer_finish (&writer, report, error);
}

gboolean
weft_cli_ask (WeftCli *self, WeftTopic topic, const char *kind, GError **error)
{
  g_autoptr (WeftQuestion) question = weft_cli_new_question (self, topic, kind);

  return weft_cli_answer (self, question, error);
}
