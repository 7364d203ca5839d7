/* An entry point's C parameters, and the checks on them. */
#include "codegen/stub/plan.h"

const char *quoted_name(Arena *arena, const char *entry, const char *part) {
    Text text = {.arena = arena};
    text_add_c_string(&text, bytes_of(part ? arena_printf(arena, "%s: %s", entry, part) : entry));
    return text_string(&text);
}

const char *parameter_list(Arena *arena, const Prototype *prototype, CPaths *paths) {
    Text list = {.arena = arena};
    for (size_t i = 0; i < prototype->parameters.count; i++) {
        const Parameter *parameter = prototype->parameters.items[i];
        text_addf(&list, ", %s a%zu", prototype->types.items[i], i);
        CPath root = {arena_printf(arena, parameter->type->is_instance ? "(*a%zu)" : "a%zu", i),
                      parameter->name};
        add_leaf_paths(arena, parameter->type, root, paths);
    }
    return text_string(&list);
}

const char *array_geometry(Arena *arena, const Type *type, const CPath *paths) {
    const char *shape = type->ndim ? arena_printf(arena, "&%s", paths[1].code) : "NULL";
    const char *strides = type->ndim && type->layout == LAYOUT_ANY
                              ? arena_printf(arena, "&%s", paths[1 + type->ndim].code)
                              : "NULL";
    return arena_printf(arena, "%s, %zu, %s, %s", paths[0].code, type->ndim, shape, strides);
}

void write_check(PlanWriter *w, const Type *type, const CPath *paths) {
    Arena *arena = w->out->arena;
    const Type *element = type->element ? type->element : type;
    const char *name = quoted_name(arena, w->entry->name, paths[0].shown);
    if (type->kind == TYPE_POINTER)
        plan_line(w, "if ((status = pyk_check_pointer(%s, %s, %zu))) return status;", name,
                  paths[0].code, element->size ? element->alignment : 1);
    else
        plan_line(w, "if ((status = pyk_check_array(%s, %s, %zu, %zu))) return status;", name,
                  array_geometry(arena, type, paths), element->size, element->alignment);
}

void write_argument_checks(PlanWriter *w, CPaths paths) {
    size_t number = 0;
    VEC_EACH (parameter, w->entry->interface.parameters) {
        if (parameter->type->is_instance && parameter->type->leaves.count)
            plan_line(w, "if (!a%zu) return pyk_fail(PYK_E_ARG, \"%%s is NULL\", %s);", number,
                      quoted_name(w->out->arena, w->entry->name, parameter->name));
        number += parameter->type->leaves.count > 0;
    }
    VEC_EACH (buffer, w->entry->interface.buffers)
        write_check(w, buffer->type, paths.items + buffer->first_leaf);
}
