#include "ui/window/weft-request.h"

#include <glib/gi18n.h>

#include "config.h"
#include "core/base/weft-build-folder.h"
#include "core/base/weft-error.h"
#include "core/live/weft-live.h"
#include "core/rules/weft-rules.h"
#include "core/symbols/weft-symbols.h"

#define DEMO_NAME "priority-inversion.tar.xz"

static void
offset_clear (gpointer offset)
{
  g_free ((char *) ((WeftOffset *) offset)->trace);
}

WeftRequest *
weft_request_new (void)
{
  WeftRequest *self = g_new0 (WeftRequest, 1);

  self->paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->offsets = g_array_new (FALSE, FALSE, sizeof (WeftOffset));
  g_array_set_clear_func (self->offsets, offset_clear);
  return self;
}

WeftRequest *
weft_request_copy_traces (const WeftRequest *self)
{
  WeftRequest *copy = weft_request_new ();

  for (guint i = 0; i < self->paths->len; i++)
    weft_request_add_path (copy, self->paths->pdata[i]);
  for (guint i = 0; i < self->offsets->len; i++)
    {
      const WeftOffset *offset = &g_array_index (self->offsets, WeftOffset, i);

      weft_request_set_offset (copy, offset->trace, offset->map);
    }
  copy->is_demo = self->is_demo;
  copy->follow = self->follow;
  copy->metadata = g_strdup (self->metadata);
  copy->rules = self->rules != NULL ? g_canonicalize_filename (self->rules, NULL) : NULL;
  copy->symbols = g_strdupv (self->symbols);
  return copy;
}

void
weft_request_free (WeftRequest *self)
{
  g_ptr_array_unref (self->paths);
  g_array_unref (self->offsets);
  g_free (self->metadata);
  g_free (self->from);
  g_free (self->to);
  g_free (self->filter);
  g_free (self->rules);
  g_strfreev (self->symbols);
  g_free (self);
}

void
weft_request_add_path (WeftRequest *self, const char *path)
{
  g_autofree char *absolute = strstr (path, "://") || g_str_equal (path, "-")
                                  ? g_strdup (path)
                                  : g_canonicalize_filename (path, NULL);

  g_return_if_fail (self != NULL);

  if (!g_ptr_array_find_with_equal_func (self->paths, absolute, g_str_equal, NULL))
    g_ptr_array_add (self->paths, g_steal_pointer (&absolute));
}

void
weft_request_add_demo (WeftRequest *self)
{
  g_autofree char *built = weft_build_folder_find ("data/" DEMO_NAME);

  g_return_if_fail (self != NULL);

  weft_request_add_path (self, built ?: WEFT_PKGDATADIR "/" DEMO_NAME);
  self->is_demo = TRUE;
}

void
weft_request_set_offset (WeftRequest *self, const char *trace, WeftClockMap map)
{
  WeftOffset offset = { g_strdup (trace), map };

  g_return_if_fail (self != NULL);

  for (guint i = self->offsets->len; i-- > 0;)
    if (g_str_equal (g_array_index (self->offsets, WeftOffset, i).trace, offset.trace))
      g_array_remove_index (self->offsets, i);
  g_array_append_val (self->offsets, offset);
}

gboolean
weft_request_is_stream (const WeftRequest *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  for (guint i = 0; i < self->paths->len; i++)
    if (weft_live_is_url (self->paths->pdata[i]))
      return TRUE;
  return self->metadata != NULL;
}

WeftOpened *
weft_request_open (const WeftRequest *self, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  WeftOpenOptions options = { .offsets = (const WeftOffset *) self->offsets->data,
                              .n_offsets = self->offsets->len };
  g_autoptr (WeftOpened) opened = g_new0 (WeftOpened, 1);

  for (char **path = self->symbols; path != NULL && *path != NULL; path++)
    if (!weft_symbols_check_path (*path, error))
      return NULL;
  opened->options.symbol_paths = (const char *const *) g_strdupv (self->symbols);
  opened->trace =
      weft_trace_open ((const char *const *) self->paths->pdata, &options, cancellable, error);
  if (!opened->trace)
    return NULL;
  if (!weft_rules_load (opened->trace, self->rules, &opened->options.rules,
                        self->rules != NULL ? error : &opened->rules_error)
      && self->rules != NULL)
    return NULL;
  return g_steal_pointer (&opened);
}

void
weft_opened_free (WeftOpened *opened)
{
  g_clear_pointer (&opened->trace, weft_trace_unref);
  g_clear_pointer (&opened->options.rules, weft_rules_unref);
  g_strfreev ((GStrv) opened->options.symbol_paths);
  g_clear_error (&opened->rules_error);
  g_free (opened);
}

static gboolean
apply_range (const WeftRequest *self, WeftSession *session, GError **error)
{
  WeftTrace *trace = weft_session_get_trace (session);
  WeftRange range = WEFT_RANGE_ALL;

  if (!self->from && !self->to)
    return TRUE;
  if ((self->from
       && !weft_time_parse (self->from, weft_trace_time_base (trace), &range.begin, error))
      || (self->to && !weft_time_parse (self->to, weft_trace_time_base (trace), &range.end, error)))
    return FALSE;
  if (range.begin > range.end)
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                           _ ("The time after --from is later than the one after --to"));
      return FALSE;
    }
  if (!weft_session_check_range (session, range, error))
    return FALSE;
  weft_viewport_go_to (weft_session_get_viewport (session),
                       weft_range_intersect (range, trace->range));
  return TRUE;
}

gboolean
weft_request_apply (const WeftRequest *self, WeftSession *session, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (WEFT_IS_SESSION (session), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return apply_range (self, session, error)
         && (!self->filter
             || weft_matches_set_text (weft_session_get_filter (session), self->filter, NULL,
                                       error));
}
