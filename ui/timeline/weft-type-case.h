/* Laid-out lines of text, kept because the timeline sets the same few in every frame. */
#pragma once

#include <pango/pangocairo.h>

typedef struct _WeftTypeCase WeftTypeCase;

/* Sets text somewhat smaller than `font`, which may be NULL. */
WeftTypeCase *weft_type_case_new (const PangoFontDescription *font);
void weft_type_case_free (WeftTypeCase *self);

/* `text` on one line, shortened to `max_width` pixels; NULL if hardly any of it fits. Valid until
 * the next call. */
PangoLayout *
weft_type_case_set (WeftTypeCase *self, const char *text, gboolean bold, double max_width);
