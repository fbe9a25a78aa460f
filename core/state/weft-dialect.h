/* A tracer's table, resolved against one schema: for each event class, what it means and where its
 * fields are. Any thread may use it. */
#pragma once

#include "core/state/weft-tracers.h"
#include "core/trace/weft-event.h"

typedef struct _WeftReading WeftReading;

/* One meaning of an event class. */
struct _WeftReading
{
  const WeftMeaning *meaning;
  WeftField *fields; /* by slot; NULL if the class has none of them */
  char *name;        /* what the `*` stood for, or NULL */
  WeftReading *next; /* for another subtype */
};

/* Who logged an event, and where, if the event says so itself. */
typedef struct
{
  WeftField tid;
  WeftField pid;
  WeftField comm;
  WeftField cpu;
  WeftField space;     /* the PID namespace */
  WeftField flags;     /* the kernel's, which tell an interrupt */
  WeftField pid_owner; /* `pid` counts only if this is `tid` */
  gboolean is_virtual; /* `tid` is the id within the thread's PID namespace */
} WeftOrigin;

typedef struct
{
  WeftReading *reading; /* or NULL */
  WeftOrigin *origin;   /* or NULL */
  /* Atomic. The brief fact that every event of the class yields, once one has; or 0. */
  WeftBriefFact constant_fact;
} WeftClassDialect;

typedef struct
{
  gboolean has_states;
  gboolean has_switches;
  gboolean has_thread; /* its packets' context names one */
} WeftStreamDialect;

typedef struct
{
  WeftDecoder *decoder;
  const WeftSchema *schema;
  const WeftTracer *tracer; /* or NULL */
  WeftNames *names;
  WeftClassDialect *events; /* by class index */
  WeftStreamDialect *streams;
  const char *machine;       /* as `uname -m` has it, or NULL */
  gboolean marks_preemption; /* in perf's switch records, as Linux 4.17 and later do */
  gboolean parks_at_64;      /* Linux 4.14 and later, where that state no longer means dead */
  gboolean parks_at_512;     /* from 3.9 until then; before, that marked a preemption */
  gboolean knows_release;
  WeftFactFlags flags;
  gboolean sees_interrupts;        /* enough to tell their wake-ups from those of threads */
  gboolean switches_lack_names;    /* so that only the index has those of threads */
  gboolean streams_start_together; /* as the tracer's, or since its buffers have wrapped around */
  gboolean mixes_cpus;             /* one stream has the switches of several CPUs */
} WeftDialect;

/* `names` must outlive it. */
WeftDialect *weft_dialect_new (const WeftSource *source, WeftNames *names);
void weft_dialect_free (WeftDialect *self);

/* The CPU that the event names or its stream has; or -1. */
static inline int
weft_dialect_read_cpu (const WeftDialect *self, const WeftEvent *event)
{
  const WeftOrigin *origin = self->events[event->class->index].origin;
  gint64 cpu;

  if (G_LIKELY (origin == NULL || origin->cpu.type == NULL))
    return event->stream->cpu;

  cpu = weft_event_read_integer (event, &origin->cpu);
  return cpu >= 0 && cpu < WEFT_FACT_NO_CPU ? (int) cpu : -1;
}

/* The CPU that states are kept under: firmware has one even if it does not say so. */
static inline int
weft_dialect_default_cpu (const WeftDialect *self, int cpu)
{
  return cpu < 0 && !self->mixes_cpus && self->tracer != NULL && self->tracer->one_cpu_by_default
             ? 0
             : cpu;
}

/* Whether the start of a stream is missing, as when a flight recorder has overwritten it. */
static inline gboolean
weft_dialect_starts_late (const WeftDialect *self, const WeftStream *stream)
{
  return self->streams[stream->class->index].has_switches && self->streams_start_together
         && stream->packets->len > 0
         && weft_stream_packet (stream, 0)->begin > stream->source->range.begin;
}

/* The meaning that applies to an event, or NULL. */
static inline const WeftReading *
weft_dialect_find_reading (const WeftDialect *self, const WeftEvent *event)
{
  const WeftReading *reading = self->events[event->class->index].reading;

  while (reading != NULL && G_UNLIKELY (reading->meaning->subtype != 0)
         && weft_event_read_integer (event, &reading->fields[WEFT_SLOT_SUBTYPE])
                != reading->meaning->subtype)
    reading = reading->next;
  return reading;
}

/* The system call or interrupt that an event is about. */
WeftName weft_dialect_read_name (const WeftDialect *self,
                                 const WeftReading *reading,
                                 const WeftEvent *event,
                                 WeftNameCache *cache);
/* Fills in all but the head of a fact that is not brief. */
void weft_dialect_read_fact (const WeftDialect *self,
                             const WeftReading *reading,
                             const WeftEvent *event,
                             WeftNameCache *cache,
                             WeftFact *fact);
