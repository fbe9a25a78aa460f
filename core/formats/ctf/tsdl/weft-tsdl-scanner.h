/* What the lexer and the parser of TSDL share. */
#pragma once

#include "core/formats/ctf/tsdl/weft-tsdl-tree.h"

typedef struct
{
  int type; /* 0 at the end */
  int line;
  gpointer node; /* a word or a value */
} WeftTsdlToken;

typedef struct
{
  WeftTsdlTree *tree;
  gpointer flex;
  int line;
  guint n_tokens;
  int depth;
  int previous_type;
  WeftTsdlToken ahead;
} WeftTsdlScanner;

void weft_tsdl_scanner_init (WeftTsdlScanner *self, WeftTsdlTree *tree);
void weft_tsdl_scanner_clear (WeftTsdlScanner *self);
WeftTsdlToken weft_tsdl_scanner_next (WeftTsdlScanner *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftTsdlScanner, weft_tsdl_scanner_clear)
