#include "codegen/cpp/header.h"

#include <string.h>

#include "codegen/cpp/writer.h"
#include "codegen/stub/names.h"
#include "codegen/stub/stub.h"
#include "compiler/base/file.h"
#include "compiler/base/process.h"

/* The layer's types differ with and without exceptions, so each way has a namespace. */
static void write_runtime(CppWriter *w) {
    text_add(&w->out, "\n#ifndef PYK1_CPP\n#define PYK1_CPP\n#if defined(__cpp_exceptions) || "
                      "defined(_CPPUNWIND)\n"
                      "#define PYK_CPP_THROWS 1\n#define PYK_CPP_VERSION v1_throwing\n#else\n"
                      "#define PYK_CPP_THROWS 0\n#define PYK_CPP_VERSION v1\n#endif\n");
    Strings files = split_list(w->arena, "errors views arrays calls", ' ');
    VEC_EACH (file, files)
        add_embedded_source(&w->out, arena_printf(w->arena, "runtime/cpp/%s.hpp", *file));
    text_add(&w->out, "#endif\n");
}

static const char *order_of(const Type *array) {
    return array->layout == LAYOUT_ANY ? "strided" : array->layout == LAYOUT_F ? "fortran" : "c";
}

static void write_layouts(CppWriter *w) {
    VEC_EACH (view, w->interface->views) {
        text_addf(&w->out, "#ifndef PYK1_LAYOUT_%1$s\n#define PYK1_LAYOUT_%1$s\n", view->name);
        for (int is_twin = 0; is_twin <= view->has_twin; is_twin++)
            text_addf(
                &w->out,
                "template <> struct pyk::c_view<%s%s> : pyk::c_layout<%zu, pyk::order::%s> {};\n",
                view->name, is_twin ? "_ro" : "", view->type->ndim, order_of(view->type));
        text_add(&w->out, "#endif\n");
    }
}

static void write_stub_functions(CppWriter *w) {
    text_addf(
        &w->out,
        "\nstruct pyk_stub {\n"
        "    static const char *last_error() { return ::%1$s_last_error(); }\n"
        "    static pyk_status sync(pyk_stream stream, pyk_fault *fault) { return "
        "::%1$s_sync(stream, fault); }\n"
        "    static pyk_status alloc(void **memory, size_t bytes) { return ::%1$s_alloc(memory, "
        "bytes); }\n"
        "    static void release(void *memory) { ::%1$s_free(memory); }\n"
        "    template <class... All> static pyk_status upload(All... all) { return "
        "::%1$s_upload(all...); }\n"
        "    template <class... All> static pyk_status download(All... all) { return "
        "::%1$s_download(all...); }\n"
        "    template <class... All> static pyk_status fill(All... all) { return ::%2$s(all...); "
        "}\n"
        "    template <class... All> static pyk_status copy(All... all) { return ::%3$s(all...); "
        "}\n};\n\n"
        "template <class Element, std::size_t Rank = 1, ::pyk::order Order = ::pyk::order::c>\n"
        "using array = ::pyk::basic_array<pyk_stub, Element, Rank, Order>;\n\n"
        "/* Waits for the stream, and reports the first exception that a kernel has raised. */\n"
        "inline ::pyk::result<void> sync(pyk_stream stream = nullptr) {\n"
        "    return ::pyk::detail::check<pyk_stub>(::%1$s_sync(stream, nullptr));\n}\n\n"
        "inline const char *last_error() { return ::%1$s_last_error(); }\n",
        w->interface->program->prefix, w->interface->fill_name, w->interface->copy_name);
}

static const char *claim(CppWriter *w, const char *name, Strings *taken) {
    return c_member_name(w->arena, c_identifier(w->arena, spelt_out(w->arena, name)), taken);
}

static const char *after_prefix(const char *name, const char *prefix) {
    return starts_with(name, prefix) && name[strlen(prefix)] ? name + strlen(prefix) + 1 : name;
}

/* Of two overloads that fit equally well, C++ takes the one that is no template. */
static bool is_outranked(const Callable *callable, const Prototype *prototype) {
    VEC_EACH (other, callable->prototypes) {
        size_t theirs = count_loose_parameters(*other), own = count_loose_parameters(prototype);
        if (theirs < own || (theirs == own && *other < prototype)) return !prototype->entry->ufunc;
    }
    return false;
}

/* Several signatures have the Python's name where C++ can tell them apart, and each has its own. */
static void write_callable(CppWriter *w, const Callable *callable, const char *prefix,
                           Strings *taken) {
    bool is_single = callable->prototypes.count == 1;
    const EntryPoint *first = callable->prototypes.items[0]->entry;
    const char *name = callable->owner && !first->handle
                           ? arena_printf(w->arena, "%s_%s", callable->owner, callable->name)
                           : callable->name;
    const char *shared = can_overload(callable) ? claim(w, name, taken) : NULL;
    VEC_EACH (prototype, callable->prototypes) {
        const char *own = after_prefix((*prototype)->entry->c_name, prefix);
        if (shared && is_outranked(callable, *prototype))
            text_add(&w->out, "\ntemplate <class = void>");
        if (shared) write_cpp_function(w, *prototype, shared);
        if (!is_single && (!shared || !string_equal(own, shared)))
            write_cpp_function(w, *prototype, claim(w, own, taken));
    }
}

static void write_getter(CppWriter *w, const Getter *getter, Strings *taken) {
    const char *name = claim(w, getter->field->name, taken);
    text_addf(&w->out,
              is_array(getter->field->type)
                  ? "auto %s() const { return ::pyk::as_view(::%s(c_handle())); }\n"
                  : "auto %s() const { return ::%s(c_handle()); }\n",
              name, getter->name);
    if (getter->host_name)
        text_addf(&w->out,
                  "auto %s() const { return ::pyk::detail::download_field<pyk_stub>(::%s, "
                  "c_handle(), c_stream()); }\n",
                  claim(w, arena_printf(w->arena, "download_%s", name), taken), getter->host_name);
}

static void write_class(CppWriter *w, const Handle *handle, Callables callables, const char *name) {
    Strings taken = LIST_OF(Strings, const char *, name, "create", "c_handle", "c_stream", "has");
    text_addf(&w->out,
              "\nclass %1$s : public ::pyk::handle<::%2$s, ::%2$s_destroy> {\n"
              "using pyk_base = ::pyk::handle<::%2$s, ::%2$s_destroy>;\n"
              "explicit %1$s(pyk_base &&made) : pyk_base(std::move(made)) {}\n\npublic:\n",
              name, handle->c_name);
    VEC_EACH (callable, callables) {
        const EntryPoint *first = callable->prototypes.items[0]->entry;
        if (first->handle != handle) continue;
        if (!first->is_constructor) write_callable(w, callable, handle->c_name, &taken);
        for (size_t i = 0;
             first->is_constructor && i < (can_overload(callable) ? callable->prototypes.count : 1);
             i++)
            write_cpp_constructor(w, callable->prototypes.items[i], name);
    }
    text_addf(&w->out,
              "\nbool has(const char *field) const { return ::%s_has(c_handle(), field) != 0; }\n",
              handle->c_name);
    VEC_EACH (getter, w->interface->getters)
        if (getter->handle == handle) write_getter(w, getter, &taken);
    text_add(&w->out, "};\n");
}

Bytes write_cpp_header(Arena *arena, const CInterface *interface, const char *c_header) {
    const Program *program = interface->program;
    CppWriter w = {arena, interface, {.arena = arena}};
    text_add(&w.out, GENERATED_BANNER " from ");
    text_add_c_comment_body(&w.out, bytes_of(path_name(program->source_name)));
    text_addf(&w.out,
              ". Do not edit. */\n#ifndef PYK_HPP_%1$s\n#define PYK_HPP_%1$s\n#include \"%2$s\"\n",
              program->prefix, c_header);
    write_runtime(&w);
    write_layouts(&w);
    const char *space = c_member_name(arena, program->prefix,
                                      &LIST_OF(Strings, const char *, "main", "std", "pyk"));
    text_addf(&w.out, "\nnamespace %s {\ninline namespace PYK_CPP_VERSION {\n", space);
    write_stub_functions(&w);
    Strings taken = LIST_OF(Strings, const char *, "array", "sync", "last_error", "std");
    Callables callables = find_callables(arena, interface);
    VEC_EACH (handle, program->handles)
        write_class(&w, *handle, callables, claim(&w, (*handle)->name, &taken));
    VEC_EACH (callable, callables)
        if (!callable->prototypes.items[0]->entry->handle)
            write_callable(&w, callable, program->prefix, &taken);
    text_add(&w.out, "\n}\n}\n#endif\n");
    return text_bytes(&w.out);
}
