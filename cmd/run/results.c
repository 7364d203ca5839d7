#include "cmd/run/results.h"

#include <string.h>

#include "frontend/eval/number.h"

static Bytes npy_header(Arena *arena, const Geometry *geometry) {
    static const char start[] = "\x93NUMPY\1\0..";
    const Type *element = geometry->element;
    Text text = {.arena = arena};
    text_add_bytes(&text, start, sizeof start - 1);
    text_addf(&text, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (",
              is_bool(element)       ? 'b'
              : is_signed(element)   ? 'i'
              : is_unsigned(element) ? 'u'
              : is_complex(element)  ? 'c'
                                     : 'f',
              element->size);
    for (size_t axis = 0; axis < geometry->ndim; axis++)
        text_addf(&text, "%lld, ", (long long)geometry->shape[axis]);
    text_add(&text, "), }");
    text_add_spaces(&text, 63 - text.size % 64);
    text_add_char(&text, '\n');
    size_t length = text.size - (sizeof start - 1);
    text.data[sizeof start - 3] = (char)(length & 0xFF);
    text.data[sizeof start - 2] = (char)(length >> 8);
    return text_bytes(&text);
}

NpyFile *new_result_file(Compiler *c, const Type *element, size_t ndim, const int64_t *shape,
                         size_t index, size_t count) {
    static const size_t LARGEST_RESULT = (size_t)1 << 36;
    NpyFile *file = ARENA_NEW(c->arena, NpyFile);
    *file = (NpyFile){count == 1 ? "result.npy" : arena_printf(c->arena, "result%zu.npy", index),
                      .size = element->size, .geometry = {element, ndim}, .is_written = true};
    bool is_too_large = false;
    for (size_t axis = ndim; axis--;) {
        file->geometry.shape[axis] = shape[axis];
        file->geometry.strides[axis] = (int64_t)(file->size / element->size);
        is_too_large |= __builtin_mul_overflow(file->size, shape[axis], &file->size) ||
                        file->size > LARGEST_RESULT;
    }
    if (is_too_large || !is_number(element) || element == type_bfloat16) {
        diag_help(
            diag_error(&c->diags, (Span){0}, "`run` cannot hold %s: %s", file->path,
                       is_too_large ? "it is too large" : "it saves only NumPy's number types"),
            "call the generated function from C");
        return NULL;
    }
    Bytes header = npy_header(c->arena, &file->geometry);
    char *contents = arena_alloc(c->arena, header.size + file->size);
    memcpy(contents, header.data, header.size);
    file->contents = (Bytes){contents, header.size + file->size};
    file->data = contents + header.size;
    return file;
}

NpyFile *new_field_file(Compiler *c, const char *name, Number value) {
    if (value.type == type_bfloat16) value = number_convert(value, type_float32, true).value;
    NpyFile *file = new_result_file(c, value.type, 0, NULL, 0, 1);
    file->path = arena_printf(c->arena, "%s.npy", name);
    store_number(value, file->data);
    return file;
}
