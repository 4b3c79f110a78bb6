/* From a symbol to the name that the programmer wrote. */
#ifndef MERGE_SYMBOLS_NAMES_H
#define MERGE_SYMBOLS_NAMES_H

#include <stdbool.h>

/* Demangles C++ and Fortran (`module::procedure`), and drops a symbol version and the suffixes of
 * the compiler's clones. Underscores that C could have written too go only if `is_fortran`. The
 * caller frees the result. */
char *name_readable(const char *symbol, bool is_fortran);

/* Whether DWARF can better a result of name_readable(): Fortran's main program has a name there,
 * and so has a C++ symbol of over 1,024 bytes, which the demangler refuses. */
bool name_is_placeholder(const char *name);

#endif
