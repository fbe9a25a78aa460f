/* The syntax tree of TSDL. Nodes live in the tree's arena, and their strings in the schema. */
#pragma once

#include "core/formats/ctf/weft-ctf-metadata.h"

/* Of nodes whose first member is `next`. */
typedef struct
{
  gpointer first;
  gpointer last;
} WeftTsdlList;

typedef struct _WeftTsdlWord WeftTsdlWord;
typedef struct _WeftTsdlValue WeftTsdlValue;
typedef struct _WeftTsdlEnumerator WeftTsdlEnumerator;
typedef struct _WeftTsdlSpecifier WeftTsdlSpecifier;
typedef struct _WeftTsdlDeclarator WeftTsdlDeclarator;
typedef struct _WeftTsdlStatement WeftTsdlStatement;
typedef struct _WeftTsdlTemplate WeftTsdlTemplate;

typedef enum
{
  WEFT_TSDL_IDENTIFIER,
  WEFT_TSDL_C_TYPE, /* a keyword that may be part of an alias, such as `unsigned` */
  WEFT_TSDL_KEYWORD,
} WeftTsdlWordKind;

struct _WeftTsdlWord
{
  WeftTsdlWord *next;
  const char *text;
  WeftTsdlWordKind kind;
};

typedef enum
{
  WEFT_TSDL_NUMBER,
  WEFT_TSDL_QUOTED,
  WEFT_TSDL_PATH,
} WeftTsdlValueKind;

struct _WeftTsdlValue
{
  WeftTsdlValue *next;
  guint8 kind; /* WeftTsdlValueKind */
  guint8 negative;
  int line;
  union
  {
    guint64 magnitude;
    WeftTsdlWord *path;
  };
  const char *text; /* of a string, or a path with its dots */
};

struct _WeftTsdlEnumerator
{
  WeftTsdlEnumerator *next;
  const char *label;
  int line;
  WeftTsdlValue *low; /* each may be NULL */
  WeftTsdlValue *high;
};

typedef enum
{
  WEFT_TSDL_WORD,
  WEFT_TSDL_TYPEDEF,
  WEFT_TSDL_INTEGER,
  WEFT_TSDL_REAL,
  WEFT_TSDL_STRING,
  WEFT_TSDL_STRUCT,
  WEFT_TSDL_VARIANT,
  WEFT_TSDL_ENUM,
} WeftTsdlSpecifierKind;

struct _WeftTsdlSpecifier
{
  WeftTsdlSpecifier *next;
  guint8 kind; /* WeftTsdlSpecifierKind */
  guint8 has_body;
  int line;
  WeftTsdlWord *name;           /* or NULL */
  gpointer body;                /* statements; an enum's enumerators */
  WeftTsdlValue *argument;      /* a struct's alignment or a variant's tag; or NULL */
  WeftTsdlSpecifier *container; /* of an enum, or NULL */
};

/* Only type names tell where the specifiers of `a b c;` end. So the first declarator may lack its
 * name, which is then the last of the specifiers. */
struct _WeftTsdlDeclarator
{
  WeftTsdlDeclarator *next;
  WeftTsdlWord *name;
  WeftTsdlWord *stars;
  WeftTsdlList lengths; /* values, the outermost array's last */
  WeftTsdlValue *bits;  /* of a C bit-field */
};

typedef enum
{
  WEFT_TSDL_BLOCK,       /* name { body } */
  WEFT_TSDL_ATTRIBUTE,   /* name = value */
  WEFT_TSDL_SCOPE,       /* name := specifiers */
  WEFT_TSDL_DECLARATION, /* specifiers declarators */
  WEFT_TSDL_ALIAS,       /* typealias specifiers declarators := alias */
} WeftTsdlStatementKind;

struct _WeftTsdlStatement
{
  WeftTsdlStatement *next;
  WeftTsdlStatementKind kind;
  int line;
  const char *name;
  WeftTsdlSpecifier *specifiers;
  WeftTsdlDeclarator *declarators;
  union
  {
    WeftTsdlStatement *body;
    WeftTsdlValue *value;
    WeftTsdlWord *alias;
    WeftTsdlTemplate *type; /* of a scope, once it is bound */
  };
};

typedef struct
{
  WeftCtfMetadata *metadata;
  WeftSchema *schema;
  WeftTsdlList statements;
  int cut_line; /* where the text ends within a declaration, or 0 */

  /* Private. */
  GPtrArray *chunks;
  gsize chunk_used;
  GString *scratch;
} WeftTsdlTree;

void weft_tsdl_tree_init (WeftTsdlTree *self, WeftCtfMetadata *metadata, WeftSchema *schema);
void weft_tsdl_tree_clear (WeftTsdlTree *self);
/* Gives FALSE after setting the metadata's error. */
gboolean weft_tsdl_tree_parse (WeftTsdlTree *self);

/* Copies a small node into the arena. */
gpointer weft_tsdl_tree_copy (WeftTsdlTree *self, gconstpointer node, gsize size);
#define WEFT_TSDL_NEW(tree, Type, ...)                                                             \
  ((Type *) weft_tsdl_tree_copy ((tree), &(Type){ __VA_ARGS__ }, sizeof (Type)))

WeftTsdlList weft_tsdl_list_append (WeftTsdlList list, gpointer node);
WeftTsdlList weft_tsdl_list_prepend (WeftTsdlList list, gpointer node);
const char *weft_tsdl_tree_join (WeftTsdlTree *self, const WeftTsdlWord *words, char separator);
/* What stands between quotes, with its escapes replaced. */
const char *weft_tsdl_tree_unescape (WeftTsdlTree *self, const char *text, gsize length);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftTsdlTree, weft_tsdl_tree_clear)
