/* Steps and waits in words: translated, and fit to show. Any thread may call these. */
#pragma once

#include "core/analysis/causes/weft-why.h"

char *weft_why_to_sentence (const WeftWhy *why);
/* What the step's thread did, as a clause without its name. */
char *weft_why_step_describe (const WeftWhyStep *step);
/* Its name, with its id too if it has none, or shares it with `a` or `b`, which may be NULL. */
char *weft_thread_tell_apart (const WeftThread *thread, const WeftThread *a, const WeftThread *b);
