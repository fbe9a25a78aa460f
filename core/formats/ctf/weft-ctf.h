/* The Common Trace Format, versions 1.8 and 2. */
#pragma once

#include "core/formats/weft-format.h"

#define WEFT_CTF_METADATA_NAME "metadata"

extern const WeftFormat weft_ctf_format;
