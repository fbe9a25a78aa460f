/* The names of Linux's system calls, for tracers that record only their numbers. Any thread may
 * call. */
#pragma once

#include <glib.h>

/* `machine` is as `uname -m` gives it, or NULL. Gives NULL for an unknown machine or number. */
const char *weft_syscall_name (const char *machine, gint64 number);
