/* map: each action is an option, and one line of the `actions` table. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "cli/terminal.h"
#include "finish/finish.h"
#include "reports/export.h"

enum option {
    OPTION_SHOW,
    OPTION_EXPORT,
    OPTION_MERGE,
    OPTION_RANK,
    OPTION_FROM,
    OPTION_TO,
    OPTION_WORKERS,
    OPTION_LIMIT,
    OPTION_COUNT
};

#define BIT(option) (1U << (option))
#define SELECTING (BIT(OPTION_RANK) | BIT(OPTION_FROM) | BIT(OPTION_TO) | BIT(OPTION_WORKERS))
#define LISTED_VIEW(name) " " #name
#define LISTED_FORMAT(name, extension, selectable) " " extension

static const struct option_spec options[OPTION_COUNT] = {
    [OPTION_SHOW] = {"--show", NULL, "VIEW", "print one of:" VIEWS(LISTED_VIEW)},
    [OPTION_EXPORT] = {"--export", NULL, "OUT",
                       "convert, by OUT's extension:" EXPORT_FORMATS(LISTED_FORMAT)},
    [OPTION_MERGE] = {"--merge", NULL, "DIR", "finish a profile whose merge was interrupted"},
    [OPTION_RANK] = {"--rank", NULL, "N", "only this rank"},
    [OPTION_FROM] = {"--from", NULL, "SECONDS", "only from this time in the run"},
    [OPTION_TO] = {"--to", NULL, "SECONDS", "only up to this time"},
    [OPTION_WORKERS] = {"--workers", NULL, NULL, "the other threads, in place of the main thread"},
    [OPTION_LIMIT] = {"--limit", NULL, "N", "show N rows; 0 for all (40 on a terminal, else all)"},
};

static const struct command command = {
    .name = "map",
    .usage = "--show=VIEW [OPTION]... FILE.map\n"
             "--export=OUT [OPTION]... FILE.map\n"
             "--merge DIR\n",
    .purpose = "Reads the profile of a parallel program. For a one-page report, use perf-report.\n",
    .options = options,
    .option_count = OPTION_COUNT,
};

static uint32_t whole_number(const char **values, enum option option)
{
    char *end;
    unsigned long long number = strtoull(values[option], &end, 10);
    if (!isdigit((unsigned char)*values[option]) || *end || number >= UINT32_MAX)
        usage_error(&command, "%s takes a whole number from 0, not \"%.80s\"", options[option].name,
                    values[option]);
    return (uint32_t)number;
}

static double seconds(const char **values, enum option option)
{
    char *end;
    double number = strtod(values[option], &end);
    if (end == values[option] || (*end && strcmp(end, "s") != 0) || !isfinite(number) || number < 0)
        usage_error(&command, "%s takes seconds, such as 2.5, not \"%.80s\"", options[option].name,
                    values[option]);
    return number;
}

static struct selection read_selection(const char **values)
{
    struct selection selection = SELECTION_ALL;
    if (values[OPTION_RANK])
        selection.rank = whole_number(values, OPTION_RANK);
    if (values[OPTION_FROM])
        selection.from = seconds(values, OPTION_FROM);
    if (values[OPTION_TO])
        selection.to = seconds(values, OPTION_TO);
    if (selection.to <= selection.from)
        usage_error(&command, "--to must be later than --from, which is %g", selection.from);
    if (values[OPTION_WORKERS] && !selection_is_all(&selection))
        usage_error(&command, "--workers cannot be limited to a rank or a time range");
    selection.workers = values[OPTION_WORKERS] != NULL;
    return selection;
}

static int run_show(const char **values, char **operands, struct error *error)
{
    enum view view = options_choose(&command, "view", values[OPTION_SHOW], view_names, VIEW_COUNT);
    struct show_options show = terminal_show_options();
    show.selection = read_selection(values);
    if (view == VIEW_ranks && show.selection.workers)
        usage_error(&command, "--show=ranks covers the main thread only: leave out --workers");
    if (values[OPTION_LIMIT])
        show.limit = whole_number(values, OPTION_LIMIT);

    struct profile *profile = profile_open(options_one_profile(&command, operands), error);
    if (!profile)
        return -1;
    int result = show_print(profile, view, &show, stdout, error);
    profile_close(profile);
    return result;
}

static int run_export(const char **values, char **operands, struct error *error)
{
    const char *output = values[OPTION_EXPORT];
    struct selection selection = read_selection(values);
    const struct export_format *format = export_format_for(output, &selection, error);
    if (!format)
        usage_error(&command, "%s", error->text);
    const char *input = options_one_profile(&command, operands);
    options_protect(&command, input, output);

    struct profile *profile = profile_open(input, error);
    if (!profile)
        return -1;
    int result = export_write(format, profile, &selection, output, error);
    profile_close(profile);
    return result;
}

static int run_merge(const char **values, char **operands, struct error *error)
{
    if (operands[0])
        usage_error(&command, "--merge takes one directory, but \"%.200s\" follows", operands[0]);
    return finish_directory(values[OPTION_MERGE], error);
}

static const struct action {
    enum option option;
    unsigned allows; /* the other options that go with it */
    int (*run)(const char **values, char **operands, struct error *error);
} actions[] = {
    {OPTION_SHOW, SELECTING | BIT(OPTION_LIMIT), run_show},
    {OPTION_EXPORT, SELECTING, run_export},
    {OPTION_MERGE, 0, run_merge},
};

static const struct action *choose_action(const char **values)
{
    for (const struct action *action = actions; action < actions + sizeof actions / sizeof *actions;
         action++) {
        if (!values[action->option])
            continue;
        for (enum option other = 0; other < OPTION_COUNT; other++)
            if (values[other] && other != action->option && !(action->allows & BIT(other)))
                usage_error(&command, "%s does not go with %s", options[other].name,
                            options[action->option].name);
        return action;
    }
    usage_error(&command, "say what to do, as in: map --show=functions FILE.map");
}

int main(int argc, char **argv)
{
    (void)argc;
    const char *values[OPTION_COUNT];
    char **operands = options_parse(&command, argv, values);
    struct error error;
    return status_of(choose_action(values)->run(values, operands, &error), &error);
}
