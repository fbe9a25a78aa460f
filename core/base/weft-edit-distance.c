#include "core/base/weft-edit-distance.h"

#include <string.h>

#define MAX_BYTES 128

/* Insertions, deletions and changes, whatever the letter case; two swapped letters count once. */
guint
weft_edit_distance (const char *a, const char *b)
{
  guint rows[3][MAX_BYTES + 1];
  guint a_length = strnlen (a, MAX_BYTES), b_length = strnlen (b, MAX_BYTES);

  for (guint i = 0; i <= a_length; i++)
    {
      guint *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

      for (guint j = 0; j <= b_length; j++)
        {
          row[j] = i + j;
          if (i > 0 && j > 0)
            row[j] =
                MIN (MIN (above[j], row[j - 1]) + 1,
                     above[j - 1] + (g_ascii_tolower (a[i - 1]) != g_ascii_tolower (b[j - 1])));
          if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
            row[j] = MIN (row[j], two_above[j - 2] + 1);
        }
    }
  return rows[a_length % 3][b_length];
}
