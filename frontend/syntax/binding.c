#include "frontend/syntax/binding.h"

static size_t positional_places(const Ast *function) {
    const Ast *list = function->as.def->parameters;
    return list->as.parameters->positional_only.count + list->as.parameters->positional.count;
}

Asts parameter_defaults(Arena *arena, const Ast *function) {
    const Ast *list = function->as.def->parameters;
    Asts defaults = {0};
    while (defaults.count + list->as.parameters->defaults.count < positional_places(function))
        VEC_PUSH(arena, defaults, NULL);
    VEC_EACH (value, list->as.parameters->defaults) VEC_PUSH(arena, defaults, *value);
    if (list->as.parameters->star) VEC_PUSH(arena, defaults, NULL);
    VEC_EACH (value, list->as.parameters->keyword_defaults) VEC_PUSH(arena, defaults, *value);
    if (list->as.parameters->star_star) VEC_PUSH(arena, defaults, NULL);
    return defaults;
}

static bool collects(const Binding *binding, size_t parameter) {
    return parameter == binding->star || parameter == binding->star_star;
}

static void bind_keyword(Arena *arena, Binding *binding, const Ast *function, Symbol name,
                         size_t argument) {
    size_t first = function->as.def->parameters->as.parameters->positional_only.count;
    for (size_t i = first; i < binding->parameters.count; i++) {
        if (binding->parameters.items[i]->as.named.name != name || collects(binding, i)) continue;
        if (binding->argument[i] != BINDING_DEFAULT)
            binding->problem = arena_printf(arena, "gets two values for `%s`", name);
        binding->argument[i] = argument;
        return;
    }
    VEC_PUSH(arena, binding->extra_keywords, argument);
    if (binding->star_star == SIZE_MAX)
        binding->problem = arena_printf(arena, "has no parameter called `%s`", name);
}

Binding bind_arguments(Arena *arena, const Ast *function, size_t positional, Symbols keywords) {
    const Ast *list = function->as.def->parameters;
    size_t places = positional_places(function);
    Binding binding = {.parameters = ast_parameter_list(arena, function)};
    size_t count = binding.parameters.count;
    binding.star = list->as.parameters->star ? places : SIZE_MAX;
    binding.star_star = list->as.parameters->star_star ? count - 1 : SIZE_MAX;
    binding.argument = ARENA_ARRAY(arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        binding.argument[i] = i < places && i < positional ? i : BINDING_DEFAULT;
    for (size_t i = places; i < positional; i++) VEC_PUSH(arena, binding.extra_positional, i);
    if (positional > places && binding.star == SIZE_MAX)
        binding.problem = arena_printf(arena, "takes %zu argument%s but is given %zu", places,
                                       plural(places), positional);
    for (size_t i = 0; i < keywords.count; i++)
        bind_keyword(arena, &binding, function, keywords.items[i], positional + i);

    Asts defaults = parameter_defaults(arena, function);
    for (size_t i = 0; i < count && !binding.problem; i++)
        if (binding.argument[i] == BINDING_DEFAULT && !defaults.items[i] && !collects(&binding, i))
            binding.problem = arena_printf(arena, "is given no value for `%s`",
                                           binding.parameters.items[i]->as.named.name);
    return binding;
}
