/* What may happen to a variable after a closure or an iterator has met it: whether it is late, and
 * whether it is read again. */
#include "frontend/ssa/builder.h"

typedef struct {
    Builder *s;
    const Ast *statement;
    const Ast *outermost_loop, *innermost_loop;
    bool is_in_function, is_in_closure; /* a comprehension is a function that is called at once */
    Variables *captured_early;
    Asts *loops; /* the outermost */
} Place;

static void note_name(const Place *place, Variable *variable) {
    Builder *s = place->s;
    const Ast *loop = place->innermost_loop;
    bool is_repeated = place->is_in_function || (loop && variable->last_bound < loop->span.begin);
    variable->uses += 1 + is_repeated;
    const Ast *earliest = place->outermost_loop ? place->outermost_loop : place->statement;
    if (place->is_in_closure && variable->last_bound >= earliest->span.begin &&
        !has_variable(*place->captured_early, variable))
        VEC_PUSH(s->arena, *place->captured_early, variable);
}

static bool is_comprehension(const Ast *node) {
    return node->kind == AST_LIST_COMP || node->kind == AST_DICT_COMP ||
           node->kind == AST_GENERATOR;
}

static void survey(void *context, const Ast *node) {
    Place place = *(Place *)context;
    Variable *variable = node->kind == AST_NAME ? find_variable(place.s, node->as.name) : NULL;
    if (variable && variable->owner == place.s->function) note_name(&place, variable);
    if (!place.is_in_function && !ast_is_expression(node)) place.statement = node;
    if (!place.is_in_function && (node->kind == AST_FOR || node->kind == AST_WHILE)) {
        if (!place.outermost_loop) VEC_PUSH(place.s->arena, *place.loops, (Ast *)node);
        place.outermost_loop = VEC_LAST(*place.loops);
        place.innermost_loop = node;
    }
    place.is_in_closure |= ast_is_definition(node) || node->kind == AST_GENERATOR;
    place.is_in_function |= ast_is_definition(node) || is_comprehension(node);
    ast_each_child(node, survey, &place);
}

const LateVariable *as_late(Builder *s, Variable *variable) {
    if (!variable->late)
        variable->late =
            arena_copy(s->arena, &(LateVariable){variable->name, variable->last_bound, false},
                       sizeof(LateVariable));
    return variable->late;
}

LateVariables late_among(Builder *s, Variables variables) {
    LateVariables late = {0};
    VEC_EACH (variable, variables) VEC_PUSH(s->arena, late, (*variable)->late);
    return late;
}

void declare_late_variables(Builder *s) {
    Definition *function = s->function;
    Variables late = {0};
    Asts loops = {0}, body = function->body;
    MAP_EACH (inner, s->definitions) /* any call may assign them */
        VEC_EACH (variable, ((const Definition *)(*inner)->value)->nonlocals)
            if ((*variable)->owner == function) (*variable)->last_bound = UINT32_MAX;
    VEC_EACH (node, body)
        survey(&(Place){s, *node, .captured_early = &late, .loops = &loops}, *node);
    Variables repeated = late.count ? assigned_variables(s, loops) : (Variables){0};
    VEC_EACH (each, late) {
        Variable *variable = *each;
        as_late(s, variable);
        variable->late->is_bound_once =
            variable->times_bound == 1 && variable->last_bound != UINT32_MAX &&
            !variable->is_container && !has_variable(repeated, variable);
    }
    function->ssa.own_late = late.count;
    VEC_EACH (variable, function->nonlocals)
        if ((*variable)->late) VEC_PUSH(s->arena, late, *variable);
    function->late = late;
    function->ssa.late = late_among(s, late);
    function->ssa.captures = late_among(s, function->captures);
    VEC_EACH (variable, function->own)
        if ((*variable)->is_parameter && is_reread(*variable))
            VEC_PUSH(s->arena, function->ssa.reread, (*variable)->name);
}

IrNode *recaptured(Builder *s, IrNode *value, Span span) {
    if (!s->function->late.count) return value;
    return emit(s, IR_PY_RECAPTURE, span, NULL, NULL, current_values(s, value, s->function->late));
}
