/* typeinfer/classes/classes.h: instances of jitclasses and dataclasses.
 * An instance whose fields are assigned only while it is made is a *value*: a tuple of its fields.
 * Once any other assignment is met, its class counts as mutable and the entry point is typed again,
 * with each such instance as a *reference* to a local storage (compiler/passes/instances.h). A
 * reference's type is a bundle whose `element` is the value's. Both kinds are `is_instance`. */
#pragma once

#include "compiler/passes/instances.h"
#include "typeinfer/instance.h"

/* references.c */
bool is_reference(const Type *type);
bool holds_reference(const Type *type); /* or a plain instance, at any depth */
/* Notes that interpreted code gives this number to a field of the instance type `value`. True if
 * the field cannot hold it as it is, which starts typing afresh. */
bool note_assigned_number(Inference *inference, const Type *value, size_t index, const Type *given);

/* Likewise, the field then keeps only the marks that the value has too. */
void note_assigned_array(Inference *inference, const Type *value, size_t index, const Type *given);

bool is_mutable_class(const Inference *inference, const void *class);

/* `type` with a reference for each mutable instance, at any depth. */
const Type *held_type(Inference *inference, const Type *type);

/* From a value to its held type and back. */
Operand hold(Typer *t, Operand value, InstanceRole role);
Operand release(Typer *t, Operand held);

Operand new_reference(Typer *t, Operand value, InstanceRole role);
Operand fields_of_instance(Typer *t, Operand instance); /* as a value, one level deep */
void store_member(Typer *t, Operand reference, size_t index, Operand value);

/* The instance of an entry point, whose `key.parameters` are values. Its function takes those, and
 * for INSTANCE_ARGUMENT returns after its result the instances among them, as they are by then. */
Instance *instantiate_entry(Inference *inference, InstanceKey key, InstanceRole role);

/* The first has every function typed again. The second also forgets what has been assigned, which
 * does not count for another entry point. */
void forget_instances(Inference *inference);
void ask_for_another_attempt(Inference *inference); /* at typing the entry point */
void forget_classes(Inference *inference);

/* finalisers.c: whether the class has a `__del__` that does more than free memory and clear fields.
 */
bool finaliser_may_show(Typer *t, const Object *class);

/* members.c */
/* True after reporting that the class defines that special method, which we would not call. */
bool has_hook(Typer *t, const Object *class, const char *name);

Operand instance_attribute(Typer *t, Operand self, Symbol name);
Operand set_instance_attribute(Typer *t, Operand self, Symbol name, Operand value);

/* `jit`; or for a method of a jitclass that has no decorator, the one that the class stands for.
 * `first` is the type of the function's first argument. */
const Jit *decorator_in_effect(Inference *inference, const Function *function, const Jit *jit,
                               const Type *first);

/* `type`, with each dataclass field that is annotated as a Python number marked as one. */
const Type *with_python_fields(Inference *inference, const Type *type);

/* `class(...)`, for a class that declares fields. */
Operand make_instance(Typer *t, const Object *class, const Call *call);

/* `function(self, ...)` */
Operand call_method(Typer *t, Operand function, Operand self, const Call *call);

/* An operator or builtin that an instance among the arguments defines, as by `__add__`. Declines
 * those that mean the same for every object. */
Operand call_special_method(Typer *t, const Call *call);

/* A class's own attribute, as an instance of it sees that. */
Operand bound_member(Typer *t, Operand self, Object *found, Symbol name);

/* plain.c: classes that declare no fields, in host code. An instance is always a reference. */

typedef struct {
    Symbol name;
    const Type *type;
    IrNodes constants;     /* for each leaf, the value that every assignment gives it, or NULL */
    bool changes;          /* it is assigned outside `__init__` */
    bool varies;           /* that, or in two places */
    bool is_read_by_cache; /* if it comes to vary, typing starts afresh */
    size_t cache_size;     /* the `maxsize` of the cached method whose result it is, or 0 */
    Span assigned;         /* last */
} PlainField;
typedef VEC(PlainField) PlainFields;

bool is_plain_instance(const Type *type);
bool makes_plain_instance(Typer *t, const Object *class);

/* A dataclass needs a field that it does not declare, so the next attempt makes it a plain class.
 */
void outgrow_declared_fields(Typer *t, const Object *class);

const Type *plain_instance_type(Compiler *c, const Object *class);
PlainFields plain_fields(const Inference *inference, const Object *class); /* as known so far */
PlainField *plain_field_named(const Inference *inference, const Object *class, Symbol name);
bool is_constructing(const Typer *t); /* it is typing an `__init__` */

Operand new_plain_instance(Typer *t, const Object *class, InstanceRole role); /* uninitialised */
Operand blank_plain_instance(Typer *t, const Object *class); /* with no field set */
Operand make_plain_instance(Typer *t, const Object *class, const Call *call);

/* A field is a bool that says whether it is set, and then its value. */
Operand load_plain_field(Typer *t, Operand self, size_t index, IrNode **is_set);
void store_plain_field(Typer *t, Operand self, size_t index, Operand value, IrNode *is_set);

bool has_class_value(Typer *t, Operand self, Symbol name); /* which shows while it is unset */
Operand plain_attribute(Typer *t, Operand self, Symbol name);
Operand has_plain_attribute(Typer *t, Operand self, Symbol name);
Operand assign_plain_field(Typer *t, Operand self, Symbol name, Operand value, IrNode *is_set);
Operand set_plain_attribute(Typer *t, Operand self, Symbol name, Operand value);

/* Sets the field to what `make` gives, unless it is set already. False after reporting. */
typedef Operand FieldMaker(Typer *t, Operand self, const void *context);
bool compute_field_once(Typer *t, Operand self, Symbol name, FieldMaker *make, const void *context);

BuiltinTyper delete_attribute, make_super;
Operand super_attribute(Typer *t, Operand proxy, Symbol name);

/* handles.c: from a handle's state to an instance, and back to the state's leaves. */
/* At the start of code whose exceptions Python would follow with a cleanup, which we do not run. */
void note_cleanup(Typer *t);

Operand open_handle(Typer *t, Operand state);
void close_handle(Typer *t, Operand self, IrNodes *leaves);
