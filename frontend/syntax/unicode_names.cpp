/* LLVM has the table of names, but only for C++. */
#include <llvm/Support/Unicode.h>

extern "C" {
#include "frontend/syntax/unicode.h"
}

bool find_named_character(const char *name, uint32_t *c) {
    auto found = llvm::sys::unicode::nameToCodepointStrict(name);
    if (found) *c = *found;
    return found.has_value();
}
