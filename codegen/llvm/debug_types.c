/* Our types as a debugger for C sees them. An array is the view that the header has too. */
#include "codegen/llvm/lines.h"

/* DWARF's DW_ATE_ encodings. */
enum { BOOLEAN = 2, COMPLEX = 3, FLOAT = 4, SIGNED = 5, UNSIGNED = 7 };

enum { POINTER_BYTES = 8 };

typedef struct {
    Emitter *e;
    VEC(LLVMMetadataRef) members;
    size_t size;
} Struct;

static size_t size_of(LLVMMetadataRef type) {
    return LLVMDITypeGetSizeInBits(type) / 8;
}

static void add_member_at(Struct *s, const char *name, LLVMMetadataRef type, size_t offset) {
    VEC_PUSH(s->e->arena, s->members,
             LLVMDIBuilderCreateMemberType(s->e->debug, NULL, name, bytes_of(name).size, NULL, 0,
                                           8 * size_of(type), 0, 8 * offset, LLVMDIFlagZero, type));
    s->size = offset + size_of(type);
}

static void add_member(Struct *s, const char *name, LLVMMetadataRef type) {
    add_member_at(s, name, type, s->size);
}

static LLVMMetadataRef finished(const Struct *s, const char *name) {
    return LLVMDIBuilderCreateStructType(s->e->debug, NULL, name, bytes_of(name).size, NULL, 0,
                                         8 * s->size, 0, LLVMDIFlagZero, NULL, s->members.items,
                                         (unsigned)s->members.count, 0, NULL, "", 0);
}

static LLVMMetadataRef array_of(Emitter *e, LLVMMetadataRef element, size_t count) {
    LLVMMetadataRef range = LLVMDIBuilderGetOrCreateSubrange(e->debug, 0, (int64_t)count);
    return LLVMDIBuilderCreateArrayType(e->debug, 8 * size_of(element) * count, 0, element, &range,
                                        1);
}

static LLVMMetadataRef number(Emitter *e, const Type *type) {
    /* By this name gdb tells the two half types apart. */
    const char *name = type == type_bfloat16 ? "__bf16" : type_name(e->arena, type);
    unsigned encoding = is_bool(type)      ? BOOLEAN
                        : is_complex(type) ? COMPLEX
                        : is_float(type)   ? FLOAT
                        : is_signed(type)  ? SIGNED
                                           : UNSIGNED;
    return LLVMDIBuilderCreateBasicType(e->debug, name, bytes_of(name).size, 8 * type->size,
                                        encoding, LLVMDIFlagZero);
}

/* As an array or a record holds it. NULL for what is not storable. */
static LLVMMetadataRef in_memory(Emitter *e, const Type *type) {
    if (type->kind == TYPE_PACKED) return in_memory(e, type->element);
    if (type->kind == TYPE_NESTED) {
        LLVMMetadataRef nested = in_memory(e, type->element);
        for (size_t axis = type->ndim; axis--;)
            nested = array_of(e, nested, (size_t)type->extents[axis]);
        return nested;
    }
    if (type->kind != TYPE_RECORD) return is_storable(type) ? describe_value(e, type) : NULL;
    Struct record = {.e = e};
    for (size_t i = 0; i < type->members.count; i++)
        add_member_at(&record, type->fields.items[i], in_memory(e, type->members.items[i]),
                      type->offsets[i]);
    record.size = type->size;
    return finished(&record, "record");
}

static LLVMMetadataRef pointer_to(Emitter *e, const Type *type) {
    return LLVMDIBuilderCreatePointerType(e->debug, in_memory(e, type), 8 * (uint64_t)POINTER_BYTES,
                                          0, 0, "", 0);
}

static bool is_uniform(const Type *type) {
    bool same = is_tuple(type) && !type->fields.count && type->members.count;
    VEC_EACH (member, type->members) same &= *member == type->members.items[0];
    return same;
}

static LLVMMetadataRef composite(Emitter *e, const Type *type) {
    Struct s = {.e = e};
    if (is_array(type)) {
        add_member(&s, "data", pointer_to(e, type->element));
        add_member(&s, "shape", array_of(e, number(e, type_int64), type->ndim));
        add_member(&s, "stride", array_of(e, number(e, type_int64), type->ndim));
    } else if (type->kind == TYPE_OPTIONAL) {
        add_member(&s, "has_value", number(e, type_boolean));
        add_member(&s, "value", describe_value(e, type->element));
    }
    for (size_t i = 0; i < type->members.count; i++)
        if (type->members.items[i]->leaves.count)
            add_member(&s,
                       i < type->fields.count ? type->fields.items[i]
                                              : arena_printf(e->arena, "f%zu", i),
                       describe_value(e, type->members.items[i]));
    return finished(&s, type_name(e->arena, type));
}

static LLVMMetadataRef described(Emitter *e, const Type *type) {
    if (is_number(type)) return number(e, type);
    if (type->kind == TYPE_ENUM) return describe_value(e, type->element);
    if (type->kind == TYPE_RECORD) return pointer_to(e, type);
    if (type->kind == TYPE_POINTER) return pointer_to(e, type->element);
    return is_uniform(type)
               ? array_of(e, describe_value(e, type->members.items[0]), type->members.count)
               : composite(e, type);
}

LLVMMetadataRef describe_value(Emitter *e, const Type *type) {
    LLVMMetadataRef known = map_get(&e->described, type);
    if (!known) map_put(e->arena, &e->described, type, known = described(e, type));
    return known;
}

LLVMMetadataRef describe_position(Emitter *e) {
    Struct s = {.e = e};
    for (const char *const *axis = (const char *const[]){"x", "y", "z", NULL}; *axis; axis++)
        add_member(&s, *axis, number(e, type_int32));
    return finished(&s, "dim3");
}
