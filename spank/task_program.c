/* Which file a task is about to execute. Runs as the user, in the task's own process. */
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/files.h"
#include "spank/plugin.h"

#define BLANKS " \t\r"

/* The place of `rank` in a list such as "0-3,7" or "*", or -1. */
static long place_in_list(const char *list, unsigned long rank)
{
    if (*list == '*')
        return (long)rank;
    for (unsigned long before = 0;; list++) {
        char *end;
        unsigned long low = strtoul(list, &end, 10);
        if (end == list)
            return -1;
        unsigned long high = *end == '-' ? strtoul(end + 1, &end, 10) : low;
        if (rank >= low && rank <= high)
            return (long)(before + rank - low);
        before += high - low + 1;
        if (*(list = end) != ',')
            return -1;
    }
}

/* Copies one word, without its quotes, with %t as the rank and %o as its place in the list. */
static void expand_word(char program[PATH_MAX], const char *word, uint32_t rank, long place)
{
    char done[PATH_MAX];
    bool quoted = false;
    for (; *word && *word != '\n' && (quoted || !strchr(BLANKS, *word)); word++) {
        path_format(done, "%s", program);
        if (*word == '\'')
            quoted = !quoted;
        else if (!quoted && *word == '%' && (word[1] == 't' || word[1] == 'o'))
            path_format(program, "%s%ld", done, *++word == 't' ? (long)rank : place);
        else
            path_format(program, "%s%c", done, *word == '\\' && word[1] ? *++word : *word);
    }
}

/* With --multi-prog, the second argument holds lines of "RANKS PROGRAM ARGUMENTS". */
static void find_in_table(char program[PATH_MAX], const char *line, uint32_t rank)
{
    for (; *(line += strspn(line, BLANKS "\n")); line += strcspn(line, "\n")) {
        long place = place_in_list(line, rank);
        if (place >= 0) {
            line += strcspn(line, BLANKS "\n");
            expand_word(program, line + strspn(line, BLANKS), rank, place);
            return;
        }
    }
}

/* With --bcast to a directory, Slurm adds the name of the node's copy after the last hook. */
static void find_broadcast_copy(spank_t spank, char program[PATH_MAX], const char *directory)
{
    uint32_t job = 0, step = 0;
    spank_get_item(spank, S_JOB_ID, &job);
    spank_get_item(spank, S_JOB_STEPID, &step);
    glob_t copies;
    path_format(program, "%sslurm_bcast_%" PRIu32 ".%" PRIu32 "_*", directory, job, step);
    if (glob(program, 0, NULL, &copies) == 0) {
        path_format(program, "%s", copies.gl_pathv[0]);
        globfree(&copies);
    }
}

const char *task_program(spank_t spank, bool multi_prog, char program[PATH_MAX])
{
    int argc = 0;
    char **argv = NULL;
    uint32_t rank = 0;
    spank_get_item(spank, S_JOB_ARGV, &argc, &argv);
    spank_get_item(spank, S_TASK_GLOBAL_ID, &rank);
    program[0] = '\0';
    if (multi_prog && argc > 1 && argv[1])
        find_in_table(program, argv[1], rank);
    else if (argc > 0 && argv[0] && path_has_suffix(argv[0], "/"))
        find_broadcast_copy(spank, program, argv[0]);
    else if (argc > 0 && argv[0])
        path_format(program, "%s", argv[0]);
    return program;
}
