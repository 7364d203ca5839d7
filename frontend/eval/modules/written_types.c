/* Types as `--sig` and annotations write them: Numba's type names need no import there, and the
 * file's own names can be used beside them. */
#include "frontend/eval/instance_types.h"
#include "frontend/eval/modules/modules.h"
#include "frontend/syntax/parse.h"

typedef struct {
    Evaluator *ev;
    Scope *scope;
    bool prefers_numba; /* over a name that the file binds */
    const Ast *undefined;
    Map files; /* the types that the names of .npy files stand for */
} TypeNames;

static Object *type_called(Evaluator *ev, Symbol name) {
    static const char *const respellings[][2] = {
        {"int", "numba.int64"},
        {"float", "numba.float64"},
        {"complex", "numba.complex128"},
        {"xoroshiro128p_type", "numba.cuda.random.xoroshiro128p_type"},
    };
    for (size_t i = 0; i < COUNT_OF(respellings); i++)
        if (string_equal(name, respellings[i][0])) return library_object(ev, respellings[i][1]);
    Object *type = named_type(ev, "numba.cuda", name);
    return type ? type : library_member(ev, "numba", name);
}

/* Suggested signatures use these, so the file's `typing.Tuple` and the like must not hide them. */
static void bind_constructor(TypeNames *names, const Ast *callee) {
    if (callee->kind == AST_NAME &&
        has_word(" Array CPointer Optional Tuple UniTuple from_dtype ", callee->as.name))
        map_put(names->ev->arena, &names->scope->names, callee->as.name,
                type_called(names->ev, callee->as.name));
}

static void bind_type_names(void *context, const Ast *node) {
    TypeNames *names = context;
    Evaluator *ev = names->ev;
    ast_each_child(node, bind_type_names, names);
    if (node->kind == AST_CALL && names->prefers_numba)
        bind_constructor(names, node->as.call.callee);
    if (node->kind != AST_NAME) return;
    Object *own = scope_lookup(ev, names->scope, node->as.name);
    Object *ours = map_get(&names->files, node->as.name);
    if (!ours) ours = type_called(ev, node->as.name);
    bool is_own = own && own->kind != OBJECT_LIBRARY;
    if (ours && is_own && (!names->prefers_numba || ours->kind != OBJECT_TYPE)) return;
    if (!ours && !own) ours = implied_package(ev, node->as.name);
    if (ours) map_put(ev->arena, &names->scope->names, node->as.name, ours);
    if (!ours && !own && !names->undefined) names->undefined = node;
}

static Object *evaluate_type(TypeNames *names, const Ast *node) {
    Evaluator *ev = names->ev;
    names->scope = scope_new(ev, SCOPE_FUNCTION, names->scope, NULL);
    bind_type_names(names, node);
    return evaluate_alone(ev, names->scope, node);
}

/* `int`, `float` and `complex` are Python's own numbers, which adapt to the arrays beside them. */
static const Type *as_written(Evaluator *ev, const Ast *node, const Type *type) {
    bool is_pythons = node->kind == AST_NAME && type && is_number(type) &&
                      (string_equal(node->as.name, "int") || string_equal(node->as.name, "float") ||
                       string_equal(node->as.name, "complex"));
    return is_pythons ? type_with_marks(ev->c, type, MARK_WEAK) : type;
}

const Type *annotated_type(Evaluator *ev, const Function *function, const Ast *annotation) {
    if (annotation && annotation->kind == AST_CONSTANT &&
        annotation->as.literal.kind == LITERAL_STRING) {
        Bytes text = object_string(ev->arena, annotation->as.literal.text)->as.string;
        annotation = parse_lone_expression(ev->c, &(Diags){.arena = ev->arena},
                                           source_new(ev->arena, SOURCE_PRELUDE, "", text));
    }
    if (!annotation) return NULL;
    Object *named = evaluate_type(&(TypeNames){.ev = ev, .scope = function->scope}, annotation);
    return as_written(ev, annotation, object_as_type(ev, named));
}

static void suggest_type(Evaluator *ev, Diag *diag, const Module *module, Symbol name) {
    Suggestion meant = {.word = name};
    for (TypeKind kind = TYPE_BOOL; kind <= TYPE_COMPLEX128; kind++)
        suggestion_offer(&meant, type_name(ev->arena, type_of_kind(kind)));
    MAP_EACH (binding, module->scope.names) suggestion_offer(&meant, (*binding)->key);
    if (meant.best) diag_help(diag, "did you mean `%s`?", meant.best);
}

/* The `x` of `name(x)`; NULL for any other expression. */
static Ast *argument_of(const Ast *node, const char *name) {
    return ast_calls(node, name) && node->as.call.args.count == 1 ? node->as.call.args.items[0]
                                                                  : NULL;
}

/* `literal("text")` fixes a string, as in Numba; NULL for any other expression. */
static const Type *literal_text(Evaluator *ev, const Ast *node) {
    if (!argument_of(node, "literal")) return NULL;
    const Object *text = evaluate_literals(ev, argument_of(node, "literal"));
    return text->kind == OBJECT_STRING ? type_named(ev->c, TYPE_STRING, text->as.string.data)
                                       : NULL;
}

/* Where the names in a `--sig` are looked up. */
typedef struct {
    Evaluator *ev;
    Module *module;
    Map files;
} Option;

static Diag *add_parameter_types(const Option *option, Ast *node, Types *types);

/* Of a string, None, a number or a tuple of those; else NULL. */
static const Type *type_of_default(Evaluator *ev, const Object *value) {
    if (value->kind == OBJECT_STRING) return type_named(ev->c, TYPE_STRING, value->as.string.data);
    if (value->kind == OBJECT_NONE) return type_none;
    if (value->kind == OBJECT_NUMBER)
        return type_with_marks(ev->c, value->as.number.type,
                               value->as.number.is_numpy ? 0 : MARK_WEAK);
    if (value->kind != OBJECT_TUPLE || value->instance) return NULL;
    Types items = {0};
    VEC_EACH (item, value->as.items) {
        VEC_PUSH(ev->arena, items, type_of_default(ev, *item));
        if (!VEC_LAST(items)) return NULL;
    }
    return type_tuple(ev->c, items);
}

/* Its own code may replace one, as `__post_init__` often does a None. */
static bool keeps_defaults(Evaluator *ev, const Object *class) {
    return !is_users_function(class_member(ev, class, "__init__")) &&
           !class_member(ev, class, "__post_init__");
}

static Diag *refuse_dataclass(Evaluator *ev, const Ast *node, const Object *class,
                              const char *problem) {
    Symbol name = class->as.class->name;
    Diag *diag = diag_error(&(Diags){.arena = ev->arena}, node->span, "`%s` has %s", name, problem);
    diag_help(diag,
              "give fields their types by name, as in `%s(x=float32[:], mode=literal(\"on\"))`",
              name);
    return diag;
}

static Diag *set_field_type(const Option *option, const Object *class, const Ast *keyword,
                            ClassFields fields) {
    Symbol name = keyword->as.named.name;
    VEC_EACH (field, fields) {
        if (field->name != name) continue;
        Types given = {0};
        Diag *problem = add_parameter_types(option, keyword->as.named.value, &given);
        if (problem) return problem;
        /* Unmarked, it would be taken for the Python number that the class declares. */
        bool is_numpys = is_number(given.items[0]) && !given.items[0]->marks;
        field->type = is_numpys ? type_with_marks(option->ev->c, given.items[0], MARK_EITHER)
                                : given.items[0];
        return NULL;
    }
    return refuse_dataclass(option->ev, keyword, class,
                            arena_printf(option->ev->arena, "no field `%s`", name ? name : "**"));
}

/* A dataclass, perhaps called with the types of some fields. Any other field that is not annotated
 * with a device type has that of its default. */
static Diag *add_dataclass_type(const Option *option, const Object *class, const Ast *node,
                                Types *types) {
    Evaluator *ev = option->ev;
    ClassFields fields = declared_fields(ev, class);
    VEC_EACH (keyword, node->kind == AST_CALL ? node->as.call.keywords : (Asts){0}) {
        Diag *problem = set_field_type(option, class, *keyword, fields);
        if (problem) return problem;
    }
    Types members = {0};
    VEC_EACH (field, fields) {
        if (!field->type && field->fallback && !field->has_factory && keeps_defaults(ev, class))
            field->type = type_of_default(ev, field->fallback);
        if (!field->type)
            return refuse_dataclass(
                ev, node, class,
                arena_printf(ev->arena, "no device type for its field `%s`", field->name));
        VEC_PUSH(ev->arena, members, field->type);
    }
    VEC_PUSH(ev->arena, *types, instance_type_with(ev, class, members));
    return VEC_LAST(*types) ? NULL : refuse_dataclass(ev, node, class, "too many fields");
}

/* The dataclass that `node` names, or calls with keywords alone; else NULL. */
static const Object *dataclass_in(const Option *option, const Ast *node) {
    if (node->kind == AST_CALL && !node->as.call.args.count) node = node->as.call.callee;
    const Object *class = peek_value(option->ev, &option->module->scope, node);
    return class && declares_fields(option->ev, class) && !is_jitclass(option->ev, class) ? class
                                                                                          : NULL;
}

/* Appends the type that `node` names, or those that `*node` does. NULL, or else the problem. */
static Diag *add_option_types(const Option *option, Ast *node, Types *types) {
    Evaluator *ev = option->ev;
    Module *module = option->module;
    const Object *class = dataclass_in(option, node);
    if (class) return add_dataclass_type(option, class, node, types);
    const Type *text = literal_text(ev, node);
    if (text) {
        VEC_PUSH(ev->arena, *types, text);
        return NULL;
    }
    TypeNames names = {
        .ev = ev, .scope = &module->scope, .prefers_numba = true, .files = option->files};
    Ast tuple = {.kind = AST_TUPLE, .span = node->span, .as.items = {&node, 1, 0}};
    Signature read;
    Object *objects = evaluate_type(&names, &tuple);
    Diag *problem = read_signature(ev, objects, node->span, &read);
    if (!problem) {
        VEC_EACH (type, read.parameters) VEC_PUSH(ev->arena, *types, as_written(ev, node, *type));
        return NULL;
    }
    diag_help(problem, "types look like `int32`, `float32[:]` and `float64[:, ::1]`");
    if (names.undefined) suggest_type(ev, problem, module, names.undefined->as.name);
    return problem;
}

/* `device_array(T)` and `host_array(T)` say which kind the author passed for the arrays of `T`. */
static Diag *add_parameter_types(const Option *option, Ast *node, Types *types) {
    Ast *on_device = argument_of(node, "device_array"), *on_host = argument_of(node, "host_array");
    size_t first = types->count;
    Diag *problem = add_option_types(option,
                                     on_device ? on_device
                                     : on_host ? on_host
                                               : node,
                                     types);
    for (size_t i = first; (on_device || on_host) && i < types->count; i++)
        types->items[i] = type_marking_arrays(option->ev->c, types->items[i],
                                              on_device ? MARKS_OF_CUPY : MARKS_OF_NUMPY);
    return problem;
}

Diag *option_signature(Evaluator *ev, Module *module, Map files, const Ast *types,
                       const Ast *result, Signature *signature) {
    Option option = {ev, module, files};
    Diag *problem = NULL;
    Types results = {0};
    *signature = (Signature){0};
    VEC_EACH (node, types->as.items)
        if (!problem) problem = add_parameter_types(&option, *node, &signature->parameters);
    if (!problem && result) problem = add_option_types(&option, (Ast *)result, &results);
    if (results.count) signature->result = results.items[0]->plain;
    return problem;
}
