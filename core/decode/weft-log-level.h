/* The log level of an event class, with LTTng's numbers and labels. Any thread may call these. */
#pragma once

#include "core/decode/weft-value.h"
#include "core/schema/weft-schema.h"

/* An enumeration, from TRACE_EMERG (0) to TRACE_DEBUG (14). It lives for ever. */
const WeftType *weft_log_level_get_type (void);
/* As a value of that type, which lives for ever; NULL if the class has no level. */
const WeftValue *weft_log_level_get_value (const WeftEventClass *class);
/* Takes a label in any letter case, with or without "TRACE_". -1 if it is none. */
int weft_log_level_parse (const char *label);
