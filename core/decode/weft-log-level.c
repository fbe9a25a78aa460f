#include "core/decode/weft-log-level.h"

#include <string.h>

static const char *const labels[] = {
  "TRACE_EMERG",          "TRACE_ALERT",         "TRACE_CRIT",         "TRACE_ERR",
  "TRACE_WARNING",        "TRACE_NOTICE",        "TRACE_INFO",         "TRACE_DEBUG_SYSTEM",
  "TRACE_DEBUG_PROGRAM",  "TRACE_DEBUG_PROCESS", "TRACE_DEBUG_MODULE", "TRACE_DEBUG_UNIT",
  "TRACE_DEBUG_FUNCTION", "TRACE_DEBUG_LINE",    "TRACE_DEBUG",
};

static WeftValue values[G_N_ELEMENTS (labels)];

const WeftType *
weft_log_level_get_type (void)
{
  static WeftType type = { WEFT_TYPE_INTEGER, .bits = 8, .base = 10 };
  static gsize is_filled;

  if (g_once_init_enter (&is_filled))
    {
      for (guint level = 0; level < G_N_ELEMENTS (labels); level++)
        {
          weft_type_add_label (&type, labels[level], (WeftBounds){ level, level });
          values[level] = (WeftValue){ &type, "loglevel", .span = 1, .u = level };
        }
      g_once_init_leave (&is_filled, TRUE);
    }
  return &type;
}

const WeftValue *
weft_log_level_get_value (const WeftEventClass *class)
{
  weft_log_level_get_type ();
  return (guint) class->log_level < G_N_ELEMENTS (values) ? &values[class->log_level] : NULL;
}

int
weft_log_level_parse (const char *label)
{
  g_return_val_if_fail (label != NULL, -1);

  for (guint level = 0; level < G_N_ELEMENTS (labels); level++)
    if (g_ascii_strcasecmp (label, labels[level]) == 0
        || g_ascii_strcasecmp (label, labels[level] + strlen ("TRACE_")) == 0)
      return (int) level;
  return -1;
}
