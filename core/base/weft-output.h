/* Where results go: standard output, or a file that is replaced only on success. A device or a FIFO
 * is written to directly. For one thread at a time; every function may block. */
#pragma once

#include <glib.h>

typedef struct _WeftOutput WeftOutput;

/* Whatever reads a file for the user says so. From then on, no output of this process replaces it,
 * by whichever link. Any thread may call these four. */
void weft_output_protect (const char *path);
/* For a protected file that turned out to be none of the input. */
void weft_output_unprotect (const char *path);
/* Fails if `path` is protected. Opening and finishing an output check that too. */
gboolean weft_output_check_path (const char *path, GError **error);
/* Whether a file at `path` would lie in a CTF trace, which babeltrace would then refuse. */
gboolean weft_output_joins_metadata (const char *path);

/* NULL or "-" is standard output. A symbolic link is followed, and a file keeps its permissions.
 * Errors here and below are WEFT_ERROR_WRITE. */
WeftOutput *weft_output_open (const char *path, GError **error);
/* Collects the bytes in `text`, which must outlive it. */
WeftOutput *weft_output_new_for_string (GString *text);
/* Unless it was finished, the earlier file stays as it was. */
void weft_output_free (WeftOutput *self);

/* The file that finishing puts in place, for a library that writes by path. NULL if there is none.
 */
const char *weft_output_name_draft (WeftOutput *self);
gboolean weft_output_is_terminal (const WeftOutput *self);
/* Whether writing failed because the reader of a pipe has gone. */
gboolean weft_output_is_abandoned (const WeftOutput *self);

/* One line for people, in which untrusted text is made safe. */
void weft_output_print_line (WeftOutput *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Buffers. After a failure it gives FALSE and writes no more; the next two report why. */
gboolean weft_output_write (WeftOutput *self, const void *bytes, gsize length);
gboolean weft_output_flush (WeftOutput *self, GError **error);
/* Flushes, and puts the file in place. */
gboolean weft_output_finish (WeftOutput *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftOutput, weft_output_free)
