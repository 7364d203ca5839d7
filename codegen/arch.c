#include "codegen/arch.h"

#include <stdlib.h>

static const unsigned known[] = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

bool arch_parse(const char *text, Arch *arch) {
    size_t prefix = starts_with(text, "sm_") ? 3 : starts_with(text, "compute_") ? 8 : 0;
    if (!prefix || text[prefix] < '1' || text[prefix] > '9') return false;
    char *end;
    unsigned long sm = strtoul(text + prefix, &end, 10);
    *arch = (Arch){(unsigned)sm, *end};
    if (*end && (end[1] || !((*end == 'a' && sm >= 90) || (*end == 'f' && sm >= 100))))
        return false;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i] == sm) return true;
    return false;
}

const char *arch_name(Arena *arena, Arch arch) {
    return arena_printf(arena, "sm_%u%.*s", arch.sm, arch.suffix != 0, &arch.suffix);
}

const char *known_arch_names(Arena *arena) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        text_addf(&text, "%ssm_%u", i ? ", " : "", known[i]);
    return text_string(&text);
}

Arch arch_for_gpu(unsigned sm) {
    size_t i = COUNT_OF(known) - 1;
    while (i > 0 && known[i] > sm) i--;
    return (Arch){known[i], 0};
}

Archs known_archs(Arena *arena) {
    Archs archs = {0};
    for (size_t i = 0; i < COUNT_OF(known); i++) VEC_PUSH(arena, archs, (Arch){known[i], 0});
    return archs;
}
