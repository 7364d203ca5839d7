/* codegen/cpp/header.h: writes the C++ layer of a module, from its interface. The part that is the
 * same in all is runtime/cpp/. */
#pragma once

#include "codegen/stub/c_interface.h"

/* `c_header` is a path from its own folder, with no quote or line break. */
Bytes write_cpp_header(Arena *arena, const CInterface *interface, const char *c_header);
