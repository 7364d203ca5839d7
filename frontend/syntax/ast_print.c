#include "frontend/syntax/ast_schema.h"

static void print_node(Text *out, const Ast *node, size_t depth);

static void start_line(Text *out, size_t depth) {
    enum { DEEPEST_INDENT = 60 }; /* keeps the output of a long chain linear in its length */
    text_add_char(out, '\n');
    text_add_spaces(out, depth < DEEPEST_INDENT ? 2 * depth : 2 * (size_t)DEEPEST_INDENT);
}

static void print_name(Text *out, Symbol name) {
    if (name)
        text_add_json_string(out, bytes_of(name));
    else
        text_add(out, "null");
}

static void print_operator(Text *out, Operator op) {
#define X(tag, class, spelling, function) #class,
    static const char *const classes[] = {AST_OPERATORS(X)};
#undef X
    print_name(out, classes[op]);
}

static void print_literal(Text *out, Literal literal) {
    static const char *const forms[] = {"null",  "true",      "false", "\"...\"", "int",
                                        "float", "imaginary", "str",   "bytes"};
    if (literal.kind <= LITERAL_ELLIPSIS) {
        text_add(out, forms[literal.kind]);
        return;
    }
    text_addf(out, "{\"%s\": ", forms[literal.kind]);
    if (literal.kind == LITERAL_BYTES) {
        Text latin1 = {.arena = out->arena};
        for (size_t i = 0; i < literal.text.size; i++)
            text_add_utf8(&latin1, (unsigned char)literal.text.data[i]);
        literal.text = text_bytes(&latin1);
    }
    text_add_json_string(out, literal.text);
    text_add_char(out, '}');
}

static void print_list(Text *out, FieldKind kind, const void *list, size_t depth) {
    const Asts *nodes = list;
    const Symbols *names = list;
    const Operators *ops = list;
    size_t count = kind == FIELD_NODES   ? nodes->count
                   : kind == FIELD_NAMES ? names->count
                                         : ops->count;
    text_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        if (i) text_add_char(out, ',');
        start_line(out, depth + 1);
        if (kind == FIELD_NODES)
            print_node(out, nodes->items[i], depth + 1);
        else if (kind == FIELD_NAMES)
            print_name(out, names->items[i]);
        else
            print_operator(out, ops->items[i]);
    }
    text_add_char(out, ']');
}

static void print_field(Text *out, FieldKind kind, const void *value, size_t depth) {
    switch (kind) {
    case FIELD_NODE: print_node(out, *(Ast *const *)value, depth); break;
    case FIELD_NAME: print_name(out, *(const Symbol *)value); break;
    case FIELD_INT: text_addf(out, "%d", *(const int *)value); break;
    case FIELD_OPERATOR: print_operator(out, *(const Operator *)value); break;
    case FIELD_LITERAL: print_literal(out, *(const Literal *)value); break;
    case FIELD_NODES:
    case FIELD_NAMES:
    case FIELD_OPERATORS: print_list(out, kind, value, depth); break;
    }
}

static void print_offset(Text *out, const Source *source, uint32_t offset) {
    uint32_t line = source_line_at(source, offset);
    text_addf(out, "%u, %u", line, offset - source->line_starts.items[line - 1]);
}

static bool has_position(AstKind kind) {
    return kind != AST_MODULE && kind != AST_COMPREHENSION && kind != AST_PARAMETERS &&
           kind != AST_WITH_ITEM && kind != AST_CASE;
}

static void print_node(Text *out, const Ast *node, size_t depth) {
    if (!node) {
        text_add(out, "null");
        return;
    }
    const AstSchema *schema = &ast_schemas[node->kind];
    text_addf(out, "{\"node\": \"%s\"", schema->name);
    if (has_position(node->kind)) {
        text_add(out, ", \"at\": [");
        print_offset(out, node->span.source, node->span.begin);
        text_add(out, ", ");
        print_offset(out, node->span.source, node->span.end);
        text_add_char(out, ']');
    }
    for (const AstField *field = schema->fields; field->name; field++) {
        text_add_char(out, ',');
        if (field->kind == FIELD_NODE || field->kind == FIELD_NODES)
            start_line(out, depth + 1);
        else
            text_add_char(out, ' ');
        text_addf(out, "\"%s\": ", field->name);
        print_field(out, field->kind, ast_field(node, field), depth + 1);
    }
    text_add_char(out, '}');
}

void ast_print(Text *out, const Ast *node) {
    print_node(out, node, 0);
    text_add_char(out, '\n');
}
