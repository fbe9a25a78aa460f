/* Between the choosing of a file for each program, and the naming of addresses. */
#pragma once

#include "core/symbols/weft-symbol-file.h"
#include "core/symbols/weft-symbols.h"

#define WEFT_KERNEL_PATH "[kernel.kallsyms]"

/* A file or a folder to look in. */
typedef struct
{
  char *path;
  gboolean is_folder;
  gboolean is_from_user;
  int machine;         /* whose trace it lies beside; or -1 */
  gboolean is_claimed; /* by a program of its name or build id */
  gboolean has_served;
  const char *refusal; /* why it has not; or NULL */
} WeftSymbolPlace;

/* What names the addresses of one program. */
typedef struct
{
  WeftMapping mapping; /* only its path, its build id and who saw it count */
  guint machine;
  WeftSymbolFile *file;   /* or NULL */
  WeftSymbolPlace *place; /* of the file; or NULL */
  gboolean is_guess;      /* the file has another name */
  const char *refusal;    /* of the first file that nearly fitted; or NULL */
} WeftSymbolChoice;

struct _WeftSymbols
{
  GAsyncQueue *added; /* places that the lock has not seen yet */
  gboolean is_from_this_host;
  gboolean names_no_host;
  gboolean is_from_lttng_ust;

  GMutex mutex;
  WeftTrace *trace; /* until its folders are among the places */
  GPtrArray *places;
  GHashTable *files; /* by path */
  GHashTable *choices;
  GHashTable *origins; /* for each name that was found, a set of Origin */
  GQueue open;         /* files that lines were read from, the latest first */
  GStringChunk *strings;
};

/* These two need the mutex. Their results belong to `self`, a choice until a place is added. */
const WeftSymbolChoice *
weft_symbols_choose (WeftSymbols *self, guint machine, const WeftMapping *mapping);
const char *weft_symbols_say (WeftSymbols *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

static inline gboolean
weft_mapping_is_kernel (const WeftMapping *mapping)
{
  return g_str_has_prefix (mapping->path, WEFT_KERNEL_PATH);
}
