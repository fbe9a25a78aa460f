/* What the files of this folder share. */
#pragma once

#include "core/formats/tracefs/weft-tracefs-events.h"

typedef enum
{
  WEFT_TRACEFS_FIXED,
  WEFT_TRACEFS_LOCATED,  /* __data_loc: an offset into the record, and a length */
  WEFT_TRACEFS_RELATIVE, /* __rel_loc: likewise, from the field's own end */
  WEFT_TRACEFS_REST,     /* reaches to the end of the record */
} WeftTracefsPlace;

typedef struct
{
  char *name;
  guint offset;
  guint size;
  guint element_size;
  WeftTracefsPlace place;
  gboolean is_array;
  gboolean is_text;
  gboolean is_signed;
  gboolean is_pointer;
  /* How the print format shows it: 'x' in hexadecimal, 's' as a string, 'f' as a symbol, 'F' as a
   * symbol and an offset; or 0. */
  char shown_as;
  gboolean is_message; /* the arguments of trace_printk(), whose format is the field before */
} WeftTracefsField;

/* Fills in `size` and `is_plain`. */
void weft_tracefs_event_measure (WeftTracefsEvent *self);

/* The `print` of an event class whose `print_data` is its WeftTracefsEvent. */
char *weft_tracefs_print (const WeftEventClass *class, gconstpointer fields);
/* The message of a trace_printk(), as far as its format and arguments go. */
char *weft_tracefs_format_message (const WeftTracefsEvents *set,
                                   guint64 format_address,
                                   const guint8 *arguments,
                                   gsize size);
