/* Mutates Python by whole expressions and statements, so that most results parse and are typed.
 * New code comes from the file named in $FUZZ_PHRASES, a phrase a line: in it `$` stands for any
 * expression of the input, `?` for any of its names, and `\n` for a line break. A phrase that ends
 * in one is a statement, where `@@` stands for the statement that it replaces. */
#include <stdlib.h>
#include <string.h>

#include "compiler/base/process.h"
#include "frontend/syntax/decode.h"
#include "frontend/syntax/parse.h"
#include "tests/fuzz/harness.h"

int read_real_file(Arena *arena, const char *path, size_t limit,
                   Bytes *contents) __asm__("__real_file_read");

typedef VEC(Span) Spans;

typedef struct {
    Arena *arena;
    unsigned *seed;
    const Source *source;
    Spans expressions, names, statements, operators;
} Parts;

static struct {
    Arena arena;
    Strings expressions, statements;
} phrases;

static void read_phrases(void) {
    Bytes text;
    const char *path = getenv("FUZZ_PHRASES");
    if (!path || read_real_file(&phrases.arena, path, SIZE_MAX, &text)) abort();
    Strings lines = split_list(&phrases.arena, text.data, '\n');
    VEC_EACH (line, lines) {
        Strings *kind = ends_with(*line, "\\n") ? &phrases.statements : &phrases.expressions;
        VEC_PUSH(&phrases.arena, *kind, *line);
    }
}

static size_t below(const Parts *parts, size_t count) {
    return (size_t)rand_r(parts->seed) % count;
}

#define ANY(parts, list) ((list).items[below(parts, (list).count)])

static void collect(void *context, const Ast *node) {
    Parts *parts = context;
    if (node->kind == AST_IMPORT || node->kind == AST_IMPORT_FROM) return;
    if (node->kind == AST_NAME) VEC_PUSH(parts->arena, parts->names, node->span);
    if (ast_is_expression(node)) VEC_PUSH(parts->arena, parts->expressions, node->span);
    if (node->kind >= AST_RETURN && node->kind <= AST_CONTINUE)
        VEC_PUSH(parts->arena, parts->statements, node->span);
    if (node->kind == AST_BINARY)
        VEC_PUSH(parts->arena, parts->operators,
                 (Span){parts->source, node->as.binary.left->span.end,
                        node->as.binary.right->span.begin});
    if (node->kind != AST_FSTRING) ast_each_child(node, collect, parts);
}

/* False unless it parses, and has something of each kind that every mutation needs. */
static bool find_parts(Parts *parts, const uint8_t *data, size_t size) {
    Compiler *c = compiler_new(parts->arena, (Settings){0});
    parts->source = decode_source(c, "k.py", input_bytes(parts->arena, data, size));
    const Ast *tree = parts->source ? parse_module(c, &c->diags, parts->source) : NULL;
    if (tree) collect(parts, tree);
    return parts->names.count && parts->statements.count;
}

static size_t indent_of(Span statement) {
    return span_position(statement).column - 1;
}

/* Its later lines move so that they stay below a first one at `indent`. */
static void add_statement(Text *out, Span statement, size_t indent) {
    Bytes text = span_text(statement);
    for (size_t i = 0; i < text.size; i++) {
        text_add_char(out, text.data[i]);
        if (text.data[i] != '\n') continue;
        for (size_t old = indent_of(statement); old && text.data[i + 1] == ' '; old--) i++;
        text_add_spaces(out, indent);
    }
}

static void add_span(Text *out, Span span) {
    text_add_bytes(out, span_text(span).data, span_text(span).size);
}

static void add_phrase(Text *out, const Parts *parts, const char *phrase, Span replaced) {
    size_t indent = indent_of(replaced), inner = strspn(phrase, " ");
    for (const char *at = phrase; *at; at++) {
        if (starts_with(at, "\\n")) {
            text_add_char(out, '\n');
            text_add_spaces(out, indent);
            inner = strspn(++at + 1, " ");
        } else if (starts_with(at, "@@")) {
            add_statement(out, replaced, indent + inner);
            at++;
        } else if (*at == '$' && below(parts, 5) == 0) {
            add_phrase(out, parts, ANY(parts, phrases.expressions), replaced);
        } else if (*at == '$' && below(parts, 3) == 0) {
            add_span(out, ANY(parts, parts->expressions));
        } else if (*at == '$' || *at == '?') {
            add_span(out, ANY(parts, parts->names));
        } else {
            text_add_char(out, *at);
        }
    }
}

/* Each of these writes new text and returns what it replaces. `donor` may be `parts` itself. */
static Span change_expression(Text *out, const Parts *parts, const Parts *donor) {
    Span old = ANY(parts, parts->expressions);
    if (donor != parts || below(parts, 3) == 0)
        add_span(out, ANY(parts, donor->expressions));
    else
        add_phrase(out, parts, ANY(parts, phrases.expressions), old);
    return old;
}

static Span change_statement(Text *out, const Parts *parts, const Parts *donor) {
    Span old = ANY(parts, parts->statements);
    if (donor == parts && below(parts, 4)) {
        add_phrase(out, parts, ANY(parts, phrases.statements), old);
        return old;
    }
    add_statement(out, ANY(parts, donor->statements), indent_of(old));
    if (below(parts, 2)) add_phrase(out, parts, "\\n@@", old);
    return old;
}

static Span change_operator(Text *out, const Parts *parts) {
    text_addf(out, " %s ", operator_spelling((Operator)below(parts, OP_COUNT)));
    return ANY(parts, parts->operators);
}

static size_t mutate(const Parts *parts, const Parts *donor, uint8_t *data, size_t room) {
    if (!phrases.expressions.count) read_phrases();
    Text new = {.arena = parts->arena}, whole = {.arena = parts->arena};
    size_t choice = below(parts, 10);
    Span old = choice == 0 && parts->operators.count ? change_operator(&new, parts)
               : choice < 6                          ? change_expression(&new, parts, donor)
                                                     : change_statement(&new, parts, donor);
    add_span(&whole, (Span){parts->source, 0, old.begin});
    text_add(&whole, text_string(&new));
    add_span(&whole, (Span){parts->source, old.end, (uint32_t)parts->source->text.size});
    if (whole.size > room) return 0;
    memcpy(data, text_string(&whole), whole.size);
    return whole.size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    Arena arena = {0};
    Parts parts = {&arena, &seed, .source = NULL};
    bool keeps_syntax = below(&parts, 10) && find_parts(&parts, data, size);
    size_t new_size = keeps_syntax ? mutate(&parts, &parts, data, room) : 0;
    finish_input(&arena);
    return new_size ? new_size : LLVMFuzzerMutate(data, size, room);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t room, unsigned seed) {
    Arena arena = {0};
    Parts parts = {&arena, &seed, .source = NULL}, donor = parts;
    bool parses = find_parts(&parts, first, first_size) && find_parts(&donor, second, second_size);
    size_t new_size = parses ? mutate(&parts, &donor, out, room) : 0;
    finish_input(&arena);
    return new_size;
}
