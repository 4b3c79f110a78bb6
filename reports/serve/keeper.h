/* map-keeper DIRECTORY PROGRAM [ARGUMENT]... runs a program for the Run dialog, and sees to it that
 * none of its processes outlives it or the server. It exits as a shell would.
 *
 * Its standard input is a socket to the server. When the server shuts its side, or dies, the run is
 * stopped. The program gets the socket as descriptor KEEPER_LINE, and /dev/null as its input. */
#ifndef REPORTS_SERVE_KEEPER_H
#define REPORTS_SERVE_KEEPER_H

#define KEEPER_PATH MAP_PKGLIBEXECDIR "/map-keeper"
#define KEEPER_LINE 3

/* Has `map --profile` write its profile's absolute path to that descriptor. */
#define KEEPER_NAME_OPTION "--name-to-viewer"

#endif
