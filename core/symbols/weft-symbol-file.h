/* One ELF file, or one listing from `nm` or /proc/kallsyms. Private to the symbols, and for one
 * thread at a time. Addresses are as linked. */
#pragma once

#include <glib.h>

typedef struct
{
  guint64 address;
  guint64 end; /* or 0: a function lasts until the next symbol */
  const char *name;
  gboolean is_demangled; /* private */
} WeftSymbol;

typedef struct
{
  char *path;
  GBytes *build_id; /* or NULL */
  gboolean has_functions;
  gboolean is_kernel;
  gboolean is_pic;      /* a listing does not tell */
  gboolean is_blanked;  /* all addresses are 0, as the kernel shows them to most users */
  guint64 kernel_start; /* of its code; or 0 */

  /* Private. */
  GArray *functions;
  GArray *variables;
  GArray *segments; /* NULL for a listing */
  GStringChunk *names;
  struct Dwfl *session;
  struct Dwfl_Module *module;
} WeftSymbolFile;

/* One that cannot be read has no functions. A listing may be compressed. */
WeftSymbolFile *weft_symbol_file_new (const char *path, gboolean may_be_listing);
void weft_symbol_file_free (WeftSymbolFile *self);

/* These give NULL if there is none. A symbol lives as long as the file, and is demangled. */
const WeftSymbol *weft_symbol_file_find_function (WeftSymbolFile *self, guint64 address);
const WeftSymbol *weft_symbol_file_find_variable (WeftSymbolFile *self, guint64 address);
/* As "main.c:12". Keeps the file open until weft_symbol_file_close(). */
char *weft_symbol_file_dup_line (WeftSymbolFile *self, guint64 address);
void weft_symbol_file_close (WeftSymbolFile *self);

/* The address of the byte at `offset` in the program, which was at `loaded` in memory. */
guint64 weft_symbol_file_place_offset (const WeftSymbolFile *self, guint64 offset, guint64 loaded);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftSymbolFile, weft_symbol_file_free)
