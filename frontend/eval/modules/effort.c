/* Keeps evaluation quick and finite. Most of a script is host code that no kernel needs, so each
 * top-level statement gets a small budget at first, and the full one only when that shows. */
#include "frontend/eval/modules/modules.h"

enum {
    FULL_STEPS = LIMIT_STATEMENT_STEPS,
    CAREFUL_ROUNDS = 4, /* after these, nothing is put off any more */
};

Object *put_off(Evaluator *ev, Object *why) {
    return symbols_contain(ev->setup.effort->granted, why->as.unknown.subject) ? NULL : why;
}

bool grant_more_effort(Evaluator *ev) {
    Effort *effort = ev->setup.effort;
    size_t before = effort->granted.count;
    VEC_EACH (diag, ev->c->diags.list)
        VEC_EACH (work, (*diag)->blames)
            if (!symbols_contain(effort->granted, *work))
                VEC_PUSH(ev->arena, effort->granted, *work);
    effort->rounds++;
    effort->steps = 0;
    return effort->granted.count > before;
}

void start_budget(Evaluator *ev, Scope *scope, const Ast *statement) {
    bool is_small =
        statement && span_is_users(statement->span) && ev->setup.effort->rounds < CAREFUL_ROUNDS;
    if (ev->steps > FIRST_STEPS && ev->program->budget.exceeded)
        ev->setup.effort->steps +=
            (ev->steps < ev->program->budget.limit ? ev->steps : ev->program->budget.limit) -
            FIRST_STEPS;
    ev->steps = 0;
    ev->program->budget = (Budget){scope, statement, is_small ? FIRST_STEPS : FULL_STEPS, NULL};
}

Symbol place_of_work(Evaluator *ev, const Ast *statement) {
    Span span = statement->span;
    return intern(ev->c, arena_printf(ev->arena, "%s:%u", span.source->path, span.begin));
}

/* A statement that may make a kernel is never put off: no message would show its absence. */
static Object *put_off_statement(Evaluator *ev, Span span) {
    const Budget *budget = &ev->program->budget;
    if (ev->rehearsal) return object_unknown(ev->arena, span, "this takes too long to rehearse");
    if (code_reaches(ev, budget->scope, budget->node, is_entry_decorator, NULL)) return NULL;
    Object *why = object_unknown(ev->arena, span, "this long computation was put off");
    return put_off(ev, with_cause(why, CAUSE_LONG_COMPUTATION, place_of_work(ev, budget->node)));
}

Object *spend(Evaluator *ev, Span span, size_t steps) {
    Budget *budget = &ev->program->budget;
    if (budget->exceeded) return budget->exceeded;
    ev->steps += steps < FULL_STEPS ? steps : FULL_STEPS + 1;
    if (ev->steps <= FIRST_STEPS) return NULL;
    if (!span_is_users(span) && budget->node) span = budget->node->span;
    if (ev->steps > FULL_STEPS)
        budget->exceeded =
            object_unknown(ev->arena, span, "computing this takes more than %d million steps",
                           FULL_STEPS / 1000000);
    else if (ev->setup.effort->steps + ev->steps > LIMIT_MODULE_STEPS)
        budget->exceeded = object_unknown(
            ev->arena, span,
            "computing this and what was given up before it takes more than %d million steps",
            LIMIT_MODULE_STEPS / 1000000);
    else if (ev->arena->reserved - ev->program->memory_before > LIMIT_MODULE_BYTES)
        budget->exceeded = object_unknown(ev->arena, span, "computing this takes more than %d MiB",
                                          LIMIT_MODULE_BYTES >> 20);
    else if (ev->steps > budget->limit)
        budget->exceeded = put_off_statement(ev, span);
    if (!budget->exceeded && ev->steps > budget->limit) budget->limit = FULL_STEPS;
    return budget->exceeded;
}

Object *evaluate_alone(Evaluator *ev, Scope *scope, const Ast *node) {
    Budget budget = ev->program->budget;
    size_t steps = ev->steps;
    Object *raised = ev->raised;
    start_budget(ev, scope, NULL);
    ev->raised = NULL;
    Object *value = evaluate(ev, scope, node);
    if (ev->raised) value = ev->raised;
    ev->raised = raised;
    ev->steps = steps;
    ev->program->budget = budget;
    return value;
}
