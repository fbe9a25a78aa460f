/* The tokens of TSDL. */
%option reentrant prefix="weft_tsdl_flex_" extra-type="WeftTsdlScanner *"
%option 8bit fast never-interactive nodefault noinput nounput noyywrap warn

%{
#include <errno.h>
#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"
#include "weft-tsdl-parser.h"

#define YY_DECL static int scan (yyscan_t yyscanner)
#define YY_USER_ACTION yyextra->ahead.line = yyextra->line;

static int take_word (WeftTsdlScanner *self, int type, WeftTsdlWordKind kind, const char *text);
static int take_number (WeftTsdlScanner *self, const char *text);
static int take_string (WeftTsdlScanner *self, const char *text, gsize length);
static int refuse (WeftTsdlScanner *self, const char *text);
static void count_lines (WeftTsdlScanner *self, const char *text);
%}

HEX        [0-9a-fA-F]
/* Text that was copied from a web page has no-break spaces. */
BLANK      [ \t\f\v]|\xc2\xa0
LETTER     [A-Za-z_\x80-\xbf\xc3-\xff]|\xc2[\xa1-\xbf]
UNIVERSAL  \\u{HEX}{4}|\\U{HEX}{8}
NUMBER     (0[xX]{HEX}+|0[0-7]*|[1-9][0-9]*)([uU][lL]{0,2}|[lL]{1,2}[uU]?)?
C_TYPE     char|double|float|int|long|short|signed|unsigned|void|_Bool|_Complex|_Imaginary
KEYWORD    callsite|clock|env|event|stream|trace
COMMENT    "/*"([^*]|\*+[^*/])*\**
STRING     L?\"([^"\\]|\\(.|\n))*
CHARACTER  L?'([^'\\\n]|\\.)+'

%%

{BLANK}+        ;
\n              yyextra->line++;
"//".*          ;
{COMMENT}"*/"   count_lines (yyextra, yytext);
{COMMENT}       return TOKEN_UNFINISHED;

align           return take_word (yyextra, TOKEN_ALIGN, WEFT_TSDL_KEYWORD, yytext);
const           return take_word (yyextra, TOKEN_CONST, WEFT_TSDL_C_TYPE, yytext);
enum            return take_word (yyextra, TOKEN_ENUM, WEFT_TSDL_KEYWORD, yytext);
floating_point  return take_word (yyextra, TOKEN_REAL, WEFT_TSDL_KEYWORD, yytext);
integer         return take_word (yyextra, TOKEN_INTEGER, WEFT_TSDL_KEYWORD, yytext);
string          return take_word (yyextra, TOKEN_STRING, WEFT_TSDL_KEYWORD, yytext);
struct          return take_word (yyextra, TOKEN_STRUCT, WEFT_TSDL_KEYWORD, yytext);
typealias       return take_word (yyextra, TOKEN_TYPEALIAS, WEFT_TSDL_KEYWORD, yytext);
typedef         return take_word (yyextra, TOKEN_TYPEDEF, WEFT_TSDL_KEYWORD, yytext);
variant         return take_word (yyextra, TOKEN_VARIANT, WEFT_TSDL_KEYWORD, yytext);
{C_TYPE}        return take_word (yyextra, TOKEN_WORD, WEFT_TSDL_C_TYPE, yytext);
{KEYWORD}       return take_word (yyextra, TOKEN_WORD, WEFT_TSDL_KEYWORD, yytext);
{LETTER}({LETTER}|[0-9])* return take_word (yyextra, TOKEN_WORD, WEFT_TSDL_IDENTIFIER, yytext);
({LETTER}|{UNIVERSAL})({LETTER}|{UNIVERSAL}|[0-9])* {
                  return take_word (yyextra, TOKEN_WORD, WEFT_TSDL_IDENTIFIER,
                                    weft_tsdl_tree_unescape (yyextra->tree, yytext, yyleng));
                }

{NUMBER}        return take_number (yyextra, yytext);
[0-9][0-9A-Za-z_]* return refuse (yyextra, yytext);
{STRING}\"      |
{CHARACTER}     return take_string (yyextra, yytext, yyleng);
{STRING}\\?     return TOKEN_UNFINISHED;

":="            return TOKEN_IS;
"..."           return TOKEN_ELLIPSIS;
"->"            return '.';
"*"             return take_word (yyextra, '*', WEFT_TSDL_C_TYPE, yytext);
[][(){}<>.+:;=,-] return yytext[0];
.               return refuse (yyextra, yytext);

%%

static void
count_lines (WeftTsdlScanner *self, const char *text)
{
  for (; *text != '\0'; text++)
    self->line += *text == '\n';
}

static int
refuse (WeftTsdlScanner *self, const char *text)
{
  g_autofree char *shown = g_strescape (text, "\"\\");

  weft_ctf_fail (self->tree->metadata, self->line, _ ("“%s” has no meaning in CTF metadata"),
                 shown);
  return TOKEN_WEFT_TSDL_error;
}

static int
take_word (WeftTsdlScanner *self, int type, WeftTsdlWordKind kind, const char *text)
{
  self->ahead.node = WEFT_TSDL_NEW (self->tree, WeftTsdlWord, .kind = kind,
                                    .text = weft_schema_intern (self->tree->schema, text));
  return type;
}

static int
take_number (WeftTsdlScanner *self, const char *text)
{
  WeftTsdlValue *value
      = WEFT_TSDL_NEW (self->tree, WeftTsdlValue, .kind = WEFT_TSDL_NUMBER, .line = self->line);

  errno = 0;
  value->magnitude = g_ascii_strtoull (text, NULL, 0);
  self->ahead.node = value;
  if (errno != ERANGE)
    return TOKEN_NUMBER;

  weft_ctf_fail (self->tree->metadata, self->line, _ ("a number does not fit in 64 bits"));
  return TOKEN_WEFT_TSDL_error;
}

static int
take_string (WeftTsdlScanner *self, const char *text, gsize length)
{
  gsize start = text[0] == 'L' ? 2 : 1;

  self->ahead.node = WEFT_TSDL_NEW (
      self->tree, WeftTsdlValue, .kind = WEFT_TSDL_QUOTED, .line = self->line,
      .text = weft_tsdl_tree_unescape (self->tree, text + start, length - start - 1));
  count_lines (self, text);
  return TOKEN_QUOTED;
}

void
weft_tsdl_scanner_init (WeftTsdlScanner *self, WeftTsdlTree *tree)
{
  *self = (WeftTsdlScanner){ .tree = tree, .line = 1 };
  yylex_init_extra (self, &self->flex);
  yy_scan_bytes (tree->metadata->text->str, (int) tree->metadata->text->len, self->flex);
  self->ahead.type = scan (self->flex);
}

void
weft_tsdl_scanner_clear (WeftTsdlScanner *self)
{
  yylex_destroy (self->flex);
}

/* Producers do name fields `string` or `align`, so a keyword counts only where it can be one. */
static int
demote_keyword (int type, int next)
{
  switch (type)
    {
    case TOKEN_ALIGN:
      return next == '(' ? type : TOKEN_WORD;
    case TOKEN_INTEGER:
    case TOKEN_REAL:
    case TOKEN_STRING:
      return next == '{' ? type : TOKEN_WORD;
    case TOKEN_CONST:
    case TOKEN_ENUM:
    case TOKEN_STRUCT:
    case TOKEN_TYPEALIAS:
    case TOKEN_TYPEDEF:
    case TOKEN_VARIANT:
      return next > 0 && next < 128 && strchr (";,.=[]>}", next) != NULL ? TOKEN_WORD : type;
    default:
      return type;
    }
}

static gboolean
is_within_limits (WeftTsdlScanner *self, const WeftTsdlToken *token)
{
  self->depth += (token->type == '{' || token->type == '(');
  self->depth -= (token->type == '}' || token->type == ')');
  /* A block and the attributes of an integer have braces too. */
  if (self->depth > WEFT_MAX_NESTING + 2)
    return weft_ctf_fail_nesting (self->tree->metadata, token->line);
  return ++self->n_tokens <= WEFT_MAX_METADATA_TOKENS
         || weft_ctf_fail_limit (self->tree->metadata, token->line,
                                 _ ("the metadata exceeds the limit of %d words and signs"),
                                 WEFT_MAX_METADATA_TOKENS);
}

WeftTsdlToken
weft_tsdl_scanner_next (WeftTsdlScanner *self)
{
  WeftTsdlToken token = self->ahead;

  if (token.type != 0)
    self->ahead.type = scan (self->flex);
  else if (self->previous_type == '}' && self->depth == 0 && !self->tree->metadata->growing)
    {
      weft_ctf_complain (self->tree->metadata, token.line, _ ("the last “;” is missing"));
      token.type = ';';
    }

  if (token.type != TOKEN_CONST || self->previous_type != '*')
    token.type = demote_keyword (token.type, self->ahead.type);
  if (!is_within_limits (self, &token))
    token.type = TOKEN_WEFT_TSDL_error;
  self->previous_type = token.type;
  return token;
}
