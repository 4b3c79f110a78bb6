/* Getting the user to the page. */
#ifndef REPORTS_SERVE_BROWSER_H
#define REPORTS_SERVE_BROWSER_H

#include <stdbool.h>

#include "common/error.h"

/* Whether there is a display, or the user has named a browser. */
bool browser_is_at_hand(void);

/* Starts $BROWSER or xdg-open on a private file that leads to `url`, since anyone can read a
 * process's arguments. The browser is the user's, and stays when the server ends. */
int browser_open(const char *url, struct error *error);

/* Removes that file. */
void browser_forget(void);

/* Prints the ssh line that brings `port` to the user's own computer. */
void browser_explain_tunnel(unsigned port);

#endif
