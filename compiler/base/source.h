/* compiler/base/source.h: source text, and places in it. */
#pragma once

#include "compiler/base/text.h"
#include "compiler/base/vec.h"

typedef enum {
    SOURCE_FILE,
    SOURCE_OPTION,  /* Python text from the command line; `path` names the option */
    SOURCE_PRELUDE, /* ours: never shown to users */
} SourceKind;

typedef struct {
    SourceKind kind;
    const char *path;
    Bytes text; /* UTF-8 with "\n" line ends, and a NUL after the last byte */
    VEC(uint32_t) line_starts;
} Source;

/* Byte offsets; `end` is exclusive. A span with no source stands for "nowhere". */
typedef struct {
    const Source *source;
    uint32_t begin, end;
} Span;

/* Both count from 1, and columns count characters. */
typedef struct {
    uint32_t line, column;
} Position;

/* `text` must outlive the source. */
Source *source_new(Arena *arena, SourceKind kind, const char *path, Bytes text);

/* A copy of an option's value, without leading blanks. */
Source *source_of_option(Arena *arena, const char *option, const char *text);

/* The line that holds `offset`, and the text of a line without its end. */
uint32_t source_line_at(const Source *source, uint32_t offset);
Bytes source_line(const Source *source, uint32_t line);

Position span_position(Span span);
Span span_join(Span first, Span last);
Bytes span_text(Span span);
bool span_equal(Span a, Span b);
bool span_is_users(Span span); /* it has a source, and not the prelude */
