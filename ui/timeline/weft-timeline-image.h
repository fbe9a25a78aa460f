/* The timeline as a PNG, SVG or PDF file, as the file's name says. For the main thread. */
#pragma once

#include "ui/timeline/weft-scene.h"

/* Fails with WEFT_ERROR_USAGE if `path` ends in none of the three. */
gboolean weft_timeline_image_check_path (const char *path, GError **error);

/* Blocks until the file is written. */
gboolean weft_timeline_image_save (WeftScene *scene,
                                   const WeftPalette *palette,
                                   WeftSceneLayout layout,
                                   const char *path,
                                   GError **error);
/* Draws at once, writes in the background, and has the session say how that went. */
void weft_timeline_image_save_async (WeftSession *session,
                                     WeftScene *scene,
                                     const WeftPalette *palette,
                                     WeftSceneLayout layout,
                                     const char *path);
