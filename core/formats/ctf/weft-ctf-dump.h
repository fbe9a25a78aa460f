/* Firmware dumps: events without packets around them, in a buffer that may start within an event,
 * and may be followed by zeros or unrelated memory. Junk can decode, so events are believed only
 * in runs whose times make sense. */
#pragma once

#include "core/formats/ctf/weft-ctf-run.h"

/* Adds all runs of an open packet that are worth believing, and reports the rest. */
void weft_ctf_salvage_dump (WeftCtfSurvey *survey, const WeftCtfPacket *packet);
