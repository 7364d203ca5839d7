/* codegen/llvm/lines.h: what profilers and debuggers are told: lines, inlined calls and, on the
 * CPU, variables. Each of these does nothing for a kernel without line information. */
#pragma once

#include <llvm-c/DebugInfo.h>

#include "codegen/llvm/emitter.h"

/* One call of a Python function, inlined or not. */
typedef struct Activation {
    LLVMMetadataRef subprogram;
    LLVMMetadataRef inlined_at; /* or NULL */
    Span definition;
    Map slots; /* each variable's name to the Slot of the first type that it had */
} Activation;

/* Where a debugger finds a variable while it has one type. A Python variable may change its type;
 * it is then declared again, in a scope that lasts to the end of the block and hides the old one.
 */
typedef struct Slot {
    const IrVariable *variable;
    const Activation *activation;
    LLVMValueRef memory;
    LLVMMetadataRef scope;
    const struct Slot *outer; /* among the frame's `redeclared` */
} Slot;

/* lines.c */
void begin_line_info(Emitter *e);
void finish_line_info(Emitter *e);

/* Of the function that has just begun. */
void describe_function(Emitter *e, const char *name);
void set_line(Emitter *e, const IrNode *node);

LLVMMetadataRef file_of(Emitter *e, Span span);
unsigned line_of(Span span);
Activation *activation_of(Emitter *e, const IrInlining *inlined_or_null);
LLVMMetadataRef innermost_scope(const Emitter *e, const Activation *activation);

/* variables.c */
void emit_variable(Emitter *e, const IrNode *node);

/* stepped_coroutines.c. After a wait LLVM would compute a cheap value again, and a debugger would
 * step back to its line; not so a pinned one. */
LLVMValueRef pinned_to_line(Emitter *e, LLVMValueRef value);
void present_coroutines(Emitter *e); /* once LLVM has split them */

/* debug_types.c: a value as its leaves lie one after another, without padding. */
LLVMMetadataRef describe_value(Emitter *e, const Type *type);
LLVMMetadataRef describe_position(Emitter *e); /* x, y and z */
