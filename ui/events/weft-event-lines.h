/* What the event list shows, line by line: a page of rows, with losses and bookmarks in between. */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"
#include "core/query/weft-rows.h"

typedef enum
{
  WEFT_LINE_EVENT,
  WEFT_LINE_LOSS,
  WEFT_LINE_BOOKMARK,
} WeftLineKind;

typedef struct
{
  WeftLineKind kind;
  WeftEventId id;    /* lines are in this order; one that is no event has its time's */
  guint rows_before; /* in the page; an event's own index there */
  WeftRange range;
  char *text;  /* of a loss or a bookmark: fit to show */
  char *color; /* of a bookmark, or NULL */
} WeftLine;

/* The lines for the losses among `diagnostics` and for `bookmarks`, in time order. Either may be
 * NULL. */
GArray *weft_lines_new_markers (WeftDiagnostics *diagnostics, const WeftBookmarkList *bookmarks);
/* The rows of `page`, and the markers that fall between them. Losses that no row separates share a
 * line. */
GArray *weft_lines_new_for_page (const WeftRowPage *page, const GArray *markers);
/* The index of the first line at or after `id`; the length if there is none. */
guint weft_lines_find (const GArray *lines, const WeftEventId *id);

static inline const WeftLine *
weft_lines_get (const GArray *lines, guint index)
{
  return &g_array_index (lines, WeftLine, index);
}

static inline const WeftRow *
weft_page_row (const WeftRowPage *page, guint index)
{
  return &g_array_index (page->rows, WeftRow, index);
}
