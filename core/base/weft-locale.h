/* Sets up the user's language. */
#pragma once

/* For the start of main(). A program that runs from the build folder uses the translations there.
 */
void weft_locale_init (void);
