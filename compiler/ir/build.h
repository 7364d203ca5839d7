/* compiler/ir/build.h: appends operations to a block.
 * Arithmetic folds as it is built, so what comes back may be a constant or an existing value.
 * Anything appended after a terminator is dropped. Lists of operands are copied. */
#pragma once

#include "compiler/ir/ir.h"

typedef struct {
    Arena *arena;
    IrFunc *fn;
    IrBlock *block;
    Span span;                 /* given to each new node */
    const IrInlining *inlined; /* likewise */
} IrBuilder;

/* A builder at the start of a new function. */
IrBuilder ir_new_function(Arena *arena, const char *name, Span span);

/* Appends exactly this operation, with no folding. `type` may be NULL. */
IrNode *ir_emit(IrBuilder *b, IrOp op, const Type *type, IrNodes args);

/* Appends an operation with the op, type and attributes of `model`, folding where it can. */
IrNode *ir_emit_like(IrBuilder *b, const IrNode *model, IrNodes args);

/* `if`, `scope` or a loop, with empty blocks. */
IrNode *ir_emit_structure(IrBuilder *b, IrOp op, IrNodes args);
IrNode *ir_add_parameter(IrBuilder *b, IrNode *loop_or_null, const Type *type);
IrNode *ir_add_result(IrBuilder *b, IrNode *node, const Type *type);
void ir_jump(IrBuilder *b, IrNode *target, IrNodes args);

/* `if condition:` with no results. Building goes on inside it until ir_end_if. */
typedef struct {
    IrNode *node;
    IrBlock *outer;
} IrOpenIf;

IrOpenIf ir_begin_if(IrBuilder *b, IrNode *condition);
void ir_else(IrBuilder *b, IrOpenIf open); /* optional */
void ir_end_if(IrBuilder *b, IrOpenIf open);

/* A `for` over the start, stop and step in `control` that carries `initial`. Building goes on in
 * its body until ir_end_for, which passes on `next` and gives the results. */
typedef struct {
    IrNode *node, *counter;
    IrNodes carried;
    IrBlock *outer;
} IrOpenFor;

IrOpenFor ir_begin_for(IrBuilder *b, IrNodes control, IrNodes initial);
IrNodes ir_end_for(IrBuilder *b, IrOpenFor open, IrNodes next);

/* Of a `for` with this start, stop and step. The count is an int64, and below 1 if there are none.
 */
IrNode *ir_has_iterations(IrBuilder *b, IrNode *const *control);
IrNode *ir_count_iterations(IrBuilder *b, IrNode *const *control);

/* An `if` with results: each of these ends one side with its values. */
void ir_else_with(IrBuilder *b, IrOpenIf open, IrNodes values);
IrNodes ir_end_if_with(IrBuilder *b, IrOpenIf open, IrNodes values);

void ir_raise(IrBuilder *b, const char *type, const char *message, IrNodes values);
void ir_raise_if(IrBuilder *b, IrNode *condition, const char *type, const char *message,
                 IrNodes values);
void ir_check(IrBuilder *b, IrNode *fails, const char *type, const char *message,
              IrNodes values); /* the same, as an ADDED_CHECK */

/* `value`, with a check that is made only if something needs it. `exception` must outlive it. */
IrNode *ir_checked(IrBuilder *b, IrNode *value, IrNode *fails, const IrException *exception,
                   unsigned proved);

IrNode *ir_integer(IrBuilder *b, const Type *type, Wide value); /* wraps */
IrNode *ir_float(IrBuilder *b, const Type *type, double value); /* rounds */
IrNode *ir_int64(IrBuilder *b, int64_t value);
IrNode *ir_bool(IrBuilder *b, bool value);
IrNode *ir_zero(IrBuilder *b, const Type *type);

/* An arithmetic operation, from IR_ADD to IR_WRAP, but for the casts. */
IrNode *ir_arithmetic(IrBuilder *b, IrOp op, IrNodes args);
IrNode *ir_unary(IrBuilder *b, IrOp op, IrNode *x);
IrNode *ir_binary(IrBuilder *b, IrOp op, IrNode *x, IrNode *y);
IrNode *ir_select(IrBuilder *b, IrNode *condition, IrNode *x, IrNode *y);
IrNode *ir_cast(IrBuilder *b, const Type *type, IrNode *x);
IrNode *ir_bitcast(IrBuilder *b, const Type *type, IrNode *x);
IrNode *ir_bits_of(IrBuilder *b, IrNode *x); /* unsigned, of the same size; a bool stays one */

IrNode *ir_assume(IrBuilder *b, IrNode *value, Wide lowest, Wide highest);
IrNode *ir_divide_up(IrBuilder *b, IrNode *x, IrNode *y);

/* A new list of these, and then those. */
IrNodes ir_concatenate(Arena *arena, IrNodes first, IrNodes second);

IrNode *ir_position(IrBuilder *b, PositionKind kind, unsigned axis);
IrNode *ir_storage(IrBuilder *b, const IrStorage *storage);
IrNode *ir_builtin(IrBuilder *b, const Builtin *row, const Type *type, IrNodes args);
IrNode *ir_call(IrBuilder *b, IrFunc *callee, IrNodes args); /* the values are its `results` */

/* `terms` alternate indices and strides. */
IrNode *ir_element(IrBuilder *b, IrNode *base, size_t scale, IrNodes terms);
IrNode *ir_offset(IrBuilder *b, IrNode *base, size_t bytes);
IrNode *ir_load(IrBuilder *b, const Type *type, IrNode *address, size_t alignment);
void ir_store(IrBuilder *b, IrNode *address, IrNode *value, size_t alignment);
