/* `--sig` and `--kernel`: entry points by name. */
#include <string.h>

#include "frontend/entry/search.h"
#include "frontend/syntax/parse.h"

static const char SIG_FORM[] = "write it as in --sig 'scale(float32[:], float64)'";

static const Ast *only_statement(const Ast *tree) {
    return tree && tree->as.items.count == 1 ? tree->as.items.items[0] : NULL;
}

/* Turns each bare path of a .npy file into a string of the same length. */
static void quote_paths(char *text) {
    static const char separators[] = " \t\n,()[]=*'\"";
    for (char *word = text; *word;) {
        size_t length = strcspn(word, separators);
        char *closing = *word == '"' || *word == '\'' ? strchr(word + 1, *word) : NULL;
        if (length > strlen(".npy") && starts_with(word + length - strlen(".npy"), ".npy")) {
            memset(word, ' ', length);
            word[0] = word[length - 1] = '"';
        }
        word = closing ? closing + 1 : word + length + !length;
    }
}

/* With its arrow as a comma, `[CNAME=]NAME(TYPES)[ -> TYPE]` is a Python statement. */
static const Ast *parse_as_statement(Compiler *c, const Source *source, char *arrow) {
    char *text = (char *)source->text.data;
    const char *written = arena_string(c->arena, text, source->text.size);
    if (arrow) arrow[0] = ',', arrow[1] = ' ';
    quote_paths(text);
    const Ast *tree = parse_module(c, &c->diags, source);
    memcpy(text, written, source->text.size);
    return tree;
}

typedef struct {
    Compiler *c;
    Request *request;
} FileFinder;

/* Makes a name of each path, which is bound to its type later. */
static void name_files(void *context, const Ast *node) {
    FileFinder *finder = context;
    ast_each_child(node, name_files, finder);
    if (node->kind != AST_CONSTANT || node->as.literal.kind != LITERAL_STRING) return;
    Symbol path = intern_bytes(finder->c, span_text(node->span));
    if (!ends_with(path, ".npy")) path = intern_bytes(finder->c, node->as.literal.text);
    if (!ends_with(path, ".npy")) return;
    *(Ast *)node = (Ast){.kind = AST_NAME, .span = node->span, .as.name = path};
    VEC_PUSH(finder->c->arena, finder->request->files, (Ast *)node);
}

static bool read_call(Compiler *c, const Ast *node, bool has_result, Request *request) {
    if (has_result) {
        if (node->kind != AST_TUPLE || node->as.items.count != 2) return false;
        request->result = node->as.items.items[1];
        node = node->as.items.items[0];
    }
    if (node->kind != AST_CALL || node->as.call.keywords.count) return false;
    Ast types = {.kind = AST_TUPLE, .span = node->span, .as.items = node->as.call.args};
    request->types = arena_copy(c->arena, &types, sizeof types);
    request->name = ast_dotted_name(c->arena, node->as.call.callee);
    request->name_span = node->as.call.callee->span;
    return request->name != NULL;
}

static bool read_statement(Compiler *c, const Ast *node, bool has_result, Request *request) {
    if (node->kind == AST_EXPRESSION) return read_call(c, node->as.value, has_result, request);
    if (node->kind != AST_ASSIGN || node->as.assign.targets.count != 1) return false;
    const Ast *target = node->as.assign.targets.items[0];
    if (target->kind != AST_NAME) return false;
    request->c_name = target->as.name;
    return read_call(c, node->as.assign.value, has_result, request);
}

bool parse_signature_request(Compiler *c, const char *text, Request *request) {
    const Source *source = source_of_option(c->arena, "--sig", text);
    char *arrow = strstr(source->text.data, "->");
    *request = (Request){.span = {source, 0, (uint32_t)source->text.size}};
    const Ast *tree = parse_as_statement(c, source, arrow), *statement = only_statement(tree);
    if (statement) name_files(&(FileFinder){c, request}, statement);
    if (statement && read_statement(c, statement, arrow != NULL, request)) return true;
    if (tree) diag_error(&c->diags, request->span, "--sig takes `[CNAME=]NAME(TYPES)[ -> TYPE]`");
    diag_help(VEC_LAST(c->diags.list), SIG_FORM);
    return false;
}

bool parse_name_request(Compiler *c, const char *option, const char *text, Request *request) {
    const Source *source = source_of_option(c->arena, option, text);
    const Ast *tree = parse_lone_expression(c, &(Diags){.arena = c->arena}, source);
    Span span = {source, 0, (uint32_t)source->text.size};
    *request = (Request){.span = span, .name_span = span};
    request->name = tree ? ast_dotted_name(c->arena, tree) : NULL;
    if (request->name) return true;
    Diag *diag = diag_error(&c->diags, span, "this is not the name of an entry point");
    if (strchr(text, '(')) diag_help(diag, "to give types, write --sig '%s'", text);
    return false;
}

static void report_absent(const EntrySearch *s, const Request *request, const Object *found) {
    Diags *diags = &s->c->diags;
    if (found && is_unknown(found)) {
        Diag *diag = diag_error(diags, request->name_span, "`%s` is not known at compile time",
                                request->name);
        note_unknown(diag, found);
        diag_help(diag, "make it known with `%s` or `-D NAME=VALUE`", import_option(s->ev, found));
        return;
    }
    const char *what = !found                          ? NULL
                       : found->kind == OBJECT_JIT     ? "a decorator"
                       : found->kind == OBJECT_PARTIAL ? "a partial call"
                                                       : object_description(found);
    Diag *diag = found ? diag_error(diags, request->name_span, "`%s` is %s, not a kernel",
                                    request->name, what)
                       : diag_error(diags, request->name_span, "%s has no kernel called `%s`",
                                    s->module->source->path, request->name);
    Suggestion meant = {.word = request->name};
    Entries candidates = candidate_entries(s);
    const char *inner = arena_printf(s->c->arena, ".%s", request->name),
               *outer = arena_printf(s->c->arena, "%s.", request->name);
    VEC_EACH (candidate, candidates) suggestion_offer(&meant, candidate->name);
    VEC_EACH (candidate, candidates)
        if (ends_with(candidate->name, inner) || starts_with(candidate->name, outer))
            meant.best = candidate->name;
    if (!found && string_equal(request->name, "void") && candidates.count)
        diag_help(diag, "--sig starts with the kernel's name, as in --sig '%s%s'",
                  candidates.items[0].name, span_text(request->span).data + request->name_span.end);
    else if (found && found->kind == OBJECT_CLASS && !class_member(s->ev, found, "__init__"))
        diag_help(diag, "give it an `__init__`, even an empty one, and it becomes a handle");
    else if (meant.best)
        diag_help(diag, "did you mean `%s`?", meant.best);
    else
        diag_help(diag, "`pyk2cubin --list %s` shows the names", s->module->source->path);
}

static void add_requested_types(const EntrySearch *s, const Request *request, Entry *entry) {
    if (entry->types_from != TYPES_OPTION) entry->overloads.count = entry->overloads.capacity = 0;
    entry->types_from = TYPES_OPTION;
    Overload overload = {.span = request->span, .c_name = request->c_name};
    Diag *problem = option_signature(s->ev, s->module, request->file_types, request->types,
                                     request->result, &overload.signature);
    if (problem)
        diags_add_copy(&s->c->diags, problem);
    else
        add_overload(s, entry, overload);
}

static Entry *entry_for(const EntrySearch *s, const Request *request, Entries *entries) {
    VEC_EACH (entry, *entries)
        if (string_equal(entry->name, request->name)) return entry;
    Entry entry;
    Object *object = find_by_name(s->ev, s->module, request->name);
    if (!object || !entry_of(s, request->name, object, &entry)) {
        report_absent(s, request, object);
        return NULL;
    }
    VEC_PUSH(s->c->arena, *entries, entry);
    return &VEC_LAST(*entries);
}

Entries requested_entries(const EntrySearch *s, Requests requests) {
    Entries entries = {0};
    VEC_EACH (request, requests) {
        Entry *entry = entry_for(s, request, &entries);
        if (entry && request->types) add_requested_types(s, request, entry);
    }
    return entries;
}
