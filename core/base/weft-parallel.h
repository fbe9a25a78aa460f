/* Runs independent pieces of work on several threads. */
#pragma once

#include <glib.h>

typedef void (*WeftParallelFunc) (guint item, gpointer data);

/* Calls `func` once for each item below `n_items`, on up to `jobs` threads (0: one for each
 * processor) of which the caller's is one. Returns when all are done. */
void weft_parallel_for (guint n_items, guint jobs, WeftParallelFunc func, gpointer data);

/* The number of threads that `jobs` stands for. */
guint weft_parallel_jobs (guint jobs);
