/* The IR as text, for --emit=ir. */
#include "compiler/ir/ir.h"

/* Or the text of a long `elif` chain would be quadratic. */
static void add_indent(Text *out, size_t indent) {
    enum { DEEPEST_INDENT = 200 };
    text_add_spaces(out, indent < DEEPEST_INDENT ? indent : DEEPEST_INDENT);
}

static void print_value(Text *out, const IrNode *value) {
    if (!ir_is_constant(value))
        text_addf(out, "%%%u", value->id);
    else if (is_float(value->type))
        text_add_float(out, value->as.real);
    else
        text_add_wide(out, value->as.integer);
}

static void print_values(Text *out, IrNodes values, bool with_types) {
    for (size_t i = 0; i < values.count; i++) {
        const IrNode *value = values.items[i];
        if (i) text_add(out, ", ");
        print_value(out, value);
        if (with_types && value->type) text_addf(out, ": %s", type_name(out->arena, value->type));
    }
}

static void print_attribute(Text *out, const IrNode *node) {
    static const char *const positions[] = {"thread", "block",        "block_size", "grid_size",
                                            "lane",   "shared_bytes", "element"};
    static const char *const parallels[] = {"map", "scatter", "reduce", "scan"};
    static const char *const storages[] = {"local", "shared", "dynamic_shared", "constant", "text"};
    static const char *const atomics[] = {
        "add",     "and",      "or",       "xor",       "min",       "max",         "nan_min",
        "nan_max", "subtract", "exchange", "increment", "decrement", "compare_swap"};
    switch (node->op) {
    case IR_JUMP:
        text_addf(out, " %s @%u",
                  ir_is_loop(node->as.target)   ? "repeat"
                  : ir_repeats(node->as.target) ? "yield"
                                                : "leave",
                  node->as.target->id);
        break;
    case IR_PARALLEL:
        text_addf(out, " %s%s", node->as.parallel.is_ordered ? "ordered " : "",
                  parallels[node->as.parallel.kind]);
        if (ir_callee(node)) text_addf(out, " by %s", ir_callee(node)->name);
        break;
    case IR_CALL:
    case IR_LAUNCH: text_addf(out, " %s", node->as.callee->name); break;
    case IR_BUILTIN: text_addf(out, " %s", node->as.builtin->name); break;
    case IR_EXTERNAL: text_addf(out, " %s", node->as.external->name); break;
    case IR_ALLOCATE: text_addf(out, " %s", type_name(out->arena, node->as.element)); break;
    case IR_VARIABLE: text_addf(out, " %s", node->as.variable->name); break;
    case IR_FAULT:
    case IR_RAISE: text_addf(out, " %s", node->as.exception->type); break;
    case IR_ATOMIC: text_addf(out, " %s", atomics[node->as.atomic]); break;
    case IR_ELEMENT: text_addf(out, " x%zu", node->as.scale); break;
    case IR_POSITION:
        text_addf(out, " %s.%c", positions[node->as.position.kind], "xyz"[node->as.position.axis]);
        break;
    case IR_STORAGE:
        text_addf(out, " %s[%zu]", storages[node->as.storage->kind], node->as.storage->size);
        break;
    default:
        if (ir_has_trait(node->op, TRAIT_UNTYPED) && node->as.py.name)
            text_addf(out, " %s", node->as.py.name);
    }
}

static void print_proofs(Text *out, const IrNode *node) {
    static const char *const names[] = {
        "no_overflow", "positive_divisor", "nonnegative", "small_offset", "read_only",
        "lock_free",   "rolled",           "likely",      "prange",       "check"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (node->proved >> i & 1) text_addf(out, " !%s", names[i]);
    if (node->alias_class) text_addf(out, " !alias%u", node->alias_class);
}

static void print_block(Text *out, const IrBlock *block, size_t indent);

static void print_node(Text *out, IrNode *node, size_t indent) {
    add_indent(out, indent);
    bool is_untyped_value = ir_has_trait(node->op, TRAIT_UNTYPED) && node->op != IR_PY_ASSIGN &&
                            !node->blocks[0] && !ir_is_terminator(node);
    IrNodes defined = node->results.count || !(node->type || is_untyped_value)
                          ? node->results
                          : (IrNodes){&node, 1, 0};
    print_values(out, defined, true);
    text_addf(out, "%s%s", defined.count ? " = " : "", ir_ops[node->op].name);
    if (node->blocks[0]) text_addf(out, " @%u", node->id);
    print_attribute(out, node);
    if (node->args.count) text_add_char(out, ' ');
    print_values(out, node->args, false);
    print_proofs(out, node);
    for (size_t i = 0; i < 2 && node->blocks[i]; i++) {
        if (i) text_add(out, " else");
        print_block(out, node->blocks[i], indent);
    }
    text_add_char(out, '\n');
}

static void print_block(Text *out, const IrBlock *block, size_t indent) {
    if (block->parameters.count) {
        text_add(out, " (");
        print_values(out, block->parameters, true);
        text_add_char(out, ')');
    }
    text_add(out, " {\n");
    VEC_EACH (node, block->nodes) print_node(out, *node, indent + 2);
    add_indent(out, indent);
    text_add_char(out, '}');
}

void ir_print(Text *out, const IrFunc *fn) {
    text_addf(out, "function %s", fn->name);
    print_block(out, fn->body, 0);
    text_add(out, "\n\n");
}
