/* typeinfer/builtins/records.h: the fields of records, arrays of records, namedtuples and vectors.
 * A record is a reference to memory, so its fields can be assigned; the other two are values. */
#pragma once

#include "typeinfer/typer.h"

Symbols fields_of(const Type *type);
bool has_field(const Type *type, Symbol name);
const char *list_fields(Typer *t, const Type *type); /* as a line of help */

Operand load_field(Typer *t, Operand whole, Symbol name);
Operand store_field(Typer *t, Operand whole, Symbol name, Operand value);

/* Copies a record with the same layout, or a tuple with a value for each field. */
Operand store_record(Typer *t, const Type *record, IrNode *address, Operand value);

/* The type of such a record at an address that may be less aligned than usual. */
const Type *record_aligned_to(Typer *t, const Type *record, size_t alignment);
