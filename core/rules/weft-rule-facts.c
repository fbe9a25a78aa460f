#include "core/rules/weft-rule-facts.h"

#include "core/state/weft-scheduler.h"

#define FLAGS (WEFT_FACT_FIRMWARE | WEFT_FACT_BY_RULES)
/* A thread that is known by a text gets an id that no small number or address will have. */
#define TEXT_ID_BIT (G_GINT64_CONSTANT (1) << 40)

/* A switch is held back until the event's names are known, and because an event that sets a CPU's
 * thread twice tells who ran before it. */
typedef struct
{
  WeftModel *model;
  WeftModelMachine *machine;
  WeftTime time;
  int cpu; /* of the switch that is held; or -1 */
  gboolean has_previous;
  WeftFactThread previous;
  WeftFactThread next;
} Event;

static WeftName
intern (const Event *event, WeftDatum datum)
{
  g_autoptr (GString) text = g_string_new (NULL);

  weft_datum_append (datum, text);
  return weft_names_intern (event->model->names, text->str, text->len);
}

static WeftFactThread
to_thread (const Event *event, WeftDatum datum)
{
  WeftFactThread thread = { WEFT_NO_TID, WEFT_NO_TID, 0, WEFT_NO_PRIORITY };

  if (datum.kind == WEFT_DATUM_TEXT)
    thread.tid = TEXT_ID_BIT | (guint32) weft_datum_hash (datum);
  else if (datum.kind == WEFT_DATUM_NUMBER && datum.number >= 0)
    thread.tid = datum.number;
  if (datum.text != NULL)
    thread.name = intern (event, datum);
  return thread;
}

static void
apply (const Event *event, WeftFactKind kind, int cpu, WeftFactThread thread)
{
  WeftFact fact = { { kind, FLAGS, cpu },
                    thread,
                    .state = kind == WEFT_FACT_DESCRIBE ? WEFT_STATE_UNKNOWN : WEFT_STATE_OFF_CPU };

  weft_scheduler_apply (event->model, event->machine, event->time, &fact.head, sizeof fact);
}

static void
release_switch (Event *event)
{
  const WeftModelCpu *cpu;

  if (event->cpu < 0)
    return;

  cpu = weft_model_get_cpu (event->model, event->machine, event->cpu);
  if (!event->has_previous)
    event->previous =
        to_thread (event, weft_datum_from_number (cpu->current != NULL ? cpu->current->info.tid
                                                                       : WEFT_NO_TID));
  if (event->next.tid == WEFT_NO_TID
      || (event->previous.tid != WEFT_NO_TID && event->previous.tid != event->next.tid))
    apply (event, WEFT_FACT_SWITCH_OUT, event->cpu, event->previous);
  if (event->next.tid != WEFT_NO_TID)
    apply (event, WEFT_FACT_SWITCH_IN, event->cpu, event->next);
  event->cpu = -1;
}

static void
assign (const WeftAssignment *assignment, gpointer data)
{
  Event *event = data;
  WeftDatum subject = assignment->subject;

  if (assignment->target == WEFT_TARGET_THREAD_NAME && assignment->is_change
      && assignment->value.kind != WEFT_DATUM_NONE)
    {
      WeftFactThread thread = to_thread (event, subject);

      thread.name = intern (event, assignment->value);
      apply (event, WEFT_FACT_DESCRIBE, WEFT_FACT_NO_CPU, thread);
    }
  else if (assignment->target == WEFT_TARGET_CPU_THREAD && subject.kind == WEFT_DATUM_NUMBER
           && (guint64) subject.number < WEFT_FACT_NO_CPU)
    {
      if (event->cpu != subject.number)
        release_switch (event);
      event->has_previous = event->cpu >= 0;
      event->cpu = (int) subject.number;
      event->previous = event->next;
      event->next = to_thread (event, assignment->value);
    }
}

void
weft_rule_facts_apply (WeftRuleEngine *rules,
                       const guint8 *readings,
                       WeftModel *model,
                       WeftModelMachine *machine,
                       WeftTime time)
{
  Event event = { model, machine, time, -1 };

  weft_rule_engine_run (rules, readings, assign, &event);
  release_switch (&event);
}
