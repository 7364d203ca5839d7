/* typeinfer/typer.h: the state of typing one function, and the tools that builtins type with.
 * A tool that fails reports at the current span and returns the error operand. An operation with
 * an error operand is skipped in silence, so one mistake gives one message. */
#pragma once

#include "compiler/ir/build.h"
#include "frontend/ssa/ssa.h"
#include "typeinfer/infer.h"
#include "typeinfer/mode.h"

/* A Python value while it is being typed: its type, and an IR value for each of the type's leaves.
 */
typedef struct Operand {
    const Type *type;
    IrNode **leaves;
} Operand;
typedef VEC(Operand) Operands;

#define OPERANDS(...) LIST_OF(Operands, Operand, __VA_ARGS__)
#define DECLINED ((Operand){0})

typedef struct Call {
    const char *name;     /* of a builtin, in full */
    const char *spelling; /* of an operator, as written; else NULL */
    Operands args;        /* the positional ones, then one for each keyword */
    Symbols keywords;
    IrNodes sources;    /* the untyped values of `args`, where they are known: for their spans */
    const IrNode *node; /* the untyped operation, if the user wrote this call; or NULL */
    const Builtin *row; /* being tried */
    const Type *result; /* of the signature that was chosen, if it names one */
    bool is_cupys;      /* it stands for CuPy's function of that name */
} Call;

/* A jump or return whose values wait for the others that go to the same place. */
typedef struct {
    const IrNode *target; /* untyped; NULL for a return */
    IrBlock *block;       /* ends in a placeholder for now */
    Operands values;
    const IrNode *source; /* the untyped jump or return */
    bool is_dead;         /* it is under a constant test that fails */
} Edge;

/* What some code does with lists and dicts that it has not made. See typeinfer/sharing.h. */
typedef struct {
    bool returns_one, keeps_one; /* the second is in a field */
} Borrowing;

struct Inference {
    Compiler *c;
    Evaluator *ev;
    Map functions; /* Function to SsaFunction */
    Table instances;
    VEC(struct Instance *) created;
    Map rows, overloads, tables; /* caches: by name, by row, by array object */
    Table table_contents;
    Symbols texts;      /* the strings that run-time values can be, by their number */
    Map raised_classes; /* the source's own, by name */
    Map implementations, written_overloads; /* see typeinfer/extensions.c */
    Map declarations;                       /* see typeinfer/external.c */
    /* What attempts at typing an entry point have found out: which classes are mutable, what their
     * fields hold, which lists are packed. An attempt that adds to it is followed by another. */
    Map lessons;
    Map plain_classes;               /* see typeinfer/classes/plain.c */
    bool is_in_handle;               /* those two hold for all of a handle's methods */
    VEC(struct Launched *) launched; /* see typeinfer/host/launches.c */
    OuterNumbers outer_numbers; /* of the kernel being typed, which passes them to all it calls */
    bool has_device_arrays;     /* some code has, so far */
    bool compares_arrays;       /* see typeinfer/builtins/identity.c */
    /* Counts code that types, but would compile or work only if some integer were a constant. A
     * short loop around it is unrolled, and a function around it is typed for its constants. */
    size_t wishes;
    Borrowing borrowing; /* of the operation or function being typed */
    size_t depth;
};

typedef struct Typer {
    Inference *inference;
    Compiler *c;
    Arena *arena;
    IrBuilder b; /* its span is the operation being typed */
    Mode mode;
    const SsaFunction *function;
    Diags *diags;
    size_t first_message; /* of those that `function` caused */
    Operand *values;      /* by id in the untyped function */
    Operands outer_numbers;
    VEC(Edge) edges;
    VEC(const IrStorage *) locals;
    Map loop_types;                         /* where each loop's carried types last settled */
    Map reservations;                       /* the tokens of those for which room has been made */
    Map conflicts;                          /* a conflict type to the spans of its two sides */
    Map unrounded;                          /* see typeinfer/dialects/numba_expressions.c */
    const struct Selection *last_selection; /* see typeinfer/builtins/expressions/masks.c */
    Map powers;                             /* see typeinfer/dialects/python_powers.c */
    Map borrowed;                           /* see typeinfer/sharing.c */
} Typer;

/* Puts other rules in force. Returns the mode to go back to. */
static inline Mode switch_rules(Typer *t, Rules rules) {
    Mode before = t->mode;
    t->mode = mode_under(before, rules);
    return before;
}

/* Whether operations on whole arrays may allocate, and be spread over many threads. */
static inline bool spreads_arrays(const Typer *t) {
    return t->mode.rules == RULES_PYTHON ||
           (t->mode.rules == RULES_NUMBA_CPU && t->mode.in_array_function);
}

/* operand.c */
Operand error_operand(void);
Operand constant_operand(const Type *type); /* of a type with no leaves */
Operand operand_of(Typer *t, const Type *type, IrNodes leaves);
Operand scalar(Typer *t, IrNode *value);
Operand literal_int(Typer *t, int64_t value);
Operand literal_bool(Typer *t, bool value);
Operand python_number(Typer *t, Operand x); /* marked weak, at any depth */
Operand string_operand(Typer *t, const char *text);
Operand zero_operand(Typer *t, const Type *type);
bool is_same_value(Operand a, Operand b); /* the same leaves, of one type but for its marks */
Operand composite(Typer *t, Type description, Operands members);
Operand tuple_of(Typer *t, Operands members);
Operand tuple_of_scalars(Typer *t, IrNodes values);
Operand bundle(Typer *t, const char *name, Operands members);
Operand member(Operand whole, size_t index);
Operands members(Typer *t, Operand whole);
IrNodes leaves_of(Operand operand);
Types types_of(Typer *t, Operands operands);
bool is_bundle(const Type *type, const char *name);
bool has_error(Operands operands);

/* Whether `operand` is an integer or bool whose value is known now. */
bool constant_integer(Operand operand, int64_t *value);

/* An index, extent or count as an int64; NULL after reporting that `what` must be an integer. */
IrNode *as_int64(Typer *t, Operand operand, const char *what);

Diag *report(Typer *t, const char *format, ...) PRINTF_LIKE(2);
Operand fail(Typer *t, const char *help_or_null, const char *format, ...) PRINTF_LIKE(3);
const char *name_of(Typer *t, const Type *type);
Span argument_span(const Typer *t, const Call *call, size_t index);

/* constant_call.c: as_int64 for a shape, which it makes a constant if that can be done. */
IrNode *as_extent(Typer *t, Operand operand);

/* objects.c: values from module scope. `name` is what the user's code calls it. */
Operand operand_from_object(Typer *t, Object *object, const char *name);
const Type *named_type_of(Typer *t, Operand operand); /* the type that it names, or NULL */

/* convert.c */
typedef enum { RATING_EXACT, RATING_PROMOTION, RATING_SAFE, RATING_UNSAFE, RATING_NONE } Rating;
Rating rate_conversion(const Type *from, const Type *to);
Operand convert(Typer *t, Operand value, const Type *to);
Operand unwrap(Typer *t,
               Operand value); /* an optional's value, raising on None; an IntEnum's too */
Operand select_operand(Typer *t, IrNode *condition, Operand a, Operand b); /* of one type */

/* join.c: the type of a variable where two definitions meet; a conflict if there is none. */
const Type *join_types(Typer *t, const Type *a, const Type *b);

/* A value that a loop has not yet made into its final array counts as unbound. */
static inline bool is_too_early(const Type *type) {
    return type->kind == TYPE_PERHAPS_BOUND && type->name;
}

/* infer.c */
void type_block(Typer *t, const IrBlock *block);
Operands operands_of(Typer *t, IrNodes values);

/* attributes.c */
Operand get_attribute(Typer *t, Operand object, const char *name);
Operand set_attribute_of(Typer *t, Operand object, Symbol name, Operand value);

/* exceptions.c: `operands` are the class and its arguments. */
void type_raise(Typer *t, Operands operands);

/* edges.c: the edges from `first` on that go to `target`, whose values are joined by position. */
void add_edge(Typer *t, const IrNode *source, Operands values);
const Type *join_edges(Typer *t, const IrNode *target, size_t first, size_t index,
                       const Type *start);
void reopen_edge(Typer *t, const Edge *edge); /* goes on building where the edge leaves */

/* The value at `index` as the joined `type`. */
Operand edge_value(Typer *t, const Edge *edge, size_t index, const Type *type);

/* Keeps in `agreed`, for each leaf, the constant that all live edges so far give it, or NULL. */
void agree_on_constants(Typer *t, const Edge *edge, IrNodes leaves, IrNodes *agreed);

/* join_types and convert, but that different strings join too. */
const Type *join_values(Typer *t, const Type *a, const Type *b);
Operand convert_joined(Typer *t, Operand value, const Type *type);
void report_conflict(Typer *t, const Type *conflict, const char *subject);

/* control.c */
typedef struct {
    size_t nodes, edges, diags, locals;
} Checkpoint;

/* `roll_back` throws away what was typed in this block since the checkpoint, with its messages. */
Checkpoint checkpoint(const Typer *t);
void roll_back(Typer *t, Checkpoint to);

void type_structure(Typer *t, const IrNode *node);

/* Types the body of `function` as part of the current one, which then owns its local arrays. */
Operand type_in_place(Typer *t, const SsaFunction *function, Operands args);

/* The same, and the prelude's operations and messages are then shown at the call. */
Operand type_at_call(Typer *t, const SsaFunction *function, Operands args);

/* call.c */
Operand call_operand(Typer *t, Operand callee, const Call *call);
Operand call_prelude(Typer *t, const char *name, Operands args);
Operand call_function(Typer *t, const Function *function, const Jit *jit_or_null, const Call *call);
BuiltinTyper make_partial;

/* overload.c */
Operand call_builtin(Typer *t, const Call *call);
Operand apply(Typer *t, const char *name, Operands args);
Operand emit_row(Typer *t, const Call *call); /* what a row with no typer does */
