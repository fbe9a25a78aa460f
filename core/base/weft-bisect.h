/* Binary search in anything that has indexes. */
#pragma once

#include <glib.h>

/* How many of the first `length` items satisfy `is_before`, an expression in the index `i` that
 * holds up to some point and not after it. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WEFT_BISECT(length, i, is_before)                                                          \
  ({                                                                                               \
    guint low_ = 0, high_ = (length);                                                              \
    while (low_ < high_)                                                                           \
      {                                                                                            \
        guint i = low_ + (high_ - low_) / 2;                                                       \
        if (is_before)                                                                             \
          low_ = (i) + 1;                                                                          \
        else                                                                                       \
          high_ = (i);                                                                             \
      }                                                                                            \
    low_;                                                                                          \
  })
/* NOLINTEND(bugprone-macro-parentheses) */
