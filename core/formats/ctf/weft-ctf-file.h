/* Finds what one data file holds. Files are scanned in parallel, each on one
 * thread, in these steps:
 *
 *   walk    finds the packets, by their sizes or an index file, and gets past damage
 *   bounds  repairs packet times that contradict their neighbours
 *   survey  decodes the events of packets that lack times or sizes */
#pragma once

#include "core/formats/ctf/weft-ctf-scan.h"

/* Takes `file`. `earlier` is a scan of the same file when it was shorter, or NULL. */
WeftCtfScan *weft_ctf_file_scan (const WeftLoader *loader,
                                 const WeftSource *source,
                                 WeftFile *file,
                                 const WeftCtfScan *earlier);
