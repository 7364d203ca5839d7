/* Prints a launch plan as C. Each value is a variable named after its id. Integer arithmetic goes
 * through uint64_t, so that it wraps as the IR's does. */
#include "codegen/stub/names.h"
#include "codegen/stub/writer.h"

typedef struct {
    Text *out;
    Arena *arena;
    const Program *program;
    size_t indent;
} PlanWriter;

PRINTF_LIKE(2) static void line(PlanWriter *w, const char *format, ...) {
    va_list args;
    va_start(args, format);
    text_add_spaces(w->out, 4 * w->indent);
    text_add(w->out, arena_vprintf(w->arena, format, args));
    text_add_char(w->out, '\n');
    va_end(args);
}

static const char *value(PlanWriter *w, const IrNode *node) {
    if (!ir_is_constant(node)) return arena_printf(w->arena, "v%u", node->id);
    CHECK(is_integral(node->type));
    if (node->as.integer == (int32_t)node->as.integer && node->as.integer >= 0)
        return arena_printf(w->arena, "%d", (int)node->as.integer);
    return arena_printf(w->arena, "(%s)UINT64_C(%llu)", c_leaf_type(w->arena, node->type),
                        (unsigned long long)node->as.integer);
}

static const char *value_list(PlanWriter *w, IrNodes nodes) {
    Text text = {.arena = w->arena};
    VEC_EACH (node, nodes) text_addf(&text, "%s%s", text.size ? ", " : "", value(w, *node));
    return text_string(&text);
}

static const char *expression(PlanWriter *w, const IrNode *node) {
    static const char *const wrapping[] = {[IR_ADD] = "+", [IR_SUB] = "-", [IR_MUL] = "*"};
    static const char *const plain[] = {[IR_AND] = "&", [IR_OR] = "|",  [IR_XOR] = "^",
                                        [IR_EQ] = "==", [IR_NE] = "!=", [IR_LT] = "<",
                                        [IR_LE] = "<="};
    if (node->op == IR_BUILTIN)
        return arena_printf(w->arena, "%s(%s)", node->as.builtin->lowering.name,
                            value_list(w, node->args));
    const char *x = value(w, node->args.items[0]), *y = value(w, VEC_LAST(node->args));
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
        return arena_printf(w->arena, "(uint64_t)%s %s (uint64_t)%s", x, wrapping[node->op], y);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_EQ:
    case IR_NE:
    case IR_LT:
    case IR_LE: return arena_printf(w->arena, "%s %s %s", x, plain[node->op], y);
    case IR_MIN:
    case IR_MAX:
        return arena_printf(w->arena, "%1$s %2$s %3$s ? %1$s : %3$s", x,
                            node->op == IR_MIN ? "<" : ">", y);
    case IR_SHR:
        CHECK(ir_is_constant(node->args.items[1]));
        return arena_printf(w->arena, "%s >> %s", x, y);
    case IR_SELECT:
        return arena_printf(w->arena, "%s ? %s : %s", x, value(w, node->args.items[1]), y);
    case IR_NOT: return arena_printf(w->arena, "%s%s", is_bool(node->type) ? "!" : "~", x);
    case IR_CAST: return is_bool(node->type) ? arena_printf(w->arena, "%s != 0", x) : x;
    case IR_BITCAST: return arena_printf(w->arena, "(uintptr_t)%s", x);
    default: internal_error("a launch plan cannot have `%s`", ir_ops[node->op].name);
    }
}

static void write_launch(PlanWriter *w, const IrNode *node) {
    size_t index = 0;
    while (w->program->kernels.items[index].fn != node->as.callee) index++;
    IrNode **args = node->args.items;
    Text addresses = {.arena = w->arena};
    line(w, "{");
    w->indent++;
    VEC_EACH (arg, ir_slice(node->args, PLAN_ARGUMENTS)) {
        CHECK(!ir_is_constant(*arg));
        text_addf(&addresses, "&%s, ", value(w, *arg));
    }
    line(w, "void *arguments[] = {%sNULL};", text_string(&addresses));
    line(w, "pyk_shape shape = {{%s}, {%s}, %s, launch.stream};",
         value_list(w, (IrNodes){args + PLAN_GRID, 3, 0}),
         value_list(w, (IrNodes){args + PLAN_BLOCK, 3, 0}), value(w, args[PLAN_SHARED]));
    line(w, "status = pyk_launch_kernel(&pyk_this_module, %zu, &shape, arguments);", index);
    w->indent--;
    line(w, "}");
    line(w, "if (status%s) return status;", node->type ? " && status != PYK_E_LAUNCH" : "");
    if (node->type) line(w, "pyk_bool %s = !status;", value(w, node));
}

static void write_block(PlanWriter *w, const IrBlock *block, const IrNode *owner);

static void write_branch(PlanWriter *w, const IrNode *node) {
    CHECK(!node->results.count);
    line(w, "if (%s) {", value(w, node->args.items[0]));
    write_block(w, node->blocks[0], node);
    if (node->blocks[1]->nodes.items[0]->op != IR_JUMP) {
        line(w, "} else {");
        write_block(w, node->blocks[1], node);
    }
    line(w, "}");
}

static void write_block(PlanWriter *w, const IrBlock *block, const IrNode *owner) {
    w->indent++;
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        const char *type = node->type ? c_leaf_type(w->arena, node->type) : NULL;
        if (node->op == IR_IF)
            write_branch(w, node);
        else if (node->op == IR_LAUNCH)
            write_launch(w, node);
        else if (node->op == IR_RETURN)
            line(w, "return 0;");
        else if (node->op == IR_JUMP)
            CHECK(node->as.target == owner);
        else if (node->op != IR_UNREACHABLE)
            line(w, "%s %s = (%s)(%s);", type, value(w, node), type, expression(w, node));
    }
    w->indent--;
}

static const char *quoted(Arena *arena, const char *entry, const char *part) {
    Text text = {.arena = arena};
    text_add_c_string(&text, bytes_of(part ? arena_printf(arena, "%s: %s", entry, part) : entry));
    return text_string(&text);
}

static void write_check(PlanWriter *w, const EntryPoint *entry, Buffer buffer, const CPath *paths) {
    const Type *type = buffer.type, *element = type->kind == TYPE_RECORD ? type : type->element;
    const char *name = quoted(w->arena, entry->name, paths[0].shown);
    if (type->kind == TYPE_POINTER) {
        line(w, "if ((status = pyk_check_pointer(%s, %s, %zu))) return status;", name,
             paths[0].code, element->size ? element->alignment : 1);
        return;
    }
    const char *shape = type->ndim ? arena_printf(w->arena, "&%s", paths[1].code) : "NULL";
    const char *strides = type->ndim && type->layout == LAYOUT_ANY
                              ? arena_printf(w->arena, "&%s", paths[1 + type->ndim].code)
                              : "NULL";
    line(w, "if ((status = pyk_check_array(%s, %s, %zu, %s, %s, %zu, %zu))) return status;", name,
         paths[0].code, type->ndim, shape, strides, element->size, element->alignment);
}

static void write_parameters(PlanWriter *w, const EntryPoint *entry, CPaths paths) {
    static const char *const launch_parts[PLAN_ARGUMENTS] = {
        "grid[0]", "grid[1]", "grid[2]", "block[0]", "block[1]", "block[2]", "shared_bytes"};
    IrNode *const *parameter = entry->plan->body->parameters.items;
    for (size_t i = 0; i < PLAN_ARGUMENTS; i++)
        line(w, "int64_t %s = launch.%s;", value(w, *parameter++), launch_parts[i]);
    VEC_EACH (path, paths) {
        if (!path->code) continue;
        line(w, "%s %s = %s;", c_leaf_type(w->arena, (*parameter)->type), value(w, *parameter),
             path->code);
        parameter++;
    }
}

void write_entry_point(Text *out, const Program *program, const Prototype *prototype) {
    const EntryPoint *entry = prototype->entry;
    PlanWriter w = {out, out->arena, program, 1};
    CPaths paths = {0};
    text_addf(out, "\npyk_status %s(pyk_launch launch", entry->c_name);
    for (size_t i = 0; i < prototype->parameters.count; i++) {
        const Parameter *parameter = prototype->parameters.items[i];
        CPath root = {arena_printf(w.arena, "a%zu", i), parameter->name};
        text_addf(out, ", %s %s", prototype->types.items[i], root.code);
        add_leaf_paths(w.arena, parameter->type, root, &paths);
    }
    text_add(out, ") {\n");
    line(&w, "pyk_status status = pyk_check_launch(%s, &launch);",
         quoted(w.arena, entry->name, NULL));
    line(&w, "if (status) return status;");
    VEC_EACH (buffer, entry->interface.buffers)
        write_check(&w, entry, *buffer, paths.items + buffer->first_leaf);
    line(&w, "if (launch.grid[0] == 0) return 0;");
    write_parameters(&w, entry, paths);
    w.indent = 0;
    write_block(&w, entry->plan->body, NULL);
    text_add(out, "}\n");
}
