#ifndef MAP_SITE_ADMIN_TOKEN_H
#define MAP_SITE_ADMIN_TOKEN_H

#include <stdbool.h>

#include "common/error.h"

enum {
    ADMIN_TOKEN_DIGITS = 64
};

struct admin_token {
    char text[ADMIN_TOKEN_DIGITS + 1];
};

/* Makes the file if there is none. Refuses one that others can reach. */
int admin_token_load(struct admin_token *token, const char *path, struct error *error);

/* Takes as long wherever the two differ. `offered` may be NULL. */
bool admin_token_matches(const struct admin_token *token, const char *offered);

#endif
