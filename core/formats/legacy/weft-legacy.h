/* What the front ends for the formats before CTF 1.8 have in common. */
#pragma once

#include "core/formats/weft-format.h"
#include "core/trace/weft-cursor.h"

extern const WeftFormat weft_ltt2003_format;
extern const WeftFormat weft_lttng0_format;
extern const WeftFormat weft_ctf_draft_format;

/* An unsigned integer of up to eight bytes. */
static inline guint64
weft_read_uint (const guint8 *bytes, guint size, gboolean big_endian)
{
  guint64 value = 0;

  for (guint i = 0; i < size; i++)
    value = value << 8 | bytes[big_endian ? i : size - 1 - i];
  return value;
}

/* Takes the next integer of an event header, which is on a byte. Past the limit it gives 0 and
 * still moves on, so that one comparison at the end covers the whole header. */
static inline guint64
weft_header_take (WeftEventHeader *header, guint size, gboolean big_endian)
{
  guint64 start = header->position;

  header->position += 8 * size;
  return header->position <= header->limit
             ? weft_read_uint (header->data + start / 8, size, big_endian)
             : 0;
}

/* `size` is a power of two. */
static inline void
weft_header_align (WeftEventHeader *header, guint64 size)
{
  header->position = (header->position + 8 * size - 1) & ~(8 * size - 1);
}

/* The paths of the regular files in `folder` that are not hidden, with numbers in numeric order. */
GPtrArray *weft_list_files (const char *folder);
/* Reads the start of a regular file. Returns the number of bytes. */
gsize weft_read_start (const char *path, void *buffer, gsize length);
/* The CPU of a file named CHANNEL_CPU, or -1. `channel` gets the base name without that ending. */
int weft_split_file_name (const char *path, char **channel);

/* Calls `load` for each folder, and reports those for which it fails. */
typedef gboolean (*WeftFolderLoader) (WeftLoader *loader, const char *folder, GError **error);
void weft_load_each (WeftLoader *loader, GPtrArray *folders, WeftFolderLoader load);

/* A stream of the one file at `path`, without source, class or packets yet; or NULL. */
WeftStream *weft_legacy_stream_new (const WeftLoader *loader, const char *path);

/* A source that is part of no trace, with which to decode the events that describe one, or to try
 * out a layout. It refs the sealed `schema`. */
WeftSource *weft_trial_source_new (WeftSchema *schema);
void weft_trial_source_free (WeftSource *self);

typedef WeftSource WeftTrialSource;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftTrialSource, weft_trial_source_free)

/* Calls `func` with the payload of each event of `stream`. */
typedef void (*WeftPayloadFunc) (const WeftEvent *event, const WeftValue *payload, gpointer data);
void weft_stream_visit (const WeftStream *stream, WeftPayloadFunc func, gpointer data);

/* Finds where and when the events of a packet end, for one whose tracer never said so. */
void weft_stream_measure_packet (WeftStream *stream, guint index);
