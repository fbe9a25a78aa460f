#include "core/formats/open/weft-foreign.h"

/* Protocol Buffers' tag of field 1, with a length. */
#define PACKET_TAG 0x0a
#define MIN_PACKETS 3

/* Perfetto has no magic: a trace is that one field over and over. Its tag is also a line feed, but
 * text lacks the small numbers that packets are full of. */
static gboolean
is_perfetto (const guint8 *head, gsize length)
{
  gboolean is_binary = FALSE;
  guint n_packets = 0;
  gsize at = 0;

  for (gsize i = 0; i < length; i++)
    is_binary |= head[i] < '\t';
  for (; at < length && head[at] == PACKET_TAG; n_packets++)
    {
      gsize size = 0;

      for (guint shift = 0; ++at < length && shift < 28; shift += 7)
        {
          size |= (gsize) (head[at] & 0x7f) << shift;
          if (head[at] < 0x80)
            break;
        }
      at += size + 1;
    }
  return is_binary && (at == length || (at > length && n_packets >= MIN_PACKETS));
}

static gboolean
is_chrome (const char *head)
{
  head += strspn (head, "\xef\xbb\xbf \t\r\n");
  return (*head == '{' || *head == '[')
         && (strstr (head, "\"traceEvents\"") != NULL
             || (strstr (head, "\"ph\"") != NULL && strstr (head, "\"pid\"") != NULL));
}

const char *
weft_foreign_recognize (const char *head, gsize length)
{
  if (is_perfetto ((const guint8 *) head, length))
    return "Perfetto";
  return is_chrome (head) ? "Chrome" : NULL;
}
