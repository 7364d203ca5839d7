#include "compiler/base/fatal.h"

#include <stdio.h>
#include <unistd.h>

static _Thread_local Span current_place;

void fatal_set_place(Span span) {
    if (span_is_users(span)) current_place = span;
}

void internal_error(const char *format, ...) {
    if (current_place.source) {
        Position at = span_position(current_place);
        fprintf(stderr, "%s:%u:%u: ", current_place.source->path, at.line, at.column);
    } else {
        fputs("pyk2cubin: ", stderr);
    }
    fputs("internal error: ", stderr);
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputs("\nnote: this is a bug in pyk2cubin; please report it with the source file\n", stderr);
    _exit(EXIT_INTERNAL); /* other threads may be inside LLVM, so no exit handlers run */
}

void fatal_forget_place(void) {
    current_place = (Span){0};
}
