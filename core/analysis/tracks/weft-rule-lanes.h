/* The paths of state rules that feed no other view, each as a track of its values. */
#pragma once

#include "core/analysis/tracks/weft-tracks.h"
#include "core/rules/weft-rules.h"

/* Never waits. A path under `thread[]` has that thread's id in its track. */
WeftTracks *weft_rule_lanes_new (WeftIndex *index, WeftRules *rules);
