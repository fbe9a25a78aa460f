/* A word is anything between operators. Whether it is a name, a number or text is decided later. */
%top{
#include <glib/gi18n-lib.h>

#include "core/filter/weft-filter-syntax.h"
#include "weft-filter-parser.h"

#define YYSTYPE WEFT_FILTER_YYSTYPE
}

%option reentrant bison-bridge prefix="weft_filter_yy" extra-type="WeftSyntax *"
%option 8bit never-interactive nodefault noinput nounput noyywrap warn

%{
#define YY_USER_ACTION \
  yyextra->token_offset = yyextra->next_offset; \
  yyextra->next_offset += yyleng;

/* A time may hold spaces and a decimal comma, so it has a start condition of its own. */
#define TOKEN(token) \
  do { \
    BEGIN (yyextra->after_time && (token) == TOKEN_RELATION ? TIME : INITIAL); \
    yyextra->after_time = (token) == TOKEN_WORD && g_str_equal (yytext, "time"); \
    return (token); \
  } while (0)
#define RELATION(which) yylval->relation = (which); TOKEN (TOKEN_RELATION)
#define WORD() \
  yylval->literal = weft_syntax_add_literal (yyextra, yytext, yyleng, FALSE); TOKEN (TOKEN_WORD)
#define STRING(quote_bytes) \
  yylval->literal = weft_syntax_add_literal (yyextra, yytext + (quote_bytes), \
                                             yyleng - 2 * (quote_bytes), TRUE); \
  TOKEN (TOKEN_STRING)
%}

%s TIME

SPACE     [ \t\r\n\f\v]
LETTER    [^ \t\r\n\f\v"'`()<>=!~&|,]
NAME      `([^`\\]|\\(.|\n))*`
MOMENT    [^ \t\r\n\f\v"'`()<>=!~&|\[]

%%

{SPACE}+                    ;
<TIME>\[[^\]]*\]            { WORD (); }
<TIME>{MOMENT}+(" "+[0-9]{MOMENT}*)*(" "(ns|us|µs|ms|s|UTC))? { WORD (); }

"&&"|(?i:and)               { TOKEN (TOKEN_AND); }
"||"|(?i:or)                { TOKEN (TOKEN_OR); }
"!"|(?i:not)                { TOKEN (TOKEN_NOT); }
(?i:in)                     { TOKEN (TOKEN_IN); }
"=="|"="                    { RELATION (WEFT_EQUAL); }
"!="                        { RELATION (WEFT_UNEQUAL); }
"<"                         { RELATION (WEFT_LESS); }
"<="                        { RELATION (WEFT_AT_MOST); }
">"                         { RELATION (WEFT_GREATER); }
">="                        { RELATION (WEFT_AT_LEAST); }
"~"|"=~"                    { RELATION (WEFT_MATCHES); }
[(),&]                      { TOKEN (yytext[0]); }

\"([^"\\]|\\(.|\n))*\"      { STRING (1); }
'([^'\\]|\\(.|\n))*'        { STRING (1); }
({LETTER}|{NAME})+          { WORD (); }

["'`]                       { weft_syntax_fail (yyextra, yyextra->token_offset,
                                                _ ("This quotation mark is never closed"));
                              return TOKEN_WEFT_FILTER_YYerror; }
"|"                         { return TOKEN_WEFT_FILTER_YYUNDEF; }
<<EOF>>                     { yyextra->token_offset = yyextra->next_offset; return 0; }

%%

void
weft_syntax_run_parser (WeftSyntax *self)
{
  yyscan_t scanner;

  if (yylex_init_extra (self, &scanner) != 0)
    g_error ("out of memory");
  yy_scan_string (self->text, scanner);
  weft_filter_yyparse (scanner, self);
  yylex_destroy (scanner);
}
