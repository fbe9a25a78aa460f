/* The error domain of the core. A message is one translated sentence that names the file, the
 * place and the cause. */
#pragma once

#include <glib.h>

#define WEFT_ERROR (weft_error_quark ())

typedef enum
{
  WEFT_ERROR_NOT_FOUND, /* no such path, or no trace in it */
  WEFT_ERROR_METADATA,  /* the description of a trace cannot be used */
  WEFT_ERROR_DAMAGED,
  WEFT_ERROR_UNSUPPORTED,
  WEFT_ERROR_LIMIT, /* see weft-limits.h */
  WEFT_ERROR_USAGE, /* a wrong option, time, filter or rule */
  WEFT_ERROR_WRITE,
  WEFT_ERROR_NETWORK,
} WeftError;

GQuark weft_error_quark (void);
