/* Tells the files that people leave beside a trace from its streams, which may have any name. */
#pragma once

#include "core/base/weft-file.h"

/* Whether the file is text, an archive, a picture, a program or the like. */
gboolean weft_ctf_is_stray (WeftFile *file);
