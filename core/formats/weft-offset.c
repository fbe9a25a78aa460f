#include "formats/weft-open.h"

#include <glib/gi18n-lib.h>

#include "base/weft-error.h"
#include "base/weft-time-text.h"

gboolean
weft_offset_parse (char *text, WeftOffset *offset, GError **error)
{
  char *equals = strrchr (text, '=');

  if (equals == NULL || equals == text)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                   _ ("--offset takes TRACE=DURATION, such as kernel=-250ms, not “%s”"), text);
      return FALSE;
    }
  *equals = '\0';
  offset->trace = text;
  return weft_duration_parse (equals + 1, &offset->shift_ns, error);
}
