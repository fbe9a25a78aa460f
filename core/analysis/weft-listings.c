#include "core/analysis/weft-listings.h"

#include <glib/gi18n-lib.h>

WeftReport *
weft_listing_new_for_instances (void)
{
  static const WeftReportColumn columns[] = {
    { "start_ns", N_ ("Start"), WEFT_UNIT_TIME },
    { "duration_ns", N_ ("Duration"), WEFT_UNIT_DURATION, WEFT_MEASURE_MAIN },
    { "tid", N_ ("TID"), WEFT_UNIT_ID },
    { "name", N_ ("Name"), WEFT_UNIT_TEXT },
    { "detail", N_ ("Detail"), WEFT_UNIT_TEXT },
    { "cpu", N_ ("CPU"), WEFT_UNIT_ID },
    { "lossy", N_ ("Near a Loss"), WEFT_UNIT_FLAG },
  };

  return weft_report_new (columns, G_N_ELEMENTS (columns));
}

void
weft_listing_add_instance (WeftReport *listing, const WeftInstance *instance)
{
  WeftReportRow *row = weft_report_add_row (listing, NULL);
  WeftReportCell *cell = row->cells;

  weft_instance_locate (instance, row);
  cell++->number = instance->start;
  cell++->number = instance->duration_ns;
  cell++->number = weft_number_unless_negative (instance->tid);
  cell++->text = weft_report_keep (listing, instance->name);
  cell++->text = weft_report_keep (listing, instance->detail);
  cell++->number = weft_number_unless_negative (instance->cpu);
  cell->number = instance->lossy;
}

WeftReport *
weft_listing_new_for_steps (void)
{
  static const WeftReportColumn columns[] = {
    { "start_ns", .unit = WEFT_UNIT_TIME },
    { "end_ns", .unit = WEFT_UNIT_TIME },
    { "tid", .unit = WEFT_UNIT_ID },
    { "name" },
    { "state" },
    { "behind_tid", .unit = WEFT_UNIT_ID },
    { "behind_name" },
    { "cpu", .unit = WEFT_UNIT_ID },
    { "detail" },
    { "cause" },
  };

  return weft_report_new (columns, G_N_ELEMENTS (columns));
}

void
weft_listing_add_step (WeftReport *listing, const WeftWhyStep *step)
{
  WeftReportRow *row = weft_report_add_row (listing, NULL);
  WeftReportCell *cell = row->cells;

  row->hex_id = step->hex_id;
  cell++->number = step->begin;
  cell++->number = step->end;
  cell++->number = step->thread.id;
  cell++->text = weft_report_keep (listing, step->name);
  cell++->text = weft_state_name (step->state);
  cell++->number = weft_number_unless_negative (step->behind_tid);
  cell++->text = weft_report_keep (listing, step->behind_name);
  cell++->number = weft_state_is_blocked (step->state) ? WEFT_NO_NUMBER
                                                       : weft_number_unless_negative (step->cpu);
  cell++->text = weft_report_keep (listing, step->syscall);
  cell->text = weft_cause_name (step->cause);
}

WeftReport *
weft_listing_new_for_wakeups (void)
{
  static const WeftReportColumn columns[] = {
    { "time_ns", .unit = WEFT_UNIT_TIME },
    { "waker_tid", .unit = WEFT_UNIT_ID },
    { "waker_name" },
    { "tid", .unit = WEFT_UNIT_ID },
    { "name" },
    { "latency_ns", .unit = WEFT_UNIT_DURATION },
    { "cpu", .unit = WEFT_UNIT_ID },
  };

  return weft_report_new (columns, G_N_ELEMENTS (columns));
}

void
weft_listing_add_wakeup (WeftReport *listing, const WeftWakeup *wakeup)
{
  WeftReportCell *cell = weft_report_add_row (listing, NULL)->cells;

  cell++->number = wakeup->time;
  cell++->number = wakeup->by_thread ? wakeup->waker.id : WEFT_NO_NUMBER;
  cell++->text = weft_report_keep (listing, wakeup->waker_name);
  cell++->number = wakeup->woken.id;
  cell++->text = weft_report_keep (listing, wakeup->woken_name);
  cell++->number = weft_number_unless_negative (wakeup->latency_ns);
  cell->number = weft_number_unless_negative (wakeup->cpu);
}
