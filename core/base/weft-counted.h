/* Defines prefix_ref() and prefix_unref() for a struct that comes from g_atomic_rc_box_new0(). */
#pragma once

#include <glib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them. */
#define WEFT_DEFINE_COUNTED(Type, prefix, clear)                                                   \
  Type *prefix##_ref (Type *self) { return g_atomic_rc_box_acquire (self); }                       \
  void prefix##_unref (Type *self) { g_atomic_rc_box_release_full (self, clear); }
/* NOLINTEND(bugprone-macro-parentheses) */
