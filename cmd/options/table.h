/* cmd/options/table.h: the one table of options. The parser, the help, the manual page and the
 * shells' completions all read it. */
#pragma once

#include "cmd/options.h"

typedef struct OptionRow OptionRow;

typedef struct {
    Diags *diags;
    Options *options;
    const OptionRow *row;
    const char *name; /* as it was spelt */
} Reader;

/* `value` is NULL for a flag. False after reporting. */
typedef bool OptionSetter(Reader *r, const char *value);

enum {
    ATTACHES = 1, /* the value may follow the first name with nothing between, as in -O2 */
    RARE = 2,     /* left out of the short help */
};

struct OptionRow {
    const char *names;       /* with spaces between them, the usual one first; NULL for a heading */
    const char *placeholder; /* of its value; NULL for a flag */
    OptionSetter *set;
    size_t field; /* the offset in Options, or a value, for a setter that several rows share */
    const char *help;
    unsigned traits;
};

/* Ends with a row that has no help. */
extern const OptionRow option_rows[];

Strings option_names(Arena *arena, const OptionRow *row);

/* Reports a wrong value, and returns false. */
bool refuse_value(Reader *r, const char *value, const char *expected);
