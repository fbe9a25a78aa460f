/* Fuzz targets: each feeds any bytes to one parser, and then uses what came of them as Weft would.
 */
#pragma once

#include "core/index/weft-index.h"

typedef struct
{
  const char *name; /* also that of its folder in `corpus` */
  void (*run) (const guint8 *bytes, gsize length);
} WeftFuzzTarget;

/* Ends with a NULL name. */
extern const WeftFuzzTarget weft_fuzz_targets[];

/* An input that stands for a folder is its files, each after a line "@@ PATH" and ending at the
 * line break before the next. Returns the folder, which the next call empties. */
const char *weft_fuzz_unpack (const guint8 *bytes, gsize length);
/* Writes a file under the scratch folder, and returns its path. */
char *weft_fuzz_write (const char *name, const void *bytes, gsize length);

/* Asks an index all that the window and the commands do. */
void weft_fuzz_use_index (WeftIndex *index);
/* Opens and indexes a trace, if it can be, and uses it. */
void weft_fuzz_use_trace (const char *path);

/* A small kernel trace with index files, made once and never freed. */
WeftTrace *weft_fuzz_get_trace (void);
const char *weft_fuzz_get_trace_folder (void);
