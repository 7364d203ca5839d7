/* frontend/ssa/builder.h: what the parts of SSA construction share. Private to this folder. */
#pragma once

#include "compiler/ir/build.h"
#include "frontend/ssa/ssa.h"

typedef struct Definition Definition;

/* A local variable of one function. Inner functions refer to the same Variable. */
typedef struct {
    Symbol name;
    const Definition *owner;
    size_t times_bound;
    uint32_t last_bound; /* where in the source */
    const IrNode
        *latest; /* what its own function has assigned it last, in the order of the source */
    /* The inner function that it always names, if one def or lambda alone binds it. Its value is
     * then just the tuple of defaults, and each use makes the closure afresh. */
    Definition *function;

    /* See containers.c. */
    bool is_container;      /* it may hold a list or a dict, which is changed through it */
    uint32_t changes_until; /* the place in the source after which that cannot happen */
    bool is_parameter, is_own_object, is_shared;

    /* See late.c. */
    LateVariable *late;
    size_t uses; /* of its name, where one that a loop or an inner function repeats counts twice */
} Variable;
typedef VEC(Variable *) Variables;

static inline bool has_variable(Variables list, const Variable *variable) {
    VEC_EACH (each, list)
        if (*each == variable) return true;
    return false;
}

/* A def or lambda. An inner one takes `captures` as extra parameters, and returns a tuple of its
 * result and `nonlocals` if it has any. */
struct Definition {
    SsaFunction ssa;
    Asts body;   /* its statements, or a lambda's expression */
    Map visible; /* name to Variable, its own or from around it */
    Variables own, captures, nonlocals;
    Variables late;   /* those of `ssa.late` */
    bool is_named;    /* some variable has it as its `function` */
    bool has_changes; /* of a container or a shape, which rebind variables */
};

/* A structure being built, and the variables whose values its jumps carry. */
typedef struct {
    IrNode *node;
    IrBlock *outer;
    Variables variables;
    IrNodes before; /* their values on entry */
} Join;

typedef struct {
    const Join *exit, *repeat;
    Reservations reservations;
} LoopTargets;

/* What a variable through which containers change was assigned, and then with its checks. */
typedef struct {
    IrNode *source, *bound;
} ContainerBinding;

typedef struct {
    Compiler *c;
    Arena *arena;
    Evaluator *ev;
    IrBuilder b;
    Definition *function;
    IrNode *unbound;
    Map values;      /* each Variable's current value */
    Map definitions; /* def or lambda node to Definition */
    Map followed;    /* the names of containers whose changes a loop over them sees */
    Map literal;     /* expressions known to be, or not to be, all literals */
    VEC(ContainerBinding) bindings;
    LoopTargets loop;
    size_t attempts; /* the handlers of the `try` bodies around this point */
} Builder;

/* names.c */
Definition *new_definition(Compiler *c, const Function *owner, const Ast *tree,
                           const Definition *outer_or_null);
Variable *find_variable(const Builder *s, Symbol name); /* NULL for a global */

/* Finds the inner functions that have a name of their own, and what each captures. */
void declare_inner_functions(Builder *s);
Definition *inner_definition(Builder *s, const Ast *tree);

/* The inner function that the expression names, or NULL. */
Definition *named_function(const Builder *s, const Ast *node);

/* The local variables that running `code` may assign. */
Variables assigned_variables(Builder *s, Asts code);

/* builder.c */
IrNode *emit(Builder *s, IrOp op, Span span, const char *name, const void *detail, IrNodes args);
IrNode *emit_operator(Builder *s, Span span, const char *function, const char *spelling,
                      IrNodes args);
IrNode *emit_builtin_call(Builder *s, Span span, const char *name, IrNodes args);
IrNode *emit_constant(Builder *s, Span span, Object *value);
IrNode *refuse(Builder *s, Span span, const char *what, const char *help);
void bind_variable(Builder *s, const Variable *variable, IrNode *value);

/* Binds it, and says so in a `py.assign` that is `about` it where a debugger may want to know. */
void show_variable(Builder *s, const Variable *variable, IrNode *value, Span span,
                   IrVariable about);

/* `first`, if there is one, and then the variables' values. */
IrNodes current_values(Builder *s, IrNode *first_or_null, Variables variables);

/* Opens `op` and goes on building inside its first block. `control` is the condition or iterable.
 */
Join join_open(Builder *s, IrOp op, IrNode *control, Variables variables, Span span);
void join_jump(Builder *s, const Join *join, IrNode *value_or_null);
void join_else(Builder *s, const Join *join);

/* Goes on after the structure. Returns the extra value that its jumps carried, if any. */
IrNode *join_close(Builder *s, const Join *join);

/* second_names.c: the first five give `value`. The typer refuses it if it holds a list or a dict:
 * always, or where that could then be changed under another name. */
IrNode *unshared(Builder *s, IrNode *value, Span span);
IrNode *checked_for_sharing(Builder *s, IrNode *value);
IrNode *checked_for_returning(Builder *s, IrNode *value);
IrNode *checked_for_binding(Builder *s, Variable *variable, IrNode *value, Span span);
IrNode *checked_for_iterating(Builder *s, IrNode *value, Asts body);
void watch_read(Builder *s, const Variable *variable, IrNode *read);
void settle_second_names(Builder *s); /* at the end of the function */

/* expression.c */
IrNode *build_expression(Builder *s, const Ast *node);
IrNode *build_name(Builder *s, const Ast *node, bool is_called);
IrNode *emit_call(Builder *s, Span span, IrNodes callee_and_args); /* all by position */
IrNode *build_truth(Builder *s, Span span, IrNode *value); /* what every `if` must be given */
IrNode *build_condition(Builder *s, const Ast *node);

/* statement.c */
void build_block(Builder *s, Asts statements);
void build_assignment(Builder *s, const Ast *target, IrNode *value);
void assign_name(Builder *s, Symbol name, Span span, IrNode *value);
void build_return(Builder *s, Span span, IrNode *value_or_null);

/* imports.c */
void build_import(Builder *s, const Ast *node);

/* built_fields.c: the function's body, in which a container that a method builds in a field is
 * built in a variable. */
Asts with_local_containers(Compiler *c, const Function *function);

/* loops.c */
void build_while(Builder *s, const Ast *node);
void build_for(Builder *s, const Ast *node);

/* late.c */
void declare_late_variables(Builder *s);
const LateVariable *as_late(Builder *s, Variable *variable);
LateVariables late_among(Builder *s, Variables variables); /* NULL for the others */
IrNode *recaptured(Builder *s, IrNode *value, Span span);

static inline bool is_reread(const Variable *variable) {
    return variable->uses + variable->is_parameter > variable->times_bound + 1;
}

/* comprehension.c. One that `is_folded` goes straight to `sum` or its kin. */
IrNode *build_comprehension(Builder *s, const Ast *node, bool is_folded);

/* Whether a generator expression or a comprehension gives one item for each of its iterable's. */
bool is_mapping(const Ast *node);

/* The value of an expression inside a generator, whose outer loops have come to `items`. */
IrNode *build_within(Builder *s, const Ast *generator, IrNodes items, Ast *expression);

/* `filter(f, xs)` as a generator expression. */
const Ast *filter_as_generator(Builder *s, const Ast *filter);

/* `value`, for a variable: an iterator there must keep its place. */
IrNode *stored_in(Builder *s, const Variable *variable, IrNode *value);

/* containers.c */
void declare_containers(Builder *s);
bool makes_container(const Ast *value);
const Ast *changed_object(const Ast *node);         /* of a call or a subscript; or NULL */
Variables changed_variables(Builder *s, Asts code); /* which their changes rebind */
Variable *container_named(const Builder *s, const Ast *node);      /* or NULL */
Variable *container_changed_by(const Builder *s, const Ast *call); /* likewise */
Reservations find_reservations(Builder *s, const Ast *loop, Variables carried);

/* A container, as the object of a change. `take_change` rebinds it, and gives the change's result.
 */
IrNode *build_owned(Builder *s, const Ast *name);
IrNode *take_change(Builder *s, Variable *container, IrNode *outcome);

/* `old, new = new, old`, which leaves each container one name; false unless it is that. */
bool build_swap(Builder *s, const Ast *node);

/* `a.shape = shape`; false unless `a` is the only name of its object. */
bool build_reshaping(Builder *s, const Ast *target, IrNode *shape);

void check_addition(Builder *s, const Ast *container, const Ast *items); /* as by `extend` */
void check_update(Builder *s, const Ast *update, IrNode *old); /* `xs += ...` changes a list */

/* Has a loop with that body see the changes to a container, if it can. `name` is in its iterable.
 */
void follow_changes(Builder *s, const Ast *name, bool is_dict, Asts body);

/* The dict of `table.items()` and its kin; NULL for any other expression. */
const Ast *viewed_dict(const Ast *node);

/* For such a call, or a followed name: a view of the container. NULL if it needs none. */
IrNode *build_view(Builder *s, const Ast *node);

/* match.c */
void build_match(Builder *s, const Ast *node);

/* function.c */
IrNode *build_definition(Builder *s, const Ast *tree);

/* The function with its captures as they are now: Python reads them when the function runs. */
IrNode *build_closure(Builder *s, Definition *inner, IrNode *defaults, Span span);

#define NODES(...) LIST_OF(Asts, Ast *, __VA_ARGS__)
