/* Programs that find where a scope ends, reading no more than that takes: each run of fixed-size
 * fields is one bounds check and one step. Private to the decoder. */
#pragma once

#include "core/decode/weft-decoder.h"

typedef enum
{
  WEFT_OP_END,
  WEFT_OP_RUN,  /* aligns, notes the position under `mark`, and passes `bits` */
  WEFT_OP_LOAD, /* reads the integer at `bits` into the latest run, for its register or roles */
  WEFT_OP_FIT_UNIT,
  WEFT_OP_LEB128,
  WEFT_OP_STRING,
  WEFT_OP_REPEAT, /* passes elements of `bits` each, aligned on `align` */
  WEFT_OP_LOOP,   /* runs the program that follows once for each element */
  WEFT_OP_SELECT, /* runs one of the programs that follow, which each start with an option */
  WEFT_OP_OPTION,
  WEFT_OP_CALL, /* runs the program `callee` */
} WeftOpCode;

typedef struct _WeftOp WeftOp;

struct _WeftOp
{
  guint8 code;
  guint8 mark;
  guint32 span; /* of a loop, select or option: the operations to the next one at its level */
  guint64 align;
  guint64 bits;
  guint64 n_values; /* in each repeated element */
  union
  {
    const WeftType *type;
    const WeftOp *callee;
  };
};

/* The mark of the runs that cannot have one of their own. */
#define WEFT_SPARE_MARK (WEFT_EVENT_MARKS - 1)

/* Where a direct member of a scope starts: at an offset into a run. */
typedef struct
{
  guint64 offset_bits;
  guint8 mark;
} WeftLocation;

typedef struct
{
  GArray *ops;
  int open_run; /* the operation that further fixed-size fields may join, or -1 */
  guint n_marks;
  guint depth;
} WeftCompiler;

void weft_compiler_init (WeftCompiler *self);
/* Starts with what `prefix` has compiled. If that is long it is called instead of copied, and must
 * be finished where it stands and outlive the program. */
void weft_compiler_init_after (WeftCompiler *self,
                               const WeftCompiler *prefix,
                               const WeftOp *finished_prefix);
/* Appends a WeftLocation to `locations`, which may be NULL, for each member. `scope` may be NULL.
 */
void weft_compiler_add_scope (WeftCompiler *self, const WeftType *scope, GArray *locations);
/* A copy of the program so far, to be freed with g_free(). */
WeftOp *weft_compiler_finish (const WeftCompiler *self);
void weft_compiler_clear (WeftCompiler *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftCompiler, weft_compiler_clear)

/* A program's state, in bits from the start of the packet. */
typedef struct
{
  const guint8 *data;
  guint64 position; /* after WEFT_DECODE_SHORT: how far the data would have to reach, at least */
  guint64 limit;
  guint64 *registers;
  guint64 *marks;
  guint64 clock;
  gboolean free_clock; /* see WEFT_PACKET_FREE_CLOCK */
  gboolean has_id;
  guint64 id;
  guint64 n_values;
} WeftProgramState;

WeftDecodeStatus weft_program_run (const WeftOp *program, WeftProgramState *state);

/* The least step of a free clock's timestamp that is taken for a step back and not for a wrap. */
static inline guint64
weft_free_clock_max_step (guint bits)
{
  return bits < 32 || bits >= 64
             ? G_MAXUINT64
             : (G_GUINT64_CONSTANT (1) << bits) - (G_GUINT64_CONSTANT (1) << (bits - 10));
}
