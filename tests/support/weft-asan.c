/* GLib leaks the folders' names on purpose when it isolates a test. Telling that leak from one of
 * Weft's takes whole stacks, and GLib has no frame pointers. libtraceevent leaks a word of a
 * description that it cannot parse. */
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

const char *
__asan_default_options (void)
{
  return "fast_unwind_on_malloc=0:malloc_context_size=8:print_suppressions=0";
}

const char *
__lsan_default_suppressions (void)
{
  return "leak:g_set_user_dirs\nleak:libtraceevent.so\n";
}
