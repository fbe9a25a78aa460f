/* What Weft refuses, so that no input can exhaust the machine. docs/limits.md lists the same. */
#pragma once

#include <glib.h>

#define WEFT_MIB (G_GUINT64_CONSTANT (1) << 20)

#define WEFT_MAX_METADATA_BYTES (64 * WEFT_MIB)
#define WEFT_MAX_METADATA_TOKENS 8000000
#define WEFT_MAX_NESTING 64
/* Field types in one schema, once aliases are expanded. */
#define WEFT_MAX_TYPES 2000000
/* Labels and selector ranges in one schema, likewise. */
#define WEFT_MAX_RANGES 4000000
#define WEFT_MAX_INTEGER_BITS 65536
#define WEFT_MAX_REAL_BITS 1024
#define WEFT_MAX_EXPONENT_BITS 30
#define WEFT_MAX_EVENT_BYTES (64 * WEFT_MIB)
/* Fields and array elements in one event. */
#define WEFT_MAX_EVENT_VALUES 2000000
#define WEFT_MAX_STREAMS 100000
#define WEFT_MAX_STREAMS_IN_FILE 1024
#define WEFT_MAX_CPUS 65535
#define WEFT_MAX_EXPANDED_PACKET_BYTES (64 * WEFT_MIB)
/* A page of the kernel's ring buffer. */
#define WEFT_MAX_PAGE_BYTES (16 * WEFT_MIB)
/* In ftrace's text. Events of one name count again for each list of fields that they have. */
#define WEFT_MAX_TEXT_EVENT_CLASSES 16384
#define WEFT_MAX_TEXT_STREAMS 4096
/* An archive may expand to these bytes, plus its own size times the ratio. */
#define WEFT_MAX_ARCHIVE_BYTES (1024 * WEFT_MIB)
#define WEFT_MAX_ARCHIVE_RATIO 200
#define WEFT_MAX_ARCHIVE_ENTRIES 500000

/* In a perf.data: what it records, the ids of those, and CPUs, of which Linux allows no more. */
#define WEFT_MAX_PERF_EVENTS 65536
#define WEFT_MAX_PERF_IDS 4000000
#define WEFT_MAX_PERF_CPUS 8192
