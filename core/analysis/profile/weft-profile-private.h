/* The ways to fill in a profile. Each builds what it needs, and adds its notes to the report. */
#pragma once

#include "core/analysis/profile/weft-profile.h"
#include "core/analysis/report/weft-question.h"

typedef struct
{
  const WeftQuestion *question;
  WeftProfile *profile;
  WeftReport *report;
  WeftProgress *progress;
} WeftProfiling;

gboolean weft_profile_add_calls (const WeftProfiling *self, GError **error);
/* Samples, waits or leaks. */
gboolean weft_profile_add_stacks (const WeftProfiling *self, GError **error);

gboolean weft_profile_is_declared (const WeftTrace *trace, const char *event);

/* Two traces are compared whatever their hosts are. */
static inline guint
weft_profiling_add_function (const WeftProfiling *self, guint machine, const char *name)
{
  return weft_profile_add_function (self->profile, self->question->compared != NULL ? 0 : machine,
                                    name);
}
