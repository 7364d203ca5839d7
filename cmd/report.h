/* cmd/report.h: shows messages to the user. */
#pragma once

#include "cmd/options.h"

/* Drops the warnings that are silenced, and turns the others into errors under -Werror. */
void apply_warning_options(Diags *diags, const Options *options);

/* Prints the messages to standard error, each once and in colour on a terminal, and forgets them.
 */
void print_diags(Diags *diags);

/* Returns EXIT_OK, or EXIT_TOOLCHAIN after reporting that standard output cannot be written. */
ExitStatus print_output(Diags *diags, Bytes bytes);
