#include "core/decode/weft-program.h"

#include "core/base/weft-limits.h"
#include "core/decode/weft-bits.h"

static void
take_value (WeftProgramState *state, const WeftType *type, guint64 value, guint bits)
{
  state->registers[type->reg] = value;
  if (type->roles & WEFT_ROLE_BIT (WEFT_ROLE_EVENT_ID))
    {
      state->id = value;
      state->has_id = TRUE;
    }
  if (type->roles & WEFT_ROLE_BIT (WEFT_ROLE_CLOCK))
    {
      guint64 clock = weft_clock_extend (state->clock, value, bits);

      if (state->free_clock && clock - state->clock > weft_free_clock_max_step (bits)
          && clock >> bits != 0)
        clock -= G_GUINT64_CONSTANT (1) << bits;
      state->clock = clock;
    }
}

static guint64
length_of (const WeftType *type, const WeftProgramState *state)
{
  return type->source != NULL ? state->registers[type->source->reg] : type->length;
}

static WeftDecodeStatus
count_values (WeftProgramState *state, guint64 n_values)
{
  state->n_values += n_values;
  return state->n_values > WEFT_MAX_EVENT_VALUES ? WEFT_DECODE_TOO_LARGE : WEFT_DECODE_OK;
}

static WeftDecodeStatus
run_leb128 (const WeftOp *op, WeftProgramState *state)
{
  guint64 value;
  guint bits;
  WeftDecodeStatus status = weft_bits_read_leb128 (state->data, &state->position, state->limit,
                                                   op->type->is_signed, &value, &bits);

  if (status == WEFT_DECODE_OK)
    take_value (state, op->type, value, bits);
  return status;
}

static WeftDecodeStatus
run_string (const WeftOp *op, WeftProgramState *state)
{
  guint unit = weft_encoding_unit_bytes (op->type->encoding);
  gsize length = weft_bits_find_terminator (state->data + state->position / 8,
                                            (state->limit - state->position) / 8, unit);

  state->position += (length + unit) * 8;
  return state->position > state->limit ? WEFT_DECODE_SHORT : WEFT_DECODE_OK;
}

static WeftDecodeStatus
run_repeat (const WeftOp *op, WeftProgramState *state)
{
  guint64 length = length_of (op->type, state);

  if (length == 0)
    return WEFT_DECODE_OK;

  state->position = weft_bits_align (state->position, op->align) + op->bits
                    + weft_bits_multiply (length - 1, weft_bits_align (op->bits, op->align));
  if (state->position > state->limit)
    return WEFT_DECODE_SHORT;
  return count_values (state, weft_bits_multiply (length, op->n_values));
}

static WeftDecodeStatus
run_loop (const WeftOp *op, WeftProgramState *state)
{
  WeftDecodeStatus status = WEFT_DECODE_OK;

  for (guint64 left = length_of (op->type, state); left > 0 && status == WEFT_DECODE_OK; left--)
    if ((status = weft_program_run (op + 1, state)) == WEFT_DECODE_OK)
      status = count_values (state, MAX (op->span / 4, 1));
  return status;
}

static WeftDecodeStatus
run_select (const WeftOp *op, WeftProgramState *state)
{
  int chosen = weft_type_select (op->type, length_of (op->type, state));
  const WeftOp *option = op + 1;

  if (chosen < 0)
    return op->type->kind == WEFT_TYPE_OPTIONAL ? WEFT_DECODE_OK : WEFT_DECODE_BAD_SELECTOR;

  while (chosen-- > 0)
    option += option->span;
  return weft_program_run (option + 1, state);
}

WeftDecodeStatus
weft_program_run (const WeftOp *program, WeftProgramState *state)
{
  WeftDecodeStatus status = WEFT_DECODE_OK;
  guint64 run_start = 0;

  for (const WeftOp *op = program; op->code != WEFT_OP_END && status == WEFT_DECODE_OK;
       op += MAX (op->span, 1))
    switch (op->code)
      {
      case WEFT_OP_RUN:
        run_start = state->marks[op->mark] = weft_bits_align (state->position, op->align);
        state->position = run_start + op->bits;
        if (state->position > state->limit)
          return WEFT_DECODE_SHORT;
        break;
      case WEFT_OP_LOAD:
        take_value (state, op->type,
                    weft_bits_read_integer (state->data, run_start + op->bits, op->type),
                    op->type->bits);
        break;
      case WEFT_OP_FIT_UNIT:
        state->position = weft_bits_fit_unit (state->position, op->type);
        break;
      case WEFT_OP_LEB128:
        status = run_leb128 (op, state);
        break;
      case WEFT_OP_STRING:
        status = run_string (op, state);
        break;
      case WEFT_OP_REPEAT:
        status = run_repeat (op, state);
        break;
      case WEFT_OP_LOOP:
        status = run_loop (op, state);
        break;
      case WEFT_OP_SELECT:
        status = run_select (op, state);
        break;
      case WEFT_OP_CALL:
        status = weft_program_run (op->callee, state);
        break;
      default:
        g_assert_not_reached ();
      }
  return status;
}
