/* Finds events and fields by the names that tracers give them. `|` separates alternatives. Any
 * thread may call these. */
#pragma once

#include "core/index/weft-producer.h"

/* `patterns` may hold `*` and `?`. */
gboolean weft_name_is_among (const char *name, const char *patterns);
/* The first that the class has; none if `names` is NULL. */
WeftField weft_find_any_field (const WeftSource *source,
                               const WeftEventClass *class,
                               WeftFieldScope scope,
                               const char *names);
static inline gint64
weft_read_integer_or (const WeftEvent *event, const WeftField *field, gint64 otherwise)
{
  return field->type != NULL ? weft_event_read_integer (event, field) : otherwise;
}

/* Whether a producer of `class`, whose `probe` must take NULL for it, wants any event. */
gboolean weft_trace_suits (const WeftTrace *trace, const WeftProducerClass *class);

/* Emits `size` bytes of `head`, followed by the terminated text of `field` if that is one. */
void weft_emit_with_text (WeftWorker *worker,
                          gconstpointer head,
                          gsize size,
                          const WeftEvent *event,
                          const WeftField *field);
