/* A call of a `@guvectorize` function from host code: one map over the loop dimensions. */
#include "frontend/syntax/core_layout.h"
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/host/host.h"
#include "typeinfer/overload.h"

typedef struct {
    const Jit *jit;
    const char *name;
    CoreLayout layout;
    Types declared; /* by operand */
    Operands arrays;
    IrNode **dimensions;
} Gufunc;

static const Type *element_of(const Type *type) {
    return is_array(type) ? type->element : type->plain;
}

/* False after reporting. */
static bool choose_signature(Typer *t, Gufunc *g) {
    Signatures loops = {0};
    Types given = {0};
    for (size_t i = 0; i < g->layout.input_count; i++)
        VEC_PUSH(t->arena, given, element_of(g->arrays.items[i].type));
    VEC_EACH (signature, g->jit->signatures) {
        VEC_PUSH(t->arena, loops, (Signature){0});
        for (size_t i = 0; i < given.count; i++)
            VEC_PUSH(t->arena, VEC_LAST(loops).parameters,
                     element_of(signature->parameters.items[i]));
    }
    const Signature *chosen = best_signature(loops, given);
    if (chosen) g->declared = g->jit->signatures.items[chosen - loops.items].parameters;
    if (!chosen)
        fail(t, "give `@guvectorize` a signature for them", "`%s` has no signature for (%s)",
             g->name, type_list_name(t->arena, given));
    return chosen;
}

static IrNodes loop_shape(const Gufunc *g, size_t index) {
    IrNodes shape = view_of(g->arrays.items[index]).shape;
    return (IrNodes){shape.items, shape.count - g->layout.cores.items[index].count, 0};
}

/* False after reporting. */
static bool bind_dimensions(Typer *t, Gufunc *g, size_t index) {
    CoreAxes core = g->layout.cores.items[index];
    IrNodes shape = view_of(g->arrays.items[index]).shape;
    if (shape.count < core.count) {
        fail(t, "give it an array with those axes", "operand %zu of `%s` needs at least %zu axes",
             index, g->name, core.count);
        return false;
    }
    for (size_t i = 0; i < core.count; i++) {
        IrNode **known = &g->dimensions[core.items[i]],
               *extent = shape.items[shape.count - core.count + i];
        if (!*known) *known = extent;
        ir_raise_if(&t->b, ir_binary(&t->b, IR_NE, *known, extent), "ValueError",
                    "an operand has a mismatch in a core dimension (size %d is different from %d)",
                    IR_LIST(extent, *known));
    }
    return true;
}

static Operand new_output(Typer *t, const Gufunc *g, size_t index, IrNodes loop) {
    IrNodes shape = ir_concatenate(t->arena, loop, (IrNodes){0});
    VEC_EACH (dimension, g->layout.cores.items[index]) {
        if (!g->dimensions[*dimension])
            return fail(t, "pass the output", "no input of `%s` has the dimension `%s`", g->name,
                        g->layout.dimensions.items[*dimension]);
        VEC_PUSH(t->arena, shape, g->dimensions[*dimension]);
    }
    return view_operand(t, new_array(t, element_of(g->declared.items[index]), shape));
}

/* An operand with no core axes that is declared as an array has one element. */
static Operand core_at(Typer *t, const Gufunc *g, size_t index, IrNodes loop, IrNodes indices) {
    View whole = view_of(g->arrays.items[index]);
    size_t axes = g->layout.cores.items[index].count;
    IrNodes core = ir_slice(whole.shape, whole.shape.count - axes);
    View spread = broadcast_view(t, whole, ir_concatenate(t->arena, loop, core));
    View outer = spread;
    outer.shape.count = outer.strides.count = loop.count;
    IrNode *address = address_at(t, outer, indices), *one = ir_int64(&t->b, 1);
    if (!is_array(g->declared.items[index])) return load_value(t, whole.element, address);
    return view_operand(t, (View){whole.element, whole.layout == LAYOUT_C ? LAYOUT_C : LAYOUT_ANY,
                                  whole.readonly, address, axes ? core : IR_LIST(one),
                                  axes ? ir_slice(spread.strides, loop.count) : IR_LIST(one)});
}

static Operand map_cores(Typer *t, const Gufunc *g, IrNodes loop) {
    Jit core = *g->jit;
    core.signatures = (Signatures){0};
    IrOpenParallel map = ir_begin_map(&t->b, loop);
    Call call = {0};
    for (size_t i = 0; i < g->arrays.count; i++)
        VEC_PUSH(t->arena, call.args, core_at(t, g, i, loop, map.indices));
    Operand result = call_function(t, core.function, &core, &call);
    ir_end_map(&t->b, map);
    return result;
}

static bool prepare_outputs(Typer *t, Gufunc *g, IrNodes loop) {
    size_t inputs = g->layout.input_count;
    for (size_t i = inputs; i < g->arrays.count; i++) {
        Operand output = g->arrays.items[i];
        if (!is_array(output.type) || output.type->element != element_of(g->declared.items[i])) {
            fail(t, "pass an array of that dtype", "output %zu of `%s` must hold `%s`", i - inputs,
                 g->name, name_of(t, element_of(g->declared.items[i])));
            return false;
        }
        if (!bind_dimensions(t, g, i)) return false;
        require_broadcast(t, loop, loop_shape(g, i));
    }
    while (g->arrays.count < g->layout.cores.count)
        VEC_PUSH(t->arena, g->arrays, new_output(t, g, g->arrays.count, loop));
    if (has_error(g->arrays)) return false;
    for (size_t i = 0; i < inputs; i++)
        for (size_t out = inputs; out < g->arrays.count; out++)
            g->arrays.items[i] = safe_from(t, view_of(g->arrays.items[out]), g->arrays.items[i]);
    return true;
}

Operand call_gufunc(Typer *t, Operand gufunc, const Call *call) {
    const Jit *jit = ((const Object *)gufunc.type->object)->as.jit;
    Gufunc g = {jit, jit->function->tree->as.def->name, .dimensions = NULL};
    Call rest = *call;
    Operand out = take_keyword(t, &rest, "out");
    VEC_EACH (arg, rest.args) VEC_PUSH(t->arena, g.arrays, *arg);
    Operands outputs =
        is_tuple(out.type) ? members(t, out) : (Operands){&out, out.type != type_none, 0};
    VEC_EACH (output, outputs) VEC_PUSH(t->arena, g.arrays, *output);
    if (!jit->layout || parse_layout(t->arena, jit->layout, &g.layout) || rest.keywords.count ||
        g.arrays.count < g.layout.input_count || g.arrays.count > g.layout.cores.count)
        return fail(t, "pass its inputs, and then any outputs",
                    "these arguments do not fit the layout of `%s`", g.name);
    size_t inputs = g.layout.input_count;
    for (size_t i = 0; i < inputs; i++)
        g.arrays.items[i] = apply(t, "_pyk.array", OPERANDS(g.arrays.items[i]));
    if (has_error(g.arrays) || !choose_signature(t, &g)) return error_operand();
    g.dimensions = ARENA_ARRAY(t->arena, IrNode *, g.layout.dimensions.count);
    Shapes loops = {0};
    for (size_t i = 0; i < inputs; i++) {
        const Type *element = element_of(g.declared.items[i]);
        if (g.arrays.items[i].type->element != element)
            g.arrays.items[i] = copy_as(t, g.arrays.items[i], element);
        if (!bind_dimensions(t, &g, i)) return error_operand();
        VEC_PUSH(t->arena, loops, loop_shape(&g, i));
    }
    IrNodes loop = broadcast_shapes(t, loops);
    if (!prepare_outputs(t, &g, loop)) return error_operand();
    if (g.arrays.count > inputs) loop = loop_shape(&g, inputs);
    if (is_error(map_cores(t, &g, loop).type)) return error_operand();
    Operands results = {g.arrays.items + inputs, g.arrays.count - inputs, 0};
    return results.count == 1 ? results.items[0]
           : results.count    ? tuple_of(t, results)
                              : constant_operand(type_none);
}
