/* A handle's struct, which only the stub sees, its destructor, and the functions that read it. */
#include "codegen/stub/names.h"
#include "codegen/stub/plan.h"

size_t count_addresses(const Handle *handle) {
    size_t count = 0;
    VEC_EACH (leaf, handle->state->leaves) count += *leaf == type_address;
    return count;
}

static const char *view_type(Declarer *d, const Type *type) {
    return c_parameter_type(d->types, &(Interface){.is_written = &(bool){!type->readonly}}, type, 0,
                            "");
}

static void declare_getter(Declarer *d, const Handle *handle, const HandleField *field) {
    Arena *arena = d->out->arena;
    const Type *type = field->type;
    const char *name = arena_printf(arena, "%s_%s", handle->c_name,
                                    c_identifier(arena, spelt_out(arena, field->name)));
    Getter getter = {handle, field, name_if_free(d, name), view_type(d, type), NULL, NULL};
    if (!getter.name) return;
    CParameter self = {arena_printf(arena, "const %s *", handle->c_name), "self"};
    declare_with_result(d, getter.type, name, C_PARAMETERS(self));
    if (is_array(type)) getter.host_name = name_if_free(d, arena_printf(arena, "%s_host", name));
    if (getter.host_name) {
        Type *dense = arena_copy(arena, type, sizeof *type);
        dense->readonly = false;
        dense->layout = type->layout == LAYOUT_ANY ? LAYOUT_C : type->layout;
        getter.host_type = view_type(d, dense);
        declare_c_function(
            d, getter.host_name,
            C_PARAMETERS(self, {arena_printf(arena, "%s *", getter.host_type), "result"}));
    }
    VEC_PUSH(arena, d->interface->getters, getter);
}

static void declare_field_test(Declarer *d, const Handle *handle, const char *name) {
    Arena *arena = d->out->arena;
    declare_with_result(d, "pyk_bool", arena_printf(arena, "%s_%s", handle->c_name, name),
                        C_PARAMETERS({arena_printf(arena, "const %s *", handle->c_name), "self"},
                                     {"const char *", "field"}));
}

void declare_handle(Declarer *d, const Handle *handle) {
    Arena *arena = d->out->arena;
    text_addf(&d->types->definitions, "typedef struct %1$s %1$s;\n", handle->c_name);
    text_add(d->out, "\n/* Frees it, once the stream's work is done. It may be NULL. */\n");
    declare_c_function(d, arena_printf(arena, "%s_destroy", handle->c_name),
                       C_PARAMETERS({"pyk_stream", "stream"},
                                    {arena_printf(arena, "%s *", handle->c_name), "self"}));
    text_add(d->out, "\n/* Its fields. One that is None or not yet set reads as zeros, and `has` "
                     "gives 0 for it.\n"
                     " * A view lasts until a method gives the field another array. */\n");
    declare_field_test(d, handle, "has");
    text_add(d->out, "/* Tells a field that is None from one that is not yet set. */\n");
    declare_field_test(d, handle, "is_none");
    VEC_EACH (field, handle->fields) declare_getter(d, handle, field);
}

static void define_struct(Text *out, const Handle *handle) {
    CTypes types = {out->arena, {.arena = out->arena}, .spells_out_fields = true};
    const char *members = c_writable_members(&types, handle->state,
                                             arena_printf(out->arena, "pyk_%s", handle->c_name));
    text_addf(out,
              "\n%1$sstruct %2$s {%3$s pyk_piece kept[%4$zu + 1]; int " SPOILT "; };\n\n"
              "PYK_PLAIN pyk_status %2$s_destroy(pyk_stream stream, %2$s *self) {\n"
              "    return self ? pyk_destroy(self, self->kept, %4$zu, stream) : 0;\n}\n",
              text_string(&types.definitions), handle->c_name, members, count_addresses(handle));
}

/* A number may be spread over several members of the state, but an array is one. */
static void define_getter(Definer *d, const Getter *getter) {
    Arena *arena = d->out->arena;
    const Type *type = getter->field->type;
    CPaths state = {0}, own = {0};
    add_leaf_paths(arena, getter->handle->state, (CPath){"(*self)", ""}, &state);
    add_leaf_paths(arena, type, (CPath){"value", getter->field->name}, &own);
    PlanWriter w = {d->out, d->program, &(EntryPoint){.name = getter->handle->name}, .indent = 1};
    text_addf(d->out,
              "\nPYK_PLAIN %1$s %2$s(const %3$s *self) {\n    %1$s value;\n"
              "    memset(&value, 0, sizeof value);\n    if (!self || self->" SPOILT
              ") return value;\n",
              getter->type, getter->name, getter->handle->c_name);
    for (size_t i = 0; i < own.count; i++)
        if (own.items[i].code)
            plan_line(&w, "%s = %s;", own.items[i].code,
                      state.items[getter->field->first_leaf + i].code);
    if (getter->field->length)
        plan_line(&w, "%s = %s;", own.items[1].code, state.items[getter->field->length].code);
    text_add(d->out, "    return value;\n}\n");
    if (!getter->host_name) return;
    Checks checks = no_checks(arena);
    add_rule(&w, &checks, type, own.items);
    text_addf(d->out, "\nPYK_PLAIN pyk_status %s(const %s *self, %s *result) {\n",
              getter->host_name, getter->handle->c_name, getter->host_type);
    plan_line(&w, "static const pyk_rule rule[] = {%s};", text_string(&checks.rules));
    plan_line(&w, "%s value = %s(self);", getter->type, getter->name);
    plan_line(&w, "if (!self) return pyk_fail(PYK_E_ARG, \"%%s: self is NULL\", rule->name);");
    plan_line(&w, "if (self->" SPOILT ") return pyk_refuse_spoilt(rule->name);");
    text_add(d->out, "    return pyk_download_field(&pyk_this_module, rule, &value, result);\n}\n");
}

static void begin_field_test(Text *out, const Handle *handle, const char *name) {
    text_addf(out,
              "\nPYK_PLAIN pyk_bool %1$s_%2$s(const %1$s *self, const char *field) {\n"
              "    if (!self || !field || self->" SPOILT ") return 0;\n",
              handle->c_name, name);
}

static void define_presence(Text *out, const Handle *handle) {
    CPaths state = {0};
    add_leaf_paths(out->arena, handle->state, (CPath){"(*self)", ""}, &state);
    begin_field_test(out, handle, "has");
    text_add(out, "    if (!*field) return 1;\n");
    VEC_EACH (field, handle->fields)
        text_addf(out, "    if (!strcmp(field, %s)) return %s%s;\n",
                  quoted_name(out->arena, field->name, NULL), state.items[field->is_set].code,
                  field->has_value == field->is_set
                      ? ""
                      : arena_printf(out->arena, " && %s", state.items[field->has_value].code));
    text_add(out, "    return 0;\n}\n");
    begin_field_test(out, handle, "is_none");
    VEC_EACH (field, handle->fields)
        if (field->has_value != field->is_set)
            text_addf(out, "    if (!strcmp(field, %s)) return %s && !%s;\n",
                      quoted_name(out->arena, field->name, NULL), state.items[field->is_set].code,
                      state.items[field->has_value].code);
    text_add(out, "    return 0;\n}\n");
}

void define_handles(Definer *d, const CInterface *interface) {
    VEC_EACH (handle, d->program->handles) define_struct(d->out, *handle);
    VEC_EACH (handle, d->program->handles) define_presence(d->out, *handle);
    VEC_EACH (getter, interface->getters) define_getter(d, getter);
}
