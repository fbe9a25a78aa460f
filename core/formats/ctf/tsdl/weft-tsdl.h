/* TSDL, the metadata language of CTF 1.8. It is read in passes: text to a syntax tree
 * (weft-tsdl-tree.h), type names and attributes to templates (weft-tsdl-bind.h), and blocks to a
 * schema, for which each use of a template is expanded (weft-tsdl-expand.h). */
#pragma once

#include "core/formats/ctf/weft-ctf-metadata.h"

/* Fills in the empty `schema`, or sets the metadata's error. */
void weft_tsdl_read (WeftCtfMetadata *metadata, WeftSchema *schema);
