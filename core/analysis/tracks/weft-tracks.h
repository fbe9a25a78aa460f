/* Rows of named bars, which a pass fills in: the levels of a thread's spans, or the values of a
 * rule's path. Any thread but the main one may read meanwhile. */
#pragma once

#include "core/analysis/tracks/weft-pass.h"
#include "core/query/weft-tiles.h"

typedef struct
{
  guint machine;
  gint64 tid; /* or -1 */
  guint depth;
  const char *title; /* a rule's path, or "" */
  guint32 lane;      /* private */
} WeftTrack;

typedef struct
{
  WeftTime begin;
  WeftTime end;
  const char *name; /* NULL if it is a number, or stands for many */
  gint64 number;
  gboolean is_whole; /* the trace shows its end */
  gboolean is_many;  /* bars too short to tell apart */
} WeftBar;

/* Owns the strings of its tracks and bars. */
typedef struct _WeftTracks WeftTracks;

/* These never wait. `free_data` is called with `data` when the last reference goes. */
WeftTracks *weft_tracks_new (WeftIndex *index,
                             const WeftPassFuncs *funcs,
                             gpointer data,
                             GDestroyNotify free_data);
WeftTracks *weft_tracks_ref (WeftTracks *self);
void weft_tracks_unref (WeftTracks *self);

/* See weft_pass_run(). */
gboolean weft_tracks_build (WeftTracks *self, WeftProgress *progress, GError **error);
/* A new array of WeftTrack, in order of appearance. */
GArray *weft_tracks_list (WeftTracks *self);
/* A new array of WeftBar, with about two for each bin at most. */
GArray *weft_tracks_get_bars (WeftTracks *self, const WeftTrack *track, const WeftGrid *grid);

/* The bars that overlap `range`, not cut to it; for one thread at a time. */
typedef struct _WeftBarReader WeftBarReader;

WeftBarReader *weft_bar_reader_new (WeftTracks *tracks, const WeftTrack *track, WeftRange range);
gboolean weft_bar_reader_next (WeftBarReader *self, WeftBar *bar);
void weft_bar_reader_free (WeftBarReader *self);

/* For the pass's `fold` and `finish`. */

/* Copies the title, and returns the lane. */
guint32 weft_tracks_add (WeftTracks *self, WeftTrack track);
/* These return a name's id, which is not 0. Once there are very many, all new ones share one. A
 * name that is added, and not interned, can be changed later. */
guint32 weft_tracks_intern (WeftTracks *self, const char *name);
guint32 weft_tracks_add_name (WeftTracks *self, const char *name);
void weft_tracks_rename (WeftTracks *self, guint32 id, const char *name);
/* A bar with the name 0 shows `number`. It ends the one before it. */
void weft_tracks_open (WeftTracks *self, guint32 lane, WeftTime time, guint32 name, gint64 number);
void weft_tracks_close (WeftTracks *self, guint32 lane, WeftTime time, gboolean is_whole);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftTracks, weft_tracks_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftBarReader, weft_bar_reader_free)
