/* The grammar of TSDL. It knows no type names: see WeftTsdlDeclarator. */
%define api.prefix {weft_tsdl_}
%define api.pure full
%define api.token.prefix {TOKEN_}
%define api.location.type {int}
%define parse.error custom
%locations
%param {WeftTsdlScanner *scanner}
/* After `enum name`, a colon starts the container and not a bit-field. */
%expect 1

%code requires {
#include "core/formats/ctf/tsdl/weft-tsdl-scanner.h"
}

%union {
  gpointer node;
  WeftTsdlList list;
  WeftTsdlWord *word;
  WeftTsdlValue *value;
  WeftTsdlSpecifier *specifier;
  WeftTsdlDeclarator *declarator;
}

%code {
#include <glib/gi18n-lib.h>

#define YYLLOC_DEFAULT(line, lines, n) ((line) = YYRHSLOC (lines, (n) > 0))
#define NEW(Type, ...) WEFT_TSDL_NEW (scanner->tree, WeftTsdl##Type, __VA_ARGS__)
#define SPECIFIER(what, at, ...) NEW (Specifier, .kind = WEFT_TSDL_##what, .line = at, __VA_ARGS__)
#define STATEMENT(what, at, ...) NEW (Statement, .kind = WEFT_TSDL_##what, .line = at, __VA_ARGS__)
#define JOIN(words) weft_tsdl_tree_join (scanner->tree, (words).first, '.')
#define EMPTY ((WeftTsdlList){ NULL, NULL })
#define APPEND weft_tsdl_list_append

static int
yylex (YYSTYPE *value, int *line, WeftTsdlScanner *scanner)
{
  WeftTsdlToken token = weft_tsdl_scanner_next (scanner);

  value->node = token.node;
  *line = token.line;
  return token.type;
}

/* Only called when the stack is full. */
static void
yyerror (const int *line, WeftTsdlScanner *scanner, const char *message)
{
  weft_ctf_fail_nesting (scanner->tree->metadata, *line);
}

/* The arrays after a declarator lie within its own. */
static WeftTsdlDeclarator *
add_lengths (WeftTsdlDeclarator *declarator, WeftTsdlList inner)
{
  if (declarator->lengths.first == NULL)
    declarator->lengths = inner;
  else if (inner.first != NULL)
    declarator->lengths.first = APPEND (inner, declarator->lengths.first).first;
  return declarator;
}
}

%token <word> WORD "name" ALIGN "align" CONST "const" ENUM "enum" INTEGER "integer"
%token <word> REAL "floating_point" STRING "string" STRUCT "struct" TYPEALIAS "typealias"
%token <word> TYPEDEF "typedef" VARIANT "variant" '*'
%token <value> NUMBER "number" QUOTED "quoted text"
%token IS ":=" ELLIPSIS "..." UNFINISHED

%type <node> top entry attribute declaration enumerator
%type <list> entries attributes members path specifiers words declarators lengths stars
%type <list> enumerators alias some_stars
%type <word> name alias_word
%type <value> value label tag alignment bits
%type <specifier> specifier word integer container
%type <declarator> first_declarator declarator direct_declarator

%%

file
  : %empty
  | file ';'
  | file top ';' { scanner->tree->statements = APPEND (scanner->tree->statements, $2); }
  ;

top
  : WORD '{' entries '}' { $$ = STATEMENT (BLOCK, @1, .name = $1->text, .body = $3.first); }
  | declaration
  ;

entries
  : %empty { $$ = EMPTY; }
  | entries entry ';' { $$ = APPEND ($1, $2); }
  ;

entry
  : attribute
  | path ":=" specifiers { $$ = STATEMENT (SCOPE, @1, .name = JOIN ($1), .specifiers = $3.first); }
  | declaration
  ;

attributes
  : %empty { $$ = EMPTY; }
  | attributes attribute ';' { $$ = APPEND ($1, $2); }
  ;

attribute
  : path '=' value { $$ = STATEMENT (ATTRIBUTE, @1, .name = JOIN ($1), .value = $3); }
  ;

path
  : WORD { $$ = APPEND (EMPTY, $1); }
  | path '.' WORD { $$ = APPEND ($1, $3); }
  ;

value
  : NUMBER
  | '+' NUMBER { $$ = $2; }
  | '-' NUMBER { $$ = $2; $$->negative = $$->magnitude != 0; }
  | QUOTED
  | path
    { $$ = NEW (Value, .kind = WEFT_TSDL_PATH, .line = @1, .path = $1.first, .text = JOIN ($1)); }
  | '(' value ')' { $$ = $2; }
  ;

declaration
  : specifiers declarators
    { $$ = STATEMENT (DECLARATION, @1, .specifiers = $1.first, .declarators = $2.first); }
  | "typealias" specifiers stars lengths ":=" alias stars
    {
      if ($7.first != NULL)
        APPEND ($6, $7.first);
      $$ = STATEMENT (ALIAS, @1, .specifiers = $2.first, .alias = $6.first,
                      .declarators = NEW (Declarator, .stars = $3.first, .lengths = $4));
    }
  ;

alias
  : alias_word { $$ = APPEND (EMPTY, $1); }
  | alias alias_word { $$ = APPEND ($1, $2); }
  ;

alias_word: WORD | "const" | "struct" | "enum" | "variant" ;

specifiers
  : specifier { $$ = APPEND (EMPTY, $1); }
  | specifiers specifier { $$ = APPEND ($1, $2); }
  ;

specifier
  : word
  | integer
  | "typedef" { $$ = SPECIFIER (TYPEDEF, @1); }
  | "floating_point" '{' attributes '}' { $$ = SPECIFIER (REAL, @1, .body = $3.first); }
  | "string" '{' attributes '}' { $$ = SPECIFIER (STRING, @1, .body = $3.first); }
  | "struct" WORD alignment { $$ = SPECIFIER (STRUCT, @1, .name = $2, .argument = $3); }
  | "struct" name '{' members '}' alignment
    { $$ = SPECIFIER (STRUCT, @1, .name = $2, .has_body = TRUE, .body = $4.first, .argument = $6); }
  | "variant" WORD tag { $$ = SPECIFIER (VARIANT, @1, .name = $2, .argument = $3); }
  | "variant" WORD tag '{' members '}'
    {
      $$ = SPECIFIER (VARIANT, @1, .name = $2, .argument = $3, .has_body = TRUE, .body = $5.first);
    }
  | "variant" tag '{' members '}'
    { $$ = SPECIFIER (VARIANT, @1, .argument = $2, .has_body = TRUE, .body = $4.first); }
  | "enum" WORD { $$ = SPECIFIER (ENUM, @1, .name = $2); }
  | "enum" container '{' enumerators last_comma '}'
    { $$ = SPECIFIER (ENUM, @1, .container = $2, .has_body = TRUE, .body = $4.first); }
  | "enum" WORD container '{' enumerators last_comma '}'
    { $$ = SPECIFIER (ENUM, @1, .name = $2, .container = $3, .has_body = TRUE, .body = $5.first); }
  ;

word
  : WORD { $$ = SPECIFIER (WORD, @1, .name = $1); }
  | "const" { $$ = SPECIFIER (WORD, @1, .name = $1); }
  ;

words
  : word { $$ = APPEND (EMPTY, $1); }
  | words word { $$ = APPEND ($1, $2); }
  ;

integer: "integer" '{' attributes '}' { $$ = SPECIFIER (INTEGER, @1, .body = $3.first); } ;
name: %empty { $$ = NULL; } | WORD ;
alignment: %empty { $$ = NULL; } | "align" '(' value ')' { $$ = $3; } ;
tag: %empty { $$ = NULL; } | '<' value '>' { $$ = $2; } ;
container: %empty { $$ = NULL; } | ':' words { $$ = $2.first; } | ':' integer { $$ = $2; } ;
last_comma: %empty | ',' ;

members
  : %empty { $$ = EMPTY; }
  | members declaration ';' { $$ = APPEND ($1, $2); }
  ;

enumerators
  : enumerator { $$ = APPEND (EMPTY, $1); }
  | enumerators ',' enumerator { $$ = APPEND ($1, $3); }
  ;

enumerator
  : label { $$ = NEW (Enumerator, .label = $1->text, .line = @1); }
  | label '=' value { $$ = NEW (Enumerator, .label = $1->text, .line = @1, .low = $3); }
  | label '=' value "..." value
    { $$ = NEW (Enumerator, .label = $1->text, .line = @1, .low = $3, .high = $5); }
  ;

label: QUOTED | WORD { $$ = NEW (Value, .text = $1->text); } ;

declarators
  : first_declarator bits { $1->bits = $2; $$ = APPEND (EMPTY, $1); }
  | declarators ',' declarator bits { $3->bits = $4; $$ = APPEND ($1, $3); }
  | declarators ',' ':' value { $$ = APPEND ($1, NEW (Declarator, .bits = $4)); }
  ;

first_declarator
  : lengths { $$ = NEW (Declarator, .lengths = $1); }
  | '(' declarator ')' lengths { $$ = add_lengths ($2, $4); }
  | some_stars direct_declarator { $$ = $2; $$->stars = $1.first; }
  ;

declarator
  : stars direct_declarator { $$ = $2; $$->stars = $1.first != NULL ? $1.first : $2->stars; }
  ;

direct_declarator
  : WORD lengths { $$ = NEW (Declarator, .name = $1, .lengths = $2); }
  | '(' declarator ')' lengths { $$ = add_lengths ($2, $4); }
  ;

stars
  : %empty { $$ = EMPTY; }
  | some_stars
  ;

some_stars
  : '*' { $$ = APPEND (EMPTY, $1); }
  | some_stars '*' { $$ = APPEND ($1, $2); }
  | some_stars "const" { $$ = APPEND ($1, $2); }
  ;

lengths
  : %empty { $$ = EMPTY; }
  | lengths '[' value ']' { $$ = weft_tsdl_list_prepend ($1, $3); }
  ;

bits: %empty { $$ = NULL; } | ':' value { $$ = $2; } ;

%%

static char *
describe_symbol (yysymbol_kind_t symbol)
{
  const char *name = yysymbol_name (symbol);

  if (symbol == YYSYMBOL_WORD)
    return g_strdup (_ ("a name"));
  if (symbol == YYSYMBOL_NUMBER)
    return g_strdup (_ ("a number"));
  if (symbol == YYSYMBOL_QUOTED)
    return g_strdup (_ ("a string"));
  return name[0] == '\'' ? g_strdup_printf (_ ("“%.1s”"), name + 1)
                         : g_strdup_printf (_ ("“%s”"), name);
}

static int
yyreport_syntax_error (const yypcontext_t *context, WeftTsdlScanner *scanner)
{
  WeftCtfMetadata *metadata = scanner->tree->metadata;
  yysymbol_kind_t token = yypcontext_token (context), expected;
  int line = *yypcontext_location (context);
  g_autofree char *found = describe_symbol (token);
  g_autofree char *wanted = NULL;

  /* A cut can leave half a token, such as the colon of `:=`. */
  if (token == YYSYMBOL_YYEOF || token == YYSYMBOL_UNFINISHED
      || (scanner->ahead.type == 0 && scanner->previous_type != ';'))
    scanner->tree->cut_line = line;
  else if (yypcontext_expected_tokens (context, &expected, 1) == 1)
    weft_ctf_fail (metadata, line, _ ("syntax error: %s stands where %s belongs"), found,
                   wanted = describe_symbol (expected));
  else
    weft_ctf_fail (metadata, line, _ ("syntax error: %s is not expected here"), found);
  return 0;
}

gboolean
weft_tsdl_tree_parse (WeftTsdlTree *self)
{
  g_auto (WeftTsdlScanner) scanner;

  weft_tsdl_scanner_init (&scanner, self);
  yyparse (&scanner);
  return self->metadata->error == NULL;
}
