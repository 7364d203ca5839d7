/* Numba copies each NumPy argument of a launch to the device, and then copies each back in turn.
 * That shows only where two of them overlap, as in `smooth[grid, block](a, a)`.
 *
 * A parameter or a handle's field may have been either kind of array, and in a program with CuPy so
 * may what is computed from one. There the kernel reads a copy, and its writes stay. That is what
 * the author got in both cases, unless the kernel raced or did nothing.
 */
#include "compiler/entry/host_code.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/parallel.h"
#include "compiler/ir/stub_calls.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/facts.h"

typedef struct {
    Buffer buffer;
    IrNodes origins;
    bool is_written, is_numpys, is_copied;
} Argument;
typedef VEC(Argument) Arguments;

static void add_arguments(Arena *arena, const IrNode *node, const Type *type, size_t leaf,
                          Arguments *arguments) {
    for (size_t i = 0; is_tuple(type) && i < type->members.count; i++)
        add_arguments(arena, node, type->members.items[i], leaf + type_member_start(type, i),
                      arguments);
    if (!is_array(type) || (type->marks & MARK_DEVICE)) return;
    Argument argument = {{type->plain, leaf},
                         address_origins(arena, node->args.items[PLAN_ARGUMENTS + leaf]),
                         may_write_operand(node, PLAN_ARGUMENTS + leaf),
                         !launch_of(node)->may_take_cupys,
                         false};
    VEC_EACH (origin, argument.origins)
        argument.is_numpys &= allocation_of(*origin) || is_marker(*origin, &transfer_marker);
    argument.is_numpys |= (type->marks & MARK_HOST) != 0;
    VEC_PUSH(arena, *arguments, argument);
}

static bool share_an_origin(const Argument *a, const Argument *b) {
    VEC_EACH (x, a->origins)
        VEC_EACH (y, b->origins)
            if (*x == *y) return true;
    return false;
}

static IrNodes leaves_at(IrNodes leaves, Buffer buffer) {
    return (IrNodes){leaves.items + buffer.first_leaf, buffer.type->leaves.count, 0};
}

/* A new array with the same extents, and the order that its type promises. */
static IrNodes array_like(IrBuilder *b, const Type *type, IrNodes model) {
    size_t ndim = type->ndim;
    bool is_reversed = type->layout == LAYOUT_F;
    IrNodes extents = {0}, copy = ir_concatenate(b->arena, model, (IrNodes){0});
    for (size_t axis = 0; axis < ndim; axis++)
        VEC_PUSH(b->arena, extents, model.items[is_reversed ? ndim - axis : 1 + axis]);
    IrNodes made = ir_allocate(b, type->element, extents);
    copy.items[0] = made.items[0];
    for (size_t axis = 0; axis < ndim; axis++)
        copy.items[1 + ndim + axis] = made.items[is_reversed ? ndim - axis : 1 + axis];
    return copy;
}

static void launch_with_copies(IrBuilder *b, const IrNode *node, IrNodes operands,
                               Arguments arguments) {
    IrNodes changed = ir_concatenate(b->arena, operands, (IrNodes){0});
    IrNodes before = ir_slice(operands, PLAN_ARGUMENTS), after = ir_slice(changed, PLAN_ARGUMENTS);
    VEC_EACH (each, arguments) {
        if (!each->is_copied) continue;
        IrNodes source = leaves_at(before, each->buffer),
                copy = array_like(b, each->buffer.type, source);
        ir_copy_elements(b, each->buffer.type, copy, source);
        for (size_t i = 0; i < copy.count; i++)
            after.items[each->buffer.first_leaf + i] = copy.items[i];
    }
    ir_emit_like(b, node, changed);
    VEC_EACH (each, arguments)
        if (each->is_copied && each->is_numpys && !each->buffer.type->readonly)
            ir_copy_elements(b, each->buffer.type, leaves_at(before, each->buffer),
                             leaves_at(after, each->buffer));
}

static bool separate_arguments(IrRewriter *rw, const IrNode *node) {
    const KernelLaunch *launch = launch_of(node);
    if (!launch || !span_is_users(launch->typed->span)) return false;
    IrBuilder *b = &rw->b;
    Arguments arguments = {0};
    add_arguments(b->arena, node, &(Type){TYPE_TUPLE, .members = launch->parameters}, 0,
                  &arguments);
    IrNodes operands = rewritten_list(rw, node->args), leaves = ir_slice(operands, PLAN_ARGUMENTS);
    IrNode *are_apart = ir_bool(b, true);
    VEC_EACH (written, arguments) {
        VEC_EACH (other, arguments) {
            if (other == written || !written->is_written || !share_an_origin(written, other) ||
                (other->is_written && !other->is_numpys) ||
                !may_overlap(rw->context,
                             node->args.items[PLAN_ARGUMENTS + written->buffer.first_leaf],
                             node->args.items[PLAN_ARGUMENTS + other->buffer.first_leaf]))
                continue;
            other->is_copied = true;
            written->is_copied |= written->is_numpys;
            are_apart =
                ir_binary(b, IR_AND, are_apart,
                          emit_are_apart(b, (Disjoint){written->buffer, other->buffer}, leaves));
        }
    }
    if (ir_is_integer(are_apart, true)) return false;
    IrOpenIf apart = ir_begin_if(b, are_apart);
    ir_emit_like(b, node, operands);
    ir_else(b, apart);
    launch_with_copies(b, node, operands, arguments);
    ir_end_if(b, apart);
    return true;
}

static void note_launch(void *found, IrNode *node) {
    *(bool *)found |= launch_of(node) != NULL;
}

IrFunc *separate_host_arguments(Arena *arena, IrFunc *fn) {
    bool launches = false;
    ir_walk(fn->body, note_launch, &launches);
    return launches ? simplify(arena, rewrite_function(arena, fn, separate_arguments,
                                                       &(Aliases){.arena = arena}))
                    : fn;
}
