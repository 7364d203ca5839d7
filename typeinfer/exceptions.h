/* typeinfer/exceptions.h: what typing has learnt about exceptions. */
#pragma once

#include "compiler/program.h"
#include "typeinfer/infer.h"

ExceptionClasses raised_classes(const Inference *inference); /* by any code that was typed */
