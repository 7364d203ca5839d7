/* frontend/eval/reading.h: what can be told about code without running it. */
#pragma once

#include "frontend/eval/evaluator.h"

/* What a name, or a chain of attributes on one, holds now. NULL if that is unbound, or if finding
 * out would run code. */
Object *peek_value(Evaluator *ev, const Scope *scope, const Ast *node);
Object *peek_attribute(Evaluator *ev, const Object *object, Symbol name);

/* The scope of a call that is not made: the locals of the def or lambda `tree` are unknown, but for
 * the libraries that it imports. */
Scope *unrun_scope(Evaluator *ev, Scope *outer, const Ast *tree);

/* The statements of a def, or the expression of a lambda. */
Asts function_body(const Ast *tree);

/* Whether `test` holds for anything that `node` names, itself or through the functions and classes
 * that it names. */
typedef bool ObjectTest(void *context, const Object *object);
bool code_reaches(Evaluator *ev, Scope *scope, const Ast *node, ObjectTest *test, void *context);

/* The same, for what the code of a function or class names. */
bool object_reaches(Evaluator *ev, const Object *object, ObjectTest *test, void *context);

/* Tests. Their context is unused. */
ObjectTest is_thread_index, is_cuda_jit, is_entry_decorator;
