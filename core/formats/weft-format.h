/* What a front end provides, and what it builds a trace with. */
#pragma once

#include "core/formats/weft-open-options.h"

typedef struct _WeftLoader WeftLoader;

struct _WeftLoader
{
  const WeftOpenOptions *options;
  GCancellable *cancellable;
  WeftDiagnostics *diagnostics;

  /* Private. */
  WeftTrace *trace;
  GError *first_failure;
};

/* A format is either a folder or a single file, and has the probe for that. Formats are asked in
 * the order of weft_formats[], and judge by content. */
typedef struct
{
  /* Whether `folder` itself is a trace in this format. */
  gboolean (*probe) (const char *folder);
  /* Adds the sources and streams of all the folders or files (paths, sorted) that were accepted. */
  void (*load) (WeftLoader *loader, GPtrArray *paths);
  /* Whether the folders below a trace are its own, and are not searched for more traces. */
  gboolean owns_subfolders;
  /* Whether a file that starts with `head` is one. A zero byte follows it. */
  gboolean (*probe_file) (const char *head, gsize length);
} WeftFormat;

/* Ends with NULL. */
extern const WeftFormat *const weft_formats[];

/* These two may be called from any thread. */
char *weft_loader_display_name (const WeftLoader *self, const char *path);
/* Reports a file that cannot be read as a diagnostic, and gives NULL. */
WeftFile *weft_loader_open_file (const WeftLoader *self, const char *path);

/* The rest is for the thread that `load` was called on. */

/* Below, a trace that is a single file gives that file's path as its `folder`. */

/* Reports that the trace in `folder` is unusable. That fails the opening if no source is added. */
void weft_loader_fail (WeftLoader *self, const char *folder, const GError *error);
/* Refs the sealed `schema` and compiles it. More folders may be added to the result, which the
 * trace owns. */
WeftSource *weft_loader_add_source (WeftLoader *self, WeftSchema *schema, const char *folder);
/* Takes `stream`, whose packets are in order. Their times, like those of the loader's diagnostics,
 * are the clock's: the loader applies the user's offsets, and makes `begin` monotonic. */
void weft_loader_add_stream (WeftLoader *self, WeftStream *stream);
/* Takes what the next opening of a growing trace finds as `previous->carry_over`. Only one front
 * end, CTF, keeps any. */
void weft_loader_carry_over (WeftLoader *self, gpointer carry_over, GDestroyNotify free_carry_over);
