#include "cmd/run/arguments.h"

#include <math.h>
#include <string.h>

#include "cmd/run/seeded.h"
#include "compiler/base/file.h"
#include "frontend/data/npz.h"
#include "frontend/eval/number.h"
#include "frontend/syntax/parse.h"

typedef struct {
    Compiler *c;
    Evaluator *ev;
    RunArguments *arguments;
    const char *word;
    size_t depth; /* of tuples around the word */
} Reader;

static bool refuse(Reader *r, const char *problem) {
    Diag *diag =
        diag_error(&r->c->diags, (Span){0}, "cannot use the argument `%s`: %s", r->word, problem);
    diag_help(diag, "an argument is a Python literal, a.npy, a view such as 'a.npy[1:, ::2]', or "
                    "'b.npz[NAME]'");
    return false;
}

static const Ast *parse_text(Reader *r, const char *text) {
    Diags ignored = {.arena = r->c->arena};
    return parse_lone_expression(
        r->c, &ignored, source_new(r->c->arena, SOURCE_OPTION, "argument", bytes_of(text)));
}

static RunValue number_value(Number number) {
    if (!number.is_numpy && number.type == type_int64 && number.integer > INT64_MAX)
        number.type = type_uint64;
    return (RunValue){.type = number.type, .number = number};
}

static bool read_literal(Reader *r, const Ast *node, RunValue *value) {
    bool negated = node->kind == AST_UNARY && node->as.binary.op == OP_MINUS;
    const Ast *name = negated ? node->as.binary.right : node;
    if (name->kind == AST_NAME &&
        (string_equal(name->as.name, "nan") || string_equal(name->as.name, "inf"))) {
        *value = number_value(
            (Number){.type = type_float64,
                     .real = (negated ? -1 : 1) * (*name->as.name == 'n' ? NAN : INFINITY)});
        return true;
    }
    if (node->kind != AST_TUPLE) {
        const Object *object = evaluate_literals(r->ev, node);
        *value = object->kind == OBJECT_NUMBER ? number_value(object->as.number)
                                               : (RunValue){.type = type_none};
        return object->kind == OBJECT_NUMBER || object->kind == OBJECT_NONE ||
               refuse(r, "it is not a number, a tuple or None");
    }
    Types types = {0};
    *value = (RunValue){0};
    VEC_EACH (item, node->as.items) {
        RunValue part;
        if (!read_literal(r, *item, &part)) return false;
        VEC_PUSH(r->c->arena, value->items, part);
        VEC_PUSH(r->c->arena, types, part.type);
    }
    value->type = type_tuple(r->c, types);
    return true;
}

static NpyFile *find_open(Reader *r, const char *path, const char *member) {
    VEC_EACH (known, r->arguments->files)
        if (is_same_file((*known)->path, path) &&
            string_equal((*known)->member ? (*known)->member : "", member ? member : ""))
            return *known;
    return NULL;
}

/* `member` names an array of an archive, or is NULL for a .npy file or an archive's only one. */
static NpyFile *open_file(Reader *r, const char *path, const char *member) {
    Arena *arena = r->c->arena;
    NpyFile *file = find_open(r, path, member);
    if (file) return file;
    Bytes contents;
    Arena data = {0}; /* outside the compiler's budget */
    int error = file_read(&data, path, SIZE_MAX, &contents);
    const char *problem = error ? strerror(error) : NULL;
    if (!problem && ends_with(path, ".npz")) problem = npz_extract(&data, &contents, &member);
    arena_adopt(arena, &data);
    if (!problem && (file = find_open(r, path, member))) return file; /* its name is known now */
    file = ARENA_NEW(arena, NpyFile);
    *file = (NpyFile){.path = path, .member = member};
    if (!problem) problem = npy_parse(r->c, r->ev, contents, file);
    if (problem) {
        refuse(r, problem);
        return NULL;
    }
    VEC_PUSH(arena, r->arguments->files, file);
    VEC_PUSH(arena, r->c->inputs, path);
    return file;
}

/* Takes `[NAME]` or `['NAME']` off the start of `*rest`, if it is there. */
static const char *take_member(Arena *arena, const char **rest) {
    const char *name = *rest + 1;
    if (**rest != '[') return NULL;
    bool is_quoted = *name == '\'' || *name == '"';
    const char *end = strstr(name + is_quoted, is_quoted ? arena_printf(arena, "%c]", *name) : "]");
    if (!end) return NULL;
    *rest = end + is_quoted + 1;
    return arena_string(arena, name + is_quoted, (size_t)(end - name) - is_quoted);
}

/* Moves one axis of `from`, indexed by `key`, into `view`. */
static bool index_axis(Reader *r, const Geometry *from, size_t axis, const Object *key,
                       Geometry *view) {
    int64_t extent = from->shape[axis], stride = from->strides[axis];
    if (key && is_index(key)) {
        Wide index = key->as.number.integer;
        if (index < -extent || index >= extent) return refuse(r, "an index is out of range");
        view->offset += (int64_t)(index < 0 ? index + extent : index) * stride;
        return true;
    }
    SliceRange range = {0, 1, extent};
    if (key && !slice_range(key, extent, &range))
        return refuse(r, "each index must be an integer or a slice");
    if (range.count) view->offset += range.start * stride;
    view->shape[view->ndim] = range.count;
    view->strides[view->ndim++] = range.count > 1 ? stride * range.step : stride;
    return true;
}

static bool read_view(Reader *r, const char *subscript, RunValue *value) {
    const Ast *tree = parse_text(r, arena_printf(r->c->arena, "a%s", subscript));
    if (!tree || tree->kind != AST_SUBSCRIPT || tree->as.pair.first->kind != AST_NAME)
        return refuse(r, "the view cannot be read");
    Object *key = evaluate_literals(r->ev, tree->as.pair.second);
    Objects keys = key->kind == OBJECT_TUPLE ? key->as.items : (Objects){&key, 1, 0};
    const Geometry *whole = &value->file->geometry;
    if (keys.count > whole->ndim) return refuse(r, "there are more indices than dimensions");
    value->geometry = (Geometry){.element = whole->element};
    for (size_t axis = 0; axis < whole->ndim; axis++)
        if (!index_axis(r, whole, axis, axis < keys.count ? keys.items[axis] : NULL,
                        &value->geometry))
            return false;
    return true;
}

const Type *geometry_type(Compiler *c, const Geometry *geometry) {
    Layout layout = geometry_has_layout(geometry, LAYOUT_C)   ? LAYOUT_C
                    : geometry_has_layout(geometry, LAYOUT_F) ? LAYOUT_F
                                                              : LAYOUT_ANY;
    const Type *element = geometry->element;
    return geometry->ndim ? type_array(c, element, geometry->ndim, layout, false) : element;
}

static bool read_array(Reader *r, const char *path_end, RunValue *value) {
    const char *path = arena_string(r->c->arena, r->word, (size_t)(path_end - r->word));
    const char *member = ends_with(path, ".npz") ? take_member(r->c->arena, &path_end) : NULL;
    *value = (RunValue){.file = open_file(r, path, member)};
    if (!value->file) return false;
    const Geometry *geometry = &value->geometry;
    value->geometry = value->file->geometry;
    if (*path_end && !read_view(r, path_end, value)) return false;
    const Type *element = geometry->element;
    value->type = geometry_type(r->c, geometry);
    if (is_number(value->type))
        value->number =
            load_number(element, value->file->data + (size_t)geometry->offset * element->size);
    return true;
}

/* They are saved as rng_states.npy, and any further ones as rng_states2.npy and so on. */
static bool read_states(Reader *r, const Ast *call, RunValue *value) {
    NpyFile *file = ARENA_NEW(r->c->arena, NpyFile);
    const char *problem = seeded_states(r->c, r->ev, call, file);
    if (problem) return refuse(r, problem);
    size_t number = 1;
    VEC_EACH (known, r->arguments->files) number += starts_with((*known)->path, "rng_states");
    file->path =
        number > 1 ? arena_printf(r->c->arena, "rng_states%zu.npy", number) : "rng_states.npy";
    VEC_PUSH(r->c->arena, r->arguments->files, file);
    *value = (RunValue){.type = type_array(r->c, file->geometry.element, 1, LAYOUT_C, false),
                        .file = file,
                        .geometry = file->geometry};
    return true;
}

static bool read_word(Reader *r, RunValue *value);

/* Where the item that starts at `at` ends: at a comma outside brackets, or else at `end`. */
static const char *item_end(const char *at, const char *end) {
    for (int depth = 0; at < end && (depth || *at != ','); at++)
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    return at;
}

/* A tuple that holds files is not Python, so it is split as text. */
static bool read_tuple_of_files(Reader *r, RunValue *value) {
    Types types = {0};
    *value = (RunValue){0};
    const char *end = r->word + strlen(r->word) - 1;
    for (const char *at = r->word + 1; (at += strspn(at, " ")) < end;) {
        const char *next = item_end(at, end), *last = next;
        while (last > at && last[-1] == ' ') last--;
        Reader item = *r;
        item.word = arena_string(r->c->arena, at, (size_t)(last - at));
        item.depth++;
        RunValue part;
        if (!read_word(&item, &part)) return false;
        VEC_PUSH(r->c->arena, value->items, part);
        VEC_PUSH(r->c->arena, types, part.type);
        at = next + (next < end);
    }
    value->type = type_tuple(r->c, types);
    return true;
}

/* Where a path with that extension ends, before any subscript; or NULL. */
static const char *end_of_path(Arena *arena, const char *word, const char *extension) {
    if (ends_with(word, extension)) return word + strlen(word);
    const char *at = strstr(word, arena_printf(arena, "%s[", extension));
    return at ? at + strlen(extension) : NULL;
}

static bool read_word(Reader *r, RunValue *value) {
    const char *word = r->word;
    bool names_files = strstr(word, ".npy") || strstr(word, ".npz");
    if (word[0] == '(' && ends_with(word, ")") && names_files && r->depth < LIMIT_NESTING)
        return read_tuple_of_files(r, value);
    const char *path_end = end_of_path(r->c->arena, word, ".npz");
    if (!path_end) path_end = end_of_path(r->c->arena, word, ".npy");
    if (path_end) return read_array(r, path_end, value);
    const Ast *tree = parse_text(r, word);
    if (!tree) return refuse(r, "it is not a Python literal");
    return (is_seeding_call(tree) ? read_states : read_literal)(r, tree, value);
}

enum { EXACT = 0, SAME_KIND = 1, OTHER_KIND = 1 << 10, MISFIT = 1 << 24 };

static size_t number_misfit(Number number, const Type *type) {
    if (number.type == type) return EXACT;
    if (is_integral(type)) {
        bool holds =
            is_integral(number.type) && number.integer == integer_wrap(type, number.integer);
        return holds ? SAME_KIND : MISFIT;
    }
    return is_complex(number.type) && !is_complex(type) ? MISFIT
           : is_float(number.type) == is_float(type)    ? SAME_KIND
                                                        : OTHER_KIND;
}

static size_t misfit(const RunValue *value, const Type *type) {
    if (type->is_instance && value->type == type) return EXACT;
    if (type->kind == TYPE_OPTIONAL)
        return value->type == type_none ? EXACT : misfit(value, type->element);
    if (type->kind == TYPE_ENUM) return misfit(value, type->element);
    if (is_number(type))
        return is_number(value->type) ? number_misfit(value->number, type) : MISFIT;
    const Geometry *geometry = &value->geometry;
    if (is_array(type) || type->kind == TYPE_POINTER) {
        bool fits =
            value->file &&
            (type->element == type_none || type_same_layout(geometry->element, type->element)) &&
            (!is_array(type) ||
             (geometry->ndim == type->ndim && geometry_has_layout(geometry, type->layout)));
        return !fits ? MISFIT : type->layout == LAYOUT_ANY ? SAME_KIND : EXACT;
    }
    if (!is_tuple(value->type)) return type_same_layout(value->type, type) ? EXACT : MISFIT;
    bool has_members = is_tuple(type) || type->kind == TYPE_VECTOR;
    size_t total = has_members && value->items.count == type->members.count ? EXACT : MISFIT;
    for (size_t i = 0; total < MISFIT && i < type->members.count; i++)
        total += misfit(&value->items.items[i], type->members.items[i]);
    return total;
}

/* A field that is not given is None, which stands for zero or an empty array. */
static RunValue blank_instance(Arena *arena, const Type *type) {
    RunValue value = {.type = type->is_instance ? type : type_none};
    VEC_EACH (field, type->members)
        if (type->is_instance) VEC_PUSH(arena, value.items, blank_instance(arena, *field));
    return value;
}

/* `path` is "FIELD=ARG", or "FIELD.FIELD=ARG" and so on. */
static bool read_field(Reader *r, const char *path, RunValue *instance) {
    Arena *arena = r->c->arena;
    const Type *type = instance->type;
    size_t length = strcspn(path, ".=");
    Symbol name = intern_bytes(r->c, (Bytes){path, length});
    size_t index = type->is_instance ? symbols_find(type->fields, name) : type->fields.count;
    if (index == type->fields.count || !path[length])
        return refuse(r, path[length] ? arena_printf(arena, "there is no field `%s`", name)
                                      : "a field is given as `self.FIELD=ARG`");
    RunValue *field = &instance->items.items[index];
    if (path[length] == '.') return read_field(r, path + length + 1, field);
    Reader rest = *r;
    rest.word = path + length + 1;
    if (!read_word(&rest, field)) return false;
    return misfit(field, type->members.items[index]) < MISFIT ||
           refuse(r, arena_printf(arena, "the field is declared `%s`, and this is `%s`",
                                  type_name(arena, type->members.items[index]),
                                  type_name(arena, field->type)));
}

bool read_arguments(Compiler *c, Evaluator *ev, Strings words, RunArguments *arguments) {
    if (arguments->self)
        VEC_PUSH(c->arena, arguments->values, blank_instance(c->arena, arguments->self));
    VEC_EACH (word, words) {
        Reader reader = {c, ev, arguments, *word, 0};
        if (starts_with(*word, "self.") && strchr(*word, '=')) {
            if (!arguments->self) return refuse(&reader, "only a method has a `self`");
            if (!read_field(&reader, *word + sizeof "self", arguments->values.items)) return false;
            continue;
        }
        RunValue value;
        if (!read_word(&reader, &value)) return false;
        VEC_PUSH(c->arena, arguments->values, value);
    }
    return true;
}

static bool report_misfit(Compiler *c, const char *entry, Symbols names, Signatures choices,
                          RunValues values) {
    Types wanted = choices.items[0].parameters;
    size_t i = 0;
    while (i + 1 < values.count && misfit(&values.items[i], wanted.items[i]) < MISFIT) i++;
    Diag *diag =
        diag_error(&c->diags, (Span){0}, "`%s` takes `%s` for `%s`, and this `%s` does not fit",
                   entry, type_name(c->arena, wanted.items[i]), names.items[i],
                   type_name(c->arena, values.items[i].type));
    if (choices.count > 1) diag_note(diag, (Span){0}, "its other signatures do not fit either");
    if (values.items[i].file)
        diag_help(diag, "arrays are never converted: save it with that dtype, rank and order");
    return false;
}

bool choose_signature(Compiler *c, const char *entry, Symbols names, Signatures choices,
                      RunValues values, Signature *chosen) {
    Signatures all = choices;
    choices = (Signatures){0};
    VEC_EACH (choice, all)
        if (choice->parameters.count == values.count) VEC_PUSH(c->arena, choices, *choice);
    size_t wanted = all.count ? all.items[0].parameters.count : names.count;
    if (!choices.count && values.count != wanted) {
        diag_error(&c->diags, (Span){0}, "`%s` takes %zu argument%s but is given %zu", entry,
                   wanted, plural(wanted), values.count);
        return false;
    }
    *chosen = (Signature){0};
    VEC_EACH (value, values) VEC_PUSH(c->arena, chosen->parameters, value->type);
    size_t best = MISFIT;
    VEC_EACH (choice, choices) {
        size_t total = 0;
        for (size_t i = 0; i < values.count; i++)
            total += misfit(&values.items[i], choice->parameters.items[i]);
        if (total < best) *chosen = *choice;
        if (total < best) best = total;
    }
    return best < MISFIT || !choices.count || report_misfit(c, entry, names, choices, values);
}

typedef VEC(const Geometry *) Views;

static bool same_view(const Geometry *a, const Geometry *b) {
    return a->offset == b->offset && a->ndim == b->ndim &&
           !memcmp(a->shape, b->shape, a->ndim * sizeof *a->shape) &&
           !memcmp(a->strides, b->strides, a->ndim * sizeof *a->strides);
}

static void add_views(Arena *arena, RunValues values, const NpyFile *file, Views *views) {
    VEC_EACH (value, values) {
        bool is_new = value->file == file;
        VEC_EACH (view, *views) is_new &= !same_view(*view, &value->geometry);
        if (is_new) VEC_PUSH(arena, *views, &value->geometry);
        add_views(arena, value->items, file, views);
    }
}

size_t viewed_bytes(Arena *arena, RunValues values, const NpyFile *file) {
    Views views = {0};
    size_t total = 0;
    add_views(arena, values, file, &views);
    VEC_EACH (view, views) {
        size_t bytes = (*view)->element->size;
        for (size_t axis = 0; axis < (*view)->ndim; axis++) bytes *= (size_t)(*view)->shape[axis];
        total += bytes;
    }
    return total < file->size ? total : file->size;
}
