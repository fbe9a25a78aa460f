/* Lists what a user can do in a window, by reading its buttons, menus and keys. */
#pragma once

#include <gtk/gtk.h>

typedef struct
{
  char *title; /* translated */
  char *key;   /* for people; or NULL */
  GtkWidget *owner;
  char *action;
  GVariant *target; /* or NULL */
} WeftOffer;

/* WeftOffer, by title: the enabled actions of the buttons and menus in sight, and of `more`. */
GPtrArray *weft_offers_list (GtkWidget *window, GMenuModel *more);
void weft_offer_activate (const WeftOffer *self);
