#include "codegen/stub/c_types.h"

#include "codegen/stub/names.h"

/* A field that is plain ASCII has the first claim to its name. */
static Strings member_names(Arena *arena, const Type *type, bool spells_out) {
    Strings names = {0}, taken = {0};
    for (size_t i = 0; i < type->members.count; i++)
        VEC_PUSH(arena, names,
                 c_member_name(arena,
                               type->fields.count ? type->fields.items[i]
                                                  : arena_printf(arena, "f%zu", i),
                               &taken));
    for (size_t i = 0; spells_out && i < type->fields.count; i++)
        if (!string_equal(spelt_out(arena, type->fields.items[i]), type->fields.items[i]))
            names.items[i] = c_variable_name(arena, type->fields.items[i], &taken);
    return names;
}

static const char *element_type(CTypes *types, const Type *type, const char *stem);

static const char *member_declaration(CTypes *types, const Type *type, const char *name,
                                      const char *stem) {
    Text text = {.arena = types->arena};
    text_addf(&text, "%s %s",
              element_type(types, type->kind == TYPE_NESTED ? type->element : type, stem), name);
    for (size_t axis = 0; type->kind == TYPE_NESTED && axis < type->ndim; axis++)
        text_addf(&text, "[%lld]", (long long)type->extents[axis]);
    return text_string(&text);
}

/* The field that starts first at or after `offset`, or the number of fields if none does. So a
 * field that overlaps an earlier one, or is empty, is left out of the struct. */
static size_t next_field(const Type *record, size_t offset) {
    size_t count = record->members.count, next = count;
    for (size_t i = 0; i < count; i++)
        if (record->offsets[i] >= offset && record->members.items[i]->size &&
            (next == count || record->offsets[i] < record->offsets[next]))
            next = i;
    return next;
}

/* The largest packing under which C leaves every field where the dtype has it. */
static size_t packing_of(const Type *record) {
    size_t packing = record->alignment;
    for (size_t i = 0; i < record->members.count; i++)
        while (record->offsets[i] % record->members.items[i]->alignment &&
               record->offsets[i] % packing)
            packing /= 2;
    return packing;
}

/* Padding is explicit and every offset is checked, so the struct matches the dtype or does not
 * compile. */
static void define_record(CTypes *types, const Type *type, const char *name) {
    Arena *arena = types->arena;
    Strings names = member_names(arena, type, types->spells_out_fields),
            stems = member_names(arena, type, false);
    Text body = {.arena = arena}, checks = {.arena = arena};
    for (size_t end = 0; end < type->size;) {
        size_t i = next_field(type, end), offset = i < names.count ? type->offsets[i] : type->size;
        if (offset > end) text_addf(&body, "    uint8_t pyk_padding%zu[%zu];\n", end, offset - end);
        if (i == names.count) break;
        const char *stem = arena_printf(arena, "%s_%s", name, stems.items[i]);
        text_addf(&body, "    %s;\n",
                  member_declaration(types, type->members.items[i], names.items[i], stem));
        text_addf(&checks, " &&\n    offsetof(%s, %s) == %zu", name, names.items[i], offset);
        end = offset + type->members.items[i]->size;
    }
    text_addf(&types->definitions,
              "#pragma pack(push, %zu)\ntypedef struct %s {\n%s} %s;\n#pragma pack(pop)\n",
              packing_of(type), name, text_string(&body), name);
    text_addf(&types->definitions,
              "typedef char %s_is_laid_out_as_its_dtype[sizeof(%s) == %zu%s ? 1 : -1];\n", name,
              name, type->size, text_string(&checks));
}

static const char *short_name(const Type *element) {
    return is_number(element) ? type_short_name(element) : element->name;
}

static const char *guard_for(Arena *arena, const char *name) {
    return arena_printf(arena, "PYK1%s", upper_case(arena, name + sizeof "pyk" - 1));
}

static const char *element_type(CTypes *types, const Type *type, const char *stem) {
    Arena *arena = types->arena;
    if (is_number(type)) return c_number_type(arena, type);
    if (type == type_none) return "void";
    const char *earlier = map_get(&types->defined, type);
    const char *name = type->kind == TYPE_VECTOR ? arena_printf(arena, "pyk_%s", type->name)
                                                 : arena_printf(arena, "%s_record", stem);
    if (earlier && type->kind == TYPE_RECORD)
        text_addf(&types->definitions, "typedef %s %s;\n", earlier, name);
    if (earlier) return name;
    map_put(arena, &types->defined, type, name);
    if (type->kind == TYPE_RECORD) {
        define_record(types, type, name);
        return name;
    }
    text_addf(&types->definitions,
              "#ifndef %s\n#define %s\ntypedef struct { %s %.*s; } %s;\n#endif\n",
              guard_for(arena, name), guard_for(arena, name),
              c_number_type(arena, type->members.items[0]), (int)(3 * type->members.count - 2),
              "x, y, z, w", name);
    return name;
}

static const char *array_members(Arena *arena, const Type *type) {
    bool strided = type->layout == LAYOUT_ANY;
    if (type->ndim <= 1)
        return type->ndim == 0 ? "" : strided ? " int64_t size, stride;" : " int64_t size;";
    return arena_printf(
        arena, strided ? " int64_t shape[%1$zu], stride[%1$zu];" : " int64_t shape[%1$zu];",
        type->ndim);
}

static const char *noted_view(CTypes *types, CView view) {
    VEC_EACH (known, types->views)
        if (string_equal(known->name, view.name)) return view.name;
    VEC_PUSH(types->arena, types->views, view);
    return view.name;
}

static const char *array_type(CTypes *types, const Type *type, bool is_written, const char *stem) {
    Arena *arena = types->arena;
    const char *element = element_type(types, type->element, stem),
               *members = array_members(arena, type);
    if (type->element->kind == TYPE_RECORD) {
        text_addf(&types->definitions, "typedef struct { %s%s *data;%s } %s_array;\n",
                  is_written ? "" : "const ", element, members, stem);
        return noted_view(types, (CView){arena_printf(arena, "%s_array", stem), type, false});
    }
    const char *name = arena_printf(arena, "pyk_%s_%zu%c", short_name(type->element), type->ndim,
                                    "scf"[type->layout]);
    if (!map_get(&types->defined, type))
        text_addf(&types->definitions,
                  "#ifndef %1$s\n#define %1$s\ntypedef struct { %2$s *data;%3$s } %4$s;\ntypedef "
                  "struct { const %2$s *data;%3$s } %4$s_ro;\n#endif\n",
                  guard_for(arena, name), element, members, name);
    map_put(arena, &types->defined, type, name);
    noted_view(types, (CView){name, type, true});
    return is_written ? name : arena_printf(arena, "%s_ro", name);
}

static const char *struct_body(CTypes *types, const Interface *interface, const Type *type,
                               size_t leaf, const char *stem) {
    Arena *arena = types->arena;
    Strings names = member_names(arena, type, types->spells_out_fields),
            stems = member_names(arena, type, false);
    Text body = {.arena = arena};
    for (size_t i = 0; i < names.count; leaf += type->members.items[i++]->leaves.count) {
        if (!type->members.items[i]->leaves.count) continue;
        const char *inner_stem = arena_printf(arena, "%s_%s", stem, stems.items[i]);
        text_addf(&body, " %s %s;",
                  c_parameter_type(types, interface, type->members.items[i], leaf, inner_stem),
                  names.items[i]);
    }
    return text_string(&body);
}

static const char *tuple_type(CTypes *types, const Interface *interface, const Type *type,
                              size_t leaf, const char *stem) {
    const char *body = struct_body(types, interface, type, leaf, stem);
    text_addf(&types->definitions, "typedef struct {%s } %s_tuple;\n", body, stem);
    return arena_printf(types->arena, "%s_tuple", stem);
}

const char *c_writable_members(CTypes *types, const Type *tuple, const char *stem) {
    Interface writable = {.is_written = ARENA_ARRAY(types->arena, bool, tuple->leaves.count)};
    for (size_t leaf = 0; leaf < tuple->leaves.count; leaf++) writable.is_written[leaf] = true;
    return struct_body(types, &writable, tuple, 0, stem);
}

/* One struct serves every function, so none of its arrays is read-only. */
static const char *class_type(CTypes *types, const Type *type) {
    Arena *arena = types->arena;
    const char *name = map_get(&types->defined, type);
    if (name) return name;
    name = c_member_name(arena, entry_c_name(arena, types->prefix, type->name), &types->classes);
    map_put(arena, &types->defined, type, name);
    const char *body = c_writable_members(types, type, name);
    text_addf(&types->definitions, "typedef struct %s {%s } %s;\n", name, body, name);
    return name;
}

const char *c_parameter_type(CTypes *types, const Interface *interface, const Type *type,
                             size_t leaf, const char *stem) {
    Arena *arena = types->arena;
    switch (type->kind) {
    case TYPE_ARRAY: return array_type(types, type, interface->is_written[leaf], stem);
    case TYPE_POINTER:
    case TYPE_RECORD:
        return arena_printf(
            arena, "%s%s *", interface->is_written[leaf] ? "" : "const ",
            element_type(types, type->kind == TYPE_RECORD ? type : type->element, stem));
    case TYPE_TUPLE:
        return type->is_instance ? class_type(types, type)
                                 : tuple_type(types, interface, type, leaf, stem);
    case TYPE_ENUM: return c_number_type(arena, type->element);
    case TYPE_OPTIONAL: {
        const char *value = c_parameter_type(types, interface, type->element, leaf + 1, stem);
        text_addf(&types->definitions,
                  "typedef struct { pyk_bool has_value; %s value; } %s_optional;\n", value, stem);
        return arena_printf(arena, "%s_optional", stem);
    }
    default: return element_type(types, type, stem);
    }
}

static CPath extended(Arena *arena, CPath root, const char *suffix) {
    return (CPath){arena_printf(arena, "%s.%s", root.code, suffix),
                   arena_printf(arena, "%s.%s", root.shown, suffix)};
}

static void add_array_paths(Arena *arena, const Type *type, CPath root, CPaths *paths) {
    VEC_PUSH(arena, *paths, (CPath){extended(arena, root, "data").code, root.shown});
    for (size_t i = 0; i < 2 * type->ndim; i++) {
        bool is_stride = i >= type->ndim;
        const char *member =
            type->ndim == 1
                ? is_stride ? "stride" : "size"
                : arena_printf(arena, "%s[%zu]", is_stride ? "stride" : "shape", i % type->ndim);
        VEC_PUSH(arena, *paths,
                 is_stride && type->layout != LAYOUT_ANY ? (CPath){0}
                                                         : extended(arena, root, member));
    }
}

void add_leaf_paths(Arena *arena, const Type *type, CPath root, CPaths *paths) {
    if (is_array(type)) {
        add_array_paths(arena, type, root, paths);
    } else if (is_complex(type)) {
        VEC_PUSH(arena, *paths, extended(arena, root, "re"));
        VEC_PUSH(arena, *paths, extended(arena, root, "im"));
    } else if (type->kind == TYPE_OPTIONAL) {
        VEC_PUSH(arena, *paths, extended(arena, root, "has_value"));
        add_leaf_paths(arena, type->element, extended(arena, root, "value"), paths);
    } else if (is_tuple(type) || type->kind == TYPE_VECTOR) {
        Strings names = member_names(arena, type, true);
        for (size_t i = 0; i < names.count; i++)
            add_leaf_paths(arena, type->members.items[i], extended(arena, root, names.items[i]),
                           paths);
    } else if (type->leaves.count) {
        VEC_PUSH(arena, *paths, is_half(type) ? extended(arena, root, "bits") : root);
    }
}
