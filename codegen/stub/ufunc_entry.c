/* The C functions of a ufunc, gufunc or reduction, which hand a table and plans to
 * runtime/stub/ufunc/. */
#include "codegen/stub/names.h"
#include "codegen/stub/plan.h"
#include "compiler/ufunc.h"
#include "runtime/stub/ufunc/limits.h"

/* For declaring and for defining, which differ only in what follows each prototype. */
typedef struct {
    Text *out;
    Arena *arena;
    const EntryPoint *entry;
    const Ufunc *ufunc;
    Strings names, dense_types;
    Declarer *declarer; /* NULL when defining */
} UfuncWriter;

static void define_nd_types(CTypes *types, const Type *element) {
    static const char key = 0;
    Text *out = &types->definitions;
    if (!map_get(&types->defined, &key)) add_runtime_file(out, "ufunc/api.h");
    map_put(types->arena, &types->defined, &key, &key);
    const char *name = type_short_name(element);
    if (map_get(&types->defined, name)) return;
    map_put(types->arena, &types->defined, name, name);
    text_addf(
        out,
        "#ifndef PYK1_%1$s_ND\n#define PYK1_%1$s_ND /* a NULL stride means C order */\n"
        "typedef struct { %2$s *data; int32_t ndim; const int64_t *shape, *stride; } pyk_%3$s_nd;\n"
        "typedef struct { const %2$s *data; int32_t ndim; const int64_t *shape, *stride; %2$s "
        "value; } pyk_%3$s_nd_ro;\n"
        "PYK_INLINE pyk_%3$s_nd_ro pyk_%3$s_value(%2$s value) {\n"
        "    pyk_%3$s_nd_ro operand = {NULL, PYK_BY_VALUE, NULL, NULL, value};\n    return "
        "operand;\n}\n#endif\n",
        upper_case(types->arena, name), c_number_type(types->arena, element), name);
}

static UfuncWriter ufunc_writer(Text *out, const Prototype *prototype, Declarer *declarer) {
    UfuncWriter w = {out, out->arena,       prototype->entry, prototype->entry->ufunc,
                     {0}, prototype->types, declarer};
    Strings taken = LIST_OF(Strings, const char *, "stream", "axis", "initial", "result",
                            "workspace", "workspace_bytes");
    VEC_EACH (operand, w.ufunc->operands)
        VEC_PUSH(w.arena, w.names, c_variable_name(w.arena, operand->name, &taken));
    return w;
}

/* A Python name might hide a macro or a function in the stub. */
static const char *name_of(const UfuncWriter *w, size_t operand) {
    return w->declarer ? w->names.items[operand] : arena_printf(w->arena, "a%zu", operand);
}

static void add_operand(const UfuncWriter *w, Text *list, size_t index, bool is_dense) {
    const UfuncOperand *operand = &w->ufunc->operands.items[index];
    if (is_dense)
        text_addf(list, "{a%1$zu.data, %2$zu, %3$sa%1$zu.%4$s, NULL, NULL}, ", index,
                  operand->core.count + 1, operand->core.count ? "" : "&",
                  operand->core.count ? "shape" : "size");
    else
        text_addf(list, "{a%1$zu.data, a%1$zu.ndim, a%1$zu.shape, a%1$zu.stride, %2$s}, ", index,
                  operand->is_written ? "NULL" : arena_printf(w->arena, "&a%zu.value", index));
}

/* What a function of the ufunc takes after its stream, and hands to the runtime. */
typedef struct {
    const char *ending;
    CParameters parameters;
    Text operands;
} UfuncFunction;

static void end_function(const UfuncWriter *w, UfuncFunction *f, const char *runner,
                         const char *arguments) {
    CFunction function = {
        "pyk_status", arena_printf(w->arena, "%s%s", w->entry->c_name, f->ending),
        joined_parameters(w->arena, C_PARAMETERS({"pyk_stream", "stream"}), f->parameters), NULL};
    if (w->declarer)
        declare_c_function(w->declarer, function.name, function.parameters);
    else
        text_addf(w->out,
                  "\nPYK_PLAIN %s {\n    pyk_operand operands[] = {%s};\n    return "
                  "pyk_run_%s(&pyk_ufunc_%s, stream, %s);\n}\n",
                  c_declaration(w->arena, &function), text_string(&f->operands), runner,
                  w->entry->c_name, arguments);
}

static void write_mapping(const UfuncWriter *w, bool is_dense) {
    UfuncFunction f = {is_dense ? "" : "_nd", {0}, {.arena = w->arena}};
    for (size_t i = 0; i < w->ufunc->operands.count; i++) {
        const UfuncOperand *operand = &w->ufunc->operands.items[i];
        const char *type = is_dense ? w->dense_types.items[i]
                                    : c_nd_type(w->arena, operand->element, operand->is_written);
        VEC_PUSH(w->arena, f.parameters, (CParameter){type, name_of(w, i)});
        add_operand(w, &f.operands, i, is_dense);
    }
    end_function(w, &f, "map", "operands");
}

static const char *pointer_to_element(const UfuncWriter *w, const char *qualifier) {
    return arena_printf(w->arena, "%s%s *", qualifier,
                        c_number_type(w->arena, w->ufunc->operands.items[0].element));
}

static void write_dense_reduction(const UfuncWriter *w) {
    UfuncFunction f = {"",
                       C_PARAMETERS({w->dense_types.items[0], name_of(w, 0)},
                                    {pointer_to_element(w, "const "), "initial"},
                                    {pointer_to_element(w, ""), "result"}),
                       {.arena = w->arena}};
    add_operand(w, &f.operands, 0, true);
    text_add(&f.operands, "{result, 0, NULL, NULL, NULL}");
    end_function(w, &f, "reduction", "NULL, 0, operands, 0, initial");
}

static void write_reduction(const UfuncWriter *w, bool has_workspace) {
    const Type *element = w->ufunc->operands.items[0].element;
    UfuncFunction f = {has_workspace ? "_reduce_in" : "_reduce",
                       C_PARAMETERS({c_nd_type(w->arena, element, false), name_of(w, 0)},
                                    {"int32_t", "axis"},
                                    {pointer_to_element(w, "const "), "initial"},
                                    {c_nd_type(w->arena, element, true), name_of(w, 2)}),
                       {.arena = w->arena}};
    if (has_workspace)
        f.parameters = joined_parameters(
            w->arena, C_PARAMETERS({"void *", "workspace"}, {"size_t", "workspace_bytes"}),
            f.parameters);
    add_operand(w, &f.operands, 0, false);
    add_operand(w, &f.operands, 2, false);
    end_function(w, &f, "reduction",
                 has_workspace ? "workspace, workspace_bytes, operands, axis, initial"
                               : "NULL, 0, operands, axis, initial");
}

static void write_functions(const UfuncWriter *w) {
    if (w->ufunc->only_reduces) {
        write_dense_reduction(w);
    } else {
        write_mapping(w, true);
        write_mapping(w, false);
    }
    if (!w->ufunc->reduce_plan) return;
    write_reduction(w, false);
    write_reduction(w, true);
}

void declare_ufunc(Declarer *d, Prototype *prototype) {
    Arena *arena = d->out->arena;
    const Ufunc *ufunc = prototype->entry->ufunc;
    VEC_EACH (operand, ufunc->operands) {
        Interface one = {.is_written = &operand->is_written};
        VEC_PUSH(arena, prototype->types, c_parameter_type(d->types, &one, operand->batch, 0, ""));
        define_nd_types(d->types, operand->element);
    }
    const char *after =
        ufunc->layout ? ufunc->layout : type_name(arena, VEC_LAST(ufunc->operands).element);
    write_entry_comment(d->out, prototype->entry,
                        arena_printf(arena, ufunc->layout ? " over %s" : " -> %s", after));
    UfuncWriter w = ufunc_writer(d->out, prototype, d);
    write_functions(&w);
}

static void write_operand_types(const UfuncWriter *w) {
    text_addf(w->out, "\nstatic const pyk_operand_type pyk_operands_%s[] = {\n", w->entry->c_name);
    VEC_EACH (operand, w->ufunc->operands) {
        text_addf(w->out, "    {%s, %s, %zu, %zu, %d, %zu, \"",
                  quoted_name(w->arena, operand->name, NULL),
                  quoted_name(w->arena, w->entry->name, operand->name), operand->element->size,
                  operand->element->leaves.count, operand->is_written, operand->core.count);
        VEC_EACH (axis, operand->core) text_addf(w->out, "\\%zo", *axis);
        text_addf(w->out, "\", '%c'},\n", "scf"[operand->type->layout]);
    }
    text_addf(w->out, "};\nstatic const char *const pyk_dimensions_%s[] = {", w->entry->c_name);
    VEC_EACH (name, w->ufunc->dimensions)
        text_addf(w->out, "%s, ", quoted_name(w->arena, *name, NULL));
    text_add(w->out, "NULL};\n");
}

static const char *from_bits(Arena *arena, const Type *type, size_t index) {
    const char *conversion = type == type_address ? "(const void *)(uintptr_t)"
                             : !is_float(type) || is_half(type)
                                 ? arena_printf(arena, "(%s)", c_leaf_type(arena, type))
                             : type->size == 4 ? "pyk_float_of((uint32_t)"
                                               : "pyk_double_of((uint64_t)";
    return arena_printf(arena, "%sbits[%zu]%s", conversion, index, *conversion == '(' ? "" : ")");
}

/* Returns its name in C, or "NULL". */
static const char *define_plan(const UfuncWriter *w, const Program *program, const IrFunc *plan,
                               const char *role) {
    if (!plan) return "NULL";
    PlanWriter writer = {w->out, program, w->entry, .indent = 1};
    const char *name = arena_printf(w->arena, "pyk_%s_plan_%s", role, w->entry->c_name);
    Strings parameters = {0};
    VEC_EACH (parameter, plan->body->parameters)
        VEC_PUSH(w->arena, parameters, from_bits(w->arena, (*parameter)->type, parameters.count));
    text_addf(w->out, "\nPYK_PLAIN static pyk_status %s(pyk_call *call, const int64_t *bits) {\n",
              name);
    plan_line(&writer, "pyk_status status = 0;");
    write_plan(&writer, plan, parameters);
    text_add(w->out, "}\n");
    return name;
}

void define_ufunc_entry(Definer *d, const Prototype *prototype) {
    Text *out = d->out;
    const Program *program = d->program;
    UfuncWriter w = ufunc_writer(out, prototype, NULL);
    const Ufunc *ufunc = w.ufunc;
    const char *map = define_plan(&w, program, ufunc->map_plan, "map");
    const char *reduce = define_plan(&w, program, ufunc->reduce_plan, "reduce");
    write_operand_types(&w);
    text_addf(out,
              "static const pyk_ufunc pyk_ufunc_%1$s = {%2$s, %3$zu, %4$zu, pyk_operands_%1$s, "
              "%5$zu, pyk_dimensions_%1$s,\n    %6$s, %7$s, %8$d};\n",
              w.entry->c_name, quoted_name(w.arena, w.entry->name, NULL), ufunc->input_count,
              ufunc->operands.count, ufunc->dimensions.count, map, reduce,
              ufunc->needs_operands_apart);
    write_functions(&w);
}

#define AGREE(ours, stubs)                                                                         \
    _Static_assert((ours) - (stubs) == 0, "the kernels and the stub must agree")
AGREE(UFUNC_MOST_OPERANDS, PYK_MOST_OPERANDS);
AGREE(UFUNC_MOST_DIMENSIONS, PYK_MOST_AXES);
AGREE(UFUNC_KERNEL_AXES, PYK_KERNEL_AXES);
