/* The text of a `metadata` file, freed of its packets and its editor's encoding, and what is found
 * wrong with it. For one thread at a time. */
#pragma once

#include "core/base/weft-diagnostics.h"
#include "core/base/weft-error.h"
#include "core/schema/weft-schema.h"

#define WEFT_CTF_RECORD_SEPARATOR '\x1e'

typedef struct
{
  char *name;                   /* of the file, for messages */
  WeftDiagnostics *diagnostics; /* not owned; may be NULL */
  gboolean growing;             /* an unfinished end is awaited, and is no damage */
  GString *text;                /* has no zero byte */
  int packet_byte_order;        /* G_LITTLE_ENDIAN or G_BIG_ENDIAN; 0 for plain text */
  guint64 n_ranges;             /* towards WEFT_MAX_RANGES */
  guint n_remarks[2];           /* complaints and notes */
  GError *error;                /* the first failure */
  int error_line;
  gboolean is_unfinished; /* more text might mend the error */
} WeftCtfMetadata;

WeftCtfMetadata *
weft_ctf_metadata_new (const char *name, WeftDiagnostics *diagnostics, gboolean growing);
void weft_ctf_metadata_free (WeftCtfMetadata *self);

/* These give FALSE or NULL after setting `error`. */

gboolean weft_ctf_metadata_read (WeftCtfMetadata *self, const char *path);
/* Takes the content of a file. */
gboolean weft_ctf_metadata_set_bytes (WeftCtfMetadata *self, const guint8 *bytes, gsize length);
/* A new, sealed schema. */
WeftSchema *weft_ctf_metadata_parse (WeftCtfMetadata *self);

gboolean weft_ctf_is_lttng (const WeftSchema *schema);

/* For the parsers. A `line` of 0 stands for the whole file. */

/* The metadata cannot be used. Returns FALSE. */
gboolean weft_ctf_fail (WeftCtfMetadata *self, int line, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
gboolean weft_ctf_fail_limit (WeftCtfMetadata *self, int line, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
gboolean weft_ctf_fail_nesting (WeftCtfMetadata *self, int line);
/* It ends before it has said anything. Returns FALSE. */
gboolean weft_ctf_fail_unfinished (WeftCtfMetadata *self, int line, const char *cause);
/* It breaks the format, but its meaning is clear. */
void weft_ctf_complain (WeftCtfMetadata *self, int line, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* It is allowed, but has no effect. */
void weft_ctf_note (WeftCtfMetadata *self, int line, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* Turns the error into a complaint, unless a limit was passed. */
void weft_ctf_excuse_error (WeftCtfMetadata *self);
/* The text ends within a declaration, which is left out. */
void weft_ctf_complain_of_cut (WeftCtfMetadata *self, int line);

/* Gives `bits`, or the limit after setting `error`. */
guint32 weft_ctf_limit_width (WeftCtfMetadata *self, int line, guint64 bits);
/* These two enforce the limits on what aliases expand to. */
WeftType *
weft_ctf_new_type (WeftCtfMetadata *self, int line, WeftSchema *schema, WeftTypeKind kind);
gboolean weft_ctf_count_ranges (WeftCtfMetadata *self, int line, guint64 n_ranges);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftCtfMetadata, weft_ctf_metadata_free)
