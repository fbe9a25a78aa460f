/* The grammar of filters. The WeftSyntax owns every value, so an error frees nothing here. */
%require "3.6"
%define api.pure full
%define api.prefix {weft_filter_yy}
%define api.token.prefix {TOKEN_}
%define parse.error custom
%define parse.lac full
%expect 0
%param {void *scanner}
%parse-param {WeftSyntax *syntax}

%code requires {
#include "core/filter/weft-filter-syntax.h"
}

%code {
#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"

#define YYMAXDEPTH (8 * WEFT_MAX_NESTING)
#define COMBINE(result, kind, first, second) \
  if (((result) = weft_syntax_combine (syntax, (kind), (first), (second))) == NULL) YYABORT

int yylex (YYSTYPE *value, void *scanner);
static void yyerror (void *scanner, WeftSyntax *syntax, const char *message);
}

%union {
  WeftLiteral *literal;
  WeftNode *node;
  WeftRelation relation;
}

%token <literal> WORD STRING
%token <relation> RELATION
%token IN
%left OR
%left AND
%precedence NOT
%precedence MASKED
%precedence ')'

%type <literal> value
%type <node> expression name masked subject list outside

%%

filter:
  %empty
| expression                      { syntax->root = $1; }
;

expression:
  expression OR expression        { COMBINE ($$, WEFT_NODE_OR, $1, $3); }
| expression AND expression       { COMBINE ($$, WEFT_NODE_AND, $1, $3); }
| NOT expression                  { COMBINE ($$, WEFT_NODE_NOT, $2, NULL); }
| '(' expression ')'              { $$ = $2; }
| subject RELATION value          { $$ = weft_node_compare ($1, $2, $3); }
| list ')'
| outside ')'
| masked %prec MASKED
| value                           { $$ = weft_syntax_add_node (syntax, WEFT_NODE_SEARCH, NULL);
                                    weft_node_compare ($$, WEFT_EQUAL, $1); }
;

name:
  WORD                            { $$ = weft_syntax_add_node (syntax, WEFT_NODE_TEST, $1); }
;

masked:
  name '&' WORD                   { $$ = $1; $$->mask = $3; }
| '(' masked ')'                  { $$ = $2; }
;

subject: name | masked ;

list:
  subject IN '(' value            { $$ = weft_node_compare ($1, WEFT_EQUAL, $4); }
| list ',' value                  { $$ = weft_node_compare ($1, WEFT_EQUAL, $3); }
;

outside:
  subject NOT IN '(' value        { $$ = weft_node_compare ($1, WEFT_UNEQUAL, $5); }
| outside ',' value               { $$ = weft_node_compare ($1, WEFT_UNEQUAL, $3); }
;

value: WORD | STRING ;

%%

/* Bison calls this only when its stack is full. */
static void
yyerror (void *scanner, WeftSyntax *syntax, const char *message)
{
  weft_syntax_fail (syntax, syntax->token_offset, _ ("The filter is nested more than %d levels deep"),
                    WEFT_MAX_NESTING);
}

static gboolean
expects (const yypcontext_t *context, yysymbol_kind_t symbol)
{
  yysymbol_kind_t expected[YYNTOKENS];
  int count = yypcontext_expected_tokens (context, expected, YYNTOKENS);

  while (count-- > 0)
    if (expected[count] == symbol)
      return TRUE;
  return FALSE;
}

static const char *
describe_expected (const yypcontext_t *context)
{
  if (expects (context, YYSYMBOL_WORD))
    return expects (context, YYSYMBOL_NOT) ? _ ("expected a condition") : _ ("expected a value");
  if (expects (context, YYSYMBOL_YYEOF))
    return _ ("expected an operator such as && or ==; text with spaces goes in quotes");
  if (expects (context, YYTRANSLATE (')')))
    return _ ("expected “)”");
  return _ ("expected a list, as in “tid in (12, 13)”");
}

static int
yyreport_syntax_error (const yypcontext_t *context, void *scanner, WeftSyntax *syntax)
{
  guint offset = syntax->token_offset;
  g_autofree char *token = g_strndup (syntax->text + offset, syntax->next_offset - offset);

  if (*token == '\0')
    weft_syntax_fail (syntax, offset, _ ("The filter ends too soon: %s"), describe_expected (context));
  else
    weft_syntax_fail (syntax, offset, _ ("Unexpected “%s”: %s"), token, describe_expected (context));
  return 0;
}
