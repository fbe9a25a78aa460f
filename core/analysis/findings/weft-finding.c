#include "core/analysis/findings/weft-finding.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-text.h"
#include "core/base/weft-time-text.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static GArray *
add_budget (const WeftFinding *self,
            const WeftSearch *search,
            WeftRange range,
            int sign,
            gint64 growth[WEFT_N_CAUSES])
{
  GArray *shares = weft_budget_find (search->question->index, search->catalog, self->thread, range,
                                     search->progress);

  for (guint i = 0; i < shares->len; i++)
    growth[g_array_index (shares, WeftShare, i).cause] +=
        sign * g_array_index (shares, WeftShare, i).ns;
  return shares;
}

void
weft_finding_explain (WeftFinding *self, const WeftSearch *search, WeftRange usual)
{
  gint64 growth[WEFT_N_CAUSES] = { 0 };
  g_autoptr (GArray) shares = NULL;

  if (self->thread == NULL || !self->thread->has_states)
    return;
  if (usual.begin != WEFT_TIME_NONE)
    g_array_unref (add_budget (self, search, usual, -1, growth));
  shares = add_budget (self, search, self->range, 1, growth);
  for (guint i = 0; i < shares->len; i++)
    {
      const WeftShare *share = &g_array_index (shares, WeftShare, i);

      if (self->cause.ns == 0 || growth[share->cause] > growth[self->cause.cause]
          || (share->cause == self->cause.cause && self->cause.is_rest))
        self->cause = *share;
    }
  if (self->cause.longest.cpu >= 0 && !weft_state_is_blocked (self->cause.longest.state))
    self->cpu = self->cause.longest.cpu;
}

void
weft_search_add (WeftSearch *self, WeftFinding *finding, const char *format, ...)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *line = NULL;
  va_list arguments;

  va_start (arguments, format);
  g_string_vprintf (text, format, arguments);
  va_end (arguments);

  if (finding->thread != NULL && finding->cause.ns > 0
      && finding->cause.longest.state != WEFT_STATE_UNKNOWN)
    {
      g_autofree char *length = weft_duration_format (finding->cause.ns);
      g_autofree char *doing = weft_share_describe (&finding->cause, finding->thread);

      g_string_append_c (text, ' ');
      /* Translators: a duration, and what a thread did: "running" or "ready but behind…". */
      g_string_append_printf (text, _ ("For %s it was %s."), length, doing);
    }
  line = weft_text_line (text->str, -1);
  finding->text = weft_report_keep (self->report, line);
  g_array_append_vals (self->findings, finding, 1);
}

static gint64
get_excess (const WeftFinding *self)
{
  return self->range.end - self->range.begin - MAX (self->usual_ns, 0);
}

int
weft_finding_compare (gconstpointer a, gconstpointer b)
{
  const WeftFinding *x = a, *y = b;

  if (x->is_high != y->is_high)
    return ORDER (y->is_high, x->is_high);
  if (x->kind != y->kind)
    return ORDER (x->kind, y->kind);
  if (x->is_real_time != y->is_real_time)
    return ORDER (y->is_real_time, x->is_real_time);
  if (get_excess (x) != get_excess (y))
    return ORDER (get_excess (y), get_excess (x));
  if (x->range.begin != y->range.begin)
    return ORDER (x->range.begin, y->range.begin);
  return x->thread != y->thread ? ORDER (x->thread, y->thread) : ORDER (x->cpu, y->cpu);
}

int
weft_durations_compare (gconstpointer a, gconstpointer b)
{
  return ORDER (*(const gint64 *) a, *(const gint64 *) b);
}
