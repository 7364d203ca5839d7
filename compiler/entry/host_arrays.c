/* Numba shares a device array with a kernel. It copies each NumPy argument to the device, and then
 * copies each back in turn. The two differ only where arguments overlap, as in
 * `smooth[grid, block](a, a)`. If the kind of such an array is not known, we go on only where both
 * give the same, or where the device array would race. */
#include "compiler/entry/host_code.h"
#include "compiler/entry/sharing.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/parallel.h"
#include "compiler/ir/stub_calls.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/facts.h"

typedef struct {
    Buffer buffer;
    IrNodes leaves; /* in the original function, like the next */
    IrNodes origins;
    bool is_written, is_numpys;
    bool may_be_field, may_be_parameter;
    bool is_copied, is_copied_back;
} Argument;
typedef VEC(Argument) Arguments;

typedef struct {
    Compiler *c;
    EntryPoint *entry;
    bool has_failed;
} Pass;

/* Of one launch. */
typedef struct {
    Pass *pass;
    const KernelLaunch *launch;
    Span span;
    IrBuilder *b;
    IrNodes shape;     /* starts with the grid and the block */
    IrNodes leaves;    /* of the kernel's arguments, in the new function */
    IrNode *are_apart; /* those that would otherwise be copied */
} Separator;

/* Those that may be NumPy's. */
static Arguments find_arguments(Arena *arena, const EntryPoint *entry, const IrNode *node) {
    const Interface *interface = &launch_of(node)->planned->interface;
    size_t field_leaves = entry->handle ? entry->handle->state->leaves.count : 0;
    Arguments arguments = {0};
    VEC_EACH (buffer, interface->buffers) {
        if (!is_array(buffer->type) || (buffer->type->marks & MARK_DEVICE)) continue;
        IrNodes leaves = leaves_of_buffer(ir_slice(node->args, PLAN_ARGUMENTS), *buffer);
        Argument argument = {*buffer, leaves, address_origins(arena, leaves.items[0]),
                             interface->is_written[buffer->first_leaf],
                             .is_numpys = buffer->type->marks & MARK_NUMPY};
        VEC_EACH (origin, argument.origins) {
            if ((*origin)->op != IR_PARAMETER) continue;
            bool is_field = (*origin)->as.place.index < field_leaves;
            argument.may_be_field |= is_field;
            argument.may_be_parameter |= !is_field;
        }
        VEC_PUSH(arena, arguments, argument);
    }
    return arguments;
}

/* Whether the program itself may have made them overlap, and not only its caller. */
static bool may_be_one_array(const Argument *a, const Argument *b) {
    VEC_EACH (x, a->origins)
        VEC_EACH (y, b->origins)
            if (*x == *y) return true;
    return a->may_be_field && b->may_be_field;
}

static bool are_one_view(const Argument *a, const Argument *b) {
    bool are_one = are_alike(a->buffer, b->buffer);
    for (size_t i = 0; are_one && i < a->leaves.count; i++)
        are_one = ir_same(a->leaves.items[i], b->leaves.items[i]);
    return are_one;
}

static IrNode *emit_are_one_view(const Separator *s, const Argument *a, const Argument *b) {
    IrNodes x = leaves_of_buffer(s->leaves, a->buffer), y = leaves_of_buffer(s->leaves, b->buffer);
    IrNode *are_one = ir_binary(s->b, IR_EQ, ir_bitcast(s->b, type_int64, x.items[0]),
                                ir_bitcast(s->b, type_int64, y.items[0]));
    for (size_t i = 1; i < x.count; i++)
        are_one = ir_binary(s->b, IR_AND, are_one, ir_binary(s->b, IR_EQ, x.items[i], y.items[i]));
    return are_one;
}

static const char *name_of(const Separator *s, const Argument *argument) {
    return parameter_with_leaf(&s->launch->planned->interface, argument->buffer.first_leaf)->name;
}

static const char ADVICE[] =
    "pass a copy, or declare its source as `device_array(TYPE)` or `host_array(TYPE)` in --sig";

static void report_unknown_kind(const Separator *s, const Argument *a, const Argument *b) {
    Diag *diag =
        diag_error(&s->pass->c->diags, s->span,
                   "`%s` is given one array as `%s` and as `%s`, and its kind is not known",
                   s->launch->typed->name, name_of(s, a), name_of(s, b));
    diag_note(diag, s->launch->typed->span,
              "Numba would share a device array here, but copy a NumPy array in and out for each");
    diag_help(diag, "%s", ADVICE);
    s->pass->has_failed = true;
}

/* Numba cannot copy a NumPy array that has gaps, so one that has was on the device. */
static void require_apart(const Separator *s, const Argument *a, const Argument *b,
                          bool allows_one_view) {
    IrNode *is_clear = ir_binary(s->b, IR_OR, emit_has_gaps(s->b, a->buffer, s->leaves),
                                 emit_has_gaps(s->b, b->buffer, s->leaves));
    is_clear = ir_binary(s->b, IR_OR, is_clear,
                         emit_are_apart(s->b, (Disjoint){a->buffer, b->buffer}, s->leaves));
    if (allows_one_view) is_clear = ir_binary(s->b, IR_OR, is_clear, emit_are_one_view(s, a, b));
    ir_check(s->b, ir_unary(s->b, IR_NOT, is_clear), "ValueError",
             arena_printf(s->b->arena,
                          "`%s` and `%s` of `%s` overlap, in an array whose kind is not known; %s",
                          name_of(s, a), name_of(s, b), s->launch->typed->name, ADVICE),
             (IrNodes){0});
}

static void require_apart_if_alone(const Separator *s, const Argument *a, const Argument *b,
                                   bool allows_one_view) {
    IrNode *is_alone = ir_bool(s->b, true);
    for (size_t i = PLAN_GRID; i < PLAN_SHARED; i++) {
        IrNode *extent = s->shape.items[i];
        is_alone = ir_binary(s->b, IR_AND, is_alone,
                             ir_binary(s->b, IR_EQ, extent, ir_integer(s->b, extent->type, 1)));
    }
    IrOpenIf alone = ir_begin_if(s->b, is_alone);
    require_apart(s, a, b, allows_one_view);
    ir_end_if(s->b, alone);
}

static bool is_whole_parameter(const Argument *argument) {
    bool is_whole = true;
    for (size_t i = 0; i < argument->leaves.count; i++) {
        const IrNode *leaf = argument->leaves.items[i];
        is_whole &= is_function_parameter(leaf) &&
                    leaf->as.place.index == argument->leaves.items[0]->as.place.index + i;
    }
    return is_whole;
}

static void limit_overlap(EntryPoint *entry, Overlap most) {
    if (most > entry->host_overlap) entry->host_overlap = most;
}

/* A copy that Numba brings back after the written one undoes the writes. */
static Sharing sharing_of(const Separator *s, const Argument *written, const Argument *other) {
    if (other->is_written || other > written) return (Sharing){0};
    return find_sharing(s->b->arena, s->launch->prepared, written->buffer, other->buffer);
}

/* Where they overlap. Numba's own copy of `written` shows only if it is NumPy's. */
static void copy_pair(Separator *s, Argument *written, Argument *other, bool is_numpys) {
    other->is_copied = true;
    if (is_numpys) written->is_copied = written->is_copied_back = other->is_copied_back = true;
    s->are_apart =
        ir_binary(s->b, IR_AND, s->are_apart,
                  emit_are_apart(s->b, (Disjoint){written->buffer, other->buffer}, s->leaves));
}

static void separate_unknown_kind(Separator *s, Argument *written, Argument *other) {
    Sharing sharing = sharing_of(s, written, other);
    if (!sharing.reads_first && !sharing.works_in_place && are_one_view(written, other))
        report_unknown_kind(s, written, other);
    else if (!sharing.reads_first)
        require_apart(s, written, other, sharing.works_in_place);
    else if (!sharing.reads_first_alone)
        require_apart_if_alone(s, written, other, sharing.works_in_place);
    if (sharing.reads_first || sharing.works_in_place) copy_pair(s, written, other, false);
}

static void separate_pair(Separator *s, Argument *written, Argument *other) {
    bool may_be_one = may_be_one_array(written, other);
    if (!may_be_one && !(written->may_be_parameter && other->may_be_parameter)) return;
    if (written->is_numpys || other->is_numpys) {
        copy_pair(s, written, other, true);
    } else if (may_be_one) {
        separate_unknown_kind(s, written, other);
    } else {
        bool may_coincide = is_whole_parameter(written) && is_whole_parameter(other) &&
                            sharing_of(s, written, other).works_in_place;
        limit_overlap(s->pass->entry, may_coincide ? OVERLAP_WHOLLY : OVERLAP_NONE);
    }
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
        IrNodes source = leaves_of_buffer(before, each->buffer),
                copy = array_like(b, each->buffer.type, source);
        ir_copy_elements(b, each->buffer.type, copy, source);
        for (size_t i = 0; i < copy.count; i++)
            after.items[each->buffer.first_leaf + i] = copy.items[i];
    }
    ir_emit_like(b, node, changed);
    VEC_EACH (each, arguments)
        if (each->is_copied_back && !each->buffer.type->readonly)
            ir_copy_elements(b, each->buffer.type, leaves_of_buffer(before, each->buffer),
                             leaves_of_buffer(after, each->buffer));
}

static bool separate_arguments(IrRewriter *rw, const IrNode *node) {
    const KernelLaunch *launch = launch_of(node);
    if (!launch || !span_is_users(launch->typed->span)) return false;
    IrBuilder *b = &rw->b;
    IrNodes operands = rewritten_list(rw, node->args);
    Separator s = {
        rw->context,     launch, node->span, b, operands, ir_slice(operands, PLAN_ARGUMENTS),
        ir_bool(b, true)};
    Arguments arguments = find_arguments(b->arena, s.pass->entry, node);
    VEC_EACH (written, arguments)
        VEC_EACH (other, arguments)
            if (written->is_written && other != written && !s.pass->has_failed &&
                may_overlap(&(Aliases){.arena = b->arena}, written->leaves.items[0],
                            other->leaves.items[0]))
                separate_pair(&s, written, other);
    if (ir_is_integer(s.are_apart, true)) return false;
    IrOpenIf apart = ir_begin_if(b, s.are_apart);
    ir_emit_like(b, node, operands);
    ir_else(b, apart);
    launch_with_copies(b, node, operands, arguments);
    ir_end_if(b, apart);
    return true;
}

static void note_launch(void *found, IrNode *node) {
    *(bool *)found |= launch_of(node) != NULL;
}

IrFunc *separate_host_arguments(Compiler *c, Arena *arena, IrFunc *fn, EntryPoint *entry) {
    bool launches = false;
    ir_walk(fn->body, note_launch, &launches);
    if (!launches) return fn;
    Pass pass = {c, entry, false};
    fn = simplify(arena, rewrite_function(arena, fn, separate_arguments, &pass));
    return pass.has_failed ? NULL : verified(fn, "separating host arrays");
}
