/* What the columns of a table of events hold. Private to the SQL tables. */
#pragma once

#include "core/sql/weft-sql-table.h"

/* Those up to FIELDS are also the places of their columns. */
typedef enum
{
  WEFT_CONTENT_TIME,
  WEFT_CONTENT_ELAPSED,
  WEFT_CONTENT_TRACE,
  WEFT_CONTENT_CPU,
  WEFT_CONTENT_TID,
  WEFT_CONTENT_COMM,
  WEFT_CONTENT_EVENT,
  WEFT_CONTENT_FIELDS,
  /* These give way to a field of their name. */
  WEFT_CONTENT_HOST,
  WEFT_CONTENT_CONTEXT,
  WEFT_CONTENT_PID,
  WEFT_CONTENT_CHANNEL,
  WEFT_CONTENT_PACKET,
  WEFT_CONTENT_LOG_LEVEL,

  WEFT_CONTENT_FIELD,  /* an enumeration by its label, if it has one */
  WEFT_CONTENT_NUMBER, /* of an enumeration */
} WeftContent;

gboolean weft_event_table_scan (const WeftSqlRequest *request,
                                WeftSqlFeed *feed,
                                WeftProgress *progress,
                                GError **error);
