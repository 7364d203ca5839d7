#include "frontend/eval/initialisers.h"

#include "frontend/eval/instance_types.h"
#include "frontend/eval/values.h"
#include "frontend/syntax/parse.h"

static Object *own_member(Evaluator *ev, const Object *class, const char *name) {
    return class->kind == OBJECT_CLASS
               ? map_get(&class->as.class->scope->names, intern(ev->c, name))
               : NULL;
}

/* The dataclass that supplies the class's `__init__`; NULL if that is written out, or missing. */
static Object *supplier_of(Evaluator *ev, const Object *class) {
    if (class->kind != OBJECT_CLASS) return NULL;
    VEC_EACH (ancestor, class->as.class->ancestors)
        if (own_member(ev, *ancestor, "__init__"))
            return own_member(ev, *ancestor, "__calls_post_init__") ? *ancestor : NULL;
    return NULL;
}

static Object *compile_initialiser(Evaluator *ev, Object *dataclass) {
    const Class *class = dataclass->as.class;
    const Object *text =
        call_prelude_alone(ev, "dataclasses._initialiser_text", OBJECTS(dataclass));
    if (text->kind != OBJECT_STRING) return NULL;
    const Source *source =
        source_new(ev->arena, SOURCE_OPTION, arena_printf(ev->arena, "<dataclass %s>", class->name),
                   bytes_of(arena_string(ev->arena, text->as.string.data, text->as.string.size)));
    const Ast *tree = parse_module(ev->c, &(Diags){.arena = ev->arena}, source);
    return tree ? make_function(ev, class->scope, tree->as.items.items[0]) : NULL;
}

Object *plain_initialiser(Evaluator *ev, const Object *class) {
    static const char kept_as[] = "__plain_init__";
    Object *supplier = supplier_of(ev, class);
    if (!supplier) return class_member(ev, class, "__init__");
    Object *function = own_member(ev, supplier, kept_as);
    if (function) return function;
    function = compile_initialiser(ev, supplier);
    if (function)
        map_put(ev->arena, &supplier->as.class->scope->names, intern(ev->c, kept_as), function);
    return function;
}

bool initialiser_sets(Evaluator *ev, const Object *class, Symbol field) {
    ClassFields fields = supplier_of(ev, class) ? declared_fields(ev, class) : (ClassFields){0};
    VEC_EACH (each, fields)
        if (each->name == field) return each->is_parameter || each->fallback;
    return false;
}
