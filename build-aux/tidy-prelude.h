/* Lint has clang-tidy read this before each file. Its checks walk every function of every header,
 * although only findings in Weft's files count. GLib and GTK define five functions for the
 * g_autoptr() of each of their types, which took a third of its time. */

#pragma once

#define __GLIB_H_INSIDE__
#include <glib/gmacros.h>
#undef __GLIB_H_INSIDE__

#undef _GLIB_DEFINE_AUTOPTR_CHAINUP
#undef G_DEFINE_AUTOPTR_CLEANUP_FUNC
#undef g_autoptr
#undef g_autolist
#undef g_autoslist
#undef g_autoqueue

/* Variables keep their types, and a type's free function stays in use. */
#define _GLIB_DEFINE_AUTOPTR_CHAINUP(Type, Parent)
#define G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, func) static G_GNUC_UNUSED void *Type##_cleanup = func;
#define g_autoptr(Type) g_autofree __typeof__ (Type *)
#define g_autolist(Type) g_autoptr (GList)
#define g_autoslist(Type) g_autoptr (GSList)
#define g_autoqueue(Type) g_autoptr (GQueue)

/* Spares the hundreds of inline functions of the compiler's vector headers. */
#define GRAPHENE_SIMD_BENCHMARK
#define GRAPHENE_HAS_SCALAR 1
