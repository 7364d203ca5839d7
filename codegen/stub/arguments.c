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

Checks no_checks(Arena *arena) {
    return (Checks){{.arena = arena}, {.arena = arena}, 0};
}

/* The span of a view is a product of its extents, or a sum of products of two of its numbers. */
static uint64_t modest_bound(const Type *type, size_t item_size) {
    size_t factors = type->layout == LAYOUT_ANY ? 2 : type->ndim, bits = 56;
    for (; item_size; item_size /= 2) bits -= bits > 0;
    return UINT64_C(1) << (factors ? bits / factors : 0);
}

void add_rule(PlanWriter *w, Checks *checks, const Type *type, const CPath *paths) {
    const Type *element = type->element ? type->element : type;
    bool is_pointer = type->kind == TYPE_POINTER;
    text_addf(&checks->rules, "\n        {%s, %s, %zu, %zu, %zu, %#llx},",
              quoted_name(w->out->arena, w->entry->name, paths[0].shown),
              is_pointer                   ? "PYK_POINTER"
              : type->layout == LAYOUT_ANY ? "PYK_STRIDED"
                                           : "PYK_DENSE",
              type->ndim, element->size, element->size || !is_pointer ? element->alignment : 1,
              (unsigned long long)modest_bound(type, element->size));
    text_addf(&checks->views, "%s&%s", checks->count++ ? ", " : "", paths[0].code);
}

void write_checks(PlanWriter *w, Checks *checks, const char *role) {
    if (!checks->count) return;
    plan_line(w, "static const pyk_rule %s_rules[] = {%s};", role, text_string(&checks->rules));
    plan_line(w, "const void *%s_views[] = {%s};", role, text_string(&checks->views));
    plan_line(w, "if ((status = pyk_check_views(%1$s_rules, %1$s_views, %2$zu))) return status;",
              role, checks->count);
}

void write_argument_checks(PlanWriter *w, CPaths paths) {
    size_t number = 0;
    VEC_EACH (parameter, w->entry->interface.parameters) {
        if (parameter->type->is_instance && parameter->type->leaves.count)
            plan_line(w, "if (!a%zu) return pyk_fail(PYK_E_ARG, \"%%s is NULL\", %s);", number,
                      quoted_name(w->out->arena, w->entry->name, parameter->name));
        number += parameter->type->leaves.count > 0;
    }
    Checks checks = no_checks(w->out->arena);
    VEC_EACH (buffer, w->entry->interface.buffers)
        if (!is_in_handle(w->entry, buffer))
            add_rule(w, &checks, buffer->type, paths.items + buffer->first_leaf);
    write_checks(w, &checks, "argument");
}
