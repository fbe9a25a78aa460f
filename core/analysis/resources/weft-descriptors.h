/* A table of file descriptors, as far as a trace shows it. For one thread at a time. */
#pragma once

#include "core/analysis/resources/weft-series.h"

typedef struct
{
  char *name;              /* a GRefString: the path, or what else it is; NULL if that is unknown */
  WeftTimeSeries *account; /* NULL until it is used */
  gboolean closes_on_exec;
  gboolean is_new; /* the trace shows it being opened */
  guint *n_in_use; /* private */
} WeftDescriptor;

typedef struct _WeftDescriptors WeftDescriptors;

/* `n_in_use` counts the descriptors of all tables, to bound them. */
WeftDescriptors *weft_descriptors_new (guint *n_in_use);
WeftDescriptors *weft_descriptors_ref (WeftDescriptors *self);
void weft_descriptors_unref (WeftDescriptors *self);
/* As a fork leaves it, or else an exec. */
WeftDescriptors *weft_descriptors_copy (const WeftDescriptors *self, gboolean for_exec);

/* NULL if it is not known to be open. */
WeftDescriptor *weft_descriptors_get (const WeftDescriptors *self, int fd);
/* Copies `descriptor`, and returns the copy; or forgets `fd` and returns NULL, if that is NULL or
 * too many are in use. */
WeftDescriptor *
weft_descriptors_set (WeftDescriptors *self, int fd, const WeftDescriptor *descriptor);
/* Closes those from `first` to `last`, now or at the next exec. */
void weft_descriptors_close (WeftDescriptors *self, guint first, guint last, gboolean on_exec);
