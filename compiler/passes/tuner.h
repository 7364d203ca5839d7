/* compiler/passes/tuner.h: the switches that a pass or a schedule obeys, and its remarks. */
#pragma once

#include "compiler/ir/build.h"

typedef struct {
    Arena *arena;
    Diags *diags; /* for remarks; NULL to keep quiet */
    const Tuning *tuning;
} Tuner;

bool is_forbidden(const Tuner *t, TuningKind kind);
bool is_forced(const Tuner *t, TuningKind kind);

/* A remark for --explain. */
void explain(const Tuner *t, TuningKind kind, Span span, const char *format, ...) PRINTF_LIKE(4);
