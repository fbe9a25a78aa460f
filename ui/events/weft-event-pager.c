#include "ui/events/weft-event-pager.h"

#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-job.h"
#include "ui/session/weft-timing.h"
#include "ui/widgets/weft-view-actions.h"

/* How far scrolling may run ahead of the rows that have come. */
#define MAX_SKIP 2000

/* The top of the list is `skip` lines after an event, or after a row number. */
typedef struct
{
  gboolean by_number;
  WeftEventId id;
  guint64 row;
  gint64 skip;
} Position;

typedef struct
{
  WeftRowList *rows;
  Position position;
  guint margin;
} Request;

struct _WeftEventPager
{
  GObject parent_instance;
  WeftSession *session;
  WeftEventWindow window;
  Position wanted;
  GArray *markers;
  WeftRowPage *matches;
  gboolean was_complete;
  WeftJob *fetch_job;
  WeftJob *match_job;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (WeftEventPager, weft_event_pager, G_TYPE_OBJECT)

static gboolean
positions_equal (const Position *a, const Position *b)
{
  return a->by_number == b->by_number && a->row == b->row && a->skip == b->skip
         && weft_event_id_compare (&a->id, &b->id) == 0;
}

static Request *
request_new (WeftMatches *matches, Position position, guint margin)
{
  Request request = { weft_row_list_ref (weft_matches_get_rows (matches)), position, margin };

  return g_memdup2 (&request, sizeof request);
}

static void
request_free (gpointer data)
{
  Request *request = data;

  weft_row_list_unref (request->rows);
  g_free (request);
}

/* The page always holds the position's event, since lines are counted from there. */
static gpointer
fetch_around (gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;
  const Position *position = &request->position;
  guint before = request->margin + MAX (-position->skip, 0);
  guint after = request->margin + MAX (position->skip, 0);

  if (position->by_number)
    return weft_row_list_fetch (request->rows, NULL,
                                (gint64) (position->row - MIN (position->row, before)),
                                before + after, cancellable, error);
  return weft_row_list_fetch (request->rows, &position->id, -(gint64) before, before + after,
                              cancellable, error);
}

static gpointer
fetch_matches (gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;

  return weft_row_list_fetch (request->rows, &request->position.id, 0, request->margin, cancellable,
                              error);
}

static Request *
request_wanted (WeftEventPager *self)
{
  return request_new (weft_session_get_filter (self->session), self->wanted,
                      3 * self->window.n_visible + 16);
}

/* The line that `position` counts from, or -1 if the page does not reach it. */
static gint64
find_origin (const WeftEventWindow *window, const Position *position)
{
  const WeftRowPage *page = window->page;
  gint64 first_row = page->at_start ? 0 : page->first_row;
  guint line;

  if (position->by_number)
    {
      if (first_row < 0 || position->row < (guint64) first_row)
        return -1;
      if (position->row == 0)
        return 0;
      if (position->row - first_row >= page->rows->len)
        return page->at_end ? (gint64) window->lines->len : -1;
      return weft_lines_find (window->lines, &weft_page_row (page, position->row - first_row)->id);
    }

  line = weft_lines_find (window->lines, &position->id);
  if ((line == 0 && !page->at_start) || (line == window->lines->len && !page->at_end))
    return -1;
  return line;
}

/* Moves the window's top to `position`, if its lines are at hand. */
static gboolean
locate (WeftEventWindow *window, const Position *position)
{
  gint64 top = window->page != NULL ? find_origin (window, position) : -1;
  gint64 last_top = (gint64) window->lines->len - window->n_visible;

  if (top < 0)
    return FALSE;

  top += position->skip;
  if (top > last_top && !window->page->at_end)
    return FALSE;
  top = MIN (top, last_top);
  if (top < 0 && !window->page->at_start)
    return FALSE;
  window->top = MAX (top, 0);
  return TRUE;
}

static gboolean
is_following (WeftEventPager *self)
{
  return weft_viewport_get_following (weft_session_get_viewport (self->session));
}

/* Restates the wanted position in terms of the top event, which outlasts pages and filters. */
static void
anchor_at_top (WeftEventPager *self)
{
  const WeftEventWindow *window = &self->window;
  guint row;

  if (window->lines->len == 0 || (is_following (self) && self->wanted.id.order > WEFT_TIME_MAX))
    return;

  row = MIN (weft_lines_get (window->lines, window->top)->rows_before, window->page->rows->len - 1);
  self->wanted = (Position){ .id = weft_page_row (window->page, row)->id };
  self->wanted.skip = (gint64) window->top - weft_lines_find (window->lines, &self->wanted.id);
}

static gboolean
is_near_edge (const WeftEventWindow *window)
{
  guint reserve = window->n_visible + 2;

  return (!window->page->at_start && window->top < reserve)
         || (!window->page->at_end
             && window->top + window->n_visible + reserve > window->lines->len);
}

static void
fill_view (WeftEventPager *self)
{
  self->window.waiting = !locate (&self->window, &self->wanted);
  if (!self->window.waiting)
    anchor_at_top (self);
  if (self->window.waiting || is_near_edge (&self->window))
    weft_job_queue (self->fetch_job, request_wanted (self));
  g_signal_emit (self, changed_signal, 0);
}

static void
mark_matches (WeftEventPager *self)
{
  WeftMatches *search = weft_session_get_search (self->session);
  const char *text = weft_matches_get_text (search);
  const WeftRowPage *page = self->window.page;

  /* A search for the filter itself would mark every row. */
  if (text != NULL
      && g_strcmp0 (text, weft_matches_get_text (weft_session_get_filter (self->session))) != 0
      && page != NULL && page->rows->len > 0)
    weft_job_start (
        self->match_job,
        request_new (search, (Position){ .id = weft_page_row (page, 0)->id }, page->rows->len));
  else
    weft_job_cancel (self->match_job);
}

static void
build_lines (WeftEventPager *self)
{
  g_array_unref (self->window.lines);
  self->window.lines = weft_lines_new_for_page (self->window.page, self->markers);
  self->window.top = 0;
}

static void
on_fetched (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  WeftEventPager *self = owner;
  const Request *request = input;

  if (result == NULL)
    return;

  g_clear_pointer (&self->window.page, weft_row_page_unref);
  self->window.page = weft_row_page_ref (result);
  weft_timing_report ("rows", g_get_monotonic_time (), "count=%u", self->window.page->rows->len);
  build_lines (self);
  mark_matches (self);

  /* While the scrollbar is dragged, each page is shown although a later one is wanted. */
  self->window.waiting = !locate (&self->window, &self->wanted);
  if (!self->window.waiting)
    anchor_at_top (self);
  else if (weft_job_is_busy (self->fetch_job))
    locate (&self->window, &request->position);
  else if (!positions_equal (&request->position, &self->wanted))
    weft_job_start (self->fetch_job, request_wanted (self));
  else
    self->window.waiting = FALSE; /* the trace changed on disk, and has no such rows any more */
  g_signal_emit (self, changed_signal, 0);
}

static void
on_matches_fetched (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  WeftEventPager *self = owner;

  g_clear_pointer (&self->matches, weft_row_page_unref);
  self->matches = result != NULL ? weft_row_page_ref (result) : NULL;
  g_signal_emit (self, changed_signal, 0);
}

static void
on_search_changed (WeftEventPager *self)
{
  on_matches_fetched (self, NULL, NULL, NULL);
  mark_matches (self);
}

static void
on_filter_changed (WeftEventPager *self)
{
  WeftEventWindow *window = &self->window;
  const WeftEventId *chosen = weft_selection_get_event (weft_session_get_selection (self->session));
  guint line = chosen != NULL ? weft_lines_find (window->lines, chosen) : 0;

  /* The chosen event stays where it is on the screen. */
  if (chosen != NULL && line > window->top
      && line < MIN (window->top + window->n_visible, window->lines->len))
    self->wanted = (Position){ .id = *chosen, .skip = (gint64) window->top - line };
  else if (self->wanted.by_number)
    self->wanted = (Position){ .by_number = TRUE };

  g_clear_pointer (&window->page, weft_row_page_unref);
  g_array_set_size (window->lines, 0);
  window->top = 0;
  self->was_complete = FALSE;
  weft_job_cancel (self->fetch_job);
  fill_view (self);
}

static void
on_markers_changed (WeftEventPager *self)
{
  g_clear_pointer (&self->markers, g_array_unref);
  self->markers = weft_lines_new_markers (
      weft_session_get_catalog (self->session)->diagnostics,
      weft_bookmark_model_get_list (weft_session_get_bookmarks (self->session)));
  if (self->window.page == NULL)
    return;

  build_lines (self);
  fill_view (self);
}

/* Counting brings row numbers and the names of threads; a growing trace brings rows. */
static void
on_counted (WeftEventPager *self)
{
  WeftRowList *rows = weft_matches_get_rows (weft_session_get_filter (self->session));
  const WeftRowPage *page = self->window.page;
  gboolean complete = weft_row_list_is_complete (rows);
  gboolean grown =
      page != NULL && page->at_end && page->trace != weft_session_get_trace (self->session);
  gboolean growing = weft_session_get_trace (self->session)->horizon <= WEFT_TIME_MAX;

  if ((grown || growing) && is_following (self))
    {
      self->wanted = (Position){ .id = weft_event_id_at (WEFT_TIME_MAX + 1) };
      self->window.waiting = grown = TRUE;
    }
  if (grown || (complete && !self->was_complete))
    weft_job_queue (self->fetch_job, request_wanted (self));
  self->was_complete = complete;
}

static void
on_following_changed (WeftEventPager *self)
{
  if (is_following (self))
    on_counted (self);
  else if (self->wanted.id.order > WEFT_TIME_MAX)
    anchor_at_top (self);
}

/* With nothing selected to hold it, the list keeps to the visible range. */
static void
on_range_changed (WeftEventPager *self)
{
  const WeftEventWindow *window = &self->window;
  WeftRange range = weft_viewport_get_target (weft_session_get_viewport (self->session));
  WeftRange listed = { self->wanted.id.order, self->wanted.id.order };

  if (is_following (self)
      || weft_selection_get_range (weft_session_get_selection (self->session), NULL))
    return;
  if (!window->waiting && window->lines->len > 0)
    listed =
        (WeftRange){ weft_lines_get (window->lines, window->top)->id.order,
                     weft_lines_get (window->lines,
                                     MIN (window->top + window->n_visible, window->lines->len) - 1)
                         ->id.order };
  if (!weft_range_overlaps (listed, range))
    weft_event_pager_go_to (self, (WeftRowPlace){ WEFT_ROW_PLACE_TIME, 0, range.begin });
}

static void
weft_event_pager_dispose (GObject *object)
{
  WeftEventPager *self = WEFT_EVENT_PAGER (object);

  g_clear_pointer (&self->fetch_job, weft_job_free);
  g_clear_pointer (&self->match_job, weft_job_free);
  g_clear_pointer (&self->window.page, weft_row_page_unref);
  g_clear_pointer (&self->window.lines, g_array_unref);
  g_clear_pointer (&self->markers, g_array_unref);
  g_clear_pointer (&self->matches, weft_row_page_unref);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_event_pager_parent_class)->dispose (object);
}

static void
weft_event_pager_class_init (WeftEventPagerClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = weft_event_pager_dispose;
  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
weft_event_pager_init (WeftEventPager *self)
{
  static const WeftJobFuncs fetch = { fetch_around, on_fetched, request_free,
                                      (GDestroyNotify) weft_row_page_unref };
  static const WeftJobFuncs match = { fetch_matches, on_matches_fetched, request_free,
                                      (GDestroyNotify) weft_row_page_unref };

  self->fetch_job = weft_job_new (&fetch, self);
  self->match_job = weft_job_new (&match, self);
  self->window.lines = weft_lines_new_markers (NULL, NULL);
  self->window.n_visible = 10;
  self->wanted.by_number = TRUE;
}

WeftEventPager *
weft_event_pager_new (WeftSession *session)
{
  WeftEventPager *self = g_object_new (WEFT_TYPE_EVENT_PAGER, NULL);
  WeftTime shown = weft_viewport_get_target (weft_session_get_viewport (session)).begin;

  self->session = g_object_ref (session);
  if (shown > weft_session_get_trace (session)->range.begin)
    self->wanted = (Position){ .id = weft_event_id_at (shown) };
  weft_watch (weft_session_get_filter (session), "changed", on_filter_changed, self);
  weft_watch (weft_session_get_filter (session), "counted", on_counted, self);
  weft_watch (weft_session_get_search (session), "changed", on_search_changed, self);
  weft_watch (weft_session_get_bookmarks (session), "changed", on_markers_changed, self);
  weft_watch (weft_session_get_viewport (session), "notify::following", on_following_changed, self);
  weft_watch (weft_session_get_viewport (session), "changed", on_range_changed, self);
  weft_watch (session, "catalog-changed", on_markers_changed, self);
  on_markers_changed (self);
  fill_view (self);
  return self;
}

const WeftEventWindow *
weft_event_pager_get_window (WeftEventPager *self)
{
  return &self->window;
}

WeftRowPlace
weft_event_pager_get_place (WeftEventPager *self)
{
  const WeftEventWindow *window = &self->window;
  const WeftLine *top;

  if (window->lines->len == 0 || (window->page->at_start && window->top == 0))
    return (WeftRowPlace){ WEFT_ROW_PLACE_ROW };
  if (window->page->at_end && window->top + window->n_visible >= window->lines->len)
    return (WeftRowPlace){ WEFT_ROW_PLACE_END };

  top = weft_lines_get (window->lines, window->top);
  if (window->page->first_row < 0)
    return (WeftRowPlace){ WEFT_ROW_PLACE_TIME, 0, top->id.order };
  return (WeftRowPlace){ WEFT_ROW_PLACE_ROW, window->page->first_row + top->rows_before,
                         top->id.order };
}

gboolean
weft_event_pager_is_match (WeftEventPager *self, const WeftEventId *id)
{
  for (guint i = 0; self->matches != NULL && i < self->matches->rows->len; i++)
    if (weft_event_id_compare (&weft_page_row (self->matches, i)->id, id) == 0)
      return TRUE;
  return FALSE;
}

void
weft_event_pager_set_n_visible (WeftEventPager *self, guint n_visible)
{
  if (self->window.n_visible == n_visible)
    return;
  self->window.n_visible = n_visible;
  fill_view (self);
}

void
weft_event_pager_scroll_by (WeftEventPager *self, gint64 lines)
{
  self->wanted.skip = CLAMP (self->wanted.skip + lines, -MAX_SKIP, MAX_SKIP);
  fill_view (self);
}

void
weft_event_pager_go_to (WeftEventPager *self, WeftRowPlace place)
{
  if (place.kind == WEFT_ROW_PLACE_ROW)
    self->wanted = (Position){ .by_number = TRUE, .row = place.row };
  else
    self->wanted = (Position){
      .id = weft_event_id_at (place.kind == WEFT_ROW_PLACE_END ? WEFT_TIME_MAX + 1 : place.time)
    };
  fill_view (self);
}

void
weft_event_pager_reveal (WeftEventPager *self, const WeftEventId *id)
{
  const WeftEventWindow *window = &self->window;
  Position position = { .id = *id, .skip = -(gint64) (window->n_visible / 3) };
  gint64 line = window->page != NULL ? find_origin (window, &position) : -1;

  if (!window->waiting && line >= window->top && line < window->top + window->n_visible)
    return;
  self->wanted = position;
  weft_job_cancel (self->fetch_job);
  fill_view (self);
}
