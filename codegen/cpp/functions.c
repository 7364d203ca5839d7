/* The C++ function of each kind of entry point. */
#include <stdlib.h>
#include <string.h>

#include "codegen/cpp/writer.h"
#include "codegen/stub/names.h"
#include "codegen/stub/stub.h"
#include "compiler/ufunc.h"

typedef struct {
    Text declared, passed, forwarded; /* each item has ", " before it */
} Lists;

static const char *without_comma(Text *list) {
    return text_string(list) + (list->size ? strlen(", ") : 0);
}

/* Python's default as C++, or NULL. */
static const char *default_of(const Parameter *parameter) {
    const char *text = parameter->fallback;
    if (!text || !is_number(parameter->type) || is_complex(parameter->type) ||
        is_half(parameter->type))
        return NULL;
    if (string_equal(text, "True") || string_equal(text, "False")) return *text == 'T' ? "1" : "0";
    return text[strspn(text, "0123456789+-.e")] ? NULL : text;
}

static Lists lists_of(CppWriter *w, const Prototype *prototype) {
    Lists lists = {{.arena = w->arena}, {.arena = w->arena}, {.arena = w->arena}};
    Strings taken = LIST_OF(Strings, const char *, "stream", "launch");
    size_t count = prototype->parameters.count, first_default = count;
    while (first_default && default_of(prototype->parameters.items[first_default - 1]))
        first_default--;
    for (size_t i = 0; i < count; i++) {
        const Parameter *parameter = prototype->parameters.items[i];
        if (parameter->type->is_handle) continue;
        const char *type = prototype->types.items[i],
                   *name = c_type_stem(w->arena, spelt_out(w->arena, parameter->name), &taken);
        text_addf(&lists.declared, is_array(parameter->type) ? ", ::pyk::arg<::%s> %s" : ", %s %s",
                  type, name);
        if (i >= first_default)
            text_addf(&lists.declared, " = static_cast<%s>(%s)", type, default_of(parameter));
        text_addf(&lists.passed, is_array(parameter->type) ? ", %s.c" : ", %s", name);
        text_addf(&lists.forwarded, ", %s", name);
    }
    return lists;
}

static void write_kernel(CppWriter *w, const Prototype *prototype, const char *name) {
    Lists lists = lists_of(w, prototype);
    text_addf(&w->out,
              "inline ::pyk::result<void> %s(pyk_launch launch%s) {\n"
              "    return ::pyk::detail::check<pyk_stub>(::%s(launch%s));\n}\n",
              name, text_string(&lists.declared), prototype->entry->c_name,
              text_string(&lists.passed));
}

static void write_array_function(CppWriter *w, const Prototype *prototype, const char *name) {
    const EntryPoint *entry = prototype->entry;
    Lists lists = lists_of(w, prototype);
    const char *stream = entry->handle ? "c_stream()" : "stream",
               *self = entry->handle ? ", c_handle()" : "";
    bool is_const = entry->handle && starts_with(prototype->types.items[0], "const ");
    if (!entry->handle) text_add(&lists.declared, ", pyk_stream stream = nullptr");
    text_addf(&w->out, "inline auto %s(%s)%s {\n", name, without_comma(&lists.declared),
              is_const ? " const" : "");
    if (!prototype->with_name) {
        text_addf(&w->out, "    return ::pyk::detail::check<pyk_stub>(::%s(%s%s%s));\n}\n",
                  entry->c_name, stream, self, text_string(&lists.passed));
        return;
    }
    text_add(&w->out, "    return ::pyk::detail::collector<pyk_stub");
    VEC_EACH (type, prototype->result_types) text_addf(&w->out, ", %s", *type);
    text_addf(&w->out,
              ">::run(%1$s, %2$s, [&](pyk_allocator pyk_results) {\n        return ::%3$s(%1$s, "
              "pyk_results%4$s%5$s);\n    });\n}\n",
              stream, may_raise_on_device(w->interface->program, entry) ? "true" : "false",
              prototype->with_name, self, text_string(&lists.passed));
}

void write_cpp_constructor(CppWriter *w, const Prototype *prototype, const char *class) {
    Lists lists = lists_of(w, prototype);
    text_add(&lists.declared, ", pyk_stream stream = nullptr");
    text_add(&lists.forwarded, ", stream");
    write_entry_comment(&w->out, prototype->entry, NULL);
    text_addf(&w->out,
              "static ::pyk::result<%1$s> create(%2$s) {\n    ::%3$s *pyk_made = nullptr;\n"
              "    pyk_status pyk_failure = ::%4$s(stream%5$s, &pyk_made);\n"
              "    return ::pyk::detail::deliver<pyk_stub>(::pyk::detail::unless(pyk_failure, "
              "%1$s(pyk_base(pyk_made, stream))));\n}\n"
              "#if PYK_CPP_THROWS\nexplicit %1$s(%2$s) : %1$s(%1$s::create(%6$s)) {}\n#endif\n",
              class, without_comma(&lists.declared), prototype->entry->handle->c_name,
              prototype->entry->c_name, text_string(&lists.passed),
              without_comma(&lists.forwarded));
}

static void write_reduction(CppWriter *w, const Prototype *prototype, const char *name) {
    text_addf(&w->out,
              "inline auto %1$s(::pyk::arg<::%2$s> terms, std::optional<%3$s> initial = {}, "
              "pyk_stream stream = nullptr) {\n"
              "    return ::pyk::detail::reduce<pyk_stub, %3$s>(::%4$s, stream, terms.c, initial ? "
              "&*initial : nullptr);\n}\n",
              name, prototype->types.items[0],
              c_number_type(w->arena, prototype->entry->ufunc->operands.items[0].element),
              prototype->entry->c_name);
}

/* With `count` operands: all of them, or only the inputs, and then it returns its output. */
static void write_mapping(CppWriter *w, const EntryPoint *entry, const char *name, size_t count) {
    const Ufunc *ufunc = entry->ufunc;
    Text classes = {.arena = w->arena}, kinds = classes, declared = classes, passed = classes;
    for (size_t i = 0; i < count; i++) {
        const UfuncOperand *operand = &ufunc->operands.items[i];
        const char *kind =
            arena_printf(w->arena, "::pyk::detail::operand<%s, A%zu &>",
                         c_nd_type(w->arena, operand->element, operand->is_written), i);
        text_addf(&classes, "class A%zu, ", i);
        text_addf(&kinds, ", %s", kind);
        text_addf(&declared, "A%1$zu &&a%1$zu, ", i);
        text_addf(&passed, ", %s(a%zu)%s", kind, i, count == ufunc->operands.count ? ".get()" : "");
    }
    text_addf(&w->out,
              "template <%s::pyk::detail::if_all_fit<%s> = 0>\nauto %s(%spyk_stream stream = "
              "nullptr) {\n",
              text_string(&classes), without_comma(&kinds), name, text_string(&declared));
    if (count == ufunc->operands.count)
        text_addf(&w->out, "    return ::pyk::detail::check<pyk_stub>(::%s_nd(stream%s));\n}\n",
                  entry->c_name, text_string(&passed));
    else
        text_addf(&w->out,
                  "    return ::pyk::detail::broadcast<pyk_stub, %s>(::%s_nd, stream%s);\n}\n",
                  c_nd_type(w->arena, VEC_LAST(ufunc->operands).element, true), entry->c_name,
                  text_string(&passed));
}

void write_cpp_function(CppWriter *w, const Prototype *prototype, const char *name) {
    const EntryPoint *entry = prototype->entry;
    const Ufunc *ufunc = entry->ufunc;
    write_entry_comment(&w->out, entry, NULL);
    if (!ufunc) {
        (entry->kind == ENTRY_KERNEL ? write_kernel : write_array_function)(w, prototype, name);
    } else if (ufunc->only_reduces) {
        write_reduction(w, prototype, name);
    } else {
        write_mapping(w, entry, name, ufunc->operands.count);
        if (!ufunc->layout && ufunc->input_count && ufunc->operands.count == ufunc->input_count + 1)
            write_mapping(w, entry, name, ufunc->input_count);
    }
}

size_t count_loose_parameters(const Prototype *prototype) {
    size_t count = 0;
    VEC_EACH (each, prototype->parameters)
        count +=
            is_array((*each)->type) ? (*each)->type->layout == LAYOUT_ANY : is_float((*each)->type);
    return count;
}

static bool look_alike(const Prototype *a, const Prototype *b) {
    size_t count = a->entry->ufunc ? a->entry->ufunc->input_count : a->types.count;
    bool are_alike = a->types.count == b->types.count;
    for (size_t i = 0; are_alike && i < count && i < a->types.count; i++)
        are_alike = string_equal(a->types.items[i], b->types.items[i]);
    return are_alike;
}

bool can_overload(const Callable *callable) {
    VEC_EACH (a, callable->prototypes)
        for (const Prototype **b = callable->prototypes.items; b < a; b++)
            if (look_alike(*a, *b)) return false;
    return true;
}
