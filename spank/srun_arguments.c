/* The three things about a step that Slurm does not tell a plugin, read from srun's own command
 * line. Runs as the user, in srun. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"
#include "spank/plugin.h"

/* Short options that take no value, and so may stand before -D in one word. */
#define SHORT_FLAGS "EHlOQsuvXZ"

/* Whether `word` is the long option `name`, or an abbreviation of at least `least` characters. */
static bool is_long_option(const char *word, const char *name, size_t least)
{
    size_t length = strcspn(word, "=");
    return length >= least && strncmp(word, name, length) == 0;
}

/* What follows --chdir or -D in the same word: "" if the value is the next word. */
static const char *directory_value(const char *word)
{
    if (is_long_option(word, "--chdir", strlen("--ch")))
        return word + strcspn(word, "=") + (strchr(word, '=') != NULL);
    if (word[0] != '-')
        return NULL;
    word += 1 + strspn(word + 1, SHORT_FLAGS);
    return *word == 'D' ? word + 1 : NULL;
}

/* Reads the first `count` words, which are srun's own, and the program after them. */
static void read_words(FILE *file, size_t count, struct srun_arguments *arguments)
{
    char *word = NULL;
    size_t size = 0;
    bool directory_is_next = false, broadcasts = getenv("SLURM_BCAST") != NULL;
    for (size_t i = 0; i < count && getdelim(&word, &size, '\0', file) > 0 && word; i++) {
        const char *directory = directory_is_next ? word : directory_value(word);
        directory_is_next = !directory_is_next && directory && !*directory;
        if (directory && *directory)
            path_format(arguments->directory, "%s", directory);
        arguments->multi_prog |= is_long_option(word, "--multi-prog", strlen("--mu"));
        broadcasts |= is_long_option(word, "--bcast", strlen("--bcast"));
    }
    if (broadcasts && getdelim(&word, &size, '\0', file) > 0 && word)
        snprintf(arguments->program, sizeof arguments->program, "%s", basename(word));
    free(word);
}

void srun_arguments_read(struct srun_arguments *arguments)
{
    *arguments = (struct srun_arguments){0};
    const char *inherited = getenv("SLURM_WORKING_DIR");
    if (!inherited)
        inherited = getenv("SLURM_REMOTE_CWD");
    path_format(arguments->directory, "%s", inherited ? inherited : "");
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        return;
    /* srun has just parsed its options with getopt, which stopped at the program. */
    read_words(file, (size_t)optind, arguments);
    fclose(file);
}
