/* Rows of named bars, which a producer fills in: the levels of a thread's spans, or the values of a
 * rule's path. Any thread but the main one may read meanwhile. */
#pragma once

#include "core/index/weft-producer.h"
#include "core/query/weft-tiles.h"

typedef struct
{
  /* Its id is -1 if the track is of none. Spans without a thread, or of the idle thread 0, are kept
   * apart by their stream, whose index stands for the birth. */
  WeftLaneKey thread;
  guint depth;
  const char *title; /* a rule's path, that stream's name, or "" */
  guint32 lane;      /* private */
} WeftTrack;

/* By host, thread, depth and title. */
int weft_track_compare (gconstpointer a, gconstpointer b);

typedef struct
{
  WeftTime begin;
  WeftTime end;
  const char *name;  /* NULL if it is a number, or stands for many */
  gint64 number;     /* of a span: the CPU that it began on, plus one */
  gboolean is_whole; /* the trace shows its end */
  gboolean is_many;  /* bars too short to tell apart */
  gboolean is_real;  /* `number` is from weft_real_pack() */
  gboolean is_hex;   /* `number` is shown so */
  guint64 sender;    /* these two are private */
  guint32 name_id;
} WeftBar;

/* The start of such a producer. Owns the strings of its tracks and bars. */
typedef struct
{
  WeftProducer producer;

  /* Private. */
  GHashTable *ids; /* of interned names */
  GMutex mutex;
  GArray *tracks;
  GPtrArray *names;
  GStringChunk *strings;
} WeftTracks;

/* These keep the index, which owns the tracks. */
WeftTracks *weft_tracks_ref (WeftTracks *self);
void weft_tracks_unref (WeftTracks *self);
/* A new array of WeftTrack, in order of appearance. */
GArray *weft_tracks_list (WeftTracks *self);
/* A new array of WeftBar, with about two for each bin at most. */
GArray *weft_tracks_get_bars (WeftTracks *self, const WeftTrack *track, const WeftGrid *grid);

/* Changes with the names of the bars. */
guint weft_tracks_hash_names (WeftTracks *self);

/* The time within `range` that a track's bars cover. */
gint64 weft_tracks_sum (WeftTracks *self, const WeftTrack *track, WeftRange range);

/* The bars that overlap `range`, not cut to it; for one thread at a time. */
typedef struct _WeftBarReader WeftBarReader;

WeftBarReader *weft_bar_reader_new (WeftTracks *tracks, const WeftTrack *track, WeftRange range);
gboolean weft_bar_reader_next (WeftBarReader *self, WeftBar *bar);
void weft_bar_reader_free (WeftBarReader *self);

/* Whether the bar is of something that another thread sent when it began; and which. */
gboolean weft_tracks_get_sender (WeftTracks *self, const WeftBar *bar, WeftLaneKey *sender);

/* The rest is for producers. */

void weft_tracks_init (WeftTracks *self);
void weft_tracks_clear (WeftTracks *self);
void weft_tracks_pack (WeftProducer *producer, GByteArray *out);
void weft_tracks_unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace);

/* Copies the title, and returns the lane. */
guint32 weft_tracks_add (WeftTracks *self, WeftTrack track);
/* These return a name's id, which is not 0. Once there are very many, all new ones share
 * WEFT_OTHER_NAME. A name that is added, and not interned, can be changed later. */
#define WEFT_OTHER_NAME 1
guint32 weft_tracks_intern (WeftTracks *self, const char *name);
guint32 weft_tracks_add_name (WeftTracks *self, const char *name);
void weft_tracks_rename (WeftTracks *self, guint32 id, const char *name);
/* A bar with the name 0, or one of these, shows `number`. It ends the one before it. */
#define WEFT_NAME_OF_HEX (G_MAXUINT32 - 1)
#define WEFT_NAME_OF_REALS G_MAXUINT32
void weft_tracks_open (WeftTracks *self, guint32 lane, WeftTime time, guint32 name, gint64 number);
void weft_tracks_close (WeftTracks *self, guint32 lane, WeftTime time, gboolean is_whole);
/* Closes a bar as whole. It gets `name` unless that is 0, and a sender unless that is NULL. */
void weft_tracks_complete (WeftTracks *self,
                           guint32 lane,
                           WeftTime time,
                           guint32 name,
                           const WeftLaneKey *sender);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftTracks, weft_tracks_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftBarReader, weft_bar_reader_free)
