/* The metadata of CTF 2: a sequence of JSON fragments. The spellings of its release candidates are
 * read too. */
#pragma once

#include "core/formats/ctf/weft-ctf-metadata.h"

/* Fills in the empty `schema`, or sets the metadata's error. */
void weft_ctf2_read (WeftCtfMetadata *metadata, WeftSchema *schema);
