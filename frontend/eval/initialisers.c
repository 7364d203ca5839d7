#include "frontend/eval/initialisers.h"

#include "frontend/eval/instance_types.h"
#include "frontend/eval/values.h"
#include "frontend/syntax/parse.h"

/* The dataclass that supplies the `__init__` of `class`; NULL if that is written out, or missing.
 */
static const Class *supplier_of(Evaluator *ev, const Object *class) {
    if (class->kind != OBJECT_CLASS) return NULL;
    VEC_EACH (ancestor, class->as.class->ancestors) {
        if ((*ancestor)->kind != OBJECT_CLASS) continue;
        const Map *names = &(*ancestor)->as.class->scope->names;
        if (map_get(names, intern(ev->c, "__init__")))
            return map_get(names, intern(ev->c, "__init_text__")) ? (*ancestor)->as.class : NULL;
    }
    return NULL;
}

static Object *compile_initialiser(Evaluator *ev, const Class *class, const Object *text) {
    if (text->kind != OBJECT_STRING) return NULL;
    const Source *source =
        source_new(ev->arena, SOURCE_OPTION, arena_printf(ev->arena, "<dataclass %s>", class->name),
                   bytes_of(arena_string(ev->arena, text->as.string.data, text->as.string.size)));
    const Ast *tree = parse_module(ev->c, &(Diags){.arena = ev->arena}, source);
    return tree ? make_function(ev, class->scope, tree->as.items.items[0]) : NULL;
}

Object *plain_initialiser(Evaluator *ev, const Object *class) {
    const Class *supplier = supplier_of(ev, class);
    if (!supplier) return class_member(ev, class, "__init__");
    Map *names = &supplier->scope->names;
    Symbol key = intern(ev->c, "__init_text__");
    Object *known = map_get(names, key);
    if (known->kind == OBJECT_FUNCTION) return known;
    Object *function = compile_initialiser(ev, supplier, known);
    if (function) map_put(ev->arena, names, key, function);
    return function;
}

bool initialiser_sets(Evaluator *ev, const Object *class, Symbol field) {
    ClassFields fields = supplier_of(ev, class) ? declared_fields(ev, class) : (ClassFields){0};
    VEC_EACH (each, fields)
        if (each->name == field) return each->is_parameter || each->fallback;
    return false;
}
