/* Walks the records in a part of a perf.data, as they are stored. It expands compressed ones, and
 * finds its way back after damage. For one thread at a time. */
#pragma once

#include <linux/perf_event.h>

#include "core/base/weft-file.h"
#include "core/formats/perf/weft-perf-bytes.h"

/* The kernel's types of record are in its header. These are the perf tool's. */
enum
{
  WEFT_PERF_RECORD_ATTR = 64,
  WEFT_PERF_RECORD_TRACING_DATA = 66,
  WEFT_PERF_RECORD_FINISHED_ROUND = 68,
  WEFT_PERF_RECORD_AUXTRACE = 71,
  WEFT_PERF_RECORD_FEATURE = 80,
  WEFT_PERF_RECORD_COMPRESSED = 81,
  WEFT_PERF_RECORD_COMPRESSED_PADDED = 83,
};

#define WEFT_PERF_RECORD_HEADER_BYTES 8

typedef enum
{
  WEFT_PERF_FOUND_END,
  WEFT_PERF_FOUND_RECORD,
  WEFT_PERF_FOUND_JUNK,
  WEFT_PERF_FOUND_BAD_COMPRESSION,
  WEFT_PERF_FOUND_CUT, /* the data ends within a record */
} WeftPerfFound;

/* Valid until the next one is asked for. Damage has only an offset and a size. */
typedef struct
{
  guint64 offset; /* in the file; of the compressed record, if it came out of one */
  guint64 size;
  guint32 type;
  guint16 misc;
  WeftPerfBytes body;
} WeftPerfRecord;

typedef struct _WeftPerfRecords WeftPerfRecords;

/* `file` must outlive it. */
WeftPerfRecords *
weft_perf_records_new (WeftFile *file, guint64 offset, guint64 end, gboolean big_endian);
void weft_perf_records_free (WeftPerfRecords *self);
WeftPerfFound weft_perf_records_next (WeftPerfRecords *self, WeftPerfRecord *record);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftPerfRecords, weft_perf_records_free)
