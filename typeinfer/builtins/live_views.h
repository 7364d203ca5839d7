/* typeinfer/builtins/live_views.h: lists and dicts are values, but Python's iterators and
 * `table.items()` see their changes. A *live view* takes each item from its source as that is then.
 * The source is a box, or the value of the LateVariable that is the view's `object`. */
#pragma once

#include "typeinfer/typer.h"

/* Its members: the items as they were at first, the source, and "keys", "values", "items" or None.
 */
enum { VIEW_FIRST, VIEW_SOURCE, VIEW_PART };

static inline bool is_live_view(const Type *type) {
    return is_bundle(type, "view");
}

/* If the source is no container, what its method of that name gives, or the source itself. */
Operand live_view(Typer *t, Operand source, Operand part, const LateVariable *variable_or_null);

Operand current_items(Typer *t, Operand view);
Operand item_of_view(Typer *t, Operand view, IrNode *n);

/* Raises if a view that `iterable` holds no longer has the length that its loop counted on. */
void require_same_lengths(Typer *t, Operand iterable);

extern const Builtin live_view_rows[];
