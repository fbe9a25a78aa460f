/* A <facility> element of the 2003 format: a group of events, and the types that they share. */
#pragma once

#include "core/base/weft-loose-xml.h"
#include "core/schema/weft-schema.h"

/* What the descriptions leave to the traced machine. */
typedef struct
{
  gboolean big_endian;
  guint medium_bytes;
  guint long_bytes;
} WeftLtt2003Model;

/* Adds the events to `class`, with ids from `base` on; an id that is taken stays as it is. Sets the
 * facility's `checksum`. `file` is for messages. */
gboolean weft_ltt2003_facility_add (const WeftXml *facility,
                                    const char *file,
                                    WeftLtt2003Model model,
                                    WeftSchema *schema,
                                    WeftStreamClass *class,
                                    guint64 base,
                                    guint32 *checksum,
                                    GError **error);

/* The position of the event `name` among the facility's events, or -1. */
int weft_ltt2003_facility_find (const WeftXml *facility, const char *name);

/* A document with the facility `builtin`, which a trace need not describe. */
WeftXml *weft_ltt2003_describe_builtin (guint block_id_bytes);
