/* typeinfer/builtins/formats.h: text with run-time values in it, which only `print` and exceptions
 * can use. An f-string, `%` or `str.format` gives a "message": a bundle of strings, values and
 * "formatted" bundles. One of those has a number, a conversion of printf's, and the text that
 * follows it. */
#pragma once

#include "typeinfer/typer.h"

bool is_message(const Type *type);                    /* or a formatted number */
const char *dtype_name(Typer *t, const Type *number); /* as NumPy has it */

/* For the formats that `print` and exceptions make of a message. */
void add_to_format(Text *format, const char *text); /* in which a `%` stays text */
IrNode *as_shown_double(Typer *t, IrNode *real);

extern const Builtin format_rows[];
