/* An event's name may hold colons, and a span's parts are filters, so each has a start condition. */
%top{
#include <glib/gi18n-lib.h>

#include "core/base/weft-text-file.h"
#include "core/rules/weft-rules-syntax.h"
#include "weft-rules-parser.h"

#define YYSTYPE WEFT_RULES_YYSTYPE
}

%option reentrant bison-bridge prefix="weft_rules_yy" extra-type="WeftRulesParser *"
%option 8bit never-interactive nodefault noinput nounput noyywrap warn

%{
#define YY_USER_ACTION \
  yyextra->line += yyextra->after_newline; \
  yyextra->after_newline = yytext[0] == '\n';

#define KEEP(start, length) \
  yylval->text = g_string_chunk_insert_len (yyextra->rules->strings, (start), (length))
#define PART(which) yylval->part = (which); BEGIN (REST); return TOKEN_PART

static const char *keep_string (WeftRulesParser *parser, const char *quoted, gsize length);
static int read_number (WeftRulesParser *parser, const char *text, guint base, gint64 *number);
%}

%x EVENT RULE NAME REST

BLANK [ \t]
WORD [A-Za-z_][A-Za-z0-9_]*
PATTERN [A-Za-z0-9_*?.-]+
STRING \"([^"\\\n]|\\.)*\"

%%

<*>\n { BEGIN (INITIAL); return TOKEN_NEWLINE; }
  /* Release 1 takes such a line for a comment, and so can still use the rest of the file. */
#\+{BLANK}*counter{BLANK}*:.* { yyless (2); }
<INITIAL,EVENT,RULE,NAME>{BLANK}+|#.* { }

on/{BLANK} { BEGIN (EVENT); return TOKEN_ON; }
span/{BLANK} { BEGIN (NAME); return TOKEN_SPAN; }
counter{BLANK}*:{BLANK}* { BEGIN (REST); return TOKEN_COUNTER; }
begin{BLANK}*:{BLANK}* { PART (WEFT_SPAN_BEGIN); }
end{BLANK}*:{BLANK}* { PART (WEFT_SPAN_END); }
key{BLANK}*:{BLANK}* { PART (WEFT_SPAN_KEY); }
label{BLANK}*:{BLANK}* { PART (WEFT_SPAN_LABEL); }
end-key{BLANK}*:{BLANK}* { PART (WEFT_SPAN_END_KEY); }

<EVENT>{PATTERN}(:{PATTERN})+/[ \t:] { KEEP (yytext, yyleng); BEGIN (RULE); return TOKEN_NAME; }
<EVENT,NAME>{PATTERN} { KEEP (yytext, yyleng); BEGIN (RULE); return TOKEN_NAME; }
<EVENT,NAME>{STRING} {
  yylval->text = keep_string (yyextra, yytext, yyleng);
  BEGIN (RULE);
  return TOKEN_NAME;
}
<REST>([^"#\n]|{STRING}|\")+ { KEEP (yytext, yyleng); g_strchomp ((char *) yylval->text); return TOKEN_TEXT; }
<REST>#.* { }

<RULE>{
if { return TOKEN_IF; }
and|&& { return TOKEN_AND; }
none { return TOKEN_NONE; }
== { return TOKEN_EQUAL; }
!= { return TOKEN_UNEQUAL; }
[-+:=/\[\]] { return yytext[0]; }
{WORD} { KEEP (yytext, yyleng); return TOKEN_NAME; }
[0-9]+ { return read_number (yyextra, yytext, 10, &yylval->number); }
[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)? { yylval->real = g_ascii_strtod (yytext, NULL); return TOKEN_REAL; }
0[xX][0-9A-Fa-f]+ { return read_number (yyextra, yytext + 2, 16, &yylval->number); }
{STRING} { yylval->text = keep_string (yyextra, yytext, yyleng); return TOKEN_STRING; }
}

<INITIAL,EVENT,RULE,NAME>[\x80-\xff]+|. { return TOKEN_WEFT_RULES_YYUNDEF; }
<INITIAL>{WORD} { return TOKEN_WEFT_RULES_YYUNDEF; }

%%

static const char *
keep_string (WeftRulesParser *parser, const char *quoted, gsize length)
{
  g_autofree char *inside = g_strndup (quoted + 1, length - 2);
  g_autofree char *text = g_strcompress (inside);

  return g_string_chunk_insert (parser->rules->strings, text);
}

static int
read_number (WeftRulesParser *parser, const char *text, guint base, gint64 *number)
{
  if (g_ascii_string_to_unsigned (text, base, 0, G_MAXUINT64, (guint64 *) number, NULL))
    return TOKEN_NUMBER;
  weft_rules_parser_fail (parser, _("The number does not fit in 64 bits"));
  return TOKEN_WEFT_RULES_YYerror;
}

gboolean
weft_rules_parser_run (WeftRulesParser *self)
{
  g_autofree char *valid = g_utf8_make_valid (self->rules->text, -1);
  g_autofree char *plain = weft_text_straighten (valid);
  g_autofree char *text = g_strconcat (plain, "\n", NULL);
  yyscan_t scanner;
  int status;

  if (yylex_init_extra (self, &scanner) != 0)
    g_error ("Out of memory");
  yy_scan_string (text, scanner);
  status = weft_rules_yyparse (scanner, self);
  yylex_destroy (scanner);
  return status == 0;
}
