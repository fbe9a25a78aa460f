/* Turns an event into one line of an export. Private to the export; any thread may use one. */
#pragma once

#include "core/export/weft-export.h"

typedef struct _WeftLineFormat WeftLineFormat;

/* Fails with WEFT_ERROR_USAGE. */
WeftLineFormat *weft_line_format_new (const WeftTrace *trace,
                                      const WeftExportOptions *options,
                                      gboolean for_terminal,
                                      GError **error);
void weft_line_format_free (WeftLineFormat *self);

void weft_line_format_append_header (const WeftLineFormat *self, GString *line);
void weft_line_format_append (const WeftLineFormat *self,
                              GString *line,
                              WeftInspector *inspector,
                              const WeftEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftLineFormat, weft_line_format_free)
