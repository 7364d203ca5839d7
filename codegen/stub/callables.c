#include "codegen/stub/callables.h"

#include <string.h>

static const char *without_dots(Arena *arena, const char *name) {
    char *plain = arena_printf(arena, "%s", name);
    for (char *dot = plain; (dot = strchr(dot, '.'));) *dot = '_';
    return plain;
}

const Type *self_of(const EntryPoint *entry) {
    Parameters parameters = entry->interface.parameters;
    const Type *first = parameters.count ? parameters.items[0].type : type_none;
    bool is_method =
        entry->kind == ENTRY_FUNCTION && first->is_instance && strchr(entry->name, '.');
    return entry->handle || is_method ? first : NULL;
}

static void add_callable(Arena *arena, Callables *callables, const Prototype *prototype) {
    const EntryPoint *entry = prototype->entry;
    const char *dot = strrchr(entry->name, '.');
    Callable wanted = {self_of(entry) ? self_of(entry)->name : NULL,
                       entry->is_constructor ? "__init__"
                       : entry->alias        ? entry->alias
                       : self_of(entry)      ? dot + 1
                                             : without_dots(arena, entry->name),
                       {0}};
    Callable *callable = callables->items, *end = callable + callables->count;
    while (callable < end &&
           (callable->owner != wanted.owner || !string_equal(callable->name, wanted.name)))
        callable++;
    if (callable == end) {
        VEC_PUSH(arena, *callables, wanted);
        callable = &VEC_LAST(*callables);
    }
    VEC_PUSH(arena, callable->prototypes, prototype);
}

Callables find_callables(Arena *arena, const CInterface *interface) {
    Callables callables = {0};
    for (size_t i = 0; i < interface->program->entries.count; i++)
        add_callable(arena, &callables, &interface->prototypes[i]);
    return callables;
}
