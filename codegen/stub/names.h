/* codegen/stub/names.h: how Python's names and types are spelt in C. */
#pragma once

#include "compiler/program.h"

/* `text` with every other character as `_`, and one more `_` before a leading digit. */
const char *c_identifier(Arena *arena, const char *text);

/* PREFIX_NAME. A name that the stub itself exports, such as `sync`, gets `_kernel` added. */
const char *entry_c_name(Arena *arena, const char *prefix, const char *name);

/* The general variant's symbol in the cubin: the name itself wherever PTX allows that. */
const char *kernel_symbol(Arena *arena, const char *name);

/* `μ` as `mu` and `Σ` as `Sigma`; any other letter beyond ASCII by its number, as in `u00e9`. */
const char *spelt_out(Arena *arena, const char *name);

/* Each gives an identifier that is no keyword and differs from all `taken`, which it joins. The
 * second is for a parameter or field, and is spelt out. The third is for the names of a parameter's
 * types, and is in lower case. */
const char *c_member_name(Arena *arena, const char *name, Strings *taken);
const char *c_variable_name(Arena *arena, const char *name, Strings *taken);
const char *c_type_stem(Arena *arena, Symbol name, Strings *taken);

/* The C type of a number, as users see it, and of a leaf. */
const char *c_number_type(Arena *arena, const Type *number);
const char *c_leaf_type(Arena *arena, const Type *leaf);

/* The struct of a ufunc's operand of any rank. */
const char *c_nd_type(Arena *arena, const Type *element, bool is_written);

/* PREFIX_ABI, in upper case. */
const char *abi_macro(Arena *arena, const char *prefix);

const char *upper_case(Arena *arena, const char *text);
