/* A <location> element, as a bookmark. Private to the store.
 *
 * A file has the times of the trace's own clock, so that it holds whatever offset the user gives:
 * `source` says whose offset and counter apply. It may be NULL, and gives way to a trace that the
 * location names itself. */
#pragma once

#include "core/base/weft-loose-xml.h"
#include "core/bookmarks/weft-bookmarks.h"

/* Fills in all but the id and the note, with strings that belong to `location`. Returns FALSE if it
 * has no usable position. */
gboolean weft_location_read (const WeftXml *location,
                             const WeftTrace *trace,
                             const WeftSource *source,
                             WeftBookmark *bookmark);

/* Sets the members in which `bookmark` differs from `before`; all of them if that is NULL. A
 * position in cycles stays one. */
void weft_location_write (WeftXml *location,
                          const WeftTrace *trace,
                          const WeftSource *source,
                          const WeftBookmark *before,
                          const WeftBookmark *bookmark);
