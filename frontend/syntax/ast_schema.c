#include "frontend/syntax/ast_schema.h"

// clang-format off
#define F(name, kind, member) {name, FIELD_##kind, offsetof(Ast, as.member)}
#define BOX(box) sizeof(*((Ast *)0)->as.box)
#define B(name, kind, box, member) {name, FIELD_##kind, offsetof(__typeof__(*((Ast *)0)->as.box), member)}

#define FUNCTION BOX(def), {B("name", NAME, def, name), B("args", NODE, def, parameters), \
    B("body", NODES, def, body), B("decorator_list", NODES, def, decorators), \
    B("returns", NODE, def, returns), B("type_params", NODES, def, type_params)}
#define BRANCH 0, {F("test", NODE, flow.test), F("body", NODES, flow.body), F("orelse", NODES, flow.orelse)}
#define FOR 0, {F("target", NODE, flow.target), F("iter", NODE, flow.test), \
    F("body", NODES, flow.body), F("orelse", NODES, flow.orelse)}
#define WITH 0, {F("items", NODES, with.items), F("body", NODES, with.body)}
#define TRY BOX(attempt), {B("body", NODES, attempt, body), B("handlers", NODES, attempt, handlers), \
    B("orelse", NODES, attempt, orelse), B("finalbody", NODES, attempt, finalbody)}
#define VALUE 0, {F("value", NODE, value)}
#define ITEMS(name) 0, {F(name, NODES, items)}
#define PAIR(first_name, second_name) 0, {F(first_name, NODE, pair.first), F(second_name, NODE, pair.second)}
#define COMP 0, {F("elt", NODE, comp.value), F("generators", NODES, comp.generators)}
#define TYPE_PACK 0, {F("name", NAME, named.name), F("default_value", NODE, named.fallback)}

const AstSchema ast_schemas[AST_KIND_COUNT] = {
    [AST_MODULE] = {"Module", ITEMS("body")},
    [AST_FUNCTION] = {"FunctionDef", FUNCTION},
    [AST_ASYNC_FUNCTION] = {"AsyncFunctionDef", FUNCTION},
    [AST_CLASS] = {"ClassDef", BOX(def), {B("name", NAME, def, name), B("bases", NODES, def, bases),
        B("keywords", NODES, def, keywords), B("body", NODES, def, body),
        B("decorator_list", NODES, def, decorators), B("type_params", NODES, def, type_params)}},
    [AST_RETURN] = {"Return", VALUE},
    [AST_DELETE] = {"Delete", ITEMS("targets")},
    [AST_ASSIGN] = {"Assign", 0, {F("targets", NODES, assign.targets), F("value", NODE, assign.value)}},
    [AST_TYPE_ALIAS] = {"TypeAlias", 0, {F("name", NODE, type_alias.name),
        F("type_params", NODES, type_alias.type_params), F("value", NODE, type_alias.value)}},
    [AST_AUG_ASSIGN] = {"AugAssign", 0, {F("target", NODE, update.target), F("op", OPERATOR, update.op),
        F("value", NODE, update.value)}},
    [AST_ANN_ASSIGN] = {"AnnAssign", 0, {F("target", NODE, update.target),
        F("annotation", NODE, update.annotation), F("value", NODE, update.value), F("simple", INT, update.simple)}},
    [AST_FOR] = {"For", FOR},
    [AST_ASYNC_FOR] = {"AsyncFor", FOR},
    [AST_WHILE] = {"While", BRANCH},
    [AST_IF] = {"If", BRANCH},
    [AST_WITH] = {"With", WITH},
    [AST_ASYNC_WITH] = {"AsyncWith", WITH},
    [AST_MATCH] = {"Match", 0, {F("subject", NODE, match.subject), F("cases", NODES, match.cases)}},
    [AST_RAISE] = {"Raise", PAIR("exc", "cause")},
    [AST_TRY] = {"Try", TRY},
    [AST_TRY_STAR] = {"TryStar", TRY},
    [AST_ASSERT] = {"Assert", PAIR("test", "msg")},
    [AST_IMPORT] = {"Import", ITEMS("names")},
    [AST_IMPORT_FROM] = {"ImportFrom", 0, {F("module", NAME, import_from.module),
        F("names", NODES, import_from.names), F("level", INT, import_from.level)}},
    [AST_GLOBAL] = {"Global", 0, {F("names", NAMES, names)}},
    [AST_NONLOCAL] = {"Nonlocal", 0, {F("names", NAMES, names)}},
    [AST_EXPRESSION] = {"Expr", VALUE},
    [AST_PASS] = {.name = "Pass"},
    [AST_BREAK] = {.name = "Break"},
    [AST_CONTINUE] = {.name = "Continue"},
    [AST_BOOL_OP] = {"BoolOp", 0, {F("op", OPERATOR, bool_op.op), F("values", NODES, bool_op.values)}},
    [AST_NAMED] = {"NamedExpr", 0, {F("target", NODE, update.target), F("value", NODE, update.value)}},
    [AST_BINARY] = {"BinOp", 0, {F("left", NODE, binary.left), F("op", OPERATOR, binary.op),
        F("right", NODE, binary.right)}},
    [AST_UNARY] = {"UnaryOp", 0, {F("op", OPERATOR, binary.op), F("operand", NODE, binary.right)}},
    [AST_LAMBDA] = {"Lambda", BOX(def), {B("args", NODE, def, parameters), B("body", NODE, def, value)}},
    [AST_IF_EXP] = {"IfExp", 0, {F("test", NODE, choice.test), F("body", NODE, choice.body),
        F("orelse", NODE, choice.orelse)}},
    [AST_DICT] = {"Dict", 0, {F("keys", NODES, mapping.keys), F("values", NODES, mapping.values)}},
    [AST_SET] = {"Set", ITEMS("elts")},
    [AST_LIST_COMP] = {"ListComp", COMP},
    [AST_SET_COMP] = {"SetComp", COMP},
    [AST_DICT_COMP] = {"DictComp", 0, {F("key", NODE, comp.key), F("value", NODE, comp.value),
        F("generators", NODES, comp.generators)}},
    [AST_GENERATOR] = {"GeneratorExp", COMP},
    [AST_AWAIT] = {"Await", VALUE},
    [AST_YIELD] = {"Yield", VALUE},
    [AST_YIELD_FROM] = {"YieldFrom", VALUE},
    [AST_COMPARE] = {"Compare", 0, {F("left", NODE, compare.left), F("ops", OPERATORS, compare.ops),
        F("comparators", NODES, compare.rights)}},
    [AST_CALL] = {"Call", 0, {F("func", NODE, call.callee), F("args", NODES, call.args),
        F("keywords", NODES, call.keywords)}},
    [AST_FORMATTED] = {"FormattedValue", 0, {F("value", NODE, formatted.value),
        F("conversion", INT, formatted.conversion), F("format_spec", NODE, formatted.spec)}},
    [AST_FSTRING] = {"JoinedStr", ITEMS("values")},
    [AST_CONSTANT] = {"Constant", 0, {F("value", LITERAL, literal)}},
    [AST_ATTRIBUTE] = {"Attribute", 0, {F("value", NODE, attribute.value), F("attr", NAME, attribute.name)}},
    [AST_SUBSCRIPT] = {"Subscript", PAIR("value", "slice")},
    [AST_STARRED] = {"Starred", VALUE},
    [AST_NAME] = {"Name", 0, {F("id", NAME, name)}},
    [AST_LIST] = {"List", ITEMS("elts")},
    [AST_TUPLE] = {"Tuple", ITEMS("elts")},
    [AST_SLICE] = {"Slice", 0, {F("lower", NODE, slice.lower), F("upper", NODE, slice.upper),
        F("step", NODE, slice.step)}},
    [AST_MATCH_VALUE] = {"MatchValue", VALUE},
    [AST_MATCH_SINGLETON] = {"MatchSingleton", 0, {F("value", LITERAL, literal)}},
    [AST_MATCH_SEQUENCE] = {"MatchSequence", ITEMS("patterns")},
    [AST_MATCH_MAPPING] = {"MatchMapping", 0, {F("keys", NODES, mapping.keys),
        F("patterns", NODES, mapping.values), F("rest", NAME, mapping.rest)}},
    [AST_MATCH_CLASS] = {"MatchClass", BOX(match_class), {B("cls", NODE, match_class, class),
        B("patterns", NODES, match_class, patterns), B("kwd_attrs", NAMES, match_class, keywords),
        B("kwd_patterns", NODES, match_class, keyword_patterns)}},
    [AST_MATCH_STAR] = {"MatchStar", 0, {F("name", NAME, named.name)}},
    [AST_MATCH_AS] = {"MatchAs", 0, {F("pattern", NODE, named.value), F("name", NAME, named.name)}},
    [AST_MATCH_OR] = {"MatchOr", ITEMS("patterns")},
    [AST_COMPREHENSION] = {"comprehension", 0, {F("target", NODE, generator.target),
        F("iter", NODE, generator.iterable), F("ifs", NODES, generator.conditions),
        F("is_async", INT, generator.is_async)}},
    [AST_HANDLER] = {"ExceptHandler", 0, {F("type", NODE, clause.test), F("name", NAME, clause.name),
        F("body", NODES, clause.body)}},
    [AST_PARAMETERS] = {"arguments", BOX(parameters), {B("posonlyargs", NODES, parameters, positional_only),
        B("args", NODES, parameters, positional), B("vararg", NODE, parameters, star),
        B("kwonlyargs", NODES, parameters, keyword_only), B("kw_defaults", NODES, parameters, keyword_defaults),
        B("kwarg", NODE, parameters, star_star), B("defaults", NODES, parameters, defaults)}},
    [AST_PARAMETER] = {"arg", 0, {F("arg", NAME, named.name), F("annotation", NODE, named.value)}},
    [AST_KEYWORD] = {"keyword", 0, {F("arg", NAME, named.name), F("value", NODE, named.value)}},
    [AST_ALIAS] = {"alias", 0, {F("name", NAME, alias.name), F("asname", NAME, alias.as)}},
    [AST_WITH_ITEM] = {"withitem", PAIR("context_expr", "optional_vars")},
    [AST_CASE] = {"match_case", 0, {F("pattern", NODE, clause.test), F("guard", NODE, clause.guard),
        F("body", NODES, clause.body)}},
    [AST_TYPE_VAR] = {"TypeVar", 0, {F("name", NAME, named.name), F("bound", NODE, named.value),
        F("default_value", NODE, named.fallback)}},
    [AST_PARAM_SPEC] = {"ParamSpec", TYPE_PACK},
    [AST_TYPE_VAR_TUPLE] = {"TypeVarTuple", TYPE_PACK},
};
// clang-format on

const void *ast_field(const Ast *node, const AstField *field) {
    /* Every box is a pointer at the start of the union, so any of them reads it. */
    const void *base = ast_schemas[node->kind].boxed_size ? (const void *)node->as.def : node;
    return (const char *)base + field->offset;
}
