/* codegen/stub/names.h: how Python's names and types are spelt in C. */
#pragma once

#include "compiler/program.h"

/* `text` with every other character as `_`, and one more `_` before a leading digit. */
const char *c_identifier(Arena *arena, const char *text);

/* PREFIX_NAME. A name that the stub itself exports, such as `sync`, gets `_kernel` added. */
const char *entry_c_name(Arena *arena, const char *prefix, const char *name);

/* The general variant's symbol in the cubin: the name itself wherever PTX allows that. */
const char *kernel_symbol(Arena *arena, const char *name);

/* A name for a parameter or field that is no keyword and differs from all `taken`, which it joins.
 */
const char *c_member_name(Arena *arena, const char *name, Strings *taken);

/* The same in lower case, since a program may well have a macro called N. */
const char *c_parameter_name(Arena *arena, Symbol name, Strings *taken);

/* The C type of a number, as users see it, and of a leaf. */
const char *c_number_type(Arena *arena, const Type *number);
const char *c_leaf_type(Arena *arena, const Type *leaf);

/* PREFIX_ABI, in upper case. */
const char *abi_macro(Arena *arena, const char *prefix);

const char *upper_case(Arena *arena, const char *text);
