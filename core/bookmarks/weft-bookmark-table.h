/* Bookmarks as a table, the same for the window and the command line. */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"
#include "core/export/weft-table.h"

/* Flushes `output`, and leaves it to the caller to finish. Blocks. */
gboolean weft_bookmark_table_write (const WeftBookmark *bookmarks,
                                    guint n_bookmarks,
                                    WeftOutput *output,
                                    WeftTableStyle style,
                                    GError **error);
