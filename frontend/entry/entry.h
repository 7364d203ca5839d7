/* frontend/entry/entry.h: finds a file's entry points, and the types to compile each for. */
#pragma once

#include "compiler/program.h"
#include "compiler/ufunc.h"
#include "frontend/eval/evaluator.h"

/* One signature of an entry point. Each becomes a C function. */
typedef struct {
    Signature signature;
    Span span;          /* where the types come from */
    const char *c_name; /* as the user chose it, less the prefix; or NULL */
} Overload;

typedef enum {
    TYPES_MISSING,
    TYPES_OPTION,
    TYPES_DECORATOR,
    TYPES_ANNOTATIONS,
    TYPES_LAUNCH
} TypesFrom;

typedef struct {
    const char *name; /* dotted */
    EntryKind kind;
    const Jit *jit; /* made up for a function that has no decorator of Numba's */
    VEC(Overload) overloads;
    TypesFrom types_from;
    Types launched_with; /* when types are missing: those that a launch shows, or NULL for each */
    const Object *class; /* of a method, whose signatures start with its instance type; or NULL */
    bool is_constructor; /* it is the `__init__` of a plain class, which becomes a handle */
    bool has_handle;     /* its class does, since the constructor is an entry point too */
    bool is_property;
    bool is_offered; /* a method of that, which nobody has asked for */
} Entry;
typedef VEC(Entry) Entries;

/* A `--sig` or a `--kernel`. */
typedef struct {
    const char *name, *c_name;
    Span span, name_span;
    const Ast *types, *result; /* a tuple, NULL for `--kernel`; an expression or NULL */
    Asts files;                /* the .npy files in those, as names */
    Map file_types;            /* each such name to its type, as an object; cmd/ reads them */
} Request;
typedef VEC(Request) Requests;

/* The file whose entry points are wanted. */
typedef struct {
    Compiler *c;
    Evaluator *ev;
    Module *module;
} EntrySearch;

/* request.c. Each reads an option's text; false after reporting. */
bool parse_signature_request(Compiler *c, const char *text, Request *request);
bool parse_name_request(Compiler *c, const char *option, const char *text, Request *request);

/* The entry points that `requests` name, in order. Those that cannot be found are reported. */
Entries requested_entries(const EntrySearch *s, Requests requests);

/* find.c: what the file binds at module or class level, in order. Left out are untyped ones that
 * another of them calls, and CPU ufuncs beside GPU entry points. */
Entries default_entries(const EntrySearch *s);

/* Only interpreted code tells Python's `float` from a `float64`, so only its signatures do. */
bool takes_python_numbers(const Entry *entry);

/* Everything that could be asked for by name, inside functions too. */
Entries candidate_entries(const EntrySearch *s);

/* The file's functions that take arguments and lead to a launch, and its classes that do. */
Entries host_entries(const EntrySearch *s);

/* The public methods and properties of a constructor's class that are not among the `requested`,
 * and whose types need no `--sig`. */
Entries offered_methods(const EntrySearch *s, const Entry *constructor, Entries requested);

/* outer_numbers.c: those that a kernel inside a function reads, in order of first use. */
OuterNumbers outer_numbers_of(const EntrySearch *s, const Entry *entry);

/* launches.c: gives kernels that have no types those of their launches in the file, with a note. */
void add_launch_types(const EntrySearch *s, Entries entries);

/* suggest.c: the text of a `--sig` for this signature. */
const char *signature_text(const EntrySearch *s, const char *name, const Signature *signature);

typedef struct {
    const char *text; /* of a `--sig` whose types fit how the parameters are used */
    Symbols guessed;  /* the parameters whose dtypes nothing in the file shows */
} SuggestedSignature;

SuggestedSignature suggested_signature(const EntrySearch *s, const Entry *entry);

/* Gives `diag` the help "LEAD --sig '...'", and a note on what is guessed there. */
void offer_signature(const EntrySearch *s, const Entry *entry, Diag *diag, const char *lead);

/* check.c: the file's undecorated functions that seem to work on arrays. */
Entries plain_entries(const EntrySearch *s);

/* check.c. False after reporting why `entry` cannot be compiled: with any types, or with its own.
 */
bool check_entry_kind(const EntrySearch *s, const Entry *entry);
bool check_entry(const EntrySearch *s, const Entry *entry);

/* ufuncs.c: the operands of a checked signature, but for the result of a ufunc or reduction. */
Ufunc *describe_ufunc(const EntrySearch *s, const Entry *entry, const Signature *signature);

/* What a ufunc's parameter is declared as, when its operand holds `element`s. */
const Type *operand_type_for(const EntrySearch *s, const Entry *entry, size_t index,
                             const Type *element);

/* Adds to an error from typing, if that came of taking an element for an array. */
void explain_ufunc_error(const EntrySearch *s, const Entry *entry, const Ufunc *ufunc, Diag *error);

/* Of a ufunc, a gufunc or a reduction. */
static inline bool is_ufunc_kind(EntryKind kind) {
    return kind != ENTRY_KERNEL && kind != ENTRY_FUNCTION;
}

/* Says that the file has no entry points, and what it has instead. */
void report_no_entries(const EntrySearch *s);

const char *entry_kind_name(EntryKind kind);
Signatures entry_signatures(Arena *arena, const Entry *entry);
Symbols parameter_names(Arena *arena, const Function *function);

/* Those of the decorator and of the command line. `link` is NULL after reporting. */
KernelOptions kernel_options(Compiler *c, const Jit *jit);
