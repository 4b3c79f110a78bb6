/* Packs and merges spools with none of the choosing and publishing that a real run does.
 *
 *   merge_spools [--without-sources] OUT.map SPOOL... */
#include <stdlib.h>
#include <string.h>

#include "common/files.h"
#include "merge/merge.h"

int main(int argc, char **argv)
{
    struct merge_options options = {
        .without_sources = argc > 1 && strcmp(argv[1], "--without-sources") == 0,
    };
    int first = 1 + options.without_sources;
    if (argc < first + 2) {
        message("usage: merge_spools [--without-sources] OUT.map SPOOL...");
        return 2;
    }

    char pack[PATH_MAX];
    const char *packs[] = {path_format(pack, "%s" PACK_SUFFIX, argv[first])};
    struct error error;
    struct merge_result result;
    if (pack_write((const char *const *)argv + first + 1, argc - first - 1, pack, &error) < 0 ||
        merge_packs(packs, 1, &options, argv[first], &result, &error) < 0) {
        message("%s", error.text);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
