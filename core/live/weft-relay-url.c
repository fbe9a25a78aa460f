#include "core/live/weft-relay.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-text.h"

#define IPV6_SCHEME "net6://"

gboolean
weft_live_is_url (const char *path)
{
  return g_str_has_prefix (path, "net://") || g_str_has_prefix (path, "net4://")
         || g_str_has_prefix (path, IPV6_SCHEME);
}

gboolean
weft_relay_url_parse (WeftRelayUrl *self, const char *text, GError **error)
{
  g_autofree char *rest =
      g_strstrip (g_strdup (weft_live_is_url (text) ? strstr (text, "://") + 3 : text));
  g_autofree char *shown = weft_text_line (text, -1);
  g_autoptr (GSocketConnectable) address = NULL;
  g_auto (GStrv) parts = NULL;
  guint n_parts;

  if (g_str_has_suffix (rest, "/"))
    rest[strlen (rest) - 1] = '\0';
  parts = g_strsplit (rest, "/", 4);
  n_parts = g_strv_length (parts);
  if (n_parts > 0 && *parts[0] != '\0' && *parts[0] != ':')
    address = g_network_address_parse (parts[0], 1, NULL);
  if (address == NULL || (n_parts > 1 && (n_parts < 4 || !g_str_equal (parts[1], "host"))))
    {
      g_set_error (
          error, WEFT_ERROR, WEFT_ERROR_USAGE,
          _ ("“%s” is not a relay’s address; write it like net://HOST[:PORT]/host/TARGET/SESSION"),
          shown);
      return FALSE;
    }

  self->relay = weft_text_valid (parts[0], -1);
  self->family =
      g_str_has_prefix (text, IPV6_SCHEME) ? G_SOCKET_FAMILY_IPV6 : G_SOCKET_FAMILY_INVALID;
  self->target = n_parts > 1 ? weft_text_valid (parts[2], -1) : NULL;
  self->session = n_parts > 1 ? weft_text_valid (parts[3], -1) : NULL;
  return TRUE;
}

void
weft_relay_url_clear (WeftRelayUrl *self)
{
  g_clear_pointer (&self->relay, g_free);
  g_clear_pointer (&self->target, g_free);
  g_clear_pointer (&self->session, g_free);
}

char *
weft_relay_url_for_session (const WeftRelayUrl *self, const char *target, const char *session)
{
  return g_strdup_printf ("%s%s/host/%s/%s",
                          self->family == G_SOCKET_FAMILY_IPV6 ? IPV6_SCHEME : "net://",
                          self->relay, target, session);
}

gboolean
weft_live_url_has_session (const char *url)
{
  g_auto (WeftRelayUrl) parsed = { 0 };

  return weft_relay_url_parse (&parsed, url, NULL) && parsed.session != NULL;
}
