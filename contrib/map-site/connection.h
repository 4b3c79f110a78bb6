/* libmicrohttpd's callbacks: they gather a request, and send what routes.h answers. */
#ifndef MAP_SITE_CONNECTION_H
#define MAP_SITE_CONNECTION_H

#include <microhttpd.h>

#if MHD_VERSION >= 0x00097002
typedef enum MHD_Result mhd_result;
#else
typedef int mhd_result;
#endif

/* `context` is the struct server. */
mhd_result connection_serve(void *context, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *bytes,
                            size_t *size, void **state);
void connection_end(void *context, struct MHD_Connection *connection, void **state,
                    enum MHD_RequestTerminationCode why);

#endif
