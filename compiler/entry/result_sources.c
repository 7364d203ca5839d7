#include "compiler/entry/result_sources.h"

#include <string.h>

#include "compiler/ir/origins.h"

size_t count_fields(const Interface *interface) {
    size_t count = 0;
    VEC_EACH (parameter, interface->parameters)
        count += parameter->type->is_instance ? parameter->type->leaves.count : 0;
    return count;
}

IrNodes kept_arrays(Arena *arena, const Interface *interface, IrNodes returned) {
    IrNodes kept = {0};
    VEC_EACH (field, ir_slice(returned, returned.count - count_fields(interface))) {
        IrNodes origins =
            (*field)->type == type_address ? address_origins(arena, *field) : (IrNodes){0};
        VEC_EACH (origin, origins)
            if (allocation_of(*origin)) VEC_PUSH(arena, kept, *origin);
    }
    return kept;
}

static const Parameter *parameter_that_is(const Interface *interface, const Type *type,
                                          IrNodes leaves) {
    if (!is_function_parameter(leaves.items[0])) return NULL;
    const Parameter *parameter = parameter_with_leaf(interface, leaves.items[0]->as.place.index);
    bool is_it = is_array(parameter->type) && parameter->type->element == type->element &&
                 parameter->type->ndim == type->ndim;
    for (size_t i = 0; is_it && i < type->leaves.count; i++)
        is_it = is_function_parameter(leaves.items[i]) &&
                leaves.items[i]->as.place.index == parameter->first_leaf + i;
    return is_it ? parameter : NULL;
}

static bool is_in_fields(Arena *arena, const EntryPoint *entry, IrNodes returned, IrNode *address) {
    if (!entry->handle) return false;
    IrNodes kept = kept_arrays(arena, &entry->interface, returned),
            origins = address_origins(arena, address);
    VEC_EACH (origin, origins) {
        bool is_field = is_function_parameter(*origin) &&
                        (*origin)->as.place.index < entry->handle->state->leaves.count;
        if (!is_field && !ir_contains(kept, *origin)) return false;
    }
    return origins.count;
}

static bool is_same_array(const Type *type, const Type *other, IrNode **leaves, IrNode **others) {
    return type == other && !memcmp(leaves, others, type->leaves.count * sizeof(IrNode *));
}

void find_result_sources(Arena *arena, const IrFunc *fn, EntryPoint *entry) {
    const IrNode *end = VEC_LAST(fn->body->nodes);
    Types types = entry->results;
    IrNodes leaves = end->args;
    IrNode ***starts = ARENA_ARRAY(arena, IrNode **, types.count);
    entry->sources = ARENA_ARRAY(arena, ResultSource, types.count);
    for (size_t i = 0; i < types.count; i++) {
        ResultSource *source = &entry->sources[i];
        source->first = i;
        if (end->op != IR_RETURN) continue;
        starts[i] = leaves.items;
        if (is_array(types.items[i])) {
            source->argument = parameter_that_is(&entry->interface, types.items[i], leaves);
            source->is_field = is_in_fields(arena, entry, end->args, leaves.items[0]);
            for (size_t j = i; j--;)
                if (is_same_array(types.items[i], types.items[j], starts[i], starts[j]))
                    source->first = j;
        }
        leaves = ir_slice(leaves, types.items[i]->leaves.count);
    }
}
