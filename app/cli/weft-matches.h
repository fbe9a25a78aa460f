/* How many events match --filter between --from and --to, and where. */
#pragma once

#include "weft-cli.h"

typedef struct
{
  guint64 n_events;
  /* For each of the catalog's threads and CPUs, whether it ran any of them; NULL without a catalog.
   */
  guint8 *threads;
  guint8 *cpus;
} WeftMatches;

/* Damage goes to the run's diagnostics. `filter` may be NULL. */
gboolean
weft_matches_find (WeftMatches *self, WeftCli *cli, const WeftFilter *filter, GError **error);
void weft_matches_clear (WeftMatches *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftMatches, weft_matches_clear)
