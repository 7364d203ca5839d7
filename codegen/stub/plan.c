#include "codegen/stub/plan.h"

#include "codegen/stub/names.h"
#include "compiler/base/file.h"

void plan_line(PlanWriter *w, const char *format, ...) {
    va_list args;
    va_start(args, format);
    text_add_spaces(w->out, 4 * w->indent);
    text_add(w->out, arena_vprintf(w->out->arena, format, args));
    text_add_char(w->out, '\n');
    va_end(args);
}

static const char *value(const PlanWriter *w, const IrNode *node) {
    return plan_value(w, node);
}

static const char *type_of(const PlanWriter *w, const IrNode *node) {
    return c_leaf_type(w->out->arena, node->type);
}

static void open_brace(PlanWriter *w, const char *head) {
    plan_line(w, "%s{", head);
    w->indent++;
}

static void close_brace(PlanWriter *w) {
    w->indent--;
    plan_line(w, "}");
}

static void declare(PlanWriter *w, const IrNode *place, const char *initial) {
    plan_line(w, "%s %s = %s;", type_of(w, place), value(w, place), initial);
}

static void write_launch(PlanWriter *w, const IrNode *node) {
    Arena *arena = w->out->arena;
    bool has_call = w->entry->kind != ENTRY_KERNEL;
    size_t index = 0;
    while (w->program->kernels.items[index].fn != node->as.callee) index++;
    IrNode **args = node->args.items;
    Text addresses = {.arena = arena};
    open_brace(w, has_call ? "if (!call->is_dry_run) " : "");
    for (size_t i = PLAN_ARGUMENTS; i < node->args.count; i++) {
        if (ir_is_constant(args[i]))
            plan_line(w, "%s c%zu = %s;", type_of(w, args[i]), i, value(w, args[i]));
        text_addf(&addresses, "(void *)&%s, ",
                  ir_is_constant(args[i]) ? arena_printf(arena, "c%zu", i) : value(w, args[i]));
    }
    plan_line(w, "void *arguments[] = {%sNULL};", text_string(&addresses));
    plan_line(w, "pyk_shape shape = {{%s}, {%s}, %s, %sstream};",
              plan_value_list(w, (IrNodes){args + PLAN_GRID, 3, 0}),
              plan_value_list(w, (IrNodes){args + PLAN_BLOCK, 3, 0}), value(w, args[PLAN_SHARED]),
              has_call ? "call->" : "launch->");
    plan_line(w, "status = pyk_launch_kernel(&pyk_this_module, %s%zu, &shape, arguments);",
              has_call ? "" : "first + ", index - w->first_kernel);
    close_brace(w);
    plan_line(w, "if (status%s) return status;", node->type ? " && status != PYK_E_LAUNCH" : "");
    if (node->type) plan_line(w, "pyk_bool %s = !status;", value(w, node));
}

static void write_call(PlanWriter *w, const IrNode *node) {
    plan_line(w, "if ((status = %s_plan(call%s%s))) return status;", node->as.callee->name,
              node->args.count ? ", " : "", plan_value_list(w, node->args));
}

static void write_value(PlanWriter *w, const IrNode *node, const IrBlock *block) {
    enum { LONGEST_INLINED = 72 };
    Arena *arena = w->out->arena;
    int calling = ir_is_lowered_as(node, LOWER_HOST) ? node->as.builtin->lowering.code : 0;
    if (calling & HOST_TAKES_LIST)
        plan_line(w, "const int64_t list%u[] = {%s};", node->id, plan_value_list(w, node->args));
    const char *computed = plan_expression(w, node);
    if (!needs_variable(w, node, block) && bytes_of(computed).size < LONGEST_INLINED)
        map_put(arena, &w->texts, node, arena_printf(arena, "(%s)", computed));
    else /* volatile, so that the C compiler fuses no multiply-add */
        plan_line(w, "%s%s %s = %s;", is_float(node->type) ? "volatile " : "", type_of(w, node),
                  value(w, node), computed);
    if (calling & HOST_TAKES_CALL) plan_line(w, "if (call->status) return call->status;");
}

static void write_raise(PlanWriter *w, const IrNode *node) {
    Text message = {.arena = w->out->arena}, values = {.arena = w->out->arena};
    text_add_c_string(&message,
                      bytes_of(shortened_message(w->out->arena, node->as.exception->message)));
    Span span = span_is_users(node->span) ? node->span : w->entry->span;
    VEC_EACH (arg, node->args) text_addf(&values, "(int64_t)%s, ", value(w, *arg));
    if (node->as.exception->is_harmless) plan_line(w, "call->is_harmless = 1;");
    plan_line(w, "int64_t values%u[] = {%s0};", node->id, text_string(&values));
    plan_line(w, "return pyk_refuse(%s, %s, values%u, %s, %u);",
              quoted_name(w->out->arena, w->entry->name, node->as.exception->type),
              text_string(&message), node->id,
              quoted_name(w->out->arena, path_name(span_file(w->out->arena, span)), NULL),
              span_position(span).line);
}

static void write_return(PlanWriter *w, const IrNode *node) {
    for (size_t i = 0; i < node->args.count; i++) {
        const char *place = w->updated.items[i], *result = value(w, node->args.items[i]);
        if (node->args.items[i]->type == type_address)
            plan_line(w, "if (!call->is_dry_run) pyk_set_pointer(&%s, %s);", place, result);
        else
            plan_line(w, "if (!call->is_dry_run) %s = %s;", place, result);
    }
    plan_line(w, "return 0;");
}

static bool ends_its_block(const IrNode *jump) {
    const IrNode *target = jump->as.target;
    return VEC_LAST(target->blocks[0]->nodes) == jump ||
           (target->blocks[1] && VEC_LAST(target->blocks[1]->nodes) == jump);
}

/* A loop's new values may be computed from its old ones, so all are read before any is set. */
static void write_jump(PlanWriter *w, const IrNode *jump) {
    IrNodes places = ir_jump_destinations(jump->as.target);
    for (size_t i = 0; i < places.count; i++)
        plan_line(w, "%s t%u_%zu = %s;", type_of(w, places.items[i]), jump->id, i,
                  value(w, jump->args.items[i]));
    for (size_t i = 0; i < places.count; i++)
        plan_line(w, "%s = t%u_%zu;", value(w, places.items[i]), jump->id, i);
    if (!ends_its_block(jump)) plan_line(w, "goto end%u;", jump->as.target->id);
}

static void write_label(PlanWriter *w, const IrNode *structure) {
    bool is_used = false;
    VEC_EACH (jump, structure->jumps) is_used |= !ends_its_block(*jump);
    if (is_used) plan_line(w, "end%u:;", structure->id);
}

static void write_block(PlanWriter *w, const char *head, const IrBlock *block);

static void write_loop(PlanWriter *w, const IrNode *loop) {
    Arena *arena = w->out->arena;
    IrNodes parameters = loop->blocks[0]->parameters, carried = ir_jump_destinations(loop);
    for (size_t i = 0; i < parameters.count; i++)
        declare(w, parameters.items[i],
                value(w, loop->args.items[loop->op == IR_FOR && i ? i + 2 : i]));
    if (loop->op == IR_FOR)
        open_brace(
            w, arena_printf(arena,
                            "for (uint64_t left%1$u = pyk_iterations(%2$s); left%1$u; left%1$u--, "
                            "%3$s = (%4$s)((uint64_t)%3$s + (uint64_t)%5$s)) ",
                            loop->id, plan_value_list(w, (IrNodes){loop->args.items, 3, 0}),
                            value(w, parameters.items[0]), type_of(w, parameters.items[0]),
                            value(w, loop->args.items[2])));
    else
        open_brace(w, "for (;;) ");
    write_block(w, "", loop->blocks[0]);
    write_label(w, loop);
    close_brace(w);
    for (size_t i = 0; i < loop->results.count; i++)
        declare(w, loop->results.items[i], value(w, carried.items[i]));
}

static void write_branches(PlanWriter *w, const IrNode *node) {
    VEC_EACH (result, node->results) declare(w, *result, "0");
    write_block(w,
                node->op == IR_IF
                    ? arena_printf(w->out->arena, "if (%s) ", value(w, node->args.items[0]))
                    : "",
                node->blocks[0]);
    const IrNode *otherwise = node->blocks[1] ? node->blocks[1]->nodes.items[0] : NULL;
    if (otherwise &&
        !(otherwise->op == IR_JUMP && otherwise->as.target == node && !otherwise->args.count))
        write_block(w, "else ", node->blocks[1]);
    write_label(w, node);
}

static void write_nodes(PlanWriter *w, const IrBlock *block) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        switch (node->op) {
        case IR_IF:
        case IR_SCOPE: write_branches(w, node); break;
        case IR_LOOP:
        case IR_FOR: write_loop(w, node); break;
        case IR_JUMP: write_jump(w, node); break;
        case IR_RETURN: write_return(w, node); break;
        case IR_RAISE: write_raise(w, node); break;
        case IR_UNREACHABLE: plan_line(w, "return status;"); break;
        case IR_LAUNCH: write_launch(w, node); break;
        case IR_CALL: write_call(w, node); break;
        default: write_value(w, node, block);
        }
    }
}

static void write_block(PlanWriter *w, const char *head, const IrBlock *block) {
    open_brace(w, head);
    write_nodes(w, block);
    close_brace(w);
}

void write_plan(PlanWriter *w, const IrFunc *plan, Strings parameters) {
    find_uses(w, plan->body);
    for (size_t i = 0; i < parameters.count; i++)
        if (map_get(&w->uses, plan->body->parameters.items[i]))
            declare(w, plan->body->parameters.items[i], parameters.items[i]);
    write_nodes(w, plan->body);
}

static void define_called_plan(PlanWriter *w, const IrFunc *plan) {
    text_addf(w->out, "\nPYK_PLAIN static pyk_status %s_plan(pyk_call *call", plan->name);
    VEC_EACH (parameter, plan->body->parameters)
        text_addf(w->out, ", %s %s", type_of(w, *parameter), value(w, *parameter));
    text_add(w->out, ") {\n");
    plan_line(w, "pyk_status status = 0;");
    write_plan(w, plan, (Strings){0});
    text_add(w->out, "}\n");
}

void define_called_plans(PlanWriter *w, IrFunc *plan, Map *defined) {
    IrFuncs plans = ir_reachable_functions(w->out->arena, plan);
    for (size_t i = 1; i < plans.count; i++) {
        if (!map_get(defined, plans.items[i])) define_called_plan(w, plans.items[i]);
        map_put(w->out->arena, defined, plans.items[i], plans.items[i]);
    }
}
