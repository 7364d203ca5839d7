#include "codegen/python/module.h"

#include <ctype.h>
#include <string.h>

#include "codegen/python/kinds.h"
#include "codegen/stub/callables.h"
#include "codegen/stub/names.h"
#include "compiler/base/embedded.h"
#include "compiler/base/file.h"
#include "compiler/base/process.h"
#include "compiler/ufunc.h"

typedef struct {
    Arena *arena;
    const CInterface *interface;
    Text out;
    Bytes runtime;
    Callables callables;
    Text hidden; /* the items of a dict of the names that the runtime needs for itself */
} Writer;

/* Less its docstring and its imports of the others. */
static void add_runtime_module(Text *out, const char *name) {
    const char *at =
        embedded_file(arena_printf(out->arena, "runtime/python/module/%s.py", name))->contents.data;
    for (at = strchr(at, '\n') + 1; *at;) {
        const char *end = strchr(at, '\n') + 1;
        bool is_ours = starts_with(at, "from .");
        if (is_ours && end[-2] == '(') end = strstr(at, "\n)\n") + strlen("\n)\n");
        if (!is_ours) text_add_bytes(out, at, (size_t)(end - at));
        at = end;
    }
}

/* A kernel may well be called `sum`. The module's `__getattr__` gives those. */
static const char *global_name(Writer *w, const char *name) {
    static const char used[] =
        " abs all any bool builtins bytes collections complex ctypes dict float functools getattr "
        "hasattr "
        "inspect int isinstance issubclass iter len list map math max min next np numbers operator "
        "property range re reversed set setattr sorted staticmethod str sum super sys tuple type "
        "vars weakref zip ";
    bool is_taken =
        islower((unsigned char)*name) ? has_word(used, name) : has_identifier(w->runtime, name);
    if (is_taken) text_addf(&w->hidden, "\"%1$s\": _own_%1$s, ", name);
    return is_taken ? arena_printf(w->arena, "_own_%s", name) : name;
}

static const char *raises(const Writer *w, const EntryPoint *entry) {
    return python_bool(may_raise_on_device(w->interface->program, entry));
}

static void write_signature(Writer *w, const Prototype *prototype) {
    const EntryPoint *entry = prototype->entry;
    const Interface *interface = &entry->interface;
    text_addf(&w->out, ",\n    _Signature(\"%s\", {",
              prototype->with_name ? prototype->with_name : entry->c_name);
    VEC_EACH (parameter, interface->parameters) {
        const Type *type = parameter->type;
        if (entry->is_constructor && type->is_handle) continue;
        bool is_pointed_to = type->is_instance && !type->is_handle && type->leaves.count;
        text_addf(&w->out, is_pointed_to ? "%s: _ByPointer(%s), " : "%s: %s, ",
                  python_string(w->arena, parameter->name),
                  python_kind(w->arena, type, interface->is_written + parameter->first_leaf));
    }
    text_addf(&w->out, "}, %s", raises(w, entry));
    if (entry->kind == ENTRY_FUNCTION)
        text_addf(&w->out, ", %s, %s%s", python_results(w->arena, entry),
                  python_bool(entry->views_arguments),
                  entry->host_overlap == OVERLAP_NONE     ? ", \"none\""
                  : entry->host_overlap == OVERLAP_WHOLLY ? ", \"wholly\""
                                                          : "");
    text_add_char(&w->out, ')');
}

static bool gives_none(const EntryPoint *entry) {
    return entry->returned == type_none && !entry->returns_self;
}

static bool have_same_names(const Callable *callable) {
    size_t count = callable->prototypes.items[0]->entry->interface.parameters.count;
    VEC_EACH (prototype, callable->prototypes)
        if ((*prototype)->entry->interface.parameters.count != count) return false;
    return true;
}

/* `def NAME(...) -> ...:` and its docstring. Gives the arguments that pass its parameters on. */
static const char *write_head(Writer *w, const Callable *callable, const char *name) {
    const EntryPoint *entry = callable->prototypes.items[0]->entry;
    const char *indent = callable->owner ? "    " : "";
    Parameters all = entry->interface.parameters;
    bool is_overloaded = callable->prototypes.count > 1, is_variadic = !have_same_names(callable);
    size_t first_default = all.count;
    while (first_default && all.items[first_default - 1].fallback) first_default--;
    Text parameters = {.arena = w->arena}, arguments = {.arena = w->arena};
    for (size_t i = 0; i < (is_variadic ? !!callable->owner : all.count); i++) {
        const Parameter *parameter = &all.items[i];
        bool is_self = !i && callable->owner;
        text_addf(&parameters, "%s%s", i ? ", " : "", is_self ? "self" : parameter->name);
        if (!is_self)
            text_addf(&parameters, ": %s",
                      is_overloaded ? "Any" : python_annotation(w->arena, parameter->type));
        if (i >= first_default) text_addf(&parameters, " = %s", parameter->fallback);
        if (!is_self || !entry->is_constructor)
            text_addf(&arguments, "%s, ", is_self ? "self" : parameter->name);
    }
    if (is_variadic)
        text_addf(&parameters, "%s*args: Any", parameters.size ? ", " : ""),
            text_add(&arguments, "*args");
    bool is_none = entry->kind == ENTRY_KERNEL || gives_none(entry);
    if (entry->is_property) text_addf(&w->out, "%s@property\n", indent);
    text_addf(&w->out, "%sdef %s(%s) -> %s:\n", indent, name, text_string(&parameters),
              is_none && !is_overloaded     ? "None"
              : entry->kind == ENTRY_KERNEL ? "None"
              : is_array(entry->returned)   ? "Array"
                                            : "Any");
    if (entry->doc.size)
        text_addf(&w->out, "%s    %s\n", indent, python_string(w->arena, entry->doc.data));
    return text_string(&arguments);
}

static void write_kernel(Writer *w, const Callable *kernel) {
    text_add(&w->out, "\n\n@_kernel(_LIBRARY");
    VEC_EACH (prototype, kernel->prototypes) write_signature(w, *prototype);
    text_add(&w->out, ")\n");
    write_head(w, kernel, global_name(w, kernel->name));
    text_add(&w->out, "    ...\n");
}

static void write_c_functions(Writer *w, const Callable *callable) {
    const EntryPoint *entry = callable->prototypes.items[0]->entry;
    text_addf(&w->out, "\n_FUNCTION%td = _Function(_LIBRARY, %s", callable - w->callables.items,
              python_string(w->arena, entry->name));
    VEC_EACH (prototype, callable->prototypes) write_signature(w, *prototype);
    text_addf(&w->out, "%s)\n", entry->is_constructor ? ", creates=True" : "");
}

static void write_function(Writer *w, const Callable *callable) {
    const EntryPoint *entry = callable->prototypes.items[0]->entry;
    const char *indent = callable->owner ? "        " : "    ";
    text_add(&w->out, callable->owner ? "\n" : "\n\n");
    const char *arguments =
        write_head(w, callable, callable->owner ? callable->name : global_name(w, callable->name));
    if (entry->is_constructor)
        text_addf(&w->out, "%s_Handle.__init__(self, _LIBRARY, \"%s_destroy\")\n", indent,
                  entry->handle->c_name);
    bool is_none = gives_none(entry) && callable->prototypes.count == 1;
    text_addf(&w->out, "%s%s_FUNCTION%td(%s%s)\n", indent, is_none ? "" : "return ",
              callable - w->callables.items, arguments, entry->is_constructor ? "made=self" : "");
}

static void write_getter(Writer *w, const Getter *getter) {
    const Type *type = getter->field->type;
    if (is_array(type) && !getter->host_name) return;
    text_addf(&w->out, "\n    @property\n    def %s(self) -> %s:\n", getter->field->name,
              is_array(type) ? "Array" : "Any");
    const char *kind = python_kind(w->arena, type, &(bool){true}),
               *name = python_string(w->arena, getter->field->name);
    text_addf(&w->out, "        if self._is_none(_LIBRARY, \"%s\", %s):\n            return None\n",
              getter->handle->c_name, name);
    if (is_array(type))
        text_addf(&w->out, "        return self._array(_LIBRARY, \"%s\", \"%s\", %s)\n",
                  getter->name, getter->host_name, kind);
    else
        text_addf(&w->out, "        return self._number(_LIBRARY, \"%s\", %s)\n", getter->name,
                  kind);
}

static void write_class(Writer *w, const Callable *first) {
    const EntryPoint *entry = first->prototypes.items[0]->entry;
    text_addf(&w->out, "\n\nclass %s(%s):\n", global_name(w, first->owner),
              entry->handle ? "_Handle" : "_Fields");
    if (!entry->handle) {
        text_add(&w->out, "    _fields = (");
        VEC_EACH (field, self_of(entry)->fields)
            text_addf(&w->out, "%s, ", python_string(w->arena, *field));
        text_add(&w->out, ")\n");
    }
    VEC_EACH (method, w->callables)
        if (method->owner == first->owner) write_function(w, method);
    VEC_EACH (getter, w->interface->getters)
        if (getter->handle == entry->handle) write_getter(w, getter);
}

static void write_loop(Writer *w, const EntryPoint *entry) {
    const Ufunc *ufunc = entry->ufunc;
    Text written = {.arena = w->arena};
    text_addf(&w->out, ",\n    _Loop(\"%s\", [", entry->c_name);
    for (size_t i = 0; i < ufunc->operands.count; i++) {
        text_addf(&w->out, "%s, ", python_dtype(w->arena, ufunc->operands.items[i].element));
        if (i < ufunc->input_count && ufunc->operands.items[i].is_written)
            text_addf(&written, "%zu, ", i);
    }
    text_addf(&w->out, "], %s, %s, [%s])", raises(w, entry), python_bool(ufunc->reduce_plan),
              text_string(&written));
}

static void write_ufunc(Writer *w, const Callable *callable) {
    const Ufunc *ufunc = callable->prototypes.items[0]->entry->ufunc;
    text_addf(&w->out, "\n%s = %s(_LIBRARY, %s, %zu, [", global_name(w, callable->name),
              ufunc->only_reduces ? "Reduction" : "Ufunc", python_string(w->arena, callable->name),
              ufunc->input_count);
    VEC_EACH (operand, ufunc->operands) {
        text_add_char(&w->out, '[');
        VEC_EACH (axis, operand->core)
            text_addf(&w->out, "%s, ", python_string(w->arena, ufunc->dimensions.items[*axis]));
        text_add(&w->out, "], ");
    }
    text_add_char(&w->out, ']');
    VEC_EACH (prototype, callable->prototypes) write_loop(w, (*prototype)->entry);
    text_add(&w->out, ")\n");
}

static void write_callable(Writer *w, const Callable *callable) {
    const EntryPoint *entry = callable->prototypes.items[0]->entry;
    const Callable *first = w->callables.items;
    while (first->owner != callable->owner) first++;
    if (callable->owner && first == callable) write_class(w, callable);
    if (callable->owner) return;
    (entry->ufunc                  ? write_ufunc
     : entry->kind == ENTRY_KERNEL ? write_kernel
                                   : write_function)(w, callable);
}

static void write_exception_class(Writer *w, const ExceptionClass *class) {
    text_addf(&w->out, "\n%s = _define_exception(%s, \"%s\")\n", global_name(w, class->name),
              python_string(w->arena, class->name), class->base);
}

/* What the stub has beside its entry points gives way to any of those. */
static void write_extra(Writer *w, const char *name, const char *rest) {
    VEC_EACH (callable, w->callables)
        if (!callable->owner && string_equal(callable->name, name)) return;
    text_addf(&w->out, "\n\ndef %s%s", name, rest);
}

static void write_extras(Writer *w) {
    write_extra(w, "synchronize",
                "(stream: Any = 0) -> None:\n    _LIBRARY.sync(_stream_handle(stream) or 0)\n");
    write_extra(w, "force_variant",
                "(name: str | None) -> None:\n    _LIBRARY.force_variant(name)\n");
    write_extra(w, "last_variant", "() -> str:\n    return _LIBRARY.last_variant()\n");
    write_extra(w, "to_device",
                "(array: Array) -> DeviceArray:\n    return _LIBRARY.upload(np.asarray(array, "
                "order=\"C\"))\n");
    if (program_needs(w->interface->program) & HOST_NEEDS_SEED)
        write_extra(w, "seed", "(value: int) -> None:\n    _LIBRARY.seed(value)\n");
    if (w->hidden.size)
        text_addf(
            &w->out,
            "\n\ndef __getattr__(name: str) -> Any:\n    own = {%s}\n    if name not in own:\n"
            "        raise AttributeError(name)\n    return own[name]\n",
            text_string(&w->hidden));
}

Bytes write_python_module(Arena *arena, const CInterface *interface, const char *library,
                          bool is_cuda) {
    const Program *program = interface->program;
    Writer w = {arena, interface, {.arena = arena}, .hidden.arena = arena};
    text_addf(&w.out, PYTHON_BANNER " from %s. Do not edit.\n",
              python_string(arena, path_name(program->source_name)));
    Strings modules = split_list(arena, "library arrays values calls ufuncs", ' ');
    VEC_EACH (module, modules) add_runtime_module(&w.out, *module);
    text_addf(&w.out,
              "\n\n_LIBRARY = _Library(Path(__file__).resolve().parent / %s, \"%s\", %s, %s)\n",
              python_string(arena, library), program->prefix, abi_text(arena, interface),
              python_bool(is_cuda));
    w.runtime = bytes_of(arena_printf(arena, "%s", text_string(&w.out)));
    w.callables = find_callables(arena, interface);
    VEC_EACH (callable, w.callables)
        if (callable->prototypes.items[0]->entry->kind == ENTRY_FUNCTION)
            write_c_functions(&w, callable);
    VEC_EACH (callable, w.callables) write_callable(&w, callable);
    VEC_EACH (class, program->exception_classes) write_exception_class(&w, class);
    write_extras(&w);
    return text_bytes(&w.out);
}
