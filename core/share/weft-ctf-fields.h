/* Fields of any schema, as CTF 1.8 can hold them: little-endian, in whole bytes. Private to cuts.
 *
 * What CTF 1.8 or its readers lack becomes the nearest thing: a blob or a wide integer its text, a
 * boolean an enumeration. A length or a selector that cannot be referred to gets a field of its
 * own.
 */
#pragma once

#include "core/decode/weft-value.h"

typedef struct _WeftCtfFields WeftCtfFields;

WeftCtfFields *weft_ctf_fields_new (void);
void weft_ctf_fields_free (WeftCtfFields *self);

/* Appends the declarations of a struct's members; `type` may be NULL. `taken` (or NULL) are names
 * that they must not have. A type must be declared before its values are encoded, and once more
 * afterwards: the labels of a bit map are those of the values that it has had. For one thread. */
void weft_ctf_fields_declare (WeftCtfFields *self,
                              GString *out,
                              const WeftType *type,
                              const char *const *taken);
/* Appends the members of a struct, which start at `first`, and returns the value after them.
 * Several threads may call it at once. */
const WeftValue *weft_ctf_fields_encode (WeftCtfFields *self,
                                         GString *out,
                                         const WeftType *type,
                                         const WeftValue *first);

/* Whether a length or a selector is needed anywhere within `type`, which may be NULL. */
gboolean weft_ctf_type_has_references (const WeftType *type);

void weft_ctf_put_number (GString *out, guint64 number, guint n_bytes);
/* `text` as a literal, and as an identifier, of the metadata. */
void weft_ctf_put_quoted (GString *out, const char *text);
char *weft_ctf_make_identifier (const char *text);
