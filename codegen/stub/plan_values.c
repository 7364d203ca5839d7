/* The expressions of a launch plan. A value that is used once is written there, and any other is a
 * variable named after its id. Integer arithmetic
 * goes through uint64_t, so that it wraps as the IR's does. */
#include <string.h>

#include "codegen/stub/names.h"
#include "codegen/stub/plan.h"

/* A launch takes the address of an argument, and some operations repeat an operand's text. */
static bool takes_expressions(const IrNode *node, size_t place) {
    switch (node->op) {
    case IR_LAUNCH: return place < PLAN_ARGUMENTS;
    case IR_MIN:
    case IR_MAX:
    case IR_ABS:
    case IR_WRAP:
    case IR_FOR: return false;
    case IR_SHL:
    case IR_SHR: return !place;
    default: return true;
    }
}

void find_uses(PlanWriter *w, const IrBlock *block) {
    VEC_EACH (node, block->nodes) {
        for (size_t place = 0; place < (*node)->args.count; place++) {
            IrNode *value = (*node)->args.items[place];
            bool is_only = !map_get(&w->uses, value) && takes_expressions(*node, place);
            map_put(w->out->arena, &w->uses, value, is_only ? (void *)block : value);
        }
        for (size_t side = 0; side < 2 && (*node)->blocks[side]; side++)
            find_uses(w, (*node)->blocks[side]);
    }
}

/* Within a block no variable changes, so a pure value can wait for its use. */
bool needs_variable(const PlanWriter *w, const IrNode *node, const IrBlock *block) {
    return map_get(&w->uses, node) != block || is_float(node->type) || node->op == IR_BUILTIN;
}

const char *plan_value(const PlanWriter *w, const IrNode *value) {
    Arena *arena = w->out->arena;
    if (map_get(&w->texts, value)) return map_get(&w->texts, value);
    if (!ir_is_constant(value)) return arena_printf(arena, "v%u", value->id);
    if (value->type == type_address) return "(const void *)0";
    if (is_float(value->type)) {
        unsigned long long bits = float_to_bits(value->type, value->as.real);
        return arena_printf(arena,
                            is_half(value->type)     ? "%#llx"
                            : value->type->size == 4 ? "pyk_float_of(%#llxU)"
                                                     : "pyk_double_of(UINT64_C(%#llx))",
                            bits);
    }
    if (value->as.integer == (int32_t)value->as.integer && value->as.integer >= 0)
        return arena_printf(arena, "%d", (int)value->as.integer);
    return arena_printf(arena, "(%s)UINT64_C(%llu)", c_leaf_type(arena, value->type),
                        (unsigned long long)value->as.integer);
}

const char *plan_value_list(const PlanWriter *w, IrNodes values) {
    Text text = {.arena = w->out->arena};
    VEC_EACH (value, values) text_addf(&text, "%s%s", text.size ? ", " : "", plan_value(w, *value));
    return text_string(&text);
}

static const char *call_expression(const PlanWriter *w, const IrNode *node) {
    Arena *arena = w->out->arena;
    Lowering lowering = node->as.builtin->lowering;
    if (lowering.kind == LOWER_LLVM)
        return arena_printf(arena, "pyk_%s(%s)", lowering.name + strlen("llvm."),
                            plan_value_list(w, node->args));
    const char *args = lowering.code & HOST_TAKES_LIST
                           ? arena_printf(arena, "list%u, %zu", node->id, node->args.count)
                       : lowering.code & HOST_TAKES_MODULE ? "&pyk_this_module"
                                                           : plan_value_list(w, node->args);
    return arena_printf(arena, "%s(%s%s)", lowering.name,
                        !(lowering.code & HOST_TAKES_CALL) ? ""
                        : *args                            ? "call, "
                                                           : "call",
                        args);
}

static const char *address_expression(const PlanWriter *w, const IrNode *node) {
    Arena *arena = w->out->arena;
    Text text = {.arena = arena};
    text_addf(&text, "(uintptr_t)%s", plan_value(w, node->args.items[0]));
    for (size_t i = 1; i < node->args.count; i += 2)
        text_addf(&text, " + (uint64_t)%s * (uint64_t)%s * %zu", plan_value(w, node->args.items[i]),
                  plan_value(w, node->args.items[i + 1]), node->as.scale);
    return text_string(&text);
}

static const char *conversion(Arena *arena, const IrNode *node, const char *x) {
    const Type *from = node->args.items[0]->type;
    if (node->op == IR_BITCAST)
        return arena_printf(arena,
                            !is_float(node->type)   ? "(uintptr_t)%s"
                            : node->type->size == 4 ? "pyk_float_of(%s)"
                                                    : "pyk_double_of(%s)",
                            x);
    if (is_bool(node->type)) return arena_printf(arena, "%s != 0", x);
    return is_float(from) && is_integer(node->type) ? arena_printf(arena, "pyk_truncate(%s)", x)
                                                    : x;
}

static bool is_power_of_two(const IrNode *value) {
    return ir_is_constant(value) && value->as.integer > 0 &&
           !(value->as.integer & (value->as.integer - 1));
}

static const char *integer_expression(Arena *arena, const IrNode *node, const char *x,
                                      const char *y) {
    static const char *const wrapping[] = {[IR_ADD] = "+", [IR_SUB] = "-", [IR_MUL] = "*"};
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
        return arena_printf(arena, "(uint64_t)%s %s (uint64_t)%s", x, wrapping[node->op], y);
    case IR_NEG: return arena_printf(arena, "0 - (uint64_t)%s", x);
    case IR_ABS:
        return is_signed(node->type)
                   ? arena_printf(arena, "%1$s < 0 ? 0 - (uint64_t)%1$s : (uint64_t)%1$s", x)
                   : x;
    case IR_FLOORDIV:
        if (is_power_of_two(node->args.items[1]))
            return arena_printf(arena, "%s >> %d", x,
                                __builtin_ctzll((uint64_t)node->args.items[1]->as.integer));
        return arena_printf(arena, "pyk_floor_divide(%s, %s, INT%u_MIN)", x, y,
                            type_bits(node->type));
    case IR_MOD:
        if (is_power_of_two(node->args.items[1])) return arena_printf(arena, "%s & (%s - 1)", x, y);
        return arena_printf(arena, "pyk_floor_modulo(%s, %s)", x, y);
    case IR_MIN:
    case IR_MAX:
        return arena_printf(arena, "%1$s %3$s %2$s ? %1$s : %2$s", x, y,
                            node->op == IR_MIN ? "<" : ">");
    case IR_NOT: return arena_printf(arena, "%s%s", is_bool(node->type) ? "!" : "~", x);
    case IR_SHL: return arena_printf(arena, "%2$s < 64 ? (uint64_t)%1$s << (%2$s & 63) : 0", x, y);
    case IR_SHR: return arena_printf(arena, "(int64_t)%1$s >> (%2$s < 63 ? %2$s : 63)", x, y);
    case IR_ADD_OVERFLOWS:
    case IR_SUB_OVERFLOWS:
    case IR_MUL_OVERFLOWS:
        return arena_printf(arena, "pyk_%s(%s, %s)", ir_ops[node->op].name, x, y);
    case IR_WRAP:
        return arena_printf(arena, "(uint64_t)%1$s + (uint64_t)(%1$s < 0 ? %2$s : 0)", x, y);
    default: internal_error("a launch plan cannot have `%s`", ir_ops[node->op].name);
    }
}

static const char *bare_expression(const PlanWriter *w, const IrNode *node) {
    Arena *arena = w->out->arena;
    static const char *const symbols[] = {[IR_ADD] = "+", [IR_SUB] = "-", [IR_MUL] = "*",
                                          [IR_DIV] = "/", [IR_AND] = "&", [IR_OR] = "|",
                                          [IR_XOR] = "^", [IR_EQ] = "==", [IR_NE] = "!=",
                                          [IR_LT] = "<",  [IR_LE] = "<="};
    if (node->op == IR_BUILTIN) return call_expression(w, node);
    if (node->op == IR_ELEMENT) return address_expression(w, node);
    const char *x = plan_value(w, node->args.items[0]), *y = plan_value(w, VEC_LAST(node->args));
    if (node->op == IR_SELECT)
        return arena_printf(arena, "%s ? %s : %s", x, plan_value(w, node->args.items[1]), y);
    if (node->op == IR_CAST || node->op == IR_BITCAST) return conversion(arena, node, x);
    if (node->op == IR_ASSUME) return x;
    if (node->op == IR_NEG && is_float(node->type)) return arena_printf(arena, "-%s", x);
    bool wraps = ir_has_trait(node->op, TRAIT_RING) && !is_float(node->type);
    bool is_plain = node->op < COUNT_OF(symbols) && symbols[node->op] && !wraps;
    return is_plain ? arena_printf(arena, "%s %s %s", x, symbols[node->op], y)
                    : integer_expression(arena, node, x, y);
}

const char *plan_expression(const PlanWriter *w, const IrNode *node) {
    const char *bare = bare_expression(w, node);
    bool is_typed = (is_bool(node->type) && node->op != IR_BUILTIN) ||
                    (node->op == IR_ASSUME && !ir_is_constant(node->args.items[0]));
    return is_typed ? bare
                    : arena_printf(w->out->arena, strchr(bare, ' ') ? "(%s)(%s)" : "(%s)%s",
                                   c_leaf_type(w->out->arena, node->type), bare);
}
