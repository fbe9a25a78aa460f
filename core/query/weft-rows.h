/* The events of a trace, or those that match a filter, as a list of any length in which nothing is
 * kept for each row. Unless it says otherwise, a function is for any thread but the main one. */
#pragma once

#include "core/filter/weft-filter.h"

typedef struct
{
  WeftEventId id;
  const WeftStream *stream;
  const WeftEventClass *class;
  WeftTime time; /* or WEFT_TIME_NONE */
  int cpu;       /* or -1 */
  WeftRunner runner;
  WeftFields *fields; /* abridged, if the event is very large */
  WeftFields *named;  /* the same with names for addresses of code; or NULL */
  WeftFields *packet; /* see weft_inspector_get_packet() */
} WeftRow;

/* Never changes, and may go to any thread. */
typedef struct
{
  GArray *rows;      /* WeftRow */
  gint64 first_row;  /* its number in the list, or -1 if counting has not come this far */
  gboolean at_start; /* no row precedes it */
  gboolean at_end;   /* no row follows it */
  WeftTrace *trace;  /* which the rows point into */
} WeftRowPage;

WeftRowPage *weft_row_page_ref (WeftRowPage *self);
void weft_row_page_unref (WeftRowPage *self);

typedef struct _WeftRowList WeftRowList;

/* These never wait. `filter` may be NULL. */
WeftRowList *weft_row_list_new (WeftIndex *index, WeftFilter *filter);
WeftRowList *weft_row_list_ref (WeftRowList *self);
void weft_row_list_unref (WeftRowList *self);
WeftIndex *weft_row_list_get_index (const WeftRowList *self);
WeftFilter *weft_row_list_get_filter (const WeftRowList *self);
/* The rows counted so far, the share of the trace that they come from, and whether that is all. */
guint64 weft_row_list_get_count (const WeftRowList *self);
double weft_row_list_get_progress (const WeftRowList *self);
gboolean weft_row_list_is_complete (const WeftRowList *self);

/* Counts a filter's matches, going on from where the trace ended at the last whole count. One
 * thread at a time. Without a filter it does nothing: building the index counts the rows. */
gboolean weft_row_list_count (WeftRowList *self, GCancellable *cancellable, GError **error);

/* Up to `count` rows, starting `skip` rows after (if negative: before) the first row at or after
 * `anchor`. A NULL anchor is the start of the list, so that `skip` is a row number. Skipping stops
 * at the start of the list. Works anywhere in the trace, counted or not, so that this is also how
 * to search: (id, -1, 1) is the previous match. Fails only when cancelled. */
WeftRowPage *weft_row_list_fetch (WeftRowList *self,
                                  const WeftEventId *anchor,
                                  gint64 skip,
                                  guint count,
                                  GCancellable *cancellable,
                                  GError **error);
/* The same without abridging, for a few rows: one event may take hundreds of megabytes. */
WeftRowPage *weft_row_list_fetch_whole (WeftRowList *self,
                                        const WeftEventId *anchor,
                                        gint64 skip,
                                        guint count,
                                        GCancellable *cancellable,
                                        GError **error);
/* The number of rows before `id`, or -1 if counting has not come this far. */
gint64 weft_row_list_rank (WeftRowList *self, const WeftEventId *id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftRowPage, weft_row_page_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftRowList, weft_row_list_unref)
