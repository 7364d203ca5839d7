#include "codegen/stub/names.h"

#include <ctype.h>
#include <string.h>

/* Of C and C++, the lower-case macros of common headers, and those of the stub's own. */
static const char reserved_words[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await"
    " co_return co_yield compl complex concept const const_cast consteval constexpr constinit "
    "continue decltype default delete"
    " do double dynamic_cast else enum errno explicit export extern false float for friend goto if "
    "imaginary inline int linux"
    " long mutable namespace new noexcept noreturn not not_eq nullptr operator or or_eq private "
    "protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert "
    "static_cast stderr stdin stdout struct"
    " switch template this thread_local throw true try typedef typeid typename typeof union unix "
    "unsigned using virtual void"
    " volatile wchar_t while xor xor_eq BUFSIZ EOF NULL RAND_MAX ";

static const char stub_exports[] =
    " abi last_error load unload sync force_variant last_variant "
    "set_device alloc free upload download init_xoroshiro128p_states ";

static bool is_listed(Arena *arena, const char *list, const char *word) {
    return strstr(list, arena_printf(arena, " %s ", word)) != NULL;
}

const char *c_identifier(Arena *arena, const char *text) {
    Text name = {.arena = arena};
    if (!*text || isdigit((unsigned char)*text)) text_add_char(&name, '_');
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t c = utf8_next(&text, end);
        text_add_char(&name, c < 0x80 && isalnum((int)c) ? (char)c : '_');
    }
    return text_string(&name);
}

const char *entry_c_name(Arena *arena, const char *prefix, const char *name) {
    name = c_identifier(arena, name);
    const char *whole = arena_printf(arena, "%s_%s", prefix, name);
    bool clashes = is_listed(arena, stub_exports, name) || is_listed(arena, reserved_words, whole);
    return clashes ? arena_printf(arena, "%s_kernel", whole) : whole;
}

const char *kernel_symbol(Arena *arena, const char *name) {
    name = c_identifier(arena, name);
    bool is_taken =
        is_listed(arena, " _ WARP_SZ vprintf malloc free function_name inlined_at ", name) ||
        starts_with(name, "pyk_") || starts_with(name, "__nv");
    return is_taken ? arena_printf(arena, "kernel_%s", name) : name;
}

const char *c_member_name(Arena *arena, const char *name, Strings *taken) {
    name = c_identifier(arena, name);
    if (starts_with(name, "__") || starts_with(name, "pyk_"))
        name = arena_printf(arena, "v%s", name);
    if (is_listed(arena, reserved_words, name) || ends_with(name, "_t"))
        name = arena_printf(arena, "%s_", name);
    for (size_t i = 0; i < taken->count; i++) {
        if (!string_equal(taken->items[i], name)) continue;
        name = arena_printf(arena, "%s_", name);
        i = SIZE_MAX; /* the longer name may be taken too */
    }
    VEC_PUSH(arena, *taken, name);
    return name;
}

const char *spelt_out(Arena *arena, const char *name) {
    static const char *const greek[] = {
        "alpha", "beta",   "gamma",   "delta", "epsilon", "zeta",    "eta",  "theta", "iota",
        "kappa", "lambda", "mu",      "nu",    "xi",      "omicron", "pi",   "rho",   "sigma",
        "sigma", "tau",    "upsilon", "phi",   "chi",     "psi",     "omega"};
    enum { CAPITAL_ALPHA = 0x391, SMALL_ALPHA = 0x3B1 };
    Text text = {.arena = arena};
    for (const char *end = name + strlen(name); name < end;) {
        uint32_t c = utf8_next(&name, end), first = c < SMALL_ALPHA ? CAPITAL_ALPHA : SMALL_ALPHA;
        if (c < 0x80)
            text_add_char(&text, (char)c);
        else if (c - first < COUNT_OF(greek))
            text_addf(&text, "%c%s",
                      first == SMALL_ALPHA ? *greek[c - first] : toupper(*greek[c - first]),
                      greek[c - first] + 1);
        else
            text_addf(&text, "u%04x", c);
    }
    return text_string(&text);
}

const char *c_variable_name(Arena *arena, const char *name, Strings *taken) {
    return c_member_name(arena, spelt_out(arena, name), taken);
}

const char *c_type_stem(Arena *arena, Symbol name, Strings *taken) {
    char *lower = arena_printf(arena, "%s", name);
    for (char *at = lower; *at; at++) *at = (char)tolower((unsigned char)*at);
    return c_member_name(arena, lower, taken);
}

const char *c_number_type(Arena *arena, const Type *number) {
    if (is_integer(number)) return arena_printf(arena, "%s_t", type_name(arena, number));
    if (is_float(number) && !is_half(number)) return number->size == 4 ? "float" : "double";
    return arena_printf(arena, "pyk_%s", type_short_name(number));
}

const char *c_leaf_type(Arena *arena, const Type *leaf) {
    return leaf == type_address ? "const void *"
           : is_half(leaf)      ? "uint16_t"
                                : c_number_type(arena, leaf);
}

const char *upper_case(Arena *arena, const char *text) {
    char *upper = arena_printf(arena, "%s", text);
    for (char *at = upper; *at; at++) *at = (char)toupper((unsigned char)*at);
    return upper;
}

const char *abi_macro(Arena *arena, const char *prefix) {
    return arena_printf(arena, "%s_ABI", upper_case(arena, prefix));
}

const char *c_nd_type(Arena *arena, const Type *element, bool is_written) {
    return arena_printf(arena, "pyk_%s_nd%s", type_short_name(element), is_written ? "" : "_ro");
}
