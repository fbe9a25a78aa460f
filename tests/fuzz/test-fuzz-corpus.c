/* Replays each target's seeds, and every input that once made it fail. */
#include "core/base/weft-cache-dir.h"
#include "weft-fuzz.h"

static void
test_target (gconstpointer data)
{
  const WeftFuzzTarget *target = data;
  g_autofree char *folder = g_test_build_filename (G_TEST_DIST, "corpus", target->name, NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint n_inputs = 0;
  const char *name;

  g_assert_nonnull (dir);
  for (; (name = g_dir_read_name (dir)) != NULL; n_inputs++)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autofree char *bytes = NULL;
      gsize length;

      g_test_message ("%s", name);
      g_assert_true (g_file_get_contents (path, &bytes, &length, NULL));
      target->run ((const guint8 *) bytes, length);
    }
  g_assert_cmpuint (n_inputs, >, 0);
}

int
main (int argc, char **argv)
{
  g_autofree char *scratch = g_dir_make_tmp ("weft-fuzz-XXXXXX", NULL);
  int status;

  /* One folder for all, since the targets share a trace. */
  g_setenv ("XDG_CACHE_HOME", scratch, TRUE);
  g_setenv ("XDG_DATA_HOME", scratch, TRUE);
  g_setenv ("XDG_STATE_HOME", scratch, TRUE);
  g_test_init (&argc, &argv, NULL);
  for (const WeftFuzzTarget *target = weft_fuzz_targets; target->name != NULL; target++)
    {
      g_autofree char *path = g_strconcat ("/fuzz-corpus/", target->name, NULL);

      g_test_add_data_func (path, target, test_target);
    }
  status = g_test_run ();
  weft_remove_tree (scratch);
  return status;
}
