/* The second pass: resolves type names and attributes, and so turns specifiers into templates. A
 * template is shared by all uses of its name; it lives in the tree's arena. */
#pragma once

#include "core/formats/ctf/tsdl/weft-tsdl-tree.h"

typedef struct _WeftTsdlMember WeftTsdlMember;

struct _WeftTsdlMember
{
  WeftTsdlMember *next;
  const char *name; /* as written; NULL for padding */
  const char *shown_name;
  guint index;
  WeftTsdlTemplate *type;
};

struct _WeftTsdlTemplate
{
  WeftType layout; /* all that does not depend on the place of use */
  int line;
  guint native_order : 1;
  guint is_character : 1;
  guint is_used : 1;
  const char *clock; /* the name that an integer is mapped to, or NULL */
  WeftTsdlTemplate *element;
  WeftTsdlList members;
  const WeftTsdlTemplate *members_owner; /* of their names: a copy has those of its original */
  const WeftTsdlValue *path;             /* of a length or tag, or NULL */
  /* The struct around the definition in which `path` starts; NULL if the place of use decides. */
  const WeftTsdlTemplate *path_owner;
};

typedef struct
{
  WeftTsdlTree *tree;
  GHashTable *names; /* of types within scopes, and of members within templates */
  GPtrArray *named;  /* the templates that have a name at the top of the file, in order */
  GPtrArray *label_sets;
} WeftTsdlBinder;

void weft_tsdl_binder_init (WeftTsdlBinder *self, WeftTsdlTree *tree);
void weft_tsdl_binder_clear (WeftTsdlBinder *self);
/* Sets the `type` of each scope statement. Gives FALSE after setting the metadata's error. */
gboolean weft_tsdl_binder_run (WeftTsdlBinder *self);
/* By its name as written or, failing that, with one more or one less underscore. */
const WeftTsdlMember *weft_tsdl_binder_find_member (const WeftTsdlBinder *self,
                                                    const WeftTsdlTemplate *type,
                                                    const char *name);

/* Types without members: see weft-tsdl-scalars.c. The caller checks the metadata's error. */

WeftTsdlTemplate *weft_tsdl_template_new (WeftTsdlTree *tree, WeftTypeKind kind, int line);
WeftTsdlTemplate *weft_tsdl_template_copy (WeftTsdlTree *tree, const WeftTsdlTemplate *original);
WeftTsdlTemplate *weft_tsdl_bind_integer (WeftTsdlTree *tree, const WeftTsdlSpecifier *specifier);
WeftTsdlTemplate *weft_tsdl_bind_real (WeftTsdlTree *tree, const WeftTsdlSpecifier *specifier);
WeftTsdlTemplate *weft_tsdl_bind_string (WeftTsdlTree *tree, const WeftTsdlSpecifier *specifier);
/* The caller owns the result's labels. */
WeftTsdlTemplate *weft_tsdl_bind_enum (WeftTsdlTree *tree,
                                       const WeftTsdlSpecifier *specifier,
                                       const WeftTsdlTemplate *container);
WeftTsdlTemplate *weft_tsdl_bind_bit_field (WeftTsdlTree *tree,
                                            const WeftTsdlTemplate *unit,
                                            const WeftTsdlValue *bits);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftTsdlBinder, weft_tsdl_binder_clear)
