/* What naming addresses needs of an inspector. */
#pragma once

#include "core/index/weft-inspector.h"

WeftIndex *weft_inspector_get_index (const WeftInspector *self);
/* It starts as zeros, and lasts with the inspector. */
gpointer weft_inspector_get_address_cache (WeftInspector *self, gsize size);
