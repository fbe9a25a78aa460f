/* For suggesting what the user meant. Any thread may call this. */
#pragma once

#include <glib.h>

/* The letters to add, drop, change or swap, whatever their case. Only a text's start counts. */
guint weft_edit_distance (const char *a, const char *b);
