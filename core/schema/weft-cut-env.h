/* The entries that a cut adds to its `env`, for what the events before it have told. Other readers
 * pass over them. */
#pragma once

/* The format of the original. */
#define WEFT_ENV_CUT_FROM "weft_cut_from"
/* A filter that has left only some of the events of a type that states come from. */
#define WEFT_ENV_THINNED_BY "weft_thinned_by"

/* Those with this prefix are not for people, and a cut of the cut makes them afresh. */
#define WEFT_ENV_STATE "weft_state_"
/* See weft-opening.h. */
#define WEFT_ENV_OPENING WEFT_ENV_STATE "opening"
/* A source's `thread_names`: on each line an id, a space and a name. */
#define WEFT_ENV_NAMES WEFT_ENV_STATE "names"
/* Likewise who runs on a CPU that does not switch within the cut. The key ends in its number. */
#define WEFT_ENV_RUNNER WEFT_ENV_STATE "runner_"
