/* The GPU's code in the stub. */
#include <string.h>

#include "codegen/stub/writer.h"
#include "codegen/tables.h"
#include "runtime/stub/device_abi.h"

/* Octal escapes may be short unless a digit follows. */
static char *escape(char *to, unsigned char byte, bool precedes_digit) {
    if (byte >= ' ' && byte < 0x7F && !strchr("\"\\?", byte)) {
        *to++ = (char)byte;
        return to;
    }
    *to++ = '\\';
    for (int shift = 6; shift >= 0; shift -= 3)
        if (precedes_digit || byte >> shift || !shift) *to++ = (char)('0' + (byte >> shift & 7));
    return to;
}

/* As a string, which C compilers read hundreds of times faster than a list of numbers. */
static void write_bytes(Text *out, const char *name, Bytes bytes) {
    enum { LINE = 1000 };
    text_addf(out, "PYK_ALIGNED static const char %s[] = \"\"", name);
    for (size_t at = 0; at < bytes.size;) {
        char line[LINE + sizeof "\\000\""] = "\n\"", *end = line + 2;
        for (; at < bytes.size && end < line + LINE; at++) {
            char next = at + 1 < bytes.size ? bytes.data[at + 1] : 0;
            end = escape(end, (unsigned char)bytes.data[at], next >= '0' && next <= '9');
        }
        *end++ = '"';
        text_add_bytes(out, line, (size_t)(end - line));
    }
    text_add(out, ";\n");
}

typedef struct {
    Text *out;
    Map tables; /* those that have been written, to their names */
} Embedder;

static const char *table_name(Embedder *e, const IrStorage *table) {
    char *name = map_get(&e->tables, table);
    if (name) return name;
    name = arena_printf(e->out->arena, "pyk_table%zu", e->tables.entries.count);
    map_put(e->out->arena, &e->tables, table, name);
    write_bytes(e->out, name, (Bytes){table->data, table->size});
    return name;
}

/* As a list of pyk_part. The last has the NUL that ends PTX. */
static void write_code(Embedder *e, const char *name, Parts parts, bool is_ptx) {
    Text list = {.arena = e->out->arena};
    VEC_EACH (part, parts) {
        const char *own = part->table
                              ? table_name(e, part->table)
                              : arena_printf(list.arena, "%s_%td", name, part - parts.items);
        if (!part->table) write_bytes(e->out, own, part->bytes);
        text_addf(&list, "{%s, %zu, %d}, ", own, part->bytes.size + (part == &VEC_LAST(parts)),
                  part->table && is_ptx);
    }
    text_addf(e->out, "static const pyk_part %s[] = {%s{NULL, 0, 0}};\n", name, text_string(&list));
}

/* The indices of `archs`, best first: the newest, and of two alike the more specific. */
static size_t *by_preference(Arena *arena, Archs archs) {
    size_t *order = ARENA_ARRAY(arena, size_t, archs.count);
    for (size_t i = 0; i < archs.count; i++) {
        size_t at = i;
        for (; at > 0; at--) {
            Arch before = archs.items[order[at - 1]], arch = archs.items[i];
            if (before.sm > arch.sm ||
                (before.sm == arch.sm && (before.suffix == 'a' || !arch.suffix)))
                break;
            order[at] = order[at - 1];
        }
        order[at] = i;
    }
    return order;
}

/* A cubin for each architecture, and then PTX unless that lacks linked code. */
static size_t form_count(Archs archs, Images images) {
    return archs.count + !images.items[0].is_linked;
}

static void write_images(Text *out, Archs archs, Images images) {
    Arena *arena = out->arena;
    const size_t *order = by_preference(arena, archs);
    Embedder e = {.out = out};
    Text code = {.arena = arena};
    VEC_EACH (image, images) {
        for (size_t form = 0; form < form_count(archs, images); form++) {
            bool is_ptx = form == archs.count;
            const char *name =
                arena_printf(arena, "pyk_image%td_%s", image - images.items,
                             is_ptx ? "ptx" : arch_name(arena, archs.items[order[form]]));
            write_code(&e, name,
                       is_ptx ? parts_of_ptx(arena, image)
                              : parts_of_cubin(arena, image, order[form]),
                       is_ptx);
            text_addf(&code, "%s%s", code.size ? ", " : "", name);
        }
    }
    text_addf(out,
              "static const pyk_part *const pyk_code[] = {%s};\nstatic const char pyk_raises[] = {",
              text_string(&code));
    VEC_EACH (image, images) text_addf(out, "%d,", image->raises);
    text_add(out, "};\nstatic const pyk_form pyk_forms[] = {");
    for (size_t form = 0; form < archs.count; form++) {
        Arch arch = archs.items[order[form]];
        text_addf(out, "{%s, %u}, ", arch.suffix == 'a' ? "PYK_EXACT_CUBIN" : "PYK_CUBIN", arch.sm);
    }
    if (form_count(archs, images) > archs.count)
        text_addf(out, "{PYK_PTX, %u}", oldest_arch(archs).sm);
    text_add(out, "};\n");
}

static const char *served_gpus(Arena *arena, Archs archs, Images images) {
    if (form_count(archs, images) > archs.count)
        return arena_printf(arena, "%s and newer", arch_name(arena, oldest_arch(archs)));
    Text names = {.arena = arena};
    VEC_EACH (arch, archs)
        text_addf(&names, "%s%s", names.size ? ", " : "", arch_name(arena, *arch));
    return text_string(&names);
}

unsigned cuda_module_uses(const Program *program, Images images) {
    unsigned uses = 0;
    VEC_EACH (kernel, program->kernels)
        uses |= (kernel->is_cooperative ? PYK_COOPERATION : 0) |
                (kernel->fn->options.shared_carveout ? PYK_CARVEOUTS : 0);
    VEC_EACH (image, images)
        uses |= (image->raises ? PYK_FAULTS : 0) | (image->stand_ins.count ? PYK_TABLES : 0);
    return uses;
}

void write_cuda_module(Text *out, const Program *program, Archs archs, Images images) {
    write_images(out, archs, images);
    size_t *image_of = ARENA_ARRAY(out->arena, size_t, program->kernels.count),
           forms = form_count(archs, images);
    for (size_t image = 0; image < images.count; image++)
        VEC_EACH (kernel, images.items[image].kernels) image_of[*kernel] = image;
    text_add(out, "static const pyk_kernel pyk_kernels[] = {\n");
    VEC_EACH (kernel, program->kernels) {
        text_add(out, "    {");
        add_quoted(out, kernel->entry->name, ", ");
        text_addf(out, "\"%s\", %d, %zu, %zu, %d, %d},\n", kernel->fn->name, kernel->variant,
                  *image_of++, align_up(kernel->shared_bytes, 256), kernel->is_cooperative,
                  (int)kernel->fn->options.shared_carveout - 1);
    }
    end_kernel_table(out, program, "NULL, NULL, 0, 0, 0, 0, 0");
    text_addf(out,
              "static void *pyk_libraries[%1$zu], *pyk_handles[%2$zu];\n"
              "static int pyk_thread_limits[%2$zu], pyk_chosen[%3$zu * PYK_MOST_GPUS], "
              "pyk_shared_forms[%3$zu];\n",
              images.count * forms, program->kernels.count ? program->kernels.count * forms : 1,
              images.count);
    text_addf(out,
              "static const pyk_module pyk_this_module = {pyk_sites, pyk_kernels, pyk_forms, "
              "\"%s\", pyk_code, pyk_raises,\n"
              "    %zu, %zu, %zu, pyk_libraries, pyk_handles, pyk_thread_limits, pyk_chosen, "
              "pyk_shared_forms};\n",
              served_gpus(out->arena, archs, images), program->kernels.count, images.count, forms);
}
