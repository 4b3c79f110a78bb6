#include "contrib/map-site/routes.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "contrib/map-site/leases.h"
#include "contrib/map-site/metrics.h"
#include "contrib/map-site/rate.h"
#include "contrib/map-site/signature.h"
#include "contrib/map-site/summaries.h"
#include "contrib/map-site/views.h"

#define TYPE_HTML "text/html; charset=utf-8"
#define TYPE_JSON "application/json"

static site_action greet;

/* A route has a view, which reads, or an action, which needs a signature. */
static const struct route {
    const char *method;
    const char *path; /* an id follows a final slash */
    const struct field *fields;
    site_view *view;
    const char *type;
    bool is_for_admin;
    bool is_download;
    site_action *action;
    enum database_access access;
} routes[] = {
    {"GET", "/", .view = view_status_page, .type = TYPE_HTML},
    {"GET", "/status.json", .view = view_status, .type = TYPE_JSON},
    {"GET", "/metrics", .view = metrics_print, .type = "text/plain; version=0.0.4; charset=utf-8"},
    {"GET", "/style.css", .view = view_style, .type = "text/css; charset=utf-8"},
    {"GET", "/live.js", .view = view_script, .type = "text/javascript; charset=utf-8"},
    {"GET", "/admin", view_fields, view_admin_page, TYPE_HTML, .is_for_admin = true},
    {"GET", SITE_PATH_LEASES, view_fields, view_leases, TYPE_JSON, .is_for_admin = true},
    {"GET", SITE_PATH_REPORTS, view_fields, view_reports, TYPE_JSON, .is_for_admin = true},
    {"GET", "/v1/usage.csv", view_fields, .type = "text/csv; charset=utf-8", .is_for_admin = true,
     .is_download = true},
    {"POST", SITE_PATH_LEASES, lease_fields, .action = lease_take, DATABASE_WRITE_DURABLY},
    /* Every lease is renewed at start-up, so a renewal need not wait for the disk. */
    {"PUT", SITE_PATH_LEASES "/", .action = lease_renew, DATABASE_WRITE},
    {"DELETE", SITE_PATH_LEASES "/", .action = lease_release, DATABASE_WRITE_DURABLY},
    {"POST", SITE_PATH_REPORTS, summary_fields, .action = summary_store, DATABASE_WRITE_DURABLY},
    {"POST", SITE_PATH_CHECK, .action = greet, DATABASE_WRITE},
};

static enum http_status greet(struct site *site, json_t *request, json_t *answer)
{
    json_object_set(answer, "user", json_object_get(request, "user"));
    site_describe(site, site->writer, answer);
    return HTTP_OK;
}

/* The id in `path`, "" if the route has none, or NULL if the path is not the route's. */
static const char *id_in(const struct route *route, const char *path)
{
    size_t length = strlen(route->path);
    if (length > 1 && route->path[length - 1] == '/')
        return strncmp(path, route->path, length) == 0 && field_is_id(path + length) ? path + length
                                                                                     : NULL;
    return strcmp(path, route->path) == 0 ? "" : NULL;
}

static const struct route *find_route(const struct request *request, struct response *response)
{
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    for (const struct route *route = routes; route < routes + sizeof routes / sizeof *routes;
         route++) {
        if (!id_in(route, request->path))
            continue;
        if (strcmp(method, route->method) == 0)
            return route;
        size_t used = strlen(response->allowed);
        snprintf(response->allowed + used, sizeof response->allowed - used, "%s%s",
                 used ? ", " : "", route->method);
    }
    return NULL;
}

static enum http_status limit_rate(const struct site *site, const char *client, json_t *answer)
{
    unsigned rate = site->settings.requests_per_second;
    return rate_admits(client, rate, clock_ms())
               ? HTTP_OK
               : site_refuse(answer, HTTP_TOO_MANY, "more than %u requests a second from %s", rate,
                             client);
}

static enum http_status database_failed(json_t *answer, const struct error *error)
{
    message("%s", error->text);
    json_object_clear(answer);
    return site_refuse(answer, HTTP_UNAVAILABLE, "%s", error->text);
}

static json_t *name_of(uid_t uid)
{
    struct passwd entry, *found = NULL;
    char strings[16384];
    getpwuid_r(uid, &entry, strings, sizeof strings, &found);
    json_t *name = found ? json_string(found->pw_name) : NULL;
    return name ? name : json_sprintf("%u", (unsigned)uid);
}

static enum http_status act(struct site *site, const struct route *route, const char *id,
                            const struct signed_request *request, json_t *answer)
{
    struct error error;
    json_t *given = fields_parse(request->json, request->json_size, &error);
    json_t *values = given ? fields_take(route->fields, given, &error) : NULL;
    json_decref(given);
    if (!values)
        return site_refuse(answer, HTTP_BAD_REQUEST, "%s", error.text);
    number_put(values, "uid", request->uid);
    if (*id)
        json_object_set_new(values, "id", json_string(id));
    else
        json_object_set_new(values, "user", name_of(request->uid));

    database_begin(site->writer, route->access, time(NULL));
    enum http_status status =
        signature_spend(site, request)
            ? route->action(site, values, answer)
            : site_refuse(answer, HTTP_UNAUTHORIZED, "the request has been made before");
    if (database_end(site->writer, &error) < 0)
        status = database_failed(answer, &error);
    json_decref(values);
    return status;
}

/* Many users share a login node's address, so it counts only the requests that name nobody. */
static enum http_status answer_signed(struct site *site, const struct route *route,
                                      const struct request *request, json_t *answer)
{
    struct signed_request opened;
    struct error error;
    char user[32];
    enum http_status status = signature_open(&site->settings, request->method, request->path,
                                             request->body, &opened, &error);
    snprintf(user, sizeof user, "user %u", (unsigned)opened.uid);
    if (limit_rate(site, status == HTTP_OK ? user : request->address, answer) != HTTP_OK)
        status = HTTP_TOO_MANY;
    else if (status != HTTP_OK)
        site_refuse(answer, status, "%s", error.text);
    else
        status = act(site, route, id_in(route, request->path), &opened, answer);
    free(opened.payload);
    return status;
}

static enum http_status show(struct site *site, const struct route *route,
                             const struct request *request, struct response *response,
                             json_t *answer)
{
    if (route->is_for_admin && !request->is_admin) {
        response->asks_for_token = true;
        return site_refuse(answer, HTTP_UNAUTHORIZED,
                           "give the admin's token, as a bearer token or as the password");
    }
    struct error error = {"the query is not UTF-8"};
    json_t *query = request->query ? fields_take(route->fields, request->query, &error) : NULL;
    enum http_status status = HTTP_OK;
    if (!query || view_check(query, &error) < 0 ||
        (route->is_download && !(response->download = csv_start(site, query, &error)))) {
        status = site_refuse(answer, HTTP_BAD_REQUEST, "%s", error.text);
    } else if (route->view) {
        database_begin(site->reader, DATABASE_READ, time(NULL));
        route->view(site, query, response->body);
        if (database_end(site->reader, &error) < 0)
            status = database_failed(answer, &error);
    }
    json_decref(query);
    return status;
}

static enum http_status dispatch(struct site *site, const struct route *route,
                                 const struct request *request, struct response *response,
                                 json_t *answer)
{
    if (request->is_too_large)
        return site_refuse(answer, HTTP_TOO_LARGE, "the body is longer than %d bytes",
                           SITE_BODY_BYTES_MAX);
    if (route && route->action)
        return answer_signed(site, route, request, answer);
    if (!request->is_admin && limit_rate(site, request->address, answer) != HTTP_OK)
        return HTTP_TOO_MANY;
    if (route)
        return show(site, route, request, response, answer);
    return *response->allowed
               ? site_refuse(answer, HTTP_BAD_METHOD, "this path takes %s", response->allowed)
               : site_refuse(answer, HTTP_NOT_FOUND, "there is no such page");
}

void routes_answer(struct site *site, const struct request *request, struct response *response)
{
    const struct route *route = find_route(request, response);
    json_t *answer = json_object();
    response->status = dispatch(site, route, request, response, answer);
    metrics_count_response(response->status);
    response->type = route && response->status == HTTP_OK ? route->type : NULL;
    if (!response->type) {
        response->type = TYPE_JSON;
        rewind(response->body);
        view_print_json(answer, response->body);
    } else {
        json_decref(answer);
    }
}
