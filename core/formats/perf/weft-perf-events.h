/* perf's records as events. Their fields are named as `perf data convert --to-ctf` names them, and
 * keep the file's byte order. */
#pragma once

#include "core/formats/perf/weft-perf-header.h"
#include "core/formats/perf/weft-perf-sorter.h"
#include "core/formats/tracefs/weft-tracefs-events.h"

/* The ids of event classes. */
enum
{
  WEFT_PERF_EVENT_COMM,
  WEFT_PERF_EVENT_FORK,
  WEFT_PERF_EVENT_EXIT,
  WEFT_PERF_EVENT_MMAP,
  WEFT_PERF_EVENT_MMAP2,
  WEFT_PERF_EVENT_SWITCH,
  WEFT_PERF_EVENT_SWITCH_CPU_WIDE,
  WEFT_PERF_EVENT_SAMPLE, /* plus the index of its attribute */
};

typedef enum
{
  WEFT_PERF_SWITCH_IN = 1,
  WEFT_PERF_SWITCH_OUT,
  WEFT_PERF_SWITCH_OUT_PREEMPTED,
} WeftPerfDirection;

/* The ids of stream classes. perf notes threads and mappings before it starts to sample, and a
 * stream that began with those would seem to show that nothing was switched meanwhile. */
enum
{
  WEFT_PERF_NOTES,
  WEFT_PERF_SAMPLES,
  WEFT_PERF_N_CHANNELS
};

/* All that decides what a record becomes. */
typedef struct
{
  const WeftPerfHeader *header;
  const WeftTracefsEvents *tracepoints; /* or NULL */
  gboolean has_time;
  gboolean has_sched_switch;
} WeftPerfLayout;

/* Switch and exit records stand in for the tracepoints. */
static inline guint
weft_perf_find_channel (const WeftPerfLayout *layout, guint32 id)
{
  gboolean stands_in =
      !layout->has_sched_switch && (id >= WEFT_PERF_EVENT_SWITCH || id == WEFT_PERF_EVENT_EXIT);

  return id >= WEFT_PERF_EVENT_SAMPLE || stands_in ? WEFT_PERF_SAMPLES : WEFT_PERF_NOTES;
}

/* The description of the tracepoint that `attr` records; or NULL. */
static inline const WeftTracefsEvent *
weft_perf_find_tracepoint (const WeftPerfLayout *layout, const WeftPerfAttr *attr)
{
  return attr->type == PERF_TYPE_TRACEPOINT && layout->tracepoints != NULL
             ? weft_tracefs_events_find (layout->tracepoints, attr->config)
             : NULL;
}

/* Whether its raw data means something, if only to the user. */
static inline gboolean
weft_perf_attr_has_data (const WeftPerfAttr *attr)
{
  return (attr->sample_type & PERF_SAMPLE_RAW)
         && (attr->type == PERF_TYPE_TRACEPOINT
             || (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT));
}

/* The schema is sealed. `read_header` reads a WeftPerfHead. */
WeftSchema *
weft_perf_schema_new (const WeftPerfLayout *layout, WeftHeaderReader read_header, GError **error);

typedef enum
{
  WEFT_PERF_IS_OTHER, /* of no use to Weft */
  WEFT_PERF_IS_EVENT,
  WEFT_PERF_IS_LOSS,
  WEFT_PERF_IS_LOSS_TOTAL, /* perf's count at the end, which includes those */
  WEFT_PERF_IS_UNTIMED,    /* a sample without a time, where others have one */
  WEFT_PERF_IS_BAD,
} WeftPerfMeaning;

typedef struct
{
  guint32 id;
  guint64 time; /* or 0 */
  int cpu;      /* or -1 */
  guint64 n_lost;
  GByteArray *fields; /* the caller's; as the schema has them */
} WeftPerfEvent;

WeftPerfMeaning weft_perf_event_read (const WeftPerfLayout *layout,
                                      const WeftPerfRecord *record,
                                      WeftPerfEvent *event);
