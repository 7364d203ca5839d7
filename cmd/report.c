#include "cmd/report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_silenced(const Diag *diag, const Options *options) {
    if (diag->severity == SEVERITY_ERROR) return false;
    VEC_EACH (name, options->silenced_warnings)
        if (diag->name && string_equal(*name, diag->name)) return true;
    return options->no_warnings;
}

void apply_warning_options(Diags *diags, const Options *options) {
    size_t kept = 0;
    VEC_EACH (diag, diags->list) {
        if (is_silenced(*diag, options)) continue;
        if ((*diag)->severity == SEVERITY_WARNING && options->warnings_are_errors)
            (*diag)->severity = SEVERITY_ERROR;
        diags->list.items[kept++] = *diag;
    }
    diags->list.count = kept;
}

static bool wants_colour(void) {
    const char *terminal = getenv("TERM"), *refusal = getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && terminal && !string_equal(terminal, "dumb") &&
           !(refusal && *refusal);
}

void print_diags(Diags *diags) {
    Text text = {.arena = diags->arena};
    diags_drop_repeats(diags);
    VEC_EACH (diag, diags->list) diag_render(&text, *diag, wants_colour());
    fputs(text_string(&text), stderr);
    diags->list.count = 0;
}

ExitStatus print_output(Diags *diags, Bytes bytes) {
    if (fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size && fflush(stdout) == 0)
        return EXIT_OK;
    diag_error(diags, (Span){0}, "cannot write to standard output: %s", strerror(errno));
    return EXIT_TOOLCHAIN;
}
