/* LTTng's index files, which list the packets of a data file. */
#pragma once

#include "core/formats/ctf/weft-ctf-scan.h"

/* The WeftCtfPackets that `index/NAME.idx` lists for the scan's file: they follow each other from
 * offset 0 on, but need not be in the file. Gives NULL if there is no such index, or after
 * reporting why it is of no use. `has_sequence` tells whether it has sequence numbers. */
GArray *weft_ctf_index_read (WeftCtfScan *scan, gboolean *has_sequence);
void weft_ctf_index_report (WeftCtfScan *scan, const char *cause);
