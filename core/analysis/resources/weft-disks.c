#include "core/analysis/resources/weft-disks.h"

#define MINOR_BITS 20
/* LTTng has flags where the kernel has letters. */
#define RWBS_WRITE 1
#define RWBS_DISCARD 2
#define RWBS_READ 4

char *
weft_disk_format_number (guint32 device)
{
  return g_strdup_printf ("%u:%u", device >> MINOR_BITS, device & ((1U << MINOR_BITS) - 1));
}

char
weft_disk_read_operation (const WeftEvent *event, const WeftField *rwbs)
{
  gsize length;
  const char *text = weft_event_read_text (event, rwbs, &length);
  gint64 flags = text == NULL ? weft_event_read_integer (event, rwbs) : 0;

  /* An F comes before the operation if a flush precedes that. */
  if (text != NULL && length > 0)
    return text[length > 1 && text[0] == 'F'];
  return (char) (flags & RWBS_WRITE     ? 'W'
                 : flags & RWBS_READ    ? 'R'
                 : flags & RWBS_DISCARD ? 'D'
                                        : 0);
}
