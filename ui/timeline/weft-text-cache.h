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
/* A new text for a function's name: shortened, and only its own part if more does not fit. */
char *weft_text_cache_fit_name (WeftTextCache *self, const char *name, double max_width);
