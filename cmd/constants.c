#include "cmd/constants.h"

#include "codegen/stub/names.h"
#include "compiler/base/process.h"
#include "frontend/eval/tables/array.h"

/* `name` may have dots, as in `config.N`. NULL if there is none. */
static Object *look_up_value(Compilation *k, const char *name) {
    Strings steps = split_list(k->c->arena, name, '.');
    Object *value = steps.count ? k->module->object : NULL;
    VEC_EACH (step, steps)
        if (value && !is_unknown(value))
            value = object_attribute(k->ev, value, intern(k->c, *step), (Span){k->source, 0, 0});
    return value;
}

static void report_unknown_value(Compilation *k, const char *name, const Object *unknown) {
    Diag *diag = diag_error(&k->c->diags, unknown->as.unknown.span,
                            "--constant: `%s` is not known at compile time: %s", name,
                            unknown->as.unknown.reason);
    diag_help(diag, "give it with -D");
}

static bool is_table(const Object *value) {
    return value->kind == OBJECT_ARRAY && is_number(value->as.array->element) &&
           array_size(value->as.array);
}

/* False after reporting. */
static bool read_value(Compilation *k, const char *name, const Object *value, Constant *constant) {
    const Object *unknown = is_unknown(value) ? value : NULL;
    if (value->kind == OBJECT_STRING) {
        constant->bytes = value->as.string;
    } else if (is_table(value)) {
        const HostArray *array = value->as.array;
        *constant = (Constant){constant->c_name, array->element, array->ndim, array->shape, {0}};
        unknown = array_bytes(k->ev, array, &constant->bytes);
    } else if (!unknown) {
        diag_help(
            diag_error(&k->c->diags, (Span){0}, "--constant: `%s` is %s, which C cannot have", name,
                       object_description(value)),
            "name a number, string, tuple, dict or enum, or an array with some numbers in it");
        return false;
    }
    if (unknown) report_unknown_value(k, name, unknown);
    return !unknown;
}

static void add_constant(Compilation *k, const char *name, const Object *value) {
    Arena *arena = k->c->arena;
    Constant constant = {
        .c_name = intern(k->c, arena_printf(arena, "%s_%s", k->prefix,
                                            c_identifier(arena, spelt_out(arena, name))))};
    if (!read_value(k, name, value, &constant)) return;
    bool is_stubs =
        !string_equal(constant.c_name, entry_c_name(arena, k->prefix, spelt_out(arena, name)));
    if (is_stubs || map_get(&k->taken_names, constant.c_name) ||
        string_equal(constant.c_name, abi_macro(arena, k->prefix)))
        diag_help(diag_error(&k->c->diags, (Span){0},
                             "--constant: something else is called `%s` in C", constant.c_name),
                  "name it once, or give it a second name in the Python");
    map_put(arena, &k->taken_names, constant.c_name, &k->program);
    VEC_PUSH(arena, k->program.constants, constant);
}

void add_constants(Compilation *k) {
    VEC_EACH (name, k->options->constants) {
        Object *value = look_up_value(k, *name);
        if (!value) {
            diag_help(diag_error(&k->c->diags, (Span){0}, "--constant: %s has no `%s`",
                                 k->source->path, *name),
                      "name a value that the file sets outside any function");
            continue;
        }
        Object *parts =
            is_unknown(value)
                ? value
                : call_prelude_alone(k->ev, "constants.parts",
                                     OBJECTS(object_string(k->c->arena, bytes_of(*name)), value));
        if (is_unknown(parts)) {
            report_unknown_value(k, *name, parts);
            continue;
        }
        VEC_EACH (part, parts->as.items)
            add_constant(k, (*part)->as.items.items[0]->as.string.data, (*part)->as.items.items[1]);
    }
}
