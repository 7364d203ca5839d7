/* Python takes NAME.so for an extension, and prefers it to the NAME.py beside it. So a library that
 * shares its module's name becomes one, which runs that file. PYK_MODULE_INIT is its PyInit_NAME.
 */
#pragma once

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    int kind;
    int (*run)(void *module);
} pyk_module_slot;

/* As PyModuleDef, in the stable ABI. */
typedef struct {
    intptr_t references;
    void *type, *init;
    intptr_t index;
    void *copy;
    const char *name, *doc;
    intptr_t size;
    void *methods;
    pyk_module_slot *slots;
    void *traverse, *clear, *free;
} pyk_module_definition;

static void pyk_find_in_python(const char *name, void *function) {
    void *address = dlsym(NULL, name);
    memcpy(function, &address, sizeof address);
}

static int pyk_run_module(void *module) {
    enum { PYK_FILE_INPUT = 257 };
    static const char code[] =
        "__file__ = __file__[:-2] + 'py'\n"
        "exec(compile(__import__('pathlib').Path(__file__).read_bytes(), __file__, 'exec'))";
    void *(*globals_of)(void *), *(*run)(const char *, int, void *, void *, void *);
    pyk_find_in_python("PyModule_GetDict", &globals_of);
    pyk_find_in_python("PyRun_StringFlags", &run);
    return run(code, PYK_FILE_INPUT, globals_of(module), globals_of(module), NULL) ? 0 : -1;
}

void *PYK_MODULE_INIT(void) {
    enum { PYK_EXECUTE = 2 };
    static pyk_module_slot slots[] = {{PYK_EXECUTE, pyk_run_module}, {0, NULL}};
    static pyk_module_definition definition = {1, NULL, NULL,  0,    NULL, "pyk2cubin", NULL,
                                               0, NULL, slots, NULL, NULL, NULL};
    void *(*initialise)(void *);
    pyk_find_in_python("PyModuleDef_Init", &initialise);
    return initialise(&definition);
}
