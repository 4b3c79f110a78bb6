/* HTTP and HTTPS, with a thread for each connection. */
#ifndef MAP_SITE_SERVER_H
#define MAP_SITE_SERVER_H

#include "contrib/map-site/admin_token.h"
#include "contrib/map-site/site.h"

struct server {
    struct site *site;
    struct admin_token token;

    /* Set by server_start(). */
    char url[128];
    bool is_exposed; /* beyond loopback, without TLS */
    struct MHD_Daemon *daemon;
    char *certificate, *key;
};

int server_start(struct server *server, struct error *error);

/* Waits for the requests under way. Also after a failed start. */
void server_stop(struct server *server);

#endif
