/* The help and the manual page. */
#include <string.h>

#include "cmd/options/table.h"
#include "cmd/warnings.h"

static const char *const usages[] = {
    "FILE.py [-o OUT.cubin] [OPTION...]",
    "--check FILE.py... [OPTION...]",
    "--list [--json] FILE.py... [OPTION...]",
    "run FILE.py NAME [ARGUMENT...] [OPTION...]",
};

/* As in "-o FILE" or "-Wno-NAME". */
static const char *synopsis(Arena *arena, const OptionRow *row) {
    const char *name = option_names(arena, row).items[0];
    if (!row->placeholder) return name;
    bool is_joined = row->traits & ATTACHES && strchr("OfW", name[1]);
    return arena_printf(arena, "%s%s%s", name, is_joined ? "" : " ", row->placeholder);
}

static const char *other_names(const OptionRow *row) {
    return strchr(row->names, ' ');
}

void print_help(Text *out, bool is_complete) {
    enum { COLUMN = 25 };
    text_add(out,
             "Compiles Numba CUDA kernels ahead of time to a cubin, a C stub and a header.\n\n");
    for (size_t i = 0; i < COUNT_OF(usages); i++)
        text_addf(out, "%s pyk2cubin %s\n", i ? "      " : "usage:", usages[i]);
    if (is_complete) text_add(out, "\n@FILE stands for the words in that file.\n");
    for (const OptionRow *row = option_rows; row->help; row++) {
        if (!row->names) text_addf(out, "\n%s:\n", row->help);
        if (!row->names || (row->traits & RARE && !is_complete)) continue;
        const char *start = synopsis(out->arena, row);
        if (is_complete && other_names(row))
            start = arena_printf(out->arena, "%s (or%s)", start, other_names(row));
        if (strlen(start) > COLUMN) text_addf(out, "  %s\n", start);
        text_addf(out, "  %-*s %s\n", COLUMN, strlen(start) > COLUMN ? "" : start, row->help);
    }
}

/* One line of roff text. */
static void add_roff(Text *out, const char *text) {
    text_add(out, "\\&");
    for (; *text; text++) {
        if (*text == '-' || *text == '\'')
            text_add(out, *text == '-' ? "\\-" : "\\(aq");
        else
            text_add_char(out, *text);
    }
    text_add_char(out, '\n');
}

static void add_item(Text *out, const char *term, const char *meaning) {
    text_add(out, ".TP\n.B\n");
    add_roff(out, term);
    add_roff(out, meaning);
}

static const char *const closing_sections[][2] = {
    {"EXIT STATUS", NULL},
    {"0", "success"},
    {"1", "an error in the source, a failed check, or a failed run"},
    {"2", "a malformed command line, or unreadable input"},
    {"3", "a missing tool, or unwritable output"},
    {"4", "a bug in pyk2cubin"},
    {"ENVIRONMENT", NULL},
    {"PYTHONPATH", "searched for imports after -I"},
    {"PYK2CUBIN_CUDA_PATH", "as --cuda-path"},
    {"CUDA_HOME, CUDA_PATH, PATH, CONDA_PREFIX",
     "otherwise searched for ptxas and libdevice, before /usr/local/cuda and /opt/cuda"},
    {"CC", "the C compiler for run"},
    {"NO_COLOR", "turns off the colour that messages have on a terminal"},
    {"EXAMPLES", NULL},
    {"pyk2cubin kernel.py -arch=sm_90", "writes kernel.cubin, kernel.c and kernel.h"},
    {"pyk2cubin kernel.py --sig 'blur(float32[:, :], float32[:, :])'",
     "compiles a kernel that has no signature in the file"},
    {"pyk2cubin --check *.py -arch=sm_80 -arch=sm_90 -Werror=spill",
     "checks many files on a machine with no GPU"},
    {"SEE ALSO", NULL},
    {"share/doc/pyk2cubin", "the full manual, under the prefix of the installation"},
};

void print_manual(Text *out) {
    text_add(out, ".TH PYK2CUBIN 1 \"\" \"pyk2cubin " PYK2CUBIN_VERSION "\"\n.SH NAME\n"
                  "pyk2cubin \\- compile Numba CUDA kernels ahead of time\n.SH SYNOPSIS\n");
    for (size_t i = 0; i < COUNT_OF(usages); i++) {
        text_add(out, i ? ".br\n.B pyk2cubin\n" : ".B pyk2cubin\n");
        add_roff(out, usages[i]);
    }
    text_add(out, ".SH DESCRIPTION\nCompiles the kernels, ufuncs and array functions of a Python "
                  "file to a cubin,\n"
                  "a C stub that embeds and launches them, and a header.\n"
                  "It needs NVIDIA's ptxas and libdevice, but no Python, nvcc or GPU.\n"
                  ".SH OPTIONS\n@FILE stands for the words in that file.\n");
    for (const OptionRow *row = option_rows; row->help; row++) {
        if (!row->names) text_addf(out, ".SS %s\n", row->help);
        if (row->names) add_item(out, synopsis(out->arena, row), row->help);
        if (row->names && other_names(row))
            add_roff(out, arena_printf(out->arena, "(also%s)", other_names(row)));
    }
    text_add(out, ".SH WARNINGS\n");
    for (const WarningKind *kind = warning_kinds; kind->name; kind++)
        add_item(out, kind->name, kind->meaning);
    for (size_t i = 0; i < COUNT_OF(closing_sections); i++) {
        if (closing_sections[i][1])
            add_item(out, closing_sections[i][0], closing_sections[i][1]);
        else
            text_addf(out, ".SH %s\n", closing_sections[i][0]);
    }
}
