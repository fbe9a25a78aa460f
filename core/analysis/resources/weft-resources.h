/* What a machine's disks, network interfaces, CPUs and heaps do over time. */
#pragma once

#include "core/analysis/resources/weft-chart.h"

/* The kinds of its series, in the order of their charts. */
typedef enum
{
  WEFT_RESOURCE_DISK, /* `id` is the device; an account, without values */
  WEFT_RESOURCE_READ,
  WEFT_RESOURCE_WRITTEN,
  WEFT_RESOURCE_MOVED,     /* the trace does not say which way */
  WEFT_RESOURCE_INTERFACE, /* by `name`; an account too */
  WEFT_RESOURCE_RECEIVED,
  WEFT_RESOURCE_SENT,
  WEFT_RESOURCE_USER_FAULTS,
  WEFT_RESOURCE_KERNEL_FAULTS,
  WEFT_RESOURCE_SAMPLED_FAULTS, /* `name` is perf's event */
  WEFT_RESOURCE_FAULT_SAMPLES,  /* the same, if it does not say how many a sample stands for */
  WEFT_RESOURCE_HEAP,           /* the low half of `id` is the process, or 0 if that is unknown */
  WEFT_RESOURCE_FREQUENCY,      /* `id` is the CPU */
  WEFT_RESOURCE_IDLE, /* likewise; `value` has a bit for each WEFT_IDLE_STATE that it was in */
} WeftResourceKind;

#define WEFT_IDLE_AWAKE 1
#define WEFT_IDLE_STATE(number) ((number) + 2)

/* The lanes of its store that are ledgers. */
#define WEFT_LEDGER_DISKS 0
#define WEFT_LEDGER_NETWORK 1

/* A producer, which belongs to the index; or NULL if the trace declares none of its events. Never
 * waits. */
WeftSeriesSet *weft_resources_get (WeftIndex *index);
/* A disk's or an interface's: "vda", or "254:0" if the trace does not tell. */
char *weft_resource_get_name (const WeftTimeSeries *account);

/* A new array of WeftChart: the load, and all that the trace has events for. It builds the index.
 * Not for the main thread. */
GPtrArray *weft_resources_list_charts (WeftIndex *index, WeftProgress *progress, GError **error);
