/* A give does not say whom it releases. But the kernel releases waiters in the order in which it
 * then runs them, so each gets the oldest give that was made while it waited. */
#include "core/analysis/tracks/weft-span-gives.h"

/* Beyond this, all waits are taken to have lost their end. */
#define MAX_WAITERS 4096

typedef struct
{
  WeftTime time;
  guint64 semaphore;
  WeftLaneKey thread; /* a giver's id is -1 if it is unknown, and 0 for an interrupt */
} Act;

struct _WeftSpanGives
{
  WeftTracks *tracks;
  WeftSpanPairs *pairs;
  WeftSpanNames *names;
  GArray *waits; /* both are Act, oldest first; no semaphore has more gives than waits */
  GArray *gives;
  GHashTable *depths; /* of interrupts, by stream and CPU */
};

WeftSpanGives *
weft_span_gives_new (WeftTracks *tracks, WeftSpanPairs *pairs, WeftSpanNames *names)
{
  WeftSpanGives *self = g_new0 (WeftSpanGives, 1);

  self->tracks = tracks;
  self->pairs = pairs;
  self->names = names;
  self->waits = g_array_new (FALSE, FALSE, sizeof (Act));
  self->gives = g_array_new (FALSE, FALSE, sizeof (Act));
  self->depths = g_hash_table_new (NULL, NULL);
  return self;
}

void
weft_span_gives_free (WeftSpanGives *self)
{
  g_array_unref (self->waits);
  g_array_unref (self->gives);
  g_hash_table_unref (self->depths);
  g_free (self);
}

void
weft_span_gives_cut (WeftSpanGives *self)
{
  g_array_set_size (self->waits, 0);
  g_array_set_size (self->gives, 0);
  g_hash_table_remove_all (self->depths);
}

static gboolean
share_semaphore (const Act *a, const Act *b)
{
  return a->semaphore == b->semaphore && a->thread.machine == b->thread.machine;
}

static guint
count_alike (const GArray *acts, const Act *act)
{
  guint n = 0;

  for (guint i = 0; i < acts->len; i++)
    n += share_semaphore (&g_array_index (acts, Act, i), act);
  return n;
}

static gboolean
take_give (WeftSpanGives *self, const Act *wait, Act *give)
{
  for (guint i = 0; i < self->gives->len; i++)
    {
      *give = g_array_index (self->gives, Act, i);
      if (share_semaphore (give, wait) && give->time >= wait->time)
        {
          g_array_remove_index (self->gives, i);
          return TRUE;
        }
    }
  return FALSE;
}

/* A thread waits for one thing at a time, so whatever it does next ends that wait. */
static void
end_wait (WeftSpanGives *self, const Act *act, const WeftMark *mark)
{
  Act wait = { .thread.id = -1 }, give;
  guint i = 0;

  while (i < self->waits->len && !weft_lane_key_equal (&wait.thread, &act->thread))
    wait = g_array_index (self->waits, Act, i++);
  if (!weft_lane_key_equal (&wait.thread, &act->thread))
    return;
  g_array_remove_index (self->waits, i - 1);

  if (mark->kind == WEFT_MARK_GET && !mark->has_failed && share_semaphore (&wait, act)
      && take_give (self, &wait, &give) && give.thread.id >= 0)
    weft_span_pairs_add (self->pairs, (WeftRange){ give.time, act->time }, mark,
                         weft_span_names_get (self->names, self->tracks, act->time, mark),
                         give.thread.id > 0 ? &give.thread : NULL);

  /* One that came after a timeout has gone to the count. */
  if (count_alike (self->gives, &wait) > count_alike (self->waits, &wait))
    take_give (self, &(Act){ WEFT_TIME_MIN, wait.semaphore, wait.thread }, &give);
}

void
weft_span_gives_fold (WeftSpanGives *self, WeftTime time, const WeftMark *mark)
{
  gpointer cpu = GUINT_TO_POINTER (mark->stream << 16 | (guint16) mark->cpu);
  guint depth = GPOINTER_TO_UINT (g_hash_table_lookup (self->depths, cpu));
  Act act = { time, mark->key, { WEFT_LANE_THREAD, mark->machine, depth > 0 ? 0 : mark->tid } };

  if (mark->kind == WEFT_MARK_INTERRUPT)
    g_hash_table_insert (self->depths, cpu, GUINT_TO_POINTER (depth + 1));
  else if (mark->kind == WEFT_MARK_RETURN)
    g_hash_table_insert (self->depths, cpu, GUINT_TO_POINTER (depth - (depth > 0)));
  else if (mark->kind == WEFT_MARK_GIVE)
    {
      if (count_alike (self->gives, &act) < count_alike (self->waits, &act))
        g_array_append_val (self->gives, act);
    }
  else if (mark->kind == WEFT_MARK_PEND && mark->tid > 0)
    {
      /* No interrupt can block. */
      g_hash_table_remove (self->depths, cpu);
      act.thread.id = mark->tid;
      end_wait (self, &act, mark);
      if (self->waits->len == MAX_WAITERS)
        weft_span_gives_cut (self);
      g_array_append_val (self->waits, act);
    }
  else if (act.thread.id > 0)
    end_wait (self, &act, mark);
}
