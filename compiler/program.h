/* compiler/program.h: what the middle of the compiler hands to codegen: entry points with their
 * launch plans, and the kernels that those launch. */
#pragma once

#include "compiler/ir/ir.h"

typedef struct {
    Symbol name;
    const Type *type;
    size_t first_leaf;    /* among the leaves of all parameters */
    const char *fallback; /* its default as Python, if that is a plain number or None; else NULL */
} Parameter;
typedef VEC(Parameter) Parameters;

/* An array or pointer anywhere inside the parameters. */
typedef struct {
    const Type *type;
    size_t first_leaf;
} Buffer;
typedef VEC(Buffer) Buffers;

static inline IrNodes leaves_of_buffer(IrNodes leaves, Buffer buffer) {
    return (IrNodes){leaves.items + buffer.first_leaf, buffer.type->leaves.count, 0};
}

/* An entry point's parameters, flattened. C passes every leaf but the strides of contiguous arrays,
 * which follow from their extents; those that it passes are its *arguments*. */
typedef struct {
    Parameters parameters;
    Buffers buffers;
    Types leaves;
    bool *is_argument; /* by leaf */
    bool *is_written;  /* by leaf: the memory at this address may be written */
} Interface;

/* In order of preference, where several may run. */
typedef enum { VARIANT_GENERAL, VARIANT_FAST, VARIANT_COARSE, VARIANT_COUNT } VariantKind;

typedef enum {
    ENTRY_KERNEL,
    ENTRY_UFUNC,
    ENTRY_GUFUNC,
    ENTRY_REDUCTION,
    ENTRY_FUNCTION, /* an array function: it reaches no thread index */
} EntryKind;

/* How far a function's arguments in host memory may overlap one that it writes. Numba would give a
 * kernel a copy of each, and we do not. */
typedef enum { OVERLAP_ANY, OVERLAP_WHOLLY, OVERLAP_NONE } Overlap;

/* A number or an array that C can read from a handle. */
typedef struct {
    Symbol name;
    const Type *type;
    /* These count the leaves of the handle's state. */
    size_t is_set, has_value; /* flags; they are one unless it may be None */
    size_t first_leaf;
    size_t length; /* of a list, whose array tells only the room; else 0 */
} HandleField;

/* A plain class whose instances C holds by an opaque pointer. Its constructor and its methods are
 * array functions whose first parameter is the `state`, which starts as all zeros. An instance owns
 * the new arrays that they leave there. */
typedef struct {
    const char *name, *c_name;
    const Type *state; /* a flat tuple of numbers and arrays */
    VEC(HandleField) fields;
    bool lists_arrays; /* a field is a list of them, whose length varies */
} Handle;

/* C gets a copy of each result, but Python would get the argument or the field itself. */
typedef struct {
    const Parameter *argument; /* the array that it always is, or NULL */
    size_t first;              /* of the results that are this same array */
    bool is_field;             /* it always views the handle's memory */
} ResultSource;

typedef struct EntryPoint {
    EntryKind kind;
    const char *name;   /* in Python, dotted */
    const char *alias;  /* the name that the user gave this signature, or NULL */
    const char *c_name; /* with the prefix */
    const char *symbol; /* of its general variant */
    Span span;
    Bytes doc;
    Interface interface;
    /* A kernel's takes grid x y z, block x y z and shared bytes, then the arguments. A function's
     * takes the arguments, and returns the updated leaves. */
    IrFunc *plan;

    /* Of an array function. */
    const Type *returned;       /* as Python has it, with the marks of its arrays */
    bool views_arguments;       /* it may leave a view of an argument in the handle */
    Types results;              /* numbers and dense arrays */
    VEC(size_t) updated_leaves; /* the fields of instances that it may set */
    bool *is_late;              /* by result: only the call itself finds its shape */
    ResultSource *sources;      /* likewise */
    bool returns_self;
    unsigned needs;       /* HOST_NEEDS_ flags */
    bool waits;           /* for a value from the device */
    const Handle *handle; /* of a method that has one */
    bool is_constructor, is_property;
    bool keeps_memory;   /* it may leave a new array in the handle */
    bool changes_handle; /* its fields, or the elements of their arrays */
    bool awaits_faults;  /* it does that, and launches a kernel of the user's that may raise */
    Overlap host_overlap;

    const struct EntryPoint *launcher; /* of a kernel inside a function: the first to launch it */

    struct Ufunc *ufunc; /* of a ufunc, gufunc or reduction, which has plans of its own */
} EntryPoint;

enum { PLAN_GRID = 0, PLAN_BLOCK = 3, PLAN_SHARED = 6, PLAN_ARGUMENTS = 7 };

typedef struct {
    IrFunc *fn;
    const EntryPoint *entry;
    VariantKind variant;
    size_t shared_bytes; /* static */
    bool is_cooperative;
} Kernel;

/* A value for the header: an array of any rank, or without an `element` a string. */
typedef struct {
    const char *c_name;
    const Type *element;
    size_t ndim;
    const int64_t *shape;
    Bytes bytes;
} Constant;

/* A place that raises, and the entry point that reaches it. */
typedef struct {
    const EntryPoint *entry;
    const IrException *exception;
    Span span;
} FaultSite;

/* One that the source defines and raises, and the nearest of Python's own among its bases. */
typedef struct {
    const char *name, *base;
} ExceptionClass;
typedef VEC(ExceptionClass) ExceptionClasses;

typedef struct {
    const char *prefix; /* of every C name */
    const char *source_name;
    VEC(EntryPoint *) entries;
    VEC(const Handle *) handles;
    VEC(Kernel) kernels;
    VEC(FaultSite) sites;
    Table site_index;
    VEC(Constant) constants;
    ExceptionClasses exception_classes;
} Program;

bool is_in_handle(const EntryPoint *entry, const Buffer *buffer);
bool may_raise_on_device(const Program *program, const EntryPoint *entry);
bool are_faults_harmless(const Program *program, const EntryPoint *entry); /* see IrException */
bool has_late_results(const EntryPoint *entry);
unsigned program_needs(const Program *program); /* those of all its entry points */

Interface interface_new(Arena *arena, Symbols names, Types types);
const Parameter *parameter_with_leaf(const Interface *interface, size_t leaf);
const char *variant_name(VariantKind kind);

/* Adds a finished kernel and its fault sites. */
void program_add_kernel(Arena *arena, Program *program, const EntryPoint *entry,
                        VariantKind variant, IrFunc *fn);

/* The index in `sites` of a `raise` in one of the entry point's kernels. */
size_t program_site(const Program *program, const EntryPoint *entry, const IrNode *raise);

/* Every storage that a kernel or its callees use, each once, in order of first use. */
typedef VEC(const IrStorage *) Storages;
Storages kernel_storages(Arena *arena, IrFunc *kernel);

/* Whether the stub's C can compute this operation, with the bits that a kernel would get. */
bool plan_can_compute(const IrNode *node);

size_t align_up(size_t size, size_t alignment);
