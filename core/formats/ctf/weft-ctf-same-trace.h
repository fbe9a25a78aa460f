/* Tells whether two folders can be parts of one trace. A UUID alone cannot: some converters give
 * every trace the same. */
#pragma once

#include "core/schema/weft-schema.h"

/* Whether `later` has the UUID, environment and clocks of `earlier`, and all that it declares. */
gboolean weft_ctf_schema_extends (const WeftSchema *later, const WeftSchema *earlier);
