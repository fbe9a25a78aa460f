/* Which traces the user's offsets are for. Private to the formats; for any thread. */
#pragma once

#include "core/formats/weft-open-options.h"

/* Whether `offset` names the source's folder, a folder above it, or the start of its name. */
gboolean weft_offset_covers_source (const WeftOffset *offset,
                                    const WeftTrace *trace,
                                    const WeftSource *source);
/* Whether an offset is for only one of two folders, which then cannot be parts of one trace. */
gboolean weft_offsets_divide (const WeftOpenOptions *options,
                              const WeftTrace *trace,
                              const char *folder,
                              const char *other);
