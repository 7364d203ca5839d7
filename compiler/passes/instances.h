/* compiler/passes/instances.h: instances whose fields are assigned.
 * Typing keeps each in a local storage, so that methods can change it through its address. Once
 * calls are inlined, its leaves become SSA values again, since no later pass can follow an array's
 * address through memory. */
#pragma once

#include "compiler/ir/ir.h"

/* In bytes. An instance has one slot for each leaf, after a first one. A handle stores to that when
 * it keeps an instance whose fields change, and may do so only once. */
enum { INSTANCE_SLOT = 8 };

typedef enum {
    INSTANCE_LOCAL,
    INSTANCE_ARGUMENT,
    INSTANCE_KERNEL_ARGUMENT,
    INSTANCE_IN_HANDLE, /* each assignment to a field leaves a `changed_marker` */
} InstanceRole;

/* The `data` of such a storage. Unless it is local, the first store to a slot gives its value. */
typedef struct {
    const char *class_name;
    InstanceRole role;
    size_t cache_size; /* the least `maxsize` of the cached methods whose results it keeps, or 0 */
} InstanceStorage;

static inline bool is_instance_storage(const IrStorage *storage) {
    return storage->kind == STORAGE_LOCAL && storage->data;
}

/* The instance's storage that `address` points into, or NULL. */
const IrStorage *instance_storage_at(const IrNode *address, size_t *offset);

/* Changes `root` and the functions that it calls in place. False after reporting an instance that
 * is chosen at run time, a kernel that assigns to its argument, or a new array that would outlive
 * the call in a field. */
bool promote_instances(Compiler *c, IrFunc *root);
