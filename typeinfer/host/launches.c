/* `kernel[grid, block](...)`. A *configured* kernel is a bundle of the kernel, its seven launch
 * dimensions, and whether it is to run at all. */
#include "compiler/ir/stub_calls.h"
#include "compiler/program.h"
#include "frontend/entry/entry.h"
#include "typeinfer/builtins/memory.h"
#include "typeinfer/callee.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/choices.h"
#include "typeinfer/dialects/unions.h"
#include "typeinfer/host/host.h"
#include "typeinfer/overload.h"

bool is_kernel(const Type *type) {
    if (is_choice(type)) return is_kernel(type->members.items[1]);
    const Object *object = type->kind == TYPE_OBJECT ? type->object : NULL;
    const Jit *jit = is_bundle(type, "dispatcher")          ? type->object
                     : object && object->kind == OBJECT_JIT ? object->as.jit
                                                            : NULL;
    return jit && jit->kind == JIT_CUDA && (jit->function || !object);
}

/* The prelude reads the rest of the arguments. */
static Operand configure_kernel(Typer *t, Operand kernel, const void *context) {
    const Call *call = context;
    if (is_choice(kernel.type)) return for_chosen(t, kernel, configure_kernel, call);
    if (!is_kernel(kernel.type))
        return fail(t, "choose only among kernels", "this may be a function, and not a kernel");
    const Jit *jit = callee_of(t, kernel).jit;
    if (span_is_users(t->b.span) && !is_host_code(t))
        return fail(t, "call it directly, without `[blocks, threads]`, or launch it from the host",
                    t->mode.dialect == RULES_CUDA
                        ? "a kernel cannot launch another kernel"
                        : "a function that Numba compiles cannot launch a kernel");
    if (jit->is_device)
        return fail(t, "launch a kernel that calls it", "a device function cannot be launched");
    Call rest = *call;
    rest.args = (Operands){0};
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, rest.args, *arg);
    rest.args.items[0] = literal_int(t, jit->options.max_threads);
    Operand shape =
        call_function(t, prelude_function(t->inference->ev, call->row->prelude), NULL, &rest);
    return is_error(shape.type)
               ? shape
               : bundle(t, "launch", OPERANDS(kernel, member(shape, 0), member(shape, 1)));
}

static Operand configure(Typer *t, const Call *call) {
    return call->args.count && is_kernel(call->args.items[0].type)
               ? configure_kernel(t, call->args.items[0], call)
               : DECLINED;
}

/* As Numba receives it, once it is released and has no unions. Only a table's own image knows its
 * address, so a table is copied. */
static Operand as_argument(Typer *t, Operand value) {
    if (is_plain_instance(value.type))
        return fail(t, "pass its fields", "a kernel cannot take an instance of `%s`",
                    ((const Object *)value.type->object)->as.class->name);
    if (is_array(value.type) && value.type->readonly) return read_only_copy(t, value);
    if (!is_tuple(value.type)) return value;
    Operands parts = members(t, value);
    VEC_EACH (part, parts) *part = as_argument(t, *part);
    return composite(t, *value.type, parts);
}

/* An array's layout is checked when the kernel is launched, as Numba finds it then. */
static const Type *with_layout_of(Typer *t, const Type *given, const Type *declared) {
    return is_array(given) && is_array(declared) && given->layout == LAYOUT_ANY
               ? type_array(t->c, given->element, given->ndim, declared->layout, given->readonly)
               : given;
}

static bool can_take(Typer *t, const Signature *signature, Operands args) {
    if (signature->parameters.count != args.count) return false;
    Types given = {0};
    for (size_t i = 0; i < args.count; i++)
        VEC_PUSH(t->arena, given,
                 with_layout_of(t, args.items[i].type, signature->parameters.items[i]));
    return best_signature((Signatures){(Signature *)signature, 1, 0}, given);
}

static Operand as_declared(Typer *t, Operand value, const Type *declared) {
    if (!is_array(declared)) return convert(t, value, declared);
    View view = view_of(value);
    if (declared->layout != LAYOUT_ANY && view.layout == LAYOUT_ANY)
        ir_check(
            &t->b,
            ir_unary(&t->b, IR_NOT,
                     is_dense(t, declared->layout == LAYOUT_F ? reversed_axes(t, view) : view, 0)),
            "TypeError", "the kernel's signature needs a contiguous array", (IrNodes){0});
    return placed(t, (Operand){declared, value.leaves}, value.type->marks);
}

/* False after reporting. */
static bool apply_signatures(Typer *t, const Callee *kernel, Operands args) {
    Signatures declared = kernel->jit->signatures;
    const Signature *best = best_signature(declared, types_of(t, args));
    VEC_EACH (signature, declared)
        if (!best && can_take(t, signature, args)) best = signature;
    for (size_t i = 0; best && i < args.count; i++)
        args.items[i] = as_declared(t, args.items[i], best->parameters.items[i]);
    if (best || !declared.count) return true;
    Diag *diag = report(t, "`%s` has no signature that takes (%s)", kernel->function->body->name,
                        type_list_name(t->arena, types_of(t, args)));
    diag_note(diag, kernel->jit->span, "it is declared for (%s)",
              type_list_name(t->arena, declared.items[0].parameters));
    diag_help(diag, "make the types in --sig agree with it, or remove the signature");
    return false;
}

/* Numba would freeze an array at the first launch, which need not be this one. */
static bool check_captures(Typer *t, const Callee *kernel) {
    VEC_EACH (capture, kernel->captures) {
        VEC_EACH (leaf, capture->type->leaves) {
            if (*leaf != type_address) continue;
            fail(t, "pass it to the kernel as an argument",
                 "`%s` reads a `%s` of the function around it, and can only read numbers",
                 kernel->function->body->name, name_of(t, capture->type));
            return false;
        }
    }
    return true;
}

typedef struct Launched {
    KernelLaunch launch;
    const Jit *jit;
    const Instance *instance;
} Launched;

static Symbols names_of(Typer *t, const Callee *kernel, size_t count) {
    Symbols names = {0};
    while (names.count < count)
        VEC_PUSH(t->arena, names,
                 names.count < kernel->captures.count
                     ? ""
                     : kernel->function->variables.items[names.count - kernel->captures.count]);
    return names;
}

/* The numbers that a kernel captures are constants to Numba, and stay so where they are here. */
static InstanceKey key_for(Typer *t, const Callee *kernel, Operands args) {
    InstanceKey key = {kernel->function, .result = type_none,
                       .mode = kernel_mode(&t->c->settings, kernel->jit)};
    IrNodes leaves = {0};
    for (size_t i = 0; i < args.count; i++) {
        VEC_PUSH(t->arena, key.parameters, args.items[i].type->plain);
        VEC_EACH (leaf, leaves_of(args.items[i]))
            VEC_PUSH(t->arena, leaves,
                     i < kernel->captures.count ? *leaf : ir_float(&t->b, type_float32, 0));
    }
    key.constants = integer_constants(t, leaves);
    return key;
}

static const Launched *find_launched(Typer *t, const Callee *kernel, Operands args) {
    InstanceKey key = key_for(t, kernel, args);
    Types parameters = {0};
    VEC_EACH (arg, args)
        VEC_PUSH(t->arena, parameters, type_keeping_marks(t->c, arg->type, MARKS_OF_ARRAYS));
    const Instance *instance = NULL;
    VEC_EACH (each, t->inference->launched) {
        if ((*each)->jit != kernel->jit || !keys_equal(&(*each)->instance->key, &key)) continue;
        instance = (*each)->instance;
        if (types_equal((*each)->launch.parameters, parameters)) return *each;
    }
    Launched *launched = ARENA_NEW(t->arena, Launched);
    *launched = (Launched){.jit = kernel->jit,
                           .instance = instance ? instance : instantiate(t->inference, key)};
    launched->launch =
        (KernelLaunch){{"launch", .lowering.kind = LOWER_LAUNCH, .effects = EFFECTS_OF_STUB_WORK},
                       launched->instance->fn,
                       names_of(t, kernel, args.count),
                       parameters,
                       kernel_options(t->c, kernel->jit),
                       kernel->jit->debug || t->c->settings.debug,
                       .planned = NULL};
    if (!is_error(launched->instance->result)) VEC_PUSH(t->arena, t->inference->launched, launched);
    return launched;
}

static void pass_on_messages(Typer *t, const Launched *launched) {
    VEC_EACH (original, launched->instance->diags.list) {
        Diag *diag = diags_add_copy(t->diags, *original);
        if (!span_is_users(diag->span)) diag->span = launched->launch.typed->span;
        if (diag->severity == SEVERITY_ERROR)
            diag_note(diag, t->b.span, "it is launched here, with (%s)",
                      type_list_name(t->arena, launched->launch.parameters));
    }
}

typedef struct {
    Callee kernel;
    Operand shape;
    Operands args;
    size_t next; /* the argument that is being told apart */
} Pending;

static Operand emit_launch(Typer *t, Pending p);

static Operand launch_with_alternative(Typer *t, Operand number, const void *context) {
    Pending p = *(const Pending *)context;
    p.args.items = arena_copy(t->arena, p.args.items, p.args.count * sizeof number);
    p.args.items[p.next] = exchange_union(t, p.args.items[p.next], &number);
    return emit_launch(t, p);
}

/* A number that is an int at first and then a float has Numba compile the kernel for each, or
 * choose a signature for each. One signature converts them all alike. */
static Operand settle_union(Typer *t, Operand x, const Pending *p) {
    if (p->kernel.jit->signatures.count == 1 && p->next >= p->kernel.captures.count)
        return launch_with_alternative(t, in_exact_type(t, x), p);
    return has_several_types(x.type) ? dispatch(t, x, launch_with_alternative, p)
                                     : launch_with_alternative(t, in_common_type(x), p);
}

static Operand emit_launch(Typer *t, Pending p) {
    for (; p.next < p.args.count; p.next++) {
        Operand *arg = &p.args.items[p.next], x = DECLINED;
        *arg = release(t, *arg);
        if (!has_union(t, arg->type)) continue;
        exchange_union(t, *arg, &x);
        return settle_union(t, x, &p);
    }
    Operands args = {0};
    VEC_EACH (arg, p.args) VEC_PUSH(t->arena, args, as_argument(t, *arg));
    size_t captures = p.kernel.captures.count;
    if (has_error(args) ||
        !apply_signatures(t, &p.kernel,
                          (Operands){args.items + captures, args.count - captures, 0}))
        return error_operand();
    const Launched *launched = find_launched(t, &p.kernel, args);
    pass_on_messages(t, launched);
    if (is_error(launched->instance->result)) return error_operand();
    IrNodes operands = ir_concatenate(t->arena, leaves_of(p.shape), (IrNodes){0});
    VEC_EACH (arg, args) operands = ir_concatenate(t->arena, operands, leaves_of(*arg));
    ir_builtin(&t->b, &launched->launch.builtin, NULL, operands);
    return constant_operand(type_none);
}

typedef struct {
    Operand configured;
    const Call *call;
} Requested;

static Operand launch_chosen(Typer *t, Operand kernel, const void *context) {
    if (is_choice(kernel.type)) return for_chosen(t, kernel, launch_chosen, context);
    Operand configured = ((const Requested *)context)->configured;
    const Call *call = ((const Requested *)context)->call;
    Pending p = {callee_of(t, kernel), member(configured, 1), {0}, 0};
    if (p.kernel.jit->problem) {
        diags_add_copy(t->diags, p.kernel.jit->problem);
        return error_operand();
    }
    if (!check_captures(t, &p.kernel) || !bind_call(t, &p.kernel, call, &p.args))
        return error_operand();
    IrOpenIf runs = ir_begin_if(&t->b, member(configured, 2).leaves[0]);
    if (span_is_users(t->b.span))
        call_prelude(t, "expressions/devices.check_launch", members(t, p.shape));
    Operand result = emit_launch(t, p);
    ir_end_if(&t->b, runs);
    return result;
}

Operand launch_kernel(Typer *t, Operand configured, const Call *call) {
    return launch_chosen(t, member(configured, 0), &(Requested){configured, call});
}

// clang-format off
const Builtin launch_rows[] = {
    {"operator.getitem", NULL, TYPER(configure), .prelude = "expressions/devices.subscript"},
    {"kernel.forall", NULL, TYPER(configure), .prelude = "expressions/devices.forall", .flags = BUILTIN_KEYWORDS},
    {0},
};
// clang-format on
