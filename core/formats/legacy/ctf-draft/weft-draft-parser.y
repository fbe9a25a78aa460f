%define api.pure full
%define api.prefix {weft_draft_}
%define api.token.prefix {TOKEN_}
%define api.value.type {WeftDraftNode *}
%param {void *scanner}
%parse-param {WeftDraftSyntax *syntax}
%expect 0

%code requires {
#include "core/formats/legacy/ctf-draft/weft-draft-syntax.h"
}

%code {
#include <glib/gi18n-lib.h>

#include "weft-draft-scanner.h"

static void
weft_draft_error (void *scanner, WeftDraftSyntax *syntax, const char *message)
{
  g_autofree char *token = g_utf8_make_valid (weft_draft_get_text (scanner), -1);

  if (syntax->ends_early)
    weft_draft_syntax_fail (syntax, _("the text ends within a declaration"));
  else
    weft_draft_syntax_fail (syntax, _("“%s” cannot stand here"), token);
}

static void
declare (WeftDraftSyntax *syntax, WeftDraftNode *word, const char *name, WeftDraftNode *block)
{
  block->text = word->text;
  block->name = name;
  g_ptr_array_add (syntax->declarations, block);
}
}

%token NAME NUMBER STRING

/* "type" starts an unnamed type if a brace follows, and is a name like any other if not. */
%precedence TYPE
%precedence '{'

%%

metadata:
  %empty
| metadata ';'
| metadata name block        { declare (syntax, $2, NULL, $3); }
| metadata name text block   { declare (syntax, $2, $3->text, $4); }
;

block:
  '{' items '}'              { $$ = $2; }
;

items:
  %empty                     { $$ = weft_draft_syntax_add_node (syntax, WEFT_DRAFT_BLOCK); }
| items ';'
| items attribute '=' value  { $$ = $1; g_hash_table_insert ($$->attributes, (char *) $2->text, $4); }
| items attribute block      { $$ = $1; g_hash_table_insert ($$->attributes, (char *) $2->text, $3); }
;

attribute:
  name
| '.' name                   { $$ = $2; }
;

value:
  NUMBER
| text
| TYPE block                 { $$ = $2; }
| '{' elements '}'           { $$ = $2; }
;

elements:
  %empty                     { $$ = weft_draft_syntax_add_node (syntax, WEFT_DRAFT_LIST); }
| elements ','
| elements value             { $$ = $1; g_ptr_array_add ($$->elements, $2); }
;

text: name | STRING;
name: NAME | TYPE;
