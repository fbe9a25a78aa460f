/* Repairs the times in packet contexts. One wrong time would hide its packet from every search, and
 * hold up all packets after it. */
#pragma once

#include "core/formats/ctf/weft-ctf-scan.h"

void weft_ctf_repair_bounds (WeftCtfScan *scan, WeftCtfTable *table);
