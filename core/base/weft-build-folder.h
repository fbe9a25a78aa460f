/* Lets the program run where it was built, without being installed. */
#pragma once

#include <glib.h>

/* The path of `name` in the build folder that holds the running program; NULL if there is none. */
char *weft_build_folder_find (const char *name);
