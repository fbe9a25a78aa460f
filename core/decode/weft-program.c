#include "decode/weft-program.h"

#include "base/weft-limits.h"
#include "decode/weft-bits.h"

static void
take_value (WeftMachine *machine, const WeftType *type, guint64 value, guint bits)
{
  machine->registers[type->reg] = value;
  if (type->roles & WEFT_ROLE_BIT (WEFT_ROLE_EVENT_ID))
    {
      machine->id = value;
      machine->has_id = TRUE;
    }
  if (type->roles & WEFT_ROLE_BIT (WEFT_ROLE_CLOCK))
    {
      guint64 clock = weft_clock_extend (machine->clock, value, bits);

      if (machine->free_clock && clock - machine->clock > weft_free_clock_max_step (bits)
          && clock >> bits != 0)
        clock -= G_GUINT64_CONSTANT (1) << bits;
      machine->clock = clock;
    }
}

static guint64
length_of (const WeftType *type, const WeftMachine *machine)
{
  return type->source != NULL ? machine->registers[type->source->reg] : type->length;
}

static WeftDecodeStatus
count_values (WeftMachine *machine, guint64 n_values)
{
  machine->n_values += n_values;
  return machine->n_values > WEFT_MAX_EVENT_VALUES ? WEFT_DECODE_TOO_LARGE : WEFT_DECODE_OK;
}

static WeftDecodeStatus
run_leb128 (const WeftOp *op, WeftMachine *machine)
{
  guint64 value;
  guint bits;
  WeftDecodeStatus status = weft_bits_read_leb128 (
      machine->data, &machine->position, machine->limit, op->type->is_signed, &value, &bits);

  if (status == WEFT_DECODE_OK)
    take_value (machine, op->type, value, bits);
  return status;
}

static WeftDecodeStatus
run_string (const WeftOp *op, WeftMachine *machine)
{
  guint unit = weft_encoding_unit_bytes (op->type->encoding);
  gsize length = weft_bits_find_terminator (machine->data + machine->position / 8,
                                            (machine->limit - machine->position) / 8, unit);

  machine->position += (length + unit) * 8;
  return machine->position > machine->limit ? WEFT_DECODE_SHORT : WEFT_DECODE_OK;
}

static WeftDecodeStatus
run_repeat (const WeftOp *op, WeftMachine *machine)
{
  guint64 length = length_of (op->type, machine);

  if (length == 0)
    return WEFT_DECODE_OK;

  machine->position = weft_bits_align (machine->position, op->align) + op->bits
                      + weft_bits_multiply (length - 1, weft_bits_align (op->bits, op->align));
  if (machine->position > machine->limit)
    return WEFT_DECODE_SHORT;
  return count_values (machine, weft_bits_multiply (length, op->n_values));
}

static WeftDecodeStatus
run_loop (const WeftOp *op, WeftMachine *machine)
{
  WeftDecodeStatus status = WEFT_DECODE_OK;

  for (guint64 left = length_of (op->type, machine); left > 0 && status == WEFT_DECODE_OK; left--)
    if ((status = weft_program_run (op + 1, machine)) == WEFT_DECODE_OK)
      status = count_values (machine, MAX (op->span / 4, 1));
  return status;
}

static WeftDecodeStatus
run_select (const WeftOp *op, WeftMachine *machine)
{
  int chosen = weft_type_select (op->type, length_of (op->type, machine));
  const WeftOp *option = op + 1;

  if (chosen < 0)
    return op->type->kind == WEFT_TYPE_OPTIONAL ? WEFT_DECODE_OK : WEFT_DECODE_BAD_SELECTOR;

  while (chosen-- > 0)
    option += option->span;
  return weft_program_run (option + 1, machine);
}

WeftDecodeStatus
weft_program_run (const WeftOp *program, WeftMachine *machine)
{
  WeftDecodeStatus status = WEFT_DECODE_OK;
  guint64 run_start = 0;

  for (const WeftOp *op = program; op->code != WEFT_OP_END && status == WEFT_DECODE_OK;
       op += MAX (op->span, 1))
    switch (op->code)
      {
      case WEFT_OP_RUN:
        run_start = machine->marks[op->mark] = weft_bits_align (machine->position, op->align);
        machine->position = run_start + op->bits;
        if (machine->position > machine->limit)
          return WEFT_DECODE_SHORT;
        break;
      case WEFT_OP_LOAD:
        take_value (machine, op->type,
                    weft_bits_read_integer (machine->data, run_start + op->bits, op->type),
                    op->type->bits);
        break;
      case WEFT_OP_FIT_UNIT:
        machine->position = weft_bits_fit_unit (machine->position, op->type);
        break;
      case WEFT_OP_LEB128:
        status = run_leb128 (op, machine);
        break;
      case WEFT_OP_STRING:
        status = run_string (op, machine);
        break;
      case WEFT_OP_REPEAT:
        status = run_repeat (op, machine);
        break;
      case WEFT_OP_LOOP:
        status = run_loop (op, machine);
        break;
      case WEFT_OP_SELECT:
        status = run_select (op, machine);
        break;
      case WEFT_OP_CALL:
        status = weft_program_run (op->callee, machine);
        break;
      default:
        g_assert_not_reached ();
      }
  return status;
}
