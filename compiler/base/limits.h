/* compiler/base/limits.h: how large a program may be. docs/limits.md lists these for users. */
#pragma once

enum {
    LIMIT_SOURCE_BYTES = 16 << 20,
    LIMIT_MEMORY_BYTES = 768 << 20, /* of everything between parsing and LLVM, for one file */
    LIMIT_OPERATIONS = 300000,      /* in one kernel or function, once it is expanded */
    LIMIT_LOOPS = 2000,             /* likewise */
    LIMIT_NESTING = 200,            /* brackets, blocks and unary operators inside one another */
    LIMIT_CHAIN = 20000,            /* depth of a syntax tree, as in one long sum or elif chain */
    LIMIT_IMPORT_DEPTH = 100,       /* modules being imported at once */
    LIMIT_CALL_DEPTH = 200,         /* calls inside one another, in module code or device code */
    LIMIT_INSTANCES = 20000,        /* pairs of a function and its argument types */
    LIMIT_TUPLE_LEAVES = 4096,      /* scalars in one tuple, counting nested ones */
    LIMIT_RAISED_VALUES = 8,        /* run-time numbers in one exception */
    LIMIT_DIMENSIONS = 32,          /* of an array */
    LIMIT_TABLE_BYTES = 64 << 20,
    LIMIT_TEXT_BYTES = 64 << 20, /* of a notebook, or a data file that is read as text */
    LIMIT_TOML_BYTES = 1 << 20,
    LIMIT_DOCUMENT_VALUES = 1000000,  /* in one JSON text */
    LIMIT_STATEMENT_STEPS = 30000000, /* of one top-level statement, at compile time */
    LIMIT_MODULE_STEPS = 45000000,    /* of one, and all that were given up before it */
    LIMIT_MODULE_BYTES = 640 << 20,   /* that running them may take */
    LIMIT_INTEGER_BITS = 16384,
    LIMIT_VALUE_NESTING = 1000,    /* containers inside one another, when compared or shown */
    LIMIT_SHARED_BYTES = 48 << 10, /* static shared memory, on every architecture */
    LIMIT_LOCAL_BYTES = 512 << 10, /* local memory of one thread */
    LIMIT_PARAMETER_BYTES = 4096,  /* of a kernel */
};
