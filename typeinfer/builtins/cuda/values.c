/* `cuda`: operations on single values, vector types, pointers and accesses with cache hints. */
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/overload.h"

static Operand first_set_bit(Typer *t, const Call *call) {
    IrBuilder *b = &t->b;
    IrNode *x = call->args.items[0].leaves[0];
    IrNode *zeros = ir_cast(b, type_uint32, ir_builtin(b, call->row, x->type, IR_LIST(x)));
    return scalar(t,
                  ir_select(b, ir_binary(b, IR_EQ, x, ir_zero(b, x->type)), ir_zero(b, type_uint32),
                            ir_binary(b, IR_ADD, zeros, ir_integer(b, type_uint32, 1))));
}

static Operand choose(Typer *t, const Call *call) {
    Operand a = call->args.items[1], b = call->args.items[2];
    const Type *type = join_types(t, a.type, b.type)->plain;
    return select_operand(t, call->args.items[0].leaves[0], convert(t, a, type),
                          convert(t, b, type));
}

static Operand make_vector(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type->element;
    if (type->kind != TYPE_VECTOR) return DECLINED;
    IrNodes leaves = {0};
    for (size_t i = 1; i < call->args.count; i++) {
        Operand part = call->args.items[i];
        if (!is_real(part.type) && part.type->kind != TYPE_VECTOR)
            return fail(t, "give real numbers or shorter vectors", "`%s` cannot be made from `%s`",
                        name_of(t, type), name_of(t, part.type));
        VEC_EACH (leaf, leaves_of(part))
            VEC_PUSH(t->arena, leaves, ir_cast(&t->b, type->leaves.items[0], *leaf));
    }
    if (leaves.count == type->leaves.count) return operand_of(t, type, leaves);
    return fail(t, "give one number for each component, or shorter vectors that add up to as many",
                "`%s` has %zu components, not %zu", name_of(t, type), type->leaves.count,
                leaves.count);
}

/* NULL after reporting. */
static IrNode *hinted_address(Typer *t, const Call *call) {
    Operand array = call->args.items[0];
    if (is_real(array.type->element) && !is_bool(array.type->element))
        return element_address(t, array, call->args.items[1], call->row->effects & EFFECT_WRITES);
    fail(t, "hinted accesses take integer or float elements; index this array plainly",
         "`%s` does not exist for `%s` elements", display_name(call->name),
         name_of(t, array.type->element));
    return NULL;
}

static Operand hinted_load(Typer *t, const Call *call) {
    const Type *element = call->args.items[0].type->element;
    IrNode *address = hinted_address(t, call);
    if (!address) return error_operand();
    IrNode *bits =
        ir_builtin(&t->b, call->row, type_integer(element->size, false), IR_LIST(address));
    return scalar(t, ir_bitcast(&t->b, element, bits));
}

static Operand hinted_store(Typer *t, const Call *call) {
    const Type *element = call->args.items[0].type->element;
    IrNode *address = hinted_address(t, call);
    Operand value = address ? convert(t, call->args.items[2], element) : error_operand();
    if (is_error(value.type)) return value;
    IrNode *bits = ir_bitcast(&t->b, type_integer(element->size, false), value.leaves[0]);
    ir_builtin(&t->b, call->row, NULL, IR_LIST(address, bits));
    return constant_operand(type_none);
}

static Operand from_buffer(Typer *t, const Call *call) {
    View view = view_of(call->args.items[0]),
         dense = dense_view(t, view.element, view.address, view.shape);
    for (size_t axis = 0; view.layout == LAYOUT_ANY && axis < view.shape.count; axis++) {
        IrNode *steps = ir_binary(&t->b, IR_LT, ir_int64(&t->b, 1), view.shape.items[axis]);
        IrNode *skips =
            ir_binary(&t->b, IR_NE, view.strides.items[axis], dense.strides.items[axis]);
        ir_raise_if(&t->b, ir_binary(&t->b, IR_AND, steps, skips), "ValueError",
                    "from_buffer needs a contiguous array", (IrNodes){0});
    }
    return operand_of(t, type_wrapping(t->c, TYPE_POINTER, view.element), IR_LIST(view.address));
}

// clang-format off
#define INTEGERS "i8 -> i8; i16 -> i16; i32 -> i32; i64 -> i64; u8 -> u8; u16 -> u16; u32 -> u32; u64 -> u64"
#define LOAD(hint, text) {"numba.cuda.ld" hint, "array any -> ?; pointer any -> ?", .lowering = {LOWER_HINTED, (hint), 0}, TYPER(hinted_load), \
    .effects = EFFECT_READS, .parameters = "array i", .doc = "`cuda.ld" hint "(a, i)` loads `a[i]`, " text}
#define STORE(hint, text) {"numba.cuda.st" hint, "array any any -> ?; pointer any any -> ?", .lowering = {LOWER_HINTED, (hint), 0}, TYPER(hinted_store), \
    .effects = EFFECT_WRITES, .parameters = "array i value", .doc = "`cuda.st" hint "(a, i, x)` stores x in `a[i]`, " text}

const Builtin cuda_value_rows[] = {
    {"numba.cuda.popc", INTEGERS, LLVM("llvm.ctpop"), .doc = "How many bits of an integer are set."},
    {"number.bit_count", INTEGERS, LLVM("llvm.ctpop"), .flags = BUILTIN_SAFE, .doc = "`x.bit_count()` is `cuda.popc(x)`."},
    {"numba.cuda.clz", INTEGERS, LLVM("llvm.ctlz"), .doc = "How many zero bits an integer starts with."},
    {"numba.cuda.ffs", "i32 -> u32; i64 -> u32; u32 -> u32; u64 -> u32", LLVM("llvm.cttz"), TYPER(first_set_bit), .doc = "The place of an integer's lowest set bit, from 1; 0 if there is none."},
    {"numba.cuda.brev", "u32 -> u32; u64 -> u64", LLVM("llvm.bitreverse"), .doc = "Reverses the bits of a uint64, or of any other integer as a uint32."},
    {"numba.cuda.fma", "f32 f32 f32 -> f32; f64 f64 f64 -> f64", OP(IR_FMA), .doc = "`cuda.fma(a, b, c)` is `a * b + c`, rounded once."},
    {"numba.cuda.cbrt", "f32 -> f32; f64 -> f64", LIBM("cbrt"), .doc = "Cube root."},
    {"numba.cuda.selp", "bool number number -> ?", TYPER(choose), .doc = "`cuda.selp(test, a, b)` is `a if test else b`, with no branch."},
    {"dtype.__call__", NULL, TYPER(make_vector), .doc = "`cuda.float32x4(x, y, z, w)` and the other vector types take numbers or shorter vectors."},
    {"cffi.ffi.from_buffer", "array -> ?", TYPER(from_buffer), .doc = "`cffi.FFI().from_buffer(a)`: a pointer to a contiguous array, for a declared function."},
    LOAD("ca", "cached at every level."),
    LOAD("cg", "cached in L2 only."),
    LOAD("cs", "as data that is read once."),
    LOAD("lu", "as its last use."),
    LOAD("cv", "ignoring any cached copy."),
    STORE("cg", "cached in L2 only."),
    STORE("cs", "as data that is not read again soon."),
    STORE("wb", "to be written back later."),
    STORE("wt", "writing through to memory."),
    {0},
};
// clang-format on
