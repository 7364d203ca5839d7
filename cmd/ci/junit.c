/* --junit: a suite for each file, and a case for each entry point, signature and architecture. */
#include <string.h>

#include "cmd/ci/review.h"

typedef struct {
    const Compilation *k;
    const char *path;
    Text cases;
    size_t count, failures, skipped;
    Map blamed; /* the errors that some case shows */
} Suite;

static void add_xml(Text *out, const char *text) {
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t c = utf8_next(&text, end);
        bool is_forbidden =
            (c < ' ' && c != '\n' && c != '\t') || (c >= 0xD800 && c < 0xE000) || (c | 1) == 0xFFFF;
        if (c == '<' || c == '>' || c == '&' || c == '"')
            text_addf(out, "&#%u;", c);
        else
            text_add_utf8(out, is_forbidden ? ' ' : c);
    }
}

static void add_attribute(Text *out, const char *name, const char *value) {
    text_addf(out, " %s=\"", name);
    add_xml(out, value);
    text_add_char(out, '"');
}

static void add_case(Suite *s, const char *name, Diags errors, bool is_skipped) {
    Text *out = &s->cases, rendered = {.arena = out->arena};
    s->count++;
    text_add(out, "    <testcase");
    add_attribute(out, "classname", s->path);
    add_attribute(out, "name", name);
    text_add_char(out, '>');
    VEC_EACH (error, errors.list) {
        diag_render(&rendered, *error, false);
        map_put(out->arena, &s->blamed, (*error)->text, *error);
    }
    if (errors.list.count) {
        s->failures++;
        text_add(out, "<failure");
        add_attribute(out, "message", errors.list.items[0]->text);
        text_add_char(out, '>');
        add_xml(out, text_string(&rendered));
        text_add(out, "</failure>");
    } else if (is_skipped) {
        s->skipped++;
        text_add(out, "<skipped message=\"the file has other errors\"/>");
    }
    text_add(out, "</testcase>\n");
}

static bool is_inside(Span span, Span whole) {
    return span.source == whole.source && span.begin >= whole.begin && span.begin < whole.end;
}

/* Those at the entry point, or in what it calls. */
static Diags errors_of(const Suite *s, const Entry *entry) {
    Diags errors = {0};
    Span whole = entry->jit->function->tree->span;
    VEC_EACH (diag, s->k->c->diags.list) {
        bool is_ours = is_inside((*diag)->span, whole);
        VEC_EACH (note, (*diag)->notes) is_ours |= is_inside(note->span, whole);
        if (is_ours && (*diag)->severity == SEVERITY_ERROR)
            VEC_PUSH(s->cases.arena, errors.list, *diag);
    }
    return errors;
}

static const char *case_name(const Suite *s, const char *signature, size_t arch) {
    const ImageOptions *options = &s->k->options->image;
    return arena_printf(s->cases.arena, "%s %s", signature,
                        options->settings.target == TARGET_CPU
                            ? "cpu"
                            : arch_name(s->cases.arena, options->archs.items[arch]));
}

static size_t count_archs(const Suite *s) {
    return s->k->options->image.settings.target == TARGET_CPU ? 1
                                                              : s->k->options->image.archs.count;
}

/* Nothing was assembled, so nothing has passed. */
static void add_uncompiled(Suite *s, const Entry *entry) {
    EntrySearch search = entry_search(s->k);
    Diags errors = errors_of(s, entry);
    for (size_t i = 0; i == 0 || i < entry->overloads.count; i++) {
        const char *signature =
            entry->overloads.count
                ? signature_text(&search, entry->name, &entry->overloads.items[i].signature)
                : entry->name;
        for (size_t arch = 0; arch < count_archs(s); arch++)
            add_case(s, case_name(s, signature, arch), errors, true);
    }
}

static const char *signature_of(Arena *arena, const EntryPoint *point) {
    Text types = {.arena = arena};
    VEC_EACH (parameter, point->interface.parameters)
        text_addf(&types, "%s%s", types.size ? ", " : "", type_name(arena, parameter->type));
    return arena_printf(arena, "%s(%s)", point->name, text_string(&types));
}

static void add_compiled(Suite *s, const EntryPoint *point, ResourceList resources,
                         Diag *const *gated) {
    for (size_t arch = 0; arch < count_archs(s); arch++) {
        Diags errors = {0};
        for (size_t i = 0; i < resources.count; i++) {
            const Resources *r = &resources.items[i];
            Arch wanted = s->k->options->image.archs.items[arch];
            if (gated[i] && (r->kernel->entry == point || r->kernel->entry->launcher == point) &&
                r->arch.sm == wanted.sm && r->arch.suffix == wanted.suffix)
                VEC_PUSH(s->cases.arena, errors.list, gated[i]);
        }
        add_case(s, case_name(s, signature_of(s->cases.arena, point), arch), errors, false);
    }
}

const char *junit_suite(Arena *arena, const Compilation *k, const char *path,
                        ResourceList resources, Diag *const *gated) {
    Suite s = {.k = k, .path = path, .cases = {.arena = k->c->arena}};
    if (k->stub.header.data)
        VEC_EACH (point, k->program.entries) add_compiled(&s, *point, resources, gated);
    else
        VEC_EACH (entry, k->entries) add_uncompiled(&s, entry);
    Diags others = {0};
    VEC_EACH (diag, k->c->diags.list)
        if ((*diag)->severity == SEVERITY_ERROR && !map_get(&s.blamed, (*diag)->text))
            VEC_PUSH(k->c->arena, others.list, *diag);
    if (others.list.count) add_case(&s, "the file", others, false);
    Text out = {.arena = arena};
    text_add(&out, "  <testsuite");
    add_attribute(&out, "name", path);
    text_addf(&out, " tests=\"%zu\" failures=\"%zu\" skipped=\"%zu\">\n%s  </testsuite>\n", s.count,
              s.failures, s.skipped, text_string(&s.cases));
    return text_string(&out);
}
