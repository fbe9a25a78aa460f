/* A gate that looks for what is not there would pass for ever, so that is a mistake. */
#include "weft-cli-gate.h"

#include <glib/gi18n.h>

#include "core/analysis/causes/weft-budget.h"
#include "weft-console.h"

gboolean
weft_cli_open_gate (WeftCli *self, GError **error)
{
  return self->arguments.fail_if == NULL
         || (self->style.gate = weft_gate_new (self->arguments.fail_if, error)) != NULL;
}

gboolean
weft_cli_check_gate_words (WeftCli *self, const char *key, const char *const *words, GError **error)
{
  g_autoptr (GPtrArray) wanted =
      self->style.gate != NULL ? weft_gate_list_unmet (self->style.gate, key) : NULL;
  g_autofree char *all = g_strjoinv (", ", (char **) words);

  for (guint i = 0; wanted != NULL && i < wanted->len; i++)
    {
      const char *const *word = words;

      while (*word != NULL && !g_pattern_match_simple (wanted->pdata[i], *word))
        word++;
      if (*word == NULL)
        return weft_cli_refuse (error, _ ("--fail-if: “%s” is never “%s”; it is one of %s"), key,
                                (char *) wanted->pdata[i], all);
    }
  return TRUE;
}

gboolean
weft_cli_check_gate_causes (WeftCli *self, GError **error)
{
  const char *causes[WEFT_N_CAUSES + 1] = { NULL };

  for (WeftCause cause = 0; cause < WEFT_N_CAUSES; cause++)
    causes[cause] = weft_cause_name (cause);
  return weft_cli_check_gate_words (self, "cause", causes, error);
}

gboolean
weft_cli_check_gate_kind (WeftCli *self,
                          const WeftQuestion *question,
                          const WeftReport *report,
                          GError **error)
{
  g_autoptr (WeftQuestion) whole = NULL;
  g_autoptr (WeftReport) any = NULL;

  if (self->style.gate == NULL || report->n_drained + report->rows->len > 0
      || (question->name == NULL && (question->kind == NULL || report->to_record == NULL)))
    return TRUE;
  whole = weft_question_new (self->index, question->topic, question->kind);
  whole->limit = 1;
  whole->name = g_strdup (question->name);
  any = weft_ask (whole, &(WeftProgress){ self->cancellable }, error);
  if (any == NULL || any->rows->len > 0)
    return any != NULL;
  if (question->name != NULL)
    return weft_cli_refuse (error, _ ("--fail-if: this table has nothing called “%s”"),
                            question->name);
  return weft_cli_refuse (error, _ ("--fail-if: the trace has nothing of the kind “%s”"),
                          question->kind);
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
has_cpu (const WeftCli *self)
{
  for (guint i = 0; i < self->catalog->cpus->len; i++)
    {
      const WeftCpu *cpu = &g_array_index (self->catalog->cpus, WeftCpu, i);

      if (weft_scope_has_cpu (&self->scope, cpu->machine, cpu->number))
        return TRUE;
    }
  return FALSE;
}

gboolean
weft_cli_check_scope (WeftCli *self, GError **error)
{
  const char *tid = self->arguments.tid, *cpu = self->arguments.cpu;

  if (tid == NULL && cpu == NULL)
    return TRUE;
  if (!weft_cli_build_index (self, error))
    return FALSE;
  if (tid != NULL && !has_thread (self, NULL))
    return weft_cli_refuse (error, _ ("No thread has the id %s; “weft-cli threads” lists them"),
                            tid);
  return cpu == NULL || has_cpu (self)
         || weft_cli_refuse (error, _ ("There is no CPU %s; “weft-cli cpus” lists them"), cpu);
}

static gboolean
check_names (WeftCli *self, GError **error)
{
  g_autoptr (GPtrArray) names = weft_gate_list_unmet (self->style.gate, "name");

  if (names->len > 0 && !weft_cli_build_index (self, error))
    return FALSE;
  for (guint i = 0; i < names->len; i++)
    if (!has_thread (self, names->pdata[i]))
      return weft_cli_refuse (error, _ ("--fail-if: no row and no thread has the name “%s”"),
                              (char *) names->pdata[i]);
  return weft_cli_check_scope (self, error);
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
    return weft_cli_check_scope (self, error);
  message =
      g_strdup_printf (ngettext ("%lu row matches %s", "%lu rows match %s", self->n_gate_matches),
                       (gulong) self->n_gate_matches, self->arguments.fail_if);
  weft_console_say (message);
  self->status = WEFT_EXIT_GATE;
  return TRUE;
}
