#include "cli/probe.h"

#include <errno.h>
#include <netdb.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch/stand_in.h"

enum {
    COMMAND_SECONDS = 30,
    CONNECT_SECONDS = 5
};

int probe_command(const char *const *command, char *output, size_t size)
{
    int file = memfd_create("output", MFD_CLOEXEC), status = -1;
    pid_t pid = file < 0 ? -1 : fork();
    if (pid == 0) {
        dup2(file, STDOUT_FILENO);
        dup2(file, STDERR_FILENO);
        alarm(COMMAND_SECONDS);
        execvp(command[0], (char *const *)command);
        stand_in_exec_failed(command[0]);
    }
    if (pid > 0)
        waitpid(pid, &status, 0);
    ssize_t length = pread(file, output, size - 1, 0);
    output[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
    return status;
}

/* 0, or why not. */
static int try_connect(const struct addrinfo *address)
{
    struct timeval limit = {.tv_sec = CONNECT_SECONDS};
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return errno;
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    int cause = connect(fd, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    close(fd);
    return cause == EINPROGRESS ? ETIMEDOUT : cause;
}

int probe_address(const char *url, struct error *error)
{
    bool is_secure = strncmp(url, "https://", strlen("https://")) == 0;
    if (!is_secure && strncmp(url, "http://", strlen("http://")) != 0)
        return error_set(error, EINVAL, "%.200s is not an http or https URL", url);
    char authority[300], *host = authority;
    const char *start = strchr(url, '/') + 2, *port = is_secure ? "443" : "80";
    snprintf(authority, sizeof authority, "%.*s", (int)strcspn(start, "/"), start);
    char *colon = strrchr(authority, ':');
    if (colon && !strchr(colon, ']')) {
        *colon = '\0';
        port = colon + 1;
    }
    host += *host == '[';
    host[strcspn(host, "]")] = '\0';

    struct addrinfo *addresses;
    int cause = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (cause)
        return error_set(error, ENOENT, "cannot find %.200s: %s", url, gai_strerror(cause));
    const struct addrinfo *address = addresses;
    while ((cause = try_connect(address)) && address->ai_next)
        address = address->ai_next;
    freeaddrinfo(addresses);
    return cause ? error_set(error, cause, "cannot reach %.200s: %m", url) : 0;
}
