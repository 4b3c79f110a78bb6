/* The names of functions and source files in DWARF. The caller frees each string. */
#ifndef MERGE_SYMBOLS_DEBUG_NAMES_H
#define MERGE_SYMBOLS_DEBUG_NAMES_H

#include <elfutils/libdw.h>

enum {
    MAX_SCOPE_DEPTH = 64
};

enum language {
    LANGUAGE_OTHER,
    LANGUAGE_CXX,
    LANGUAGE_FORTRAN
};

enum language debug_language(Dwarf_Die *unit);

/* Readable, and with its namespaces, classes or module. Never NULL. */
char *debug_function_name(Dwarf_Die *function, enum language language);

/* A path from the unit's line table, made absolute if the unit says where it was compiled. NULL
 * for NULL. */
char *debug_source_path(Dwarf_Die *unit, const char *path);

/* The path that DW_AT_decl_file or DW_AT_call_file stands for, or NULL. */
char *debug_file_attribute(Dwarf_Die *die, unsigned name);

#endif
