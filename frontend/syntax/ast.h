/* frontend/syntax/ast.h: the syntax tree of Python 3.13.
 * Nodes, fields and spans are those of CPython's `ast` module, less `ctx` and type comments.
 * Optional children are NULL. Nodes are immutable once parsed. */
#pragma once

#include "compiler/compiler.h"

// clang-format off
#define AST_OPERATORS(X) /* tag, CPython's class, spelling, function in `operator` */ \
    X(ADD, Add, "+", add) X(SUB, Sub, "-", sub) X(MUL, Mult, "*", mul) \
    X(MATMUL, MatMult, "@", matmul) X(DIV, Div, "/", truediv) X(MOD, Mod, "%", mod) \
    X(POW, Pow, "**", pow) X(LSHIFT, LShift, "<<", lshift) X(RSHIFT, RShift, ">>", rshift) \
    X(BIT_OR, BitOr, "|", or_) X(BIT_XOR, BitXor, "^", xor) X(BIT_AND, BitAnd, "&", and_) \
    X(FLOORDIV, FloorDiv, "//", floordiv) \
    X(INVERT, Invert, "~", invert) X(NOT, Not, "not", not_) \
    X(PLUS, UAdd, "+", pos) X(MINUS, USub, "-", neg) \
    X(EQ, Eq, "==", eq) X(NE, NotEq, "!=", ne) X(LT, Lt, "<", lt) X(LE, LtE, "<=", le) \
    X(GT, Gt, ">", gt) X(GE, GtE, ">=", ge) X(IS, Is, "is", is_) \
    X(IS_NOT, IsNot, "is not", is_not) X(IN, In, "in", in_) X(NOT_IN, NotIn, "not in", not_in) \
    X(AND, And, "and", and) X(OR, Or, "or", or)

typedef enum {
#define X(tag, class, spelling, function) OP_##tag,
    AST_OPERATORS(X)
#undef X
    OP_COUNT
} Operator;

typedef enum {
    AST_MODULE,
    /* Statements */
    AST_FUNCTION, AST_ASYNC_FUNCTION, AST_CLASS, AST_RETURN, AST_DELETE, AST_ASSIGN,
    AST_TYPE_ALIAS, AST_AUG_ASSIGN, AST_ANN_ASSIGN, AST_FOR, AST_ASYNC_FOR, AST_WHILE, AST_IF,
    AST_WITH, AST_ASYNC_WITH, AST_MATCH, AST_RAISE, AST_TRY, AST_TRY_STAR, AST_ASSERT, AST_IMPORT,
    AST_IMPORT_FROM, AST_GLOBAL, AST_NONLOCAL, AST_EXPRESSION, AST_PASS, AST_BREAK, AST_CONTINUE,
    /* Expressions */
    AST_BOOL_OP, AST_NAMED, AST_BINARY, AST_UNARY, AST_LAMBDA, AST_IF_EXP, AST_DICT, AST_SET,
    AST_LIST_COMP, AST_SET_COMP, AST_DICT_COMP, AST_GENERATOR, AST_AWAIT, AST_YIELD,
    AST_YIELD_FROM, AST_COMPARE, AST_CALL, AST_FORMATTED, AST_FSTRING, AST_CONSTANT, AST_ATTRIBUTE,
    AST_SUBSCRIPT, AST_STARRED, AST_NAME, AST_LIST, AST_TUPLE, AST_SLICE,
    /* Patterns */
    AST_MATCH_VALUE, AST_MATCH_SINGLETON, AST_MATCH_SEQUENCE, AST_MATCH_MAPPING, AST_MATCH_CLASS,
    AST_MATCH_STAR, AST_MATCH_AS, AST_MATCH_OR,
    /* Parts of other nodes */
    AST_COMPREHENSION, AST_HANDLER, AST_PARAMETERS, AST_PARAMETER, AST_KEYWORD, AST_ALIAS,
    AST_WITH_ITEM, AST_CASE, AST_TYPE_VAR, AST_PARAM_SPEC, AST_TYPE_VAR_TUPLE,
    AST_KIND_COUNT
} AstKind;

typedef enum {
    LITERAL_NONE, LITERAL_TRUE, LITERAL_FALSE, LITERAL_ELLIPSIS,
    LITERAL_INT, LITERAL_FLOAT, LITERAL_IMAGINARY, LITERAL_STRING, LITERAL_BYTES,
} LiteralKind;

typedef struct {
    LiteralKind kind;
    Bytes text; /* a string's value, or a number's spelling without underscores and `j` */
} Literal;

typedef struct Ast Ast;
typedef VEC(Ast *) Asts;
typedef VEC(Operator) Operators;

struct Ast {
    AstKind kind;
    bool parenthesized;
    Span span;
    union {
        Ast *value;     /* return, expression, await, yields, starred, match value */
        Asts items;     /* module, delete, import, displays, f-string, match sequence, match or */
        Symbols names;  /* global, nonlocal */
        Symbol name;
        Literal literal; /* constant, match singleton */
        struct { /* def and class; a lambda has `parameters` and `value` */
            Symbol name;
            Span name_span;
            Ast *parameters, *returns, *value;
            Asts body, decorators, type_params, bases, keywords;
        } *def;
        struct { Asts targets; Ast *value; } assign;
        struct { Ast *target, *annotation, *value; Operator op; int simple; } update; /* += : := */
        struct { Ast *name, *value; Asts type_params; } type_alias;
        struct { Ast *target, *test; Asts body, orelse; } flow; /* if, while; for: `test` is iterated */
        struct { Asts items, body; } with;
        struct { Ast *subject; Asts cases; } match;
        struct { Ast *first, *second; } pair; /* raise from, assert, with item, subscript */
        struct { Asts body, handlers, orelse, finalbody; } *attempt;
        struct { Symbol module; Asts names; int level; } import_from;
        struct { Operator op; Asts values; } bool_op;
        struct { Operator op; Ast *left, *right; } binary; /* unary: `right` alone */
        struct { Ast *test, *body, *orelse; } choice;
        struct { Asts keys, values; Symbol rest; } mapping; /* a NULL key is `**value` */
        struct { Ast *key, *value; Asts generators; } comp;
        struct { Ast *left; Operators ops; Asts rights; } compare;
        struct { Ast *callee; Asts args, keywords; } call;
        struct { Ast *value, *spec; int conversion; } formatted;
        struct { Ast *value; Symbol name; } attribute;
        struct { Ast *lower, *upper, *step; } slice;
        struct { Ast *class; Asts patterns, keyword_patterns; Symbols keywords; } *match_class;
        struct { Ast *target, *iterable; Asts conditions; int is_async; } generator;
        struct { Ast *test, *guard; Symbol name; Asts body; } clause; /* except, case */
        struct {
            Asts positional_only, positional, keyword_only;
            Asts defaults;         /* of the last positional parameters */
            Asts keyword_defaults; /* one for each keyword-only parameter, or NULL */
            Ast *star, *star_star;
        } *parameters;
        /* parameter, keyword, match star, match as, type parameters; `name` may be NULL */
        struct { Symbol name; Ast *value, *fallback; } named;
        struct { Symbol name, as; } alias;
    } as;
};
// clang-format on

const char *operator_spelling(Operator op);
const char *operator_function(Operator op); /* as in "truediv" */

/* Calls `visit` on each direct child of `node`, in the order of CPython's fields. */
typedef void AstVisitor(void *context, const Ast *node);
void ast_each_child(const Ast *node, AstVisitor *visit, void *context);

/* Whether `test` holds for anything below `node`. `enters` is NULL, or says which nodes on the way
 * are looked into. */
typedef bool AstTest(const Ast *node);
bool ast_contains(const Ast *node, AstTest *test, AstTest *enters);

/* The `k` of what may be a launch, `k[...](...)` or `k.forall(...)(...)`; else NULL. */
const Ast *ast_launched(const Ast *node);
bool ast_is_launch(const Ast *node);

/* The statements of a def, or the expression of a lambda. */
Asts function_body(const Ast *tree);

/* Calls `bind` on each name that `node` binds or deletes in the scope it runs in. */
typedef void AstBinder(void *context, Symbol name, Span span);
void ast_each_binding(Compiler *c, const Ast *node, AstBinder *bind, void *context);
size_t ast_binding_count(Compiler *c, const Ast *node, Symbol name); /* of those, for one name */

/* The parameter nodes of a def or lambda: positional, `*args`, keyword-only, `**kwargs`. */
Asts ast_parameter_list(Arena *arena, const Ast *function);

static inline bool ast_is_expression(const Ast *node) {
    return node->kind >= AST_BOOL_OP && node->kind <= AST_SLICE;
}

/* A copy at every depth, but for each node that `replace` gives another for. */
typedef Ast *AstReplacer(void *context, const Ast *node);
Ast *ast_copy(Arena *arena, const Ast *node, AstReplacer *replace, void *context);

/* The `**` parameter of a def or lambda, or NULL. */
static inline const Ast *ast_keyword_collector(const Ast *function) {
    return function->as.def->parameters->as.parameters->star_star;
}

/* Whether it is `name(...)`. */
static inline bool ast_calls(const Ast *node, const char *name) {
    return node->kind == AST_CALL && node->as.call.callee->kind == AST_NAME &&
           string_equal(node->as.call.callee->as.name, name);
}

/* Whether its body is a scope of its own. */
static inline bool ast_is_definition(const Ast *node) {
    return node->kind == AST_FUNCTION || node->kind == AST_ASYNC_FUNCTION ||
           node->kind == AST_CLASS || node->kind == AST_LAMBDA;
}

/* Whether running `node` may return, yield, or break or continue a loop around it. */
bool ast_may_leave(Asts code);
bool ast_returns_value(const Ast *function); /* other than a written None */
bool ast_ends_in_raise(Asts block);          /* or in a call of `sys.exit` */
bool ast_is_main_block(const Ast *node);     /* an `if` whose test mentions "__main__" */

/* "a.b.c" for a name or a chain of attributes on one; otherwise NULL. */
const char *ast_dotted_name(Arena *arena, const Ast *node);

/* The name that one alias of an import binds; NULL for a star. */
Symbol ast_imported_name(Compiler *c, const Ast *alias);

/* The last part of a name or of an attribute; otherwise NULL. */
static inline Symbol ast_last_name(const Ast *node) {
    return node->kind == AST_ATTRIBUTE ? node->as.attribute.name
           : node->kind == AST_NAME    ? node->as.name
                                       : NULL;
}

/* The docstring of a def or class; no data when it has none. */
Bytes ast_docstring(const Ast *definition);

/* Appends the tree as JSON. Each node has "node", and "at" as [line, byte, end line, end byte]
 * where CPython gives a position. */
void ast_print(Text *out, const Ast *node);
