/* The values that --constant puts in the header. A real number or a string is a macro, so that it
 * can size an array or stand in a `case`; anything else is a constant object. */
#include <math.h>
#include <string.h>

#include "codegen/stub/names.h"
#include "codegen/stub/writer.h"

typedef struct {
    Text *out;
    const char *next; /* of the bytes */
    bool needs_math;
} Printer;

static void print_float(Printer *p, const Type *type, uint64_t bits) {
    double value = float_from_bits(type, bits);
    p->needs_math |= !isfinite(value);
    if (is_half(type)) {
        text_addf(p->out, "{%#x}", (unsigned)bits);
    } else if (isfinite(value)) {
        text_add_float(p->out, value);
        text_add(p->out, type->size == 4 ? "f" : "");
    } else {
        text_addf(p->out, "%s%s%s", value < 0 ? "-" : "", type->size == 4 ? "" : "(double)",
                  isnan(value) ? "NAN" : "INFINITY");
    }
}

static void print_integer(Text *out, Wide value) {
    if (value == INT64_MIN)
        text_add(out, "INT64_MIN");
    else if (value > INT32_MIN && value <= INT32_MAX)
        text_addf(out, "%d", (int)value);
    else
        text_addf(out, "%s%sINT64_C(%llu)", value < 0 ? "-" : "", value > INT64_MAX ? "U" : "",
                  (unsigned long long)(value < 0 ? -value : value));
}

static void print_number(Printer *p, const Type *type) {
    if (is_complex(type)) {
        for (int part = 0; part < 2; part++) {
            text_add(p->out, part ? ", " : "{");
            print_number(p, type->element);
        }
        text_add_char(p->out, '}');
        return;
    }
    uint64_t bits = 0;
    memcpy(&bits, p->next, type->size);
    p->next += type->size;
    if (is_float(type))
        print_float(p, type, bits);
    else
        print_integer(p->out, integer_wrap(type, bits));
}

static void print_items(Printer *p, const Constant *constant, size_t axis) {
    enum { IN_A_LINE = 8 };
    if (axis == constant->ndim) {
        print_number(p, constant->element);
        return;
    }
    for (int64_t i = 0; i < constant->shape[axis]; i++) {
        text_add(p->out, !i                                                ? "{"
                         : axis + 1 < constant->ndim || i % IN_A_LINE == 0 ? ",\n    "
                                                                           : ", ");
        print_items(p, constant, axis + 1);
    }
    text_add_char(p->out, '}');
}

static void print_constant(Printer *p, const Constant *constant) {
    p->next = constant->bytes.data;
    if (!constant->element) {
        text_addf(p->out, "#define %s ", constant->c_name);
        text_add_c_string(p->out, constant->bytes);
    } else if (!constant->ndim && is_real(constant->element) && !is_half(constant->element)) {
        text_addf(p->out, "#define %s (", constant->c_name);
        print_number(p, constant->element);
        text_add_char(p->out, ')');
    } else {
        text_addf(p->out, "static const %s %s", c_number_type(p->out->arena, constant->element),
                  constant->c_name);
        for (size_t axis = 0; axis < constant->ndim; axis++)
            text_addf(p->out, "[%lld]", (long long)constant->shape[axis]);
        text_add(p->out, " = ");
        print_items(p, constant, 0);
        text_add_char(p->out, ';');
    }
    text_add_char(p->out, '\n');
}

void write_constants(Text *out, const Program *program) {
    Printer p = {&(Text){.arena = out->arena}, NULL, false};
    VEC_EACH (constant, program->constants) print_constant(&p, constant);
    if (program->constants.count)
        text_addf(out, "%s%s\n", p.needs_math ? "#include <math.h>\n" : "", text_string(p.out));
}
