/* Checks what a client sent against a table of the members that may be there. */
#ifndef MAP_SITE_FIELDS_H
#define MAP_SITE_FIELDS_H

#include <jansson.h>
#include <stdbool.h>

#include "common/error.h"

enum field_kind {
    FIELD_ID,    /* letters, digits, - and _; NULL if absent */
    FIELD_TEXT,  /* is made clean; "" if absent */
    FIELD_WHOLE, /* from 0 to `most`, also as a string of digits; 0 if absent */
    FIELD_REAL,  /* from 0 to `most`; NULL if absent */
    FIELD_FLAG   /* false if absent */
};

/* A table ends with a field that has no name. */
struct field {
    const char *name;
    enum field_kind kind;
    bool is_required;
    double most;
};

#define FIELD_WHOLE_MAX 9e15 /* a double holds every whole number up to here */

/* What names a job, in a lease and in a summary. */
/* clang-format off */
#define FIELDS_OF_JOB                                                                              \
    {"id", FIELD_ID, true, 0},                                                                     \
    {"job", FIELD_WHOLE, false, 4294967295.0},                                                     \
    {"step", FIELD_TEXT, false, 0},                                                                \
    {"name", FIELD_TEXT, false, 0},                                                                \
    {"account", FIELD_TEXT, false, 0},                                                             \
    {"application", FIELD_TEXT, false, 0}
/* clang-format on */

/* A new object with just the table's members. Others are passed over, for newer clients' sake. */
json_t *fields_take(const struct field *fields, json_t *given, struct error *error);

bool field_is_id(const char *text);

/* A new object. Refuses deep nesting before it parses. */
json_t *fields_parse(const char *json, size_t size, struct error *error);

#endif
