/* What the Export dialog asks of a worker. The three functions that take a GCancellable are a
 * WeftJob's work, with a request as their input. */
#pragma once

#include "core/export/weft-export.h"
#include "core/query/weft-intervals.h"
#include "core/query/weft-rows.h"

typedef enum
{
  WEFT_EXPORT_EVENTS,
  WEFT_EXPORT_STATES,
  WEFT_EXPORT_PICTURE,
} WeftExportContent;

/* A part of the trace that can be exported. */
typedef struct
{
  WeftRange range;
  gboolean has_rows; /* if so, only the rows from `first` to `last` */
  WeftEventId first;
  WeftEventId last;
} WeftExportExtent;

typedef struct
{
  WeftExportContent content;
  WeftTableFormat format;
  gboolean is_database; /* of all tables, whatever the content and the format */
  WeftExportExtent extent;
  WeftRowList *rows; /* has the index and the filter */
  GStrv columns;     /* NULL for the usual ones */
  gboolean has_thread;
  WeftLaneKey thread; /* whose states alone are wanted */
  char *path;

  int permille;                           /* atomic: how far writing has come */
  gint64 n_rows;                          /* out; -1 if they are not counted yet */
  gboolean replaces_file, joins_metadata; /* out */
} WeftExportRequest;

WeftExportRequest *weft_export_request_new (void);
WeftExportRequest *weft_export_request_ref (WeftExportRequest *self);
void weft_export_request_unref (WeftExportRequest *self);

/* Whether the index must be complete before it is written. */
gboolean weft_export_request_needs_index (const WeftExportRequest *self);

gpointer weft_export_request_count (gpointer data, GCancellable *cancellable, GError **error);
/* Looks at what is at the path, and beside it. */
gpointer weft_export_request_inspect (gpointer data, GCancellable *cancellable, GError **error);
/* Events or states. */
gpointer weft_export_request_write (gpointer data, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftExportRequest, weft_export_request_unref)
