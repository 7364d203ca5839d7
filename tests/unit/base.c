/* Arenas, vectors, maps, text and positions. */
#include <string.h>

#include "compiler/base/file.h"
#include "compiler/base/process.h"
#include "compiler/compiler.h"
#include "tests/unit/unit.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

static Arena arena;

TEST(arena_memory_is_zeroed_aligned_and_distinct) {
    for (size_t size = 1; size < (1 << 22); size = size * 3 + 1) {
        unsigned char *bytes = arena_alloc(&arena, size);
        assert_int_equal((uintptr_t)bytes % _Alignof(max_align_t), 0);
        assert_true(bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
        memset(bytes, 0xFF, size);
    }
}

TEST(asan_sees_the_end_of_each_block) {
#ifdef __SANITIZE_ADDRESS__
    for (size_t size = 1; size < (1 << 22); size *= 2) {
        char *block = arena_alloc(&arena, size);
        arena_alloc(&arena, size);
        assert_ptr_equal(__asan_region_is_poisoned(block, size + 1), block + size);
    }
#else
    skip();
#endif
}

/* Takes 1 MiB a hundred times: it gives each back, unless `*keeps`. */
static void use_scratch(void *keeps) {
    for (int i = 0; i < 100; i++) {
        Arena *scratch = arena_scratch(&arena);
        arena_alloc(scratch, 1 << 20);
        if (!*(bool *)keeps) arena_free(scratch);
    }
}

TEST(a_budget_counts_scratch_while_it_is_held) {
    assert_true(arena_within(&arena, 50 << 20, use_scratch, &(bool){false}));
    assert_false(arena_within(&arena, 50 << 20, use_scratch, &(bool){true}));
}

TEST(pushing_to_a_borrowed_list_leaves_it_alone) {
    const char *words[] = {"a", "b", "c"};
    Strings first_two = {words, 2, 0};
    VEC_PUSH(&arena, first_two, "z");
    assert_string_equal(words[2], "c");
    assert_string_equal(first_two.items[1], "b");
    assert_string_equal(first_two.items[2], "z");
}

TEST(maps_keep_the_order_of_insertion) {
    static char keys[5000];
    Map map = {0};
    for (size_t i = sizeof keys; i--;) map_put(&arena, &map, &keys[i], &keys[i / 2]);
    map_put(&arena, &map, &keys[6], &keys[3]);
    size_t expected = sizeof keys;
    MAP_EACH (entry, map) {
        assert_ptr_equal((*entry)->key, &keys[--expected]);
        assert_ptr_equal(map_get(&map, &keys[expected]), &keys[expected / 2]);
    }
    assert_int_equal(expected, 0);
    assert_null(map_get(&map, &map));
}

TEST(equal_symbols_are_one_pointer) {
    Compiler *c = compiler_new(&arena, (Settings){0});
    Symbol first = intern(c, "name7");
    for (int i = 0; i < 3000; i++)
        assert_int_equal(intern(c, arena_printf(&arena, "name%d", i)) == first, i == 7);
    assert_ptr_equal(intern_bytes(c, (Bytes){"name77", 5}), first);
}

TEST(floats_print_as_python_prints_them) {
    static const struct {
        double value;
        const char *repr;
    } cases[] = {{0.1, "0.1"},
                 {-0.0, "-0.0"},
                 {1e15, "1000000000000000.0"},
                 {1e16, "1e+16"},
                 {1e-5, "1e-05"},
                 {0.0001, "0.0001"},
                 {5e-324, "5e-324"},
                 {0.1 + 0.2, "0.30000000000000004"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text = {.arena = &arena};
        text_add_float(&text, cases[i].value);
        assert_string_equal(text_string(&text), cases[i].repr);
    }
}

TEST(text_cannot_leave_its_comment) {
    Text text = {.arena = &arena};
    text_add_c_comment_body(&text, bytes_of("a */ b /* c ?\?/\n d *\\\n/"));
    const char *ways_out[] = {"*/", "/*", "?\?/", "\n"};
    for (size_t i = 0; i < COUNT_OF(ways_out); i++)
        assert_null(strstr(text_string(&text), ways_out[i]));
}

TEST(columns_count_characters) {
    const Source *source = source_new(&arena, SOURCE_FILE, "k.py", bytes_of("a\n\xce\xb1 = 1\n"));
    Position position = span_position((Span){source, 5, 6});
    assert_int_equal(position.line, 2);
    assert_int_equal(position.column, 3);
}

TEST(paths_come_apart) {
    assert_string_equal(path_folder(&arena, "k.py"), ".");
    assert_string_equal(path_folder(&arena, "/k.py"), "/");
    assert_string_equal(path_extension("a.d/kernel"), "");
    assert_string_equal(path_without_extension(&arena, "a.d/k.v2.py"), "a.d/k.v2");
}

TEST(programs_start_without_a_shell) {
    Strings command = LIST_OF(Strings, const char *, "echo", "$HOME;", "*");
    assert_string_equal(process_run(&arena, command, bytes_of("")).output.data, "$HOME; *\n");
    assert_false(
        process_run(&arena, LIST_OF(Strings, const char *, "false"), bytes_of("")).succeeded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arena_memory_is_zeroed_aligned_and_distinct),
        cmocka_unit_test(asan_sees_the_end_of_each_block),
        cmocka_unit_test(a_budget_counts_scratch_while_it_is_held),
        cmocka_unit_test(pushing_to_a_borrowed_list_leaves_it_alone),
        cmocka_unit_test(maps_keep_the_order_of_insertion),
        cmocka_unit_test(equal_symbols_are_one_pointer),
        cmocka_unit_test(floats_print_as_python_prints_them),
        cmocka_unit_test(text_cannot_leave_its_comment),
        cmocka_unit_test(columns_count_characters),
        cmocka_unit_test(paths_come_apart),
        cmocka_unit_test(programs_start_without_a_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
