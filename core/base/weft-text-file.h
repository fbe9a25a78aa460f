/* Reads text as any editor or system saved it. Any thread may call these functions. */
#pragma once

#include <glib.h>

/* Gives valid UTF-8 without a byte order mark, in which lines end with a line feed. Takes UTF-8,
 * UTF-16, UTF-32 and Windows-1252. Zero bytes stay. */
GString *weft_text_decode (const void *bytes, gsize length);
/* The same, and far quicker, where the encoding is known. */
GString *weft_text_convert (const void *bytes, gsize length, const char *charset);

/* The decoded content of a regular file of at most WEFT_MAX_METADATA_BYTES. A missing one gives
 * WEFT_ERROR_NOT_FOUND. `name` is for the message. */
GString *weft_text_file_read (const char *path, const char *name, GError **error);

/* Undoes what a word processor or a web page did to code in valid UTF-8: its quotes and spaces
 * become those of ASCII, one character for one. Text in straight quotes keeps its curly ones. */
char *weft_text_straighten (const char *text);
