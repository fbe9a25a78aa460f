#pragma once

#include "ui/window/weft-request.h"

/* Draws the timeline for `request` once all is known, as a window would. Needs no display. */
gboolean weft_save_image (const WeftRequest *request, const char *path, GError **error);
