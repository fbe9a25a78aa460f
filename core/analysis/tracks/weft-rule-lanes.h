/* The paths of state rules that feed no other view, each as a track of its values. */
#pragma once

#include "core/analysis/tracks/weft-tracks.h"
#include "core/rules/weft-rules.h"

/* Those of the index's rules; NULL if it has none. Never waits. A path under `thread[]` has that
 * thread in its track. */
WeftTracks *weft_rule_lanes_get (WeftIndex *index);
