/* The page for SQL. It offers the window the action query.run, which takes a statement and runs it
 * under the filter. */
#pragma once

#include "ui/session/weft-session.h"

#define WEFT_TYPE_QUERY_PAGE (weft_query_page_get_type ())
G_DECLARE_FINAL_TYPE (WeftQueryPage, weft_query_page, WEFT, QUERY_PAGE, GtkBox)

/* For a GtkStack. */
GtkWidget *weft_query_page_new (WeftSession *session);
