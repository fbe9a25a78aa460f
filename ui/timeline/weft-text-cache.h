/* Laid-out lines of text, kept because the timeline sets the same few in every frame. */
#pragma once

#include <pango/pangocairo.h>

typedef struct _WeftTypeCase WeftTextCache;

/* Sets text somewhat smaller than `font`, which may be NULL. */
WeftTextCache *weft_text_cache_new (const PangoFontDescription *font);
void weft_text_cache_free (WeftTextCache *self);

/* `text` on one line, shortened to `max_width` pixels; NULL if hardly any of it fits. Valid until
 * the next call. */
PangoLayout *
weft_text_cache_get (WeftTextCache *self, const char *text, gboolean bold, double max_width);
