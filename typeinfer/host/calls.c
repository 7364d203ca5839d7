/* The calls that mean something else in a host function, or only there. */
#include <string.h>

#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/callee.h"
#include "typeinfer/host/host.h"
#include "typeinfer/misfit.h"
#include "typeinfer/overload.h"

static const Jit *jit_of(const Type *type) {
    const Object *object = type->kind == TYPE_OBJECT ? type->object : NULL;
    return object && object->kind == OBJECT_JIT ? object->as.jit : NULL;
}

/* The options of a decorator that has no function yet; NULL for any other value. */
static const Jit *decorator_of(const Type *type) {
    static const Jit cuda = {.kind = JIT_CUDA, .targets_cuda = true}, cpu = {.kind = JIT_CPU};
    if (type->kind != TYPE_LIBRARY)
        return jit_of(type) && !jit_of(type)->function ? jit_of(type) : NULL;
    return string_equal(type->name, "numba.cuda.jit")       ? &cuda
           : has_word(" numba.jit numba.njit ", type->name) ? &cpu
                                                            : NULL;
}

bool is_decorator(const Type *type) {
    return decorator_of(type);
}

/* A *dispatcher* is a function that was decorated inside another. */
static Operand decorate(Typer *t, const Jit *jit, const Call *call) {
    if (jit->problem) {
        diags_add_copy(t->diags, jit->problem);
        return error_operand();
    }
    if (!is_host_code(t))
        return fail(t, "an inner function needs none here: remove it",
                    "a decorator cannot be used in device code");
    if (jit->kind != JIT_CUDA && jit->kind != JIT_CPU)
        return fail(t, "move it to the top of the file",
                    "a ufunc cannot be made inside a function");
    if (call->args.count != 1 || !callee_of(t, call->args.items[0]).function)
        return fail(t, "write it as a decorator whose arguments are constants or globals",
                    "these options are not known at compile time");
    Type dispatcher = {TYPE_BUNDLE, .name = intern(t->c, "dispatcher"), .object = jit};
    return composite(t, dispatcher, call->args);
}

static Call without_stream(Typer *t, const Call *call) {
    Call rest = *call;
    take_keyword(t, &rest, "stream");
    return rest;
}

static Operand call_cuda_ufunc(Typer *t, Operand ufunc, const Call *call) {
    Call rest = without_stream(t, call);
    Operands args = rest.args;
    unsigned mark = take_placing_marks(t, &rest);
    if (jit_of(ufunc.type)->kind == JIT_VECTORIZE && !has_array(args)) return DECLINED;
    Operand result = jit_of(ufunc.type)->kind == JIT_VECTORIZE ? call_for_elements(t, ufunc, &rest)
                                                               : call_gufunc(t, ufunc, &rest);
    return all_placed(t, result, mark & ~(unsigned)MARK_CUPY);
}

/* It is the `reduce` of a ufunc whose terms may be regrouped. */
static Operand call_reduction(Typer *t, const Jit *jit, const Call *call) {
    Jit ufunc = *jit;
    ufunc.kind = JIT_VECTORIZE;
    ufunc.identity = object_string(t->arena, bytes_of("reorderable"));
    Object function = {OBJECT_JIT, .as.jit = arena_copy(t->arena, &ufunc, sizeof ufunc)};
    Call whole = {.keywords = call->keywords};
    VEC_PUSH(t->arena, whole.args,
             operand_from_object(t, arena_copy(t->arena, &function, sizeof function), NULL));
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, whole.args, *arg);
    return call_function(t, prelude_function(t->inference->ev, "expressions/devices.reduce"), NULL,
                         &whole);
}

Operand call_from_host(Typer *t, Operand callee, const Call *call) {
    const Type *type = callee.type;
    const Jit *jit = jit_of(type);
    if (decorator_of(type)) return decorate(t, decorator_of(type), call);
    if (is_silent(type)) return call_silent(t, callee, call);
    if (is_bundle(type, "launch")) return launch_kernel(t, callee, call);
    if (type->kind == TYPE_LIBRARY && (type->marks & MARK_CUPY)) return call_cupy(t, callee, call);
    if (!jit || jit->problem || !is_host_code(t)) return DECLINED;
    if (is_kernel(type) && !jit->is_device && !ast_returns_value(jit->function->tree))
        return fail(t, "write `kernel[blocks, threads](...)`", "a launch needs a grid and a block");
    if (jit->kind == JIT_REDUCE) return call_reduction(t, jit, call);
    if (jit->kind == JIT_GUVECTORIZE || (jit->kind == JIT_VECTORIZE && jit->targets_cuda))
        return call_cuda_ufunc(t, callee, call);
    return DECLINED;
}

Operand refuse_host_builtin(Typer *t, const char *name) {
    if (advice_for_unsupported(name)) return report_unsupported(t, name);
    return fail(t, "call it on the host, in the undecorated function that launches the kernels",
                "`%s` cannot be used in device code", display_name(name));
}

bool is_input_or_output(const char *name) {
    static const char modules[] =
        " matplotlib pylab seaborn plotly bokeh mayavi pyvista vtk PIL cv2 imageio tifffile h5py "
        "netCDF4 zarr pandas pickle json csv os shutil pathlib socket requests urllib http "
        "subprocess "
        "mpi4py ";
    static const char *const functions[] = {"builtins.open", "builtins.input", "numpy.save",
                                            "numpy.load",    "numpy.fromfile", "numpy.genfromtxt",
                                            "numpy.memmap",  "array.tofile",   "scipy.io."};
    if (!name) return false;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (starts_with(name, functions[i])) return true;
    char package[32] = "";
    strncat(package, name, strcspn(name, ".") % sizeof package);
    return has_word(modules, package);
}

Operand refuse_input_or_output(Typer *t, const char *name) {
    return fail(t,
                "split the function here: compile the part that computes, let it take and return "
                "arrays, and do this in its caller",
                "`%s` is for files, the network or plots, which compiled code cannot reach",
                display_name(name));
}
