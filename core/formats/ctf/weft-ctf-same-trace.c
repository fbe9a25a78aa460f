/* Compares two schemas type by type. A later part of a trace may declare more than an earlier
 * one, but nothing else may differ. */
#include "core/formats/ctf/weft-ctf-same-trace.h"

#include <string.h>

static gboolean
types_match (const WeftType *a, const WeftType *b)
{
  if (a == NULL || b == NULL)
    return a == b;
  if (a->kind != b->kind || a->roles != b->roles || a->align != b->align || a->bits != b->bits
      || a->is_signed != b->is_signed || a->big_endian != b->big_endian || a->length != b->length
      || weft_type_n_members (a) != weft_type_n_members (b))
    return FALSE;

  for (guint i = 0; i < weft_type_n_members (a); i++)
    if (g_strcmp0 (weft_type_member (a, i)->name, weft_type_member (b, i)->name) != 0
        || !types_match (weft_type_member (a, i)->type, weft_type_member (b, i)->type))
      return FALSE;
  return types_match (a->element, b->element);
}

static gboolean
clocks_match (const WeftClock *a, const WeftClock *b)
{
  if (a == NULL || b == NULL)
    return a == b;
  return a->frequency == b->frequency && a->offset_seconds == b->offset_seconds
         && a->offset_cycles == b->offset_cycles && g_strcmp0 (a->identity, b->identity) == 0;
}

static gboolean
environments_match (const GArray *a, const GArray *b)
{
  for (guint i = 0; i < MIN (a->len, b->len); i++)
    if (strcmp (g_array_index (a, WeftEnvEntry, i).key, g_array_index (b, WeftEnvEntry, i).key) != 0
        || strcmp (g_array_index (a, WeftEnvEntry, i).value,
                   g_array_index (b, WeftEnvEntry, i).value)
               != 0)
      return FALSE;
  return a->len == b->len;
}

static gboolean
class_extends (const WeftStreamClass *later, const WeftStreamClass *earlier)
{
  if (later == NULL || !clocks_match (later->clock, earlier->clock)
      || !types_match (later->packet_context, earlier->packet_context)
      || !types_match (later->event_header, earlier->event_header)
      || !types_match (later->event_context, earlier->event_context))
    return FALSE;

  for (guint i = 0; i < earlier->event_classes->len; i++)
    {
      const WeftEventClass *event = g_ptr_array_index (earlier->event_classes, i);
      const WeftEventClass *twin = weft_stream_class_find_event (later, event->id);

      if (twin == NULL || strcmp (twin->name, event->name) != 0
          || !types_match (twin->context, event->context)
          || !types_match (twin->payload, event->payload))
        return FALSE;
    }
  return TRUE;
}

gboolean
weft_ctf_schema_extends (const WeftSchema *later, const WeftSchema *earlier)
{
  if (!later->has_uuid || !earlier->has_uuid
      || memcmp (later->uuid, earlier->uuid, sizeof later->uuid) != 0)
    return FALSE;
  if (later == earlier)
    return TRUE;
  if (!environments_match (later->env, earlier->env)
      || !types_match (later->packet_header, earlier->packet_header))
    return FALSE;

  for (guint i = 0; i < earlier->stream_classes->len; i++)
    {
      const WeftStreamClass *class = g_ptr_array_index (earlier->stream_classes, i);

      /* Metadata that has no stream yet implies an empty one. */
      if ((class->event_classes->len > 0 || class->packet_context != NULL)
          && !class_extends (weft_schema_find_stream_class (later, class->id), class))
        return FALSE;
    }
  return later->stream_classes->len >= earlier->stream_classes->len;
}
