/* perf.data, as `perf record` writes it to a file, a folder or a pipe. */
#pragma once

#include "core/formats/weft-format.h"

extern const WeftFormat weft_perf_format;
