/* The grammar of rules. The WeftRules own every value, so an error frees nothing here. */
%require "3.6"
%define api.pure full
%define api.prefix {weft_rules_yy}
%define api.token.prefix {TOKEN_}
%define parse.error custom
%define parse.lac full
%expect 0
%param {void *scanner}
%parse-param {WeftRulesParser *parser}

%code requires {
#include "core/rules/weft-rules-syntax.h"
}

%code {
#include <glib/gi18n-lib.h>

#include "core/base/weft-text.h"

#define CHECK(done) if (!(done)) YYABORT
#define TERM(result, ...) \
  CHECK ((result) = weft_rules_parser_add_term (parser, (WeftTerm){ __VA_ARGS__ }))

int yylex (YYSTYPE *value, void *scanner);
char *weft_rules_yyget_text (void *scanner);
static void yyerror (void *scanner, WeftRulesParser *parser, const char *message);
}

%union {
  const char *text;
  gint64 number;
  double real;
  WeftSpanPart part;
  WeftTerm *term;
}

%token ON SPAN COUNTER IF AND NONE EQUAL UNEQUAL NEWLINE
%token <text> NAME STRING TEXT
%token <number> NUMBER
%token <real> REAL
%token <part> PART
%type <term> guard condition comparison sum value path step

%%

file: %empty | file statement NEWLINE | file NEWLINE ;

statement
  : ON NAME guard ':' path '=' sum
    { CHECK (weft_rules_parser_add_rule (parser, (WeftRule){ parser->line, $2, $3, $5, $7 })); }
  | SPAN NAME colon { CHECK (weft_rules_parser_begin_span (parser, $2)); }
  | COUNTER TEXT { weft_rules_parser_add_counter (parser, $2); }
  | PART TEXT { CHECK (weft_rules_parser_set_part (parser, $1, $2)); }
  ;

colon: %empty | ':' ;

guard: %empty { $$ = NULL; } | IF condition { $$ = $2; } ;

condition
  : comparison
  | condition AND comparison { TERM ($$, WEFT_TERM_AND, .left = $1, .right = $3); }
  ;

comparison
  : sum EQUAL sum { TERM ($$, WEFT_TERM_EQUAL, .left = $1, .right = $3); }
  | sum UNEQUAL sum { TERM ($$, WEFT_TERM_UNEQUAL, .left = $1, .right = $3); }
  ;

sum
  : value
  | sum '+' value { TERM ($$, WEFT_TERM_ADD, .left = $1, .right = $3); }
  | sum '-' value { TERM ($$, WEFT_TERM_SUBTRACT, .left = $1, .right = $3); }
  ;

value
  : NUMBER { TERM ($$, .constant = weft_datum_from_number ($1)); }
  | '-' NUMBER { TERM ($$, .constant = weft_datum_from_number ((gint64) -(guint64) $2)); }
  | REAL { TERM ($$, .constant = weft_datum_from_real ($1)); }
  | '-' REAL { TERM ($$, .constant = weft_datum_from_real (-$2)); }
  | STRING { TERM ($$, .constant = { WEFT_DATUM_TEXT, 0, $1, strlen ($1) }); }
  | NONE { TERM ($$, WEFT_TERM_CONSTANT); }
  | path { CHECK ($$ = weft_rules_parser_read_path (parser, $1)); }
  ;

path: step | step '/' path { $$ = $1; $$->right = $3; } ;

step
  : NAME { TERM ($$, WEFT_TERM_PATH, $1); }
  | NAME '[' sum ']' { TERM ($$, WEFT_TERM_PATH, $1, .left = $3); }
  ;

%%

/* The most telling of the tokens that could have come. */
static const char *
describe_expected (const yypcontext_t *context)
{
  static const struct
  {
    yysymbol_kind_t symbol;
    const char *words;
  } telling[] = {
    { YYSYMBOL_ON, N_("“on”, “span”, “counter:”, “begin:”, “end:”, “key:”, “end-key:” or “label:”") },
    { YYSYMBOL_NUMBER, N_("a value") },
    { YYSYMBOL_NAME, N_("a name") },
    { YYSYMBOL_TEXT, N_("a filter or a field") },
    { YYSYMBOL_EQUAL, N_("“==” or “!=”") },
    { YYSYMBOL_NEWLINE, N_("the end of the line") },
  };
  yysymbol_kind_t symbols[YYNTOKENS];
  int n_symbols = yypcontext_expected_tokens (context, symbols, YYNTOKENS);

  for (guint i = 0; i < G_N_ELEMENTS (telling); i++)
    for (int j = 0; j < n_symbols; j++)
      if (symbols[j] == telling[i].symbol)
        return _(telling[i].words);
  for (int j = 0; j < n_symbols; j++)
    if (symbols[j] == YYTRANSLATE (']') || symbols[j] == YYTRANSLATE ('='))
      return symbols[j] == YYTRANSLATE (']') ? "“]”" : "“=”";
  return "“:”";
}

static int
yyreport_syntax_error (const yypcontext_t *context, void *scanner, WeftRulesParser *parser)
{
  g_autofree char *found = weft_text_line (weft_rules_yyget_text (scanner), -1);

  if (yypcontext_token (context) == YYSYMBOL_NEWLINE)
    weft_rules_parser_fail (parser, _("Expected %s, but the line ends"),
                            describe_expected (context));
  else
    weft_rules_parser_fail (parser, _("Expected %s, but found “%s”"), describe_expected (context),
                            found);
  return 0;
}

/* Only the depth of nesting gets here. */
static void
yyerror (void *scanner, WeftRulesParser *parser, const char *message)
{
  weft_rules_parser_fail (parser, _("The rule is too long"));
}
