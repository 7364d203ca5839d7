#include "typeinfer/builtins/table.h"

#include <string.h>

#include "compiler/base/json.h"

#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/expressions/expressions.h"
#include "typeinfer/builtins/formats.h"
#include "typeinfer/builtins/identity.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/live_views.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/host/host.h"
#include "typeinfer/overload.h"

static const struct {
    const char *title;
    const Builtin *rows;
} tables[] = {
    // clang-format off
    {"Strings", string_rows}, /* first, since it takes `==` from the operators */
    {NULL, launch_rows},
    {NULL, change_rows},
    {NULL, live_view_rows},
    {NULL, fold_rows},
    {"Lists", list_rows}, /* likewise */
    {"Operators", operator_rows},
    {"Python", python_rows},
    {"Printing", print_rows},
    {"Formatting", format_rows},
    {"Iteration", sequence_rows},
    {"Tuples", tuple_rows},
    {"Dicts", dict_rows},
    {"Arrays", array_rows},
    {"Views", view_rows},
    {"Identity", identity_rows},
    {"Records", record_rows},
    {"Classes", class_rows},
    {"dataclasses", dataclass_rows},
    {"Types and attributes", introspection_rows},
    {"math", math_rows},
    {"cmath", cmath_rows},
    {"NumPy ufuncs", ufunc_rows},
    {"NumPy functions of scalars", numpy_scalar_rows},
    {"New arrays", creation_rows}, /* these come before the rows that they leave some calls to */
    {"Rearranging arrays", arranging_rows},
    {"Selecting and indices", selecting_rows},
    {"Reductions and statistics", reduction_rows},
    {"Methods of ufuncs", ufunc_method_rows},
    {"Sorting, searching and sets", sorting_rows},
    {"Counting", counting_rows},
    {"Products", product_rows},
    {"Signals and polynomials", signal_rows},
    {"Linear algebra", linalg_rows},
    {"Fourier transforms", fft_rows},
    {"Random numbers", random_number_rows},
    {"SciPy", scipy_rows},
    {"NumPy functions", numpy_rows},
    {"scipy.special", special_rows},
    {"cuda: threads and memory", cuda_rows},
    {"cuda: warps", warp_rows},
    {"cuda: bits, vectors and cache hints", cuda_value_rows},
    {"cuda.atomic", atomic_rows},
    {"cuda.random", random_rows},
    {"cuda.fp16", fp16_rows},
    {"cuda.bf16", bf16_rows},
    {"cuda.libdevice", libdevice_rows},
    {"Host functions", host_rows},
    {NULL, prelude_rows},
    {NULL, numba_cpu_rows},
    {NULL, expression_primitive_rows},
    {NULL, stencil_rows},
    {NULL, draw_rows},
    {NULL, large_path_rows},
    // clang-format on
};

#define EACH_ROW(row)                                                                              \
    for (size_t table_ = 0; table_ < COUNT_OF(tables); table_++)                                   \
        for (const Builtin *row = tables[table_].rows; row->name; row++)

Rows builtin_rows(Inference *inference, const char *name) {
    Arena *arena = inference->c->arena;
    Symbol key = intern(inference->c, name);
    Rows *rows = map_get(&inference->rows, key);
    if (rows) return *rows;
    map_put(arena, &inference->rows, key, rows = ARENA_NEW(arena, Rows));
    EACH_ROW(row) {
        if (string_equal(row->name, name)) VEC_PUSH(arena, *rows, row);
    }
    return *rows;
}

bool is_builtin(const char *name) {
    size_t length = strlen(name);
    EACH_ROW(row) {
        if (starts_with(row->name, name) && (!row->name[length] || row->name[length] == '.'))
            return true;
    }
    return false;
}

void suggest_builtins(Arena *arena, const char *owner, Suggestion *suggestion) {
    size_t length = strlen(owner);
    EACH_ROW(row) {
        if (!starts_with(row->name, owner) || row->name[length] != '.') continue;
        const char *part = row->name + length + 1;
        suggestion_offer(suggestion, arena_string(arena, part, strcspn(part, ".")));
    }
}

const char *advice_for_unsupported(const char *name) {
    static const char on_host[] =
        "this is for host code: make arrays, copy them and launch kernels from "
        "there, and pass the arrays in";
    static const char extension[] = "write a `@cuda.jit(device=True)` function, or use `@overload`";
    static const char seed[] = "take the states as an argument, and seed them from C with the "
                               "stub's `init_xoroshiro128p_states`";
    static const char *const advice[][2] = {
        {"numba.cuda.device_array",
         "use `cuda.local.array(SIZE, dtype)` with a constant size, or pass a scratch array"},
        {"numba.cuda.to_device",
         "a kernel finds its arrays on the GPU already: use the array as it is"},
        {"array.copy_to_host", "a kernel's arrays stay on the GPU: use the array as it is"},
        {"numba.cuda.pinned", on_host},
        {"numba.cuda.mapped", on_host},
        {"numba.cuda.managed_array", on_host},
        {"numba.cuda.list_devices", on_host},
        {"operator.delitem", "arrays and tuples cannot lose items: take slices instead"},
        {"operator.indexOf", "write a loop, or `np.argmax(a == x)`"},
        {"numba.cuda.random.create_", seed},
        {"numba.cuda.random.init_xoroshiro128p_states", seed},
        {"numba.cuda.synchronize", "inside a kernel, `cuda.syncthreads()` waits for the block"},
        {"numba.cuda.__syncthreads", "in Numba it is `cuda.syncthreads()`"},
        {"numpy.datetime64", "pass times as int64 counts"},
        {"numpy.timedelta64", "pass durations as int64 counts"},
        {"numba.NPDatetime", "pass times as int64 counts"},
        {"numba.NPTimedelta", "pass durations as int64 counts"},
        {"numba.extending.", extension},
        {"numba.cuda.extending.", extension},
    };
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (starts_with(name, advice[i][0])) return advice[i][1];
    return advice_for_numpy(name);
}

static void print_row(Text *out, const Builtin *row) {
    text_addf(out, "| `%s` | ",
              starts_with(row->name, "numba.") || starts_with(row->name, "builtins.")
                  ? display_name(row->name)
                  : row->name);
    for (const char *at = row->doc; *at; at++)
        text_add_bytes(out, *at == '|' ? "\\|" : at, 1 + (*at == '|'));
    text_add(out, " |\n");
}

void print_builtins(Text *out) {
    text_add(out, "# Builtins\n\nWhat device code can use. `pyk2cubin --builtins` prints this page "
                  "from the compiler's tables.\nTypes are those in a kernel; "
                  "[meaning.md](meaning.md) says how other functions differ.\n");
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!tables[i].title) continue;
        text_addf(out, "\n## %s\n\n| Name | Meaning |\n|---|---|\n", tables[i].title);
        for (const Builtin *row = tables[i].rows; row->name; row++)
            if (row->doc) print_row(out, row);
    }
}

static void add_json_row(Json *object, const Builtin *row) {
    const char *const texts[][2] = {
        {"name", row->name}, {"signatures", row->signatures}, {"doc", row->doc}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i][1])
            json_add_string(object, texts[i][0], texts[i][1]);
        else
            json_add_word(object, texts[i][0], "null");
    json_add_word(object, "is_attribute", row->flags & BUILTIN_VALUE ? "true" : "false");
}

void print_builtins_json(Text *out) {
    Json *all = json_new(out->arena, JSON_ARRAY);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Builtin *row = tables[i].rows; tables[i].title && row->name; row++)
            if (!starts_with(row->name, "_pyk."))
                add_json_row(json_add(all, NULL, JSON_OBJECT), row);
    json_print(out, all);
}
