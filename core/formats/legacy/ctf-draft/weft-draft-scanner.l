%option reentrant bison-bridge prefix="weft_draft_" extra-type="WeftDraftSyntax *"
%option 8bit never-interactive nodefault noinput nounput noyywrap warn

%top{
#include <errno.h>
#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"
#include "weft-draft-parser.h"

#define YYSTYPE WEFT_DRAFT_STYPE
}

%{
/* A field takes three braces: its list, its pair and its unnamed type. */
#define MAX_DEPTH (3 * WEFT_MAX_NESTING + 3)
#define FAIL(...) return weft_draft_syntax_fail (yyextra, __VA_ARGS__), TOKEN_WEFT_DRAFT_error
%}

%x COMMENT

%%

"/*"              BEGIN (COMMENT);
<COMMENT>"*/"     BEGIN (INITIAL);
<COMMENT>[^*\n]+  |
<COMMENT>"*"      |
"//"[^\n]*        |
[ \t\v\f\0]+      ;
<*>\n             yyextra->line++;
<COMMENT><<EOF>>  {
                    yyextra->ends_early = TRUE;
                    FAIL (_("a comment is never closed"));
                  }

-?(0[xX][0-9a-fA-F]+|[0-9]+)[uUlL]* {
                    char *end;

                    *yylval = weft_draft_syntax_add_node (yyextra, WEFT_DRAFT_NUMBER);
                    errno = 0;
                    (*yylval)->number = g_ascii_strtoull (yytext, &end, 0);
                    if (errno == ERANGE || g_ascii_isdigit (*end))
                      FAIL (_("“%.40s” is not a number of up to 64 bits"), yytext);
                    return TOKEN_NUMBER;
                  }

[A-Za-z_][A-Za-z0-9_]* {
                    *yylval = weft_draft_syntax_add_text (yyextra, yytext);
                    return g_str_equal (yytext, "type") ? TOKEN_TYPE : TOKEN_NAME;
                  }

\"([^"\\\n\0]|\\[^\n\0])*\" {
                    g_autofree char *quoted = g_strndup (yytext + 1, yyleng - 2);
                    g_autofree char *text = g_strcompress (quoted);

                    *yylval = weft_draft_syntax_add_text (yyextra, text);
                    return TOKEN_STRING;
                  }

\"                FAIL (_("a string is never closed"));

  /* One list in the draft itself opens with a bracket. */
[{[]              {
                    if (++yyextra->depth > MAX_DEPTH)
                      FAIL (_("types nest deeper than the limit of %d levels"), WEFT_MAX_NESTING);
                    return '{';
                  }
[}\]]             yyextra->depth--; return '}';
[;,.=]            return yytext[0];
[\xc0-\xff][\x80-\xbf]* |
.                 FAIL (_("“%s” cannot stand here"), yytext);
<<EOF>>           yyextra->ends_early = TRUE; yyterminate ();
