/* A table as an Office Open XML workbook (.xlsx). Its cells have types, so that a spreadsheet
 * neither rounds a long number nor takes text for a date or a formula. Private to the export. */
#pragma once

#include "core/base/weft-output.h"

/* Each appends one cell to a row. Any thread may call these. */
#define WEFT_SHEET_EMPTY_CELL "<c/>"
/* Untrusted bytes. */
void weft_sheet_append_text (GString *row, const char *text, gssize length);
/* As text if it has more digits than a spreadsheet keeps. */
void weft_sheet_append_integer (GString *row, __int128 value);
void weft_sheet_append_real (GString *row, double value);
void weft_sheet_append_seconds (GString *row, gint64 ns);
/* Makes a cell of the text that `row` has from `start` on. */
void weft_sheet_take_text (GString *row, gsize start);

/* For one thread at a time. */
typedef struct _WeftWorkbook WeftWorkbook;

/* `headings` is a row, with which each sheet starts. `output` must outlive the workbook. */
WeftWorkbook *weft_workbook_new (WeftOutput *output, const char *headings);
void weft_workbook_free (WeftWorkbook *self);
/* A full sheet goes on in the next. FALSE once writing has failed. */
gboolean weft_workbook_add_row (WeftWorkbook *self, const char *row, gsize length);
/* Flushes the output, which the caller then finishes. */
gboolean weft_workbook_finish (WeftWorkbook *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftWorkbook, weft_workbook_free)
