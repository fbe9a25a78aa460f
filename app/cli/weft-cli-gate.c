/* A gate that looks for what is not there would pass for ever, so that is a mistake. */
#include "weft-cli-gate.h"

#include <glib/gi18n.h>

#include "weft-console.h"

gboolean
weft_cli_open_gate (WeftCli *self, GError **error)
{
  return self->arguments.fail_if == NULL
         || (self->style.gate = weft_gate_new (self->arguments.fail_if, error)) != NULL;
}

gboolean
weft_cli_check_gate_kind (WeftCli *self,
                          const WeftQuestion *question,
                          const WeftReport *report,
                          GError **error)
{
  g_autoptr (WeftQuestion) whole = NULL;
  g_autoptr (WeftReport) any = NULL;

  if (self->style.gate == NULL || question->kind == NULL || report->to_record == NULL
      || report->n_drained + report->rows->len > 0)
    return TRUE;
  whole = weft_question_new (self->index, question->topic, question->kind);
  whole->limit = 1;
  any = weft_ask (whole, &(WeftProgress){ self->cancellable }, error);
  return any != NULL
         && (any->rows->len > 0
             || weft_cli_refuse (error, _ ("--fail-if: the trace has nothing of the kind “%s”"),
                                 question->kind));
}

/* With a NULL name, one with the id of --tid. */
static gboolean
has_thread (const WeftCli *self, const char *name)
{
  for (guint i = 0; i < self->catalog->threads->len; i++)
    {
      const WeftThread *thread = weft_catalog_thread (self->catalog, i);

      if (name != NULL ? g_pattern_match_simple (name, thread->name) : thread->tid == self->tid)
        return TRUE;
    }
  return FALSE;
}

static gboolean
check_names (WeftCli *self, GError **error)
{
  g_autoptr (GPtrArray) names = weft_gate_list_unmet (self->style.gate, "name");

  if ((names->len > 0 || self->arguments.tid != NULL) && !weft_cli_build_index (self, error))
    return FALSE;
  for (guint i = 0; i < names->len; i++)
    if (!has_thread (self, names->pdata[i]))
      return weft_cli_refuse (error, _ ("--fail-if: no row and no thread has the name “%s”"),
                              (char *) names->pdata[i]);
  return self->arguments.tid == NULL || has_thread (self, NULL)
         || weft_cli_refuse (error, _ ("No thread has the id %s; “weft-cli threads” lists them"),
                             self->arguments.tid);
}

gboolean
weft_cli_close_gate (WeftCli *self, GError **error)
{
  g_autofree char *message = NULL;

  if (self->arguments.fail_if == NULL)
    return TRUE;
  if (self->style.gate != NULL)
    {
      if (!weft_gate_has_columns (self->style.gate))
        return weft_cli_refuse (error, _ ("--fail-if needs a table, and “%s” has written none"),
                                self->command->name);
      self->n_gate_matches = weft_gate_count_matches (self->style.gate);
      if (self->n_gate_matches == 0)
        return self->trace == NULL || check_names (self, error);
    }
  if (self->n_gate_matches == 0)
    return TRUE;
  message =
      g_strdup_printf (ngettext ("%lu row matches %s", "%lu rows match %s", self->n_gate_matches),
                       (gulong) self->n_gate_matches, self->arguments.fail_if);
  weft_console_say (message);
  self->status = WEFT_EXIT_GATE;
  return TRUE;
}
