/* What ftrace records: trace-cmd's trace.dat, and the text that it and the kernel print. */
#pragma once

#include "core/formats/weft-format.h"

extern const WeftFormat weft_dat_format;
extern const WeftFormat weft_ftrace_text_format;

/* The rest is what the two share. Each expands a packet into events that start with: */
typedef struct
{
  guint16 id;
  guint64 clock;
} __attribute__ ((packed)) WeftFtraceHeader;

/* The contexts that hold an event's stacks, named as LTTng's are. */
typedef enum
{
  WEFT_FTRACE_KERNEL_STACK,
  WEFT_FTRACE_USER_STACK,
  WEFT_FTRACE_N_STACKS
} WeftFtraceStack;

extern const char *const weft_ftrace_stack_events[WEFT_FTRACE_N_STACKS];
extern const char *const weft_ftrace_stack_fields[WEFT_FTRACE_N_STACKS];

/* The bits of `common_flags` that tell a thread from the interrupts that come on top of it. */
#define WEFT_FTRACE_HARDIRQ 0x08
#define WEFT_FTRACE_SOFTIRQ 0x10
#define WEFT_FTRACE_NMI 0x40

/* A schema with one stream class, which has that header, an empty context and `clock`. */
WeftSchema *weft_ftrace_schema_new (const char *format, WeftClock **clock);
/* Buffers have wrapped around, so that a CPU was not quiet before its first event, but is unknown.
 */
void weft_ftrace_schema_note_overwriting (WeftSchema *schema);
/* In this machine's byte order. The schema must have room for it. */
WeftType *weft_ftrace_new_integer (WeftSchema *schema, guint bits, gboolean is_signed);
/* The stream of one CPU in the buffer `instance`, whose name is empty for the main one. */
WeftStream *
weft_ftrace_stream_new (const WeftSchema *schema, WeftFile *file, const char *instance, int cpu);
/* Reports `n_events` (0: some) as lost between the stream's last packet and one that begins at
 * `time`, and `offset` in the file. */
void weft_ftrace_report_loss (WeftStream *stream,
                              WeftDiagnostics *diagnostics,
                              guint64 offset,
                              WeftTime time,
                              guint64 n_events);

/* Adds the sealed `schema` as a source, and empties `streams` into it. */
WeftSource *
weft_ftrace_add_source (WeftLoader *loader, WeftSchema *schema, WeftFile *file, GPtrArray *streams);

typedef gboolean (*WeftFtraceLoadFunc) (WeftLoader *loader, WeftFile *file, GError **error);
/* Does the work of a format's `load`. */
void weft_ftrace_load_files (WeftLoader *loader, GPtrArray *paths, WeftFtraceLoadFunc load_file);
