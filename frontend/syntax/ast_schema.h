/* frontend/syntax/ast_schema.h: the fields of each kind of node, for code that treats all alike. */
#pragma once

#include "frontend/syntax/ast.h"

typedef enum {
    FIELD_NODE,
    FIELD_NODES,
    FIELD_NAME,
    FIELD_NAMES,
    FIELD_INT,
    FIELD_OPERATOR,
    FIELD_OPERATORS,
    FIELD_LITERAL,
} FieldKind;

typedef struct {
    const char *name; /* CPython's */
    FieldKind kind;
    size_t offset;
} AstField;

typedef struct {
    const char *name;   /* CPython's */
    size_t boxed_size;  /* large nodes keep their fields behind a pointer; 0 for the others */
    AstField fields[8]; /* up to the first without a name */
} AstSchema;

extern const AstSchema ast_schemas[AST_KIND_COUNT];

const void *ast_field(const Ast *node, const AstField *field);
