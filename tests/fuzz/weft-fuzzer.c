/* libFuzzer's way into the target that WEFT_FUZZ_TARGET names; see the script `run`. */
#include <stdint.h>

#include "weft-fuzz.h"

int LLVMFuzzerTestOneInput (const uint8_t *bytes, size_t length);

int
LLVMFuzzerTestOneInput (const uint8_t *bytes, size_t length)
{
  static const WeftFuzzTarget *target;

  if (target == NULL)
    {
      for (target = weft_fuzz_targets; g_strcmp0 (target->name, g_getenv ("WEFT_FUZZ_TARGET")) != 0;
           target++)
        g_assert_nonnull (target->name);
      g_assert_nonnull (target->name);
      g_log_set_always_fatal (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    }
  target->run (bytes, length);
  return 0;
}
