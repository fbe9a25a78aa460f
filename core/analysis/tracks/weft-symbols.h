/* Names the functions of traced programs, from ELF files and from listings that `nm` made. For one
 * thread at a time, and not the main one. */
#pragma once

#include "core/trace/weft-trace.h"

/* A program or library, as a process had it in memory. */
typedef struct
{
  char *path;
  guint64 base;
  guint64 size;
  gboolean is_pic;
  GBytes *build_id; /* or NULL */
} WeftMapping;

typedef struct _WeftSymbols WeftSymbols;

/* Looks in `paths` (files or folders; may be NULL), then in the trace's info/symbols, and then
 * where the program was when it ran. Reads nothing yet. */
WeftSymbols *weft_symbols_new (const WeftTrace *trace, const char *const *paths);
void weft_symbols_free (WeftSymbols *self);

/* NULL if it is unknown. Without a mapping, `program` (or NULL) is taken to be at a fixed address.
 */
const char *weft_symbols_find (WeftSymbols *self,
                               const WeftMapping *mapping,
                               const char *program,
                               guint64 address);

/* Fails with WEFT_ERROR_USAGE unless `path` is a folder or a file that names functions. */
gboolean weft_symbols_check_path (const char *path, GError **error);
