#include "cmd/run/seeded.h"

#include <string.h>

#include "frontend/eval/instance_types.h"
#include "runtime/stub/xoroshiro.h"

enum { HEADER_BYTES = 128, MOST_STATES = 1 << 28 };

bool is_seeding_call(const Ast *tree) {
    return ast_calls(tree, "create_xoroshiro128p_states");
}

/* Gives n, seed and subsequence_start. False unless the call has just those, as integers. */
static bool read_numbers(Arena *arena, Evaluator *ev, const Ast *call, Wide numbers[3]) {
    static const char *const names[] = {"n", "seed", "subsequence_start"};
    Arguments given = {0};
    VEC_EACH (arg, call->as.call.args) VEC_PUSH(arena, given.values, evaluate_literals(ev, *arg));
    VEC_EACH (keyword, call->as.call.keywords) {
        if (!(*keyword)->as.named.name) return false;
        VEC_PUSH(arena, given.keywords, (*keyword)->as.named.name);
        VEC_PUSH(arena, given.values, evaluate_literals(ev, (*keyword)->as.named.value));
    }
    size_t found = 0;
    for (const Object *value; found < COUNT_OF(names); found++) {
        if (!(value = argument(&given, found, names[found])) || !is_index(value)) break;
        numbers[found] = value->as.number.integer;
    }
    return found >= 2 && found == given.values.count;
}

static void write_header(Arena *arena, char *header, int64_t count) {
    static const char start[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - 10, 0};
    Bytes text = bytes_of(arena_printf(
        arena,
        "{'descr': [('s0', '<u8'), ('s1', '<u8')], 'fortran_order': False, 'shape': (%lld,)}",
        (long long)count));
    memset(header, ' ', HEADER_BYTES);
    memcpy(header, start, sizeof start);
    memcpy(header + sizeof start, text.data, text.size);
    header[HEADER_BYTES - 1] = '\n';
}

const char *seeded_states(Compiler *c, Evaluator *ev, const Ast *call, NpyFile *file) {
    Wide numbers[3] = {0};
    if (!read_numbers(c->arena, ev, call, numbers))
        return "it takes the integers `n`, `seed` and optionally `subsequence_start`";
    if (numbers[0] < 0 || numbers[0] > MOST_STATES) return "`n` must be from 0 to 2**28";
    int64_t count = (int64_t)numbers[0];
    file->size = (size_t)count * sizeof(pyk_rng_state);
    Arena data = {0}; /* outside the compiler's budget */
    char *contents = ARENA_ARRAY(&data, char, HEADER_BYTES + file->size);
    arena_adopt(c->arena, &data);
    write_header(c->arena, contents, count);
    file->contents = (Bytes){contents, HEADER_BYTES + file->size};
    file->data = contents + HEADER_BYTES;
    file->geometry = (Geometry){random_state_type(c), .ndim = 1, .shape = {count}, .strides = {1}};
    pyk_seeder *seeder = ARENA_NEW(c->arena, pyk_seeder);
    pyk_seeder_start(seeder, (uint64_t)numbers[1], (uint64_t)numbers[2]);
    pyk_seeder_fill(seeder, (pyk_rng_state *)file->data, count);
    return NULL;
}
