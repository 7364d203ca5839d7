/* cmd/warnings.h: the kinds of warning, and what the -W options do to them. */
#pragma once

#include "cmd/options.h"

typedef struct {
    const char *name, *meaning;
    bool is_off_by_default;
} WarningKind;

/* Ends with one that has no name. */
extern const WarningKind warning_kinds[];

/* False after reporting a name that is none of those. As in gcc, -Wno- takes any name, so that one
 * command line serves several releases. */
bool check_warning_option(Diags *diags, WarningOption option);

/* Drops the warnings that are off, and turns those that should fail into errors. */
void apply_warning_options(Diags *diags, const Options *options);
