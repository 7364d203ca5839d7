/* typeinfer/builtins/table.h: every builtin of device code (rows: compiler/ir/builtin.h). */
#pragma once

#include "typeinfer/infer.h"

typedef VEC(const Builtin *) Rows;

/* The rows called `name`, in order. */
Rows builtin_rows(Inference *inference, const char *name);

/* Whether `name` is a builtin, or a namespace that holds one. */
bool is_builtin(const char *name);

/* Offers the last part of each name directly inside `owner`, as in "numba.cuda". */
void suggest_builtins(Arena *arena, const char *owner, Suggestion *suggestion);

/* What to do instead of a well-known name that device code lacks; NULL for others. */
const char *advice_for_unsupported(const char *name);

/* The reference of all builtins, as Markdown. */
void print_builtins(Text *out);

/* The same as a JSON list with an object for each row; several may share a name. */
void print_builtins_json(Text *out);

/* Each table ends with a row that has no name. */
extern const Builtin string_rows[], view_rows[], class_rows[], dataclass_rows[],
    introspection_rows[];
extern const Builtin operator_rows[], python_rows[], math_rows[], array_rows[], tuple_rows[],
    sequence_rows[], record_rows[], cmath_rows[], ufunc_rows[], numpy_rows[], prelude_rows[];
extern const Builtin fold_rows[], numpy_scalar_rows[], special_rows[];
extern const Builtin print_rows[], cuda_rows[], atomic_rows[], warp_rows[], cuda_value_rows[],
    fp16_rows[], bf16_rows[], libdevice_rows[], random_rows[];

// clang-format off
#define OP(op) .lowering = {LOWER_OP, NULL, (op)}
#define LIBM(function) .lowering = {LOWER_LIBM, (function), 0}
#define LLVM(intrinsic) .lowering = {LOWER_LLVM, (intrinsic), 0}
#define PRELUDE(function) .lowering = {LOWER_PRELUDE, NULL, 0}, .prelude = (function)
#define DEVICE(function, on_cpu) .lowering = {LOWER_DEVICE, (function), 0}, .prelude = (on_cpu)
#define PTX(text, on_cpu) .lowering = {LOWER_PTX, (text), 0}, .prelude = (on_cpu)
#define SYNC(kind) .lowering = {LOWER_SYNC, NULL, (kind)}, .effects = EFFECT_WAITS | EFFECT_ORDERS
#define TYPER(function) .typer = (function)
#define TYPER_WITH(function, value) .typer = (function), .lowering = {LOWER_TYPER, NULL, (value)}
// clang-format on
