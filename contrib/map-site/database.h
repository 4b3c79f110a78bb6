/* A connection to the database. Statements run between database_begin() and database_end(), which
 * take turns among threads. After a failure the rest do nothing, and the end rolls back and says
 * why, so the steps between need no checks.
 *
 * A statement's :name is that member of `values`, or NULL; :now is the transaction's time. `sql`
 * must be a constant, as statements are kept by its address. */
#ifndef MAP_SITE_DATABASE_H
#define MAP_SITE_DATABASE_H

#include <jansson.h>
#include <stdbool.h>
#include <time.h>

#include "common/error.h"

enum database_access {
    DATABASE_READ,
    DATABASE_WRITE,        /* survives a kill of the process */
    DATABASE_WRITE_DURABLY /* is on the disk when the end returns */
};

struct database;

/* A connection that may write makes the file and its tables if need be, and is the only one. */
struct database *database_open(const char *path, bool may_write, struct error *error);
void database_close(struct database *database);

void database_begin(struct database *database, enum database_access access, time_t now);
int database_end(struct database *database, struct error *error);
time_t database_now(const struct database *database);

/* A new array, of an object for each row; empty after a failure. */
json_t *database_rows(struct database *database, const char *sql, json_t *values);

/* A new object, or NULL if there is no row. */
json_t *database_row(struct database *database, const char *sql, json_t *values);

/* The first column of the first row, or 0. */
long long database_number(struct database *database, const char *sql, json_t *values);

/* Returns how many rows it changed. */
int database_run(struct database *database, const char *sql, json_t *values);

static inline long long number_in(json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static inline void number_put(json_t *object, const char *name, long long number)
{
    json_object_set_new(object, name, json_integer(number));
}

#endif
