/* Names the addresses of traced programs and kernels, from ELF files and from the listings of `nm`
 * and /proc/kallsyms. Any thread but the main one may call these functions. Strings that are not
 * the caller's are valid UTF-8, and live as long as the symbols. */
#pragma once

#include "core/trace/weft-trace.h"

/* A program, a library or the kernel's code, as it was in memory. Without a base and a size, only
 * its name is known. */
typedef struct
{
  char *path;
  guint64 base;
  guint64 size;
  gboolean is_pic;
  GBytes *build_id; /* or NULL */

  /* The kernel's tracers see every program, and each piece of one, which starts at `offset` in its
   * file. */
  gboolean is_seen_by_kernel;
  guint64 offset;
} WeftMapping;

typedef struct _WeftSymbols WeftSymbols;

/* Looks in `paths` (files or folders; may be NULL), then in the trace's info/symbols, and then
 * where the program was when it ran. These three never wait. */
WeftSymbols *weft_symbols_new (WeftTrace *trace, const char *const *paths);
void weft_symbols_free (WeftSymbols *self);
/* It comes before the others. */
void weft_symbols_add_path (WeftSymbols *self, const char *path);

/* In the next four, an address without a mapping is the kernel's, or else that of `program` (or
 * NULL), which is taken to be at a fixed address. The first three give NULL if it is unknown. */

/* The function that holds the address. */
const char *weft_symbols_find (WeftSymbols *self,
                               guint machine,
                               const WeftMapping *mapping,
                               const char *program,
                               guint64 address);
/* The variable that holds it, as "lock" or "queue+0x10". */
char *weft_symbols_dup_variable (WeftSymbols *self,
                                 guint machine,
                                 const WeftMapping *mapping,
                                 const char *program,
                                 guint64 address);
/* As "main.c:12". */
const char *weft_symbols_find_line (WeftSymbols *self,
                                    guint machine,
                                    const WeftMapping *mapping,
                                    const char *program,
                                    guint64 address);
/* A sentence on why it has no function, and what to record or supply; NULL if nothing helps. */
const char *weft_symbols_explain (WeftSymbols *self,
                                  guint machine,
                                  const WeftMapping *mapping,
                                  const char *program,
                                  guint64 address);

/* Where a function that weft_symbols_find() has given begins, as "main.c:12". NULL if that is
 * unknown, or if functions in different places have that name. */
char *weft_symbols_dup_source (WeftSymbols *self, const char *function);
/* A sentence for each path of the user's that has named nothing so far, with the reason. */
GStrv weft_symbols_list_passed_over (WeftSymbols *self);

/* Fails with WEFT_ERROR_USAGE unless `path` is a folder or a file that names functions. */
gboolean weft_symbols_check_path (const char *path, GError **error);
