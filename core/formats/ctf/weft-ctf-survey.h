/* Decodes events to learn what packet contexts do not say. */
#pragma once

#include "core/formats/ctf/weft-ctf-scan.h"

void weft_ctf_survey (WeftCtfScan *scan, WeftCtfTable *table);
/* The time of a packet's last whole event, or its begin. */
WeftTime weft_ctf_survey_last_event (const WeftCtfScan *scan,
                                     const WeftCtfTable *table,
                                     const WeftPacket *packet);
