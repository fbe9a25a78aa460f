/* Which program or library each process had at each address, over time. It is a producer of the
 * first pass. Any thread may ask, and gets what is known so far. */
#pragma once

#include "core/index/weft-producer.h"
#include "core/symbols/weft-symbols.h"

typedef struct _WeftCodeMap WeftCodeMap;

/* A process at one time. Its id is as the process itself saw it, and a weft_virtual_id() if the
 * trace tells that it is in a container; or -1. */
typedef struct
{
  guint machine;
  gint64 pid;
  WeftTime time;
} WeftProcessTime;

/* The index's own. These two never wait. */
WeftSymbols *weft_index_get_symbols (WeftIndex *self);
/* NULL if the trace has no such events, which the next three accept. */
WeftCodeMap *weft_index_get_code_map (WeftIndex *self);
/* NULL if it is unknown. The result lives as long as the index. */
const WeftMapping *weft_code_map_find (WeftCodeMap *self, WeftProcessTime at, guint64 address);
/* Addresses of a process mean the same at all times that have the same epoch. */
guint weft_code_map_get_epoch (WeftCodeMap *self, WeftProcessTime at);
/* Quicker than either: whether any process is known to change at `time` or later. */
gboolean weft_code_map_changes_from (WeftCodeMap *self, WeftTime time);

/* Where the events of a class have the id of their process. */
typedef struct
{
  WeftField field;
  WeftField space;
  gint64 otherwise;
} WeftPidField;

WeftPidField weft_pid_field_find (const WeftSource *source, const WeftEventClass *class);

/* See WeftProcessTime. */
gint64 weft_pid_field_read (const WeftPidField *self, const WeftEvent *event);

/* For the index: whether `trace` says, or may yet say, where code is; and the producer for that. */
gboolean weft_code_map_applies (const WeftTrace *trace);
WeftProducer *weft_code_map_new (void);
