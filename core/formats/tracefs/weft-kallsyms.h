/* The names of a kernel's addresses. It never changes, and any thread may use it. */
#pragma once

#include <glib.h>

typedef struct _WeftKallsyms WeftKallsyms;

/* Takes `text`, a copy of /proc/kallsyms. Gives NULL if it has no address, as when the kernel hid
 * them from its reader. */
WeftKallsyms *weft_kallsyms_new_take (char *text);
void weft_kallsyms_free (WeftKallsyms *self);

/* The symbol that `address` lies in, and where that starts; or NULL. `self` may be NULL. */
const char *weft_kallsyms_find (const WeftKallsyms *self, guint64 address, guint64 *start);
/* Where a symbol of that name starts, or 0. It looks at each in turn. */
guint64 weft_kallsyms_find_address (const WeftKallsyms *self, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftKallsyms, weft_kallsyms_free)
