#include "contrib/map-site/search.h"

#include <limits.h>

enum {
    FOUND_MAX = 50,
    LOOKED_AT_MAX = 50000
};

#define CANDIDATES(source) " FROM " source " serial < :end"
#define EDGE(source) "SELECT serial" CANDIDATES(source) " ORDER BY serial DESC LIMIT 1 OFFSET :most"
/* clang-format off */
#define MATCHES(source)                                                                            \
    "SELECT *, cores * seconds / 3600 AS core_hours" CANDIDATES(source) " AND serial > :edge"      \
    " AND (:job = 0 OR job = :job) AND (:application = '' OR application = :application)"          \
    " AND (:user = '' OR user = :user) AND (:account = '' OR account = :account)"                  \
    " AND (:q = '' OR instr(lower(user || ' ' || account || ' ' || job || '.' || step || ' ' ||"   \
    "  name || ' ' || application || ' ' || replace(advice, '_', ' ')), lower(:q)))"               \
    " ORDER BY serial DESC LIMIT :wanted"
#define WAY(filter, source) {filter, EDGE(source), MATCHES(source)}
/* clang-format on */
#define WAY_BY(column)                                                                             \
    WAY(column, "reports INDEXED BY reports_by_" column " WHERE " column " = :" column " AND")

/* The filter that narrows most comes first, and picks the index. */
static const struct way {
    const char *filter, *edge, *matches;
} ways[] = {WAY_BY("job"), WAY_BY("application"), WAY_BY("user"), WAY_BY("account"),
            WAY(NULL, "reports NOT INDEXED WHERE")};

static bool is_given(json_t *query, const char *name)
{
    return number_in(query, name) || json_string_length(json_object_get(query, name));
}

void search_reports(struct database *database, json_t *query, json_t *result)
{
    const struct way *way = ways;
    int filters = is_given(query, "q");
    for (const struct way *each = ways; each->filter; each++)
        filters += is_given(query, each->filter);
    while (way->filter && !is_given(query, way->filter))
        way++;

    json_t *values = json_copy(query);
    number_put(values, "end", is_given(query, "before") ? number_in(query, "before") : LLONG_MAX);
    number_put(values, "most", LOOKED_AT_MAX);
    number_put(values, "wanted", FOUND_MAX + 1);
    bool all_match = filters == (way->filter != NULL);
    long long edge = all_match ? 0 : database_number(database, way->edge, values);
    number_put(values, "edge", edge);
    json_t *found = database_rows(database, way->matches, values);
    json_decref(values);

    long long next = edge ? edge + 1 : 0;
    if (json_array_remove(found, FOUND_MAX) == 0)
        next = number_in(json_array_get(found, FOUND_MAX - 1), "serial");
    json_object_set_new(result, "reports", found);
    json_object_set_new(result, "next", next ? json_integer(next) : json_null());
}
