/* A bookmark's view as SVG within HTML, coloured by the page's style sheet. Private to the report.
 */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"
#include "core/index/weft-index.h"

/* `index` must be built. Fails only when cancelled. */
gboolean weft_picture_append (GString *html,
                              WeftIndex *index,
                              const WeftBookmark *bookmark,
                              WeftProgress *progress,
                              GError **error);
/* What the colours mean. */
void weft_picture_append_legend (GString *html);

/* Untrusted text, as the content of an element or of an attribute. */
void weft_html_append (GString *html, const char *text);
