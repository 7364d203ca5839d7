/* codegen/llvm/emitter.h: what the parts of LLVM emission share. Private to this folder. */
#pragma once

#include <llvm-c/Core.h>

#include "codegen/images.h"

typedef struct Emitter Emitter;
typedef VEC(LLVMValueRef) Values;

#define VALUES(...) LIST_OF(Values, LLVMValueRef, __VA_ARGS__)

enum { GLOBAL_SPACE = 1, SHARED_SPACE = 3, CONSTANT_SPACE = 4 }; /* of NVPTX */

/* What differs between the GPU and the CPU. */
typedef struct {
    /* Defines the kernel's symbol, and emits its body with emit_body. */
    void (*define_kernel)(Emitter *e);
    LLVMValueRef (*position)(Emitter *e, PositionKind kind, unsigned axis);
    LLVMValueRef (*shared_storage)(Emitter *e, const IrStorage *storage);
    LLVMValueRef (*builtin)(Emitter *e, const IrNode *node, Values args); /* all but LOWER_LLVM */
    LLVMValueRef (*float_to_integer)(Emitter *e, LLVMValueRef value, const Type *from,
                                     const Type *to);
    LLVMValueRef (*fault_record)(Emitter *e);
    void (*end_thread)(Emitter *e); /* terminates the block */
    void (*print)(Emitter *e, const char *format, Values args);
} Backend;

extern const Backend cuda_backend, cpu_backend;

/* The function being emitted. */
typedef struct {
    const IrFunc *fn;
    LLVMValueRef function;
    LLVMValueRef *values;       /* by id */
    LLVMBasicBlockRef *targets; /* by id: where a jump to the structure goes */
    LLVMValueRef **phis;        /* by id: what such a jump feeds */
    Map locals;                 /* storage to its alloca */
    LLVMValueRef thread;        /* on the CPU: the pyk_thread */
    LLVMBasicBlockRef suspend;  /* in a coroutine: hands control back to the scheduler */
    bool polls;                 /* the innermost loop may be waiting for another thread */
    const IrNode *loop;         /* the innermost, or NULL */
    bool is_conditional;        /* an iteration of that may pass this place by */

    /* For line information (lines.h). */
    struct Activation *activation; /* NULL without it */
    Map inlined;                   /* IrInlining to Activation */
    const struct Slot *redeclared; /* the newest first */
    bool is_stepped; /* it shows its variables, and its code is laid out for a debugger */
} Frame;

struct Emitter {
    Arena *arena;
    const Program *program;
    Image *image;
    const ImageOptions *options;
    const Backend *backend;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMDIBuilderRef debug;     /* NULL without line information */
    Strings stepped_coroutines; /* the names of their functions */
    Map described;              /* sources and types to their metadata */
    LLVMTypeRef pointer, i1, i8, i32, i64;
    Map globals;          /* storage to its global */
    size_t constant_room; /* bytes of the GPU's constant memory that are still free */
    bool expects_errors;  /* from LLVM; otherwise one is an internal error */

    /* Of the kernel being emitted. */
    const Kernel *kernel;
    Map functions;                             /* its callees to their LLVM functions */
    Map shared;                                /* storage to its global */
    LLVMValueRef *alias_scopes, *other_scopes; /* by alias class */
    Frame frame;
};

static inline bool is_gpu(const Emitter *e) {
    return e->backend == &cuda_backend;
}

/* Whether the kernel's fastmath flushes, and loosens `/` and `sqrt` for, values of `type`. */
static inline bool is_relaxed(const Emitter *e, const Type *type) {
    return is_gpu(e) && e->kernel->fn->options.fast_math && type == type_float32;
}

/* support.c */
LLVMTypeRef value_type(const Emitter *e, const Type *leaf);
LLVMTypeRef memory_type(const Emitter *e, const Type *leaf); /* a bool is a byte there */
LLVMValueRef from_memory(Emitter *e, const Type *leaf, LLVMValueRef value);
LLVMValueRef value_of(Emitter *e, const IrNode *node);
Values values_of(Emitter *e, IrNodes nodes);
LLVMValueRef const_like(LLVMValueRef model, int64_t value);
LLVMValueRef const_i32(const Emitter *e, int64_t value);
LLVMValueRef const_i64(const Emitter *e, int64_t value);
LLVMBasicBlockRef new_block(Emitter *e);
void move_to(Emitter *e, LLVMBasicBlockRef block);
LLVMValueRef entry_alloca(Emitter *e, LLVMTypeRef type, size_t alignment);
LLVMValueRef byte_offset(Emitter *e, LLVMValueRef address, size_t bytes);
LLVMTypeRef function_type_for(const Emitter *e, LLVMTypeRef result, Values args);
LLVMValueRef call_direct(Emitter *e, LLVMValueRef function, Values args);
LLVMValueRef call_external(Emitter *e, const char *name, LLVMTypeRef result, Values args);
LLVMValueRef call_intrinsic(Emitter *e, const char *name, LLVMTypeRef overload_or_null,
                            Values args);
void add_attribute(Emitter *e, LLVMValueRef function_or_call, const char *name, uint64_t value);
void add_string_attribute(Emitter *e, LLVMValueRef function, const char *name, const char *value);
void set_metadata(Emitter *e, LLVMValueRef instruction, const char *kind, LLVMValueRef node);
const char *libm_name(Emitter *e, const char *prefix, const IrNode *node);

/* function.c */
void emit_kernel(Emitter *e, const Kernel *kernel);

/* Makes `function` the current one, with the builder in its entry block. */
void begin_function(Emitter *e, const IrFunc *fn, LLVMValueRef function, const char *shown_name);
void emit_body(Emitter *e, Values parameters);

/* cpu.c: before an access through which a loop may be waiting, gives the other threads a turn. */
void yield_if_polling(Emitter *e);
void keep_across_waits(Emitter *e, LLVMValueRef memory); /* an alloca, whatever its uses */
void start_stepping(Emitter *e); /* ahead of the first statement of a stepped function */
void emit_watch(Emitter *e, const IrNode *node);

/* cpu_rounding.c: a LOWER_ROUNDED builtin. */
LLVMValueRef cpu_rounded(Emitter *e, const IrNode *node, Values args);

/* cuda_builtins.c, cuda_print.c: parts of cuda_backend */
LLVMValueRef cuda_builtin(Emitter *e, const IrNode *node, Values args);
LLVMValueRef inline_ptx(Emitter *e, const char *text, const char *constraints, LLVMTypeRef result,
                        Values args, unsigned effects);
char register_class(const Type *type); /* its letter in a constraint */
LLVMValueRef cuda_unspeculated(Emitter *e, const char *operation, const Type *type, Values args);
LLVMValueRef cuda_float_to_integer(Emitter *e, LLVMValueRef value, const Type *from,
                                   const Type *to);
void cuda_print(Emitter *e, const char *format, Values args);

/* cuda_matrices.c: the operations of compiler/ir/matrices.h, for sm_80 and newer. */
void cuda_matrix_operation(Emitter *e, const IrNode *node);

/* arithmetic.c, memory.c: NULL for an operation with no value */
LLVMValueRef emit_arithmetic(Emitter *e, const IrNode *node);
LLVMValueRef emit_memory(Emitter *e, const IrNode *node);
LLVMValueRef constant_text(Emitter *e, const char *text);
void make_alias_scopes(Emitter *e);
LLVMValueRef with_alias_facts(Emitter *e, const IrNode *node, LLVMValueRef access);

/* atomics.c */
LLVMValueRef emit_atomic(Emitter *e, const IrNode *node, Values args);

/* ptxas_faults.c */
Bytes avoid_ptxas_faults(Arena *arena, Bytes ptx);

/* libdevice.c: links in what the module calls. False after reporting. */
bool link_libdevice(Emitter *e, Diags *diags);
