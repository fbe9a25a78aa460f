/* Finds the packets of a data file. */
#pragma once

#include "core/formats/ctf/weft-ctf-scan.h"

void weft_ctf_walk (WeftCtfScan *scan);
