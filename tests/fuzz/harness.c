#include "tests/fuzz/harness.h"

#include <errno.h>

#include "cmd/pipeline.h"
#include "frontend/eval/interpreter.h"

static const char *only_path;
static Bytes only_contents;

/* The linker's --wrap sends calls of compiler/base/file.h here. */
int read_only_file(Arena *arena, const char *path, size_t limit,
                   Bytes *contents) __asm__("__wrap_file_read");
bool is_only_file(const char *path) __asm__("__wrap_is_file");
bool is_no_folder(const char *path) __asm__("__wrap_is_folder");

int read_only_file(Arena *arena, const char *path, size_t limit, Bytes *contents) {
    if (!is_only_file(path)) return ENOENT;
    if (only_contents.size > limit) return EFBIG;
    *contents = input_bytes(arena, (const uint8_t *)only_contents.data, only_contents.size);
    return 0;
}

bool is_only_file(const char *path) {
    return string_equal(path, only_path);
}

bool is_no_folder(const char *path) {
    (void)path;
    return false;
}

/* Smaller budgets, by the same means: an endless input would take the time of thousands. */
enum { MOST_STEPS = 200000, MOST_BYTES = 64 << 20 };
static size_t steps_taken;

__typeof__(spend) spend_sooner __asm__("__wrap_spend"), spend_really __asm__("__real_spend");
__typeof__(arena_within) within_less __asm__("__wrap_arena_within"), within_really
    __asm__("__real_arena_within");

Object *spend_sooner(Evaluator *ev, Span span, size_t steps) {
    steps_taken += span_is_users(span) ? steps : 0;
    return spend_really(ev, span,
                        steps_taken > MOST_STEPS && span_is_users(span) ? SIZE_MAX : steps);
}

bool within_less(Arena *arena, size_t bytes, void work(void *context), void *context) {
    return within_really(arena, bytes < MOST_BYTES ? bytes : MOST_BYTES, work, context);
}

void set_only_file(const char *path, Bytes contents) {
    only_path = path;
    only_contents = contents;
}

Bytes input_bytes(Arena *arena, const uint8_t *data, size_t size) {
    return (Bytes){arena_string(arena, (const char *)data, size), size};
}

void render_messages(Diags *diags) {
    Text text = {.arena = diags->arena};
    diags_drop_repeats(diags);
    VEC_EACH (diag, diags->list) diag_render(&text, *diag, false);
}

/* Around an image with every kernel and no code. */
static void write_hollow_stub(Compilation *k, const ImageOptions *options) {
    Bytes nothing = bytes_of("");
    Image image = {.text = nothing, .binaries = &nothing};
    for (size_t i = 0; i < k->program.kernels.count; i++) VEC_PUSH(k->c->arena, image.kernels, i);
    write_stub(k->c->arena, &k->program, options, (Images){&image, 1, 0}, NULL);
}

void compile_without_llvm(Arena *arena, Bytes source, Strings words) {
    Diags diags = {.arena = arena};
    Options options;
    set_only_file("k.py", source);
    VEC_PUSH(arena, words, "k.py");
    if (!parse_options(&diags, words, &options)) {
        render_messages(&diags);
        return;
    }
    Arch arch = {90, 0};
    if (options.arch_names.count) arch_parse(options.arch_names.items[0], &arch);
    options.image.archs = (Archs){&arch, 1, 0};
    options.image.settings.lowest_sm = arch.sm;
    Compilation k = compilation_new(arena, &options);
    k.prefix = "k";
    if (!read_source(&k, "k.py") && !analyse_source(&k, select_and_build, NULL))
        write_hollow_stub(&k, &options.image);
    render_messages(&k.c->diags);
}

void finish_input(Arena *arena) {
    steps_taken = 0;
    fatal_forget_place();
    arena_free(arena);
}
