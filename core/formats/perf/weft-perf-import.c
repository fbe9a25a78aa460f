#include "core/formats/perf/weft-perf-import.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"

#define SORT_BYTES (2 * WEFT_MIB)

typedef struct
{
  WeftPerfImport *import;
  const WeftPerfLayout *layout;
  WeftPerfSorter *sorter;
  WeftFile *file;
  guint64 room; /* bytes that compressed records may still expand to */
  guint64 n_events;
  /* For each stream; 0 until an event follows its gap. */
  guint64 latest[(WEFT_MAX_PERF_CPUS + 1) * WEFT_PERF_N_CHANNELS];
  guint n_streams;
  guint64 previous_time;

  /* In each round, perf empties all of the kernel's buffers. */
  guint64 round_begin;
  guint64 previous_round_begin;

  guint64 n_lost;        /* with a time */
  guint64 n_lost_in_all; /* by perf's own count at the end */
  WeftDiagnostic damage; /* waits for the next event's time, if it has a `count` */
  WeftPerfEvent event;
} Importer;

static void
add_gap (Importer *self, guint stream, guint64 time)
{
  if (time != 0)
    weft_perf_sorter_add (self->sorter, stream, (WeftPerfHead){ time, WEFT_PERF_GAP }, NULL);
  self->latest[stream] = 0;
}

/* 0 stands for no time. */
static guint64
earlier_of (guint64 a, guint64 b)
{
  return a != 0 && b != 0 ? MIN (a, b) : MAX (a, b);
}

static WeftRange
range_between (const Importer *self, guint64 a, guint64 b)
{
  if (!self->layout->has_time || MAX (a, b) == 0)
    return WEFT_RANGE_NONE;
  return (WeftRange){ (WeftTime) earlier_of (a, b), (WeftTime) MAX (a, b) };
}

static void
report_damage (Importer *self, guint64 next_time)
{
  self->damage.range = range_between (self, self->previous_time, next_time);
  if (self->damage.count > 0)
    weft_diagnostics_append (self->import->diagnostics, &self->damage);
  self->damage.count = 0;
}

/* What was there may have been of any CPU. */
static void
add_gap_to_all (Importer *self)
{
  for (guint i = 0; i < self->n_streams; i++)
    add_gap (self, i, self->latest[i]);
}

static void
add_damage (Importer *self,
            WeftDiagnosticKind kind,
            const WeftPerfRecord *record,
            const char *cause)
{
  report_damage (self, 0);
  self->damage = (WeftDiagnostic){
    .kind = kind,
    .file = self->file->name,
    .offset = (gint64) record->offset,
    .amount = kind != WEFT_DIAGNOSTIC_CUT ? record->size : 0,
    .cpu = -1,
    .count = 1,
    .cause = cause,
  };
  add_gap_to_all (self);
}

static void
add_event (Importer *self, const WeftPerfEvent *event)
{
  guint stream =
      weft_perf_stream_index (event->cpu, weft_perf_find_channel (self->layout, event->id));
  guint64 time = self->layout->has_time ? event->time : ++self->n_events;

  weft_perf_sorter_add (self->sorter, stream, (WeftPerfHead){ time, event->id, event->fields->len },
                        event->fields->data);
  if (time == 0)
    return;

  if (self->damage.count > 0)
    report_damage (self, time);
  self->previous_time = time;
  self->latest[stream] = MAX (self->latest[stream], time);
  self->n_streams = MAX (self->n_streams, stream + 1);
  self->round_begin = earlier_of (self->round_begin, time);
  self->import->first_time = earlier_of (self->import->first_time, time);
}

/* The kernel tells of a loss once its buffer has room again. Where events have no CPU, several
 * buffers share a stream, and all that is sure is that this one was emptied a round ago. */
static void
add_loss (Importer *self, const WeftPerfRecord *record, const WeftPerfEvent *event)
{
  guint stream = weft_perf_stream_index (event->cpu, WEFT_PERF_SAMPLES);
  guint64 until = event->time, since = self->latest[stream];

  if (event->cpu < 0)
    since = self->previous_round_begin != 0 ? self->previous_round_begin : self->round_begin;
  if (until == 0)
    until = self->previous_time;
  self->n_lost += event->n_lost;
  weft_diagnostics_add (self->import->diagnostics, WEFT_DIAGNOSTIC_LOST_EVENTS,
                        (WeftPlace){ self->file->name, (gint64) record->offset,
                                     range_between (self, since, until), event->cpu },
                        event->n_lost, _ ("the tracer discarded events"));
  add_gap (self, stream, MIN (since, until));
  if (event->cpu < 0)
    add_gap (self, stream, until);
}

static void
report (const Importer *self,
        WeftDiagnosticKind kind,
        const WeftPerfRecord *record,
        const char *cause)
{
  weft_diagnostics_add (self->import->diagnostics, kind,
                        WEFT_PLACE (self->file->name, record->offset), 0, "%s", cause);
}

static void
add_record (Importer *self, const WeftPerfRecord *record)
{
  WeftPerfEvent *event = &self->event;

  if (record->type == WEFT_PERF_RECORD_FINISHED_ROUND && self->round_begin != 0)
    {
      self->previous_round_begin = self->round_begin;
      self->round_begin = 0;
    }
  if (record->type == WEFT_PERF_RECORD_AUXTRACE)
    report (self, WEFT_DIAGNOSTIC_NOTE, record, _ ("a processor's own trace is not decoded"));

  switch (weft_perf_event_read (self->layout, record, event))
    {
    case WEFT_PERF_IS_EVENT:
      add_event (self, event);
      break;
    case WEFT_PERF_IS_LOSS:
      add_loss (self, record, event);
      break;
    case WEFT_PERF_IS_LOSS_TOTAL:
      self->n_lost_in_all += event->n_lost;
      break;
    case WEFT_PERF_IS_UNTIMED:
      report (self, WEFT_DIAGNOSTIC_UNREADABLE, record, _ ("samples without a time are left out"));
      break;
    case WEFT_PERF_IS_BAD:
      add_damage (self, WEFT_DIAGNOSTIC_BAD_EVENT, record, _ ("a record is damaged"));
      break;
    case WEFT_PERF_IS_OTHER:
      break;
    }
}

static gboolean
read_records (Importer *self,
              guint64 offset,
              guint64 end,
              GCancellable *cancellable,
              GError **error)
{
  const WeftPerfHeader *header = self->layout->header;
  g_autoptr (WeftPerfRecords) records =
      weft_perf_records_new (self->file, offset, end, header->big_endian);
  WeftPerfRecord record;
  WeftPerfFound found;

  self->room += self->file->size * WEFT_MAX_ARCHIVE_RATIO;
  while ((found = weft_perf_records_next (records, &record)) != WEFT_PERF_FOUND_END)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      if (record.size > self->room)
        {
          g_set_error (error, WEFT_ERROR, WEFT_ERROR_LIMIT,
                       _ ("%s expands to more than the limit of %d times its size"),
                       self->file->name, WEFT_MAX_ARCHIVE_RATIO);
          return FALSE;
        }
      self->room -= record.size;

      if (found == WEFT_PERF_FOUND_RECORD)
        add_record (self, &record);
      else if (found == WEFT_PERF_FOUND_JUNK)
        add_damage (self, WEFT_DIAGNOSTIC_JUNK, &record, _ ("bytes stand between the records"));
      else if (found == WEFT_PERF_FOUND_BAD_COMPRESSION)
        add_damage (self, WEFT_DIAGNOSTIC_BAD_PACKET, &record,
                    _ ("compressed records cannot be expanded"));
      else if (!header->is_unfinished)
        add_damage (self, WEFT_DIAGNOSTIC_CUT, &record, _ ("the last record is cut short"));
    }
  report_damage (self, 0);
  return TRUE;
}

gboolean
weft_perf_import (WeftPerfImport *import,
                  const WeftPerfLayout *layout,
                  GPtrArray *files,
                  GCancellable *cancellable,
                  GError **error)
{
  const WeftPerfHeader *header = layout->header;
  g_autoptr (WeftPerfSorter) sorter = weft_perf_sorter_new (import->fd, SORT_BYTES);
  g_autoptr (GByteArray) fields = g_byte_array_new ();
  g_autofree Importer *self = g_new0 (Importer, 1);

  self->import = import;
  self->layout = layout;
  self->sorter = sorter;
  self->event.fields = fields;
  self->room = WEFT_MAX_ARCHIVE_BYTES;
  for (guint i = 0; i < files->len; i++)
    {
      self->file = g_ptr_array_index (files, i);
      if (!read_records (self, i == 0 ? header->data_offset : 0,
                         i == 0 ? header->data_end : self->file->size, cancellable, error))
        return FALSE;
    }

  if (header->is_unfinished || self->n_lost_in_all > self->n_lost)
    add_gap_to_all (self);
  /* A buffer that stays full to the end never tells of its loss. */
  if (self->n_lost_in_all > self->n_lost)
    weft_diagnostics_add (import->diagnostics, WEFT_DIAGNOSTIC_LOST_EVENTS,
                          WEFT_PLACE (self->file->name, -1), self->n_lost_in_all - self->n_lost,
                          _ ("the tracer discarded events"));
  return (import->streams = weft_perf_sorter_finish (sorter, cancellable, error)) != NULL;
}
