#include "compiler/tuning.h"

#include <stdlib.h>
#include <string.h>

const char *tuning_name(TuningKind kind) {
#define X(tag, name) name,
    static const char *const names[] = {TUNINGS(X)};
#undef X
    return names[kind];
}

/* Reads a power of two up to `most`; 0 for anything else. */
static unsigned read_factor(const char **text, unsigned most) {
    char *end;
    unsigned long factor = strtoul(*text, &end, 10);
    *text = end;
    return factor <= most && !(factor & (factor - 1)) ? (unsigned)factor : 0;
}

static const char *read_factors(TuningKind kind, const char *text, unsigned factors[2]) {
    factors[0] = read_factor(&text, kind == TUNE_COARSEN ? MOST_LANES : MOST_UNROLLING);
    factors[1] = 1;
    if (kind == TUNE_COARSEN && *text == 'x') {
        text++;
        factors[1] = read_factor(&text, MOST_LANES);
    }
    unsigned product = factors[0] * factors[1];
    if (!*text && product >= 2 && product <= MOST_LANES) return NULL;
    return kind == TUNE_COARSEN ? "coarsen=X or coarsen=XxY, with 2, 4, 8 or 16 blocks in all"
                                : "unroll=2, 4, 8 or 16";
}

static const char *read_tile_kind(const char *text, unsigned *factor) {
    static const char *const names[TILE_KINDS] = {"large", "medium", "wide",
                                                  "tall",  "small",  "tiny"};
    for (unsigned kind = 0; kind < TILE_KINDS; kind++)
        if (string_equal(text, names[kind])) *factor = kind + 1;
    return *factor ? NULL : "tile=large, medium, wide, tall, small or tiny";
}

static const char *read_blocks(const char *text, unsigned factors[2]) {
    factors[0] = read_factor(&text, MOST_CREW_BLOCKS);
    return !*text && factors[0] ? NULL : "resident-loops=1, 2, 4 and so on up to 128";
}

const char *tuning_apply(Arena *arena, Tuning *tuning, const char *word) {
    bool off = starts_with(word, "no-");
    Text names = {.arena = arena};
    for (TuningKind kind = 0; kind < TUNE_COUNT; kind++) {
        const char *name = tuning_name(kind), *rest = word + (off ? strlen("no-") : 0);
        text_addf(&names, "%s%s", names.size ? ", " : "one of ", name);
        if (!starts_with(rest, name)) continue;
        rest += strlen(name);
        TuningChoice *choice = &tuning->of[kind];
        *choice = (TuningChoice){.policy = off ? TUNE_NEVER : TUNE_WHEREVER_LEGAL};
        if (!*rest) return NULL;
        if (*rest == '=' && !off && kind == TUNE_TILE)
            return read_tile_kind(rest + 1, choice->factors);
        if (*rest == '=' && !off && (kind == TUNE_COARSEN || kind == TUNE_UNROLL))
            return read_factors(kind, rest + 1, choice->factors);
        if (*rest == '=' && !off && kind == TUNE_RESIDENT)
            return read_blocks(rest + 1, choice->factors);
    }
    return text_string(&names);
}
