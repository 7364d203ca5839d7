/* These three headers stand in for Microsoft's C library, so that clang can compile a stub as MSVC
 * would. They have only what C99 has. */
#include <stdarg.h>
#include <stddef.h>

int vsnprintf(char *, size_t, const char *, va_list);
int snprintf(char *, size_t, const char *, ...);
