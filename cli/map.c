/* map: each action is an option, and one line of the `actions` table. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/check.h"
#include "cli/launch.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "common/report_type.h"
#include "finish/finish.h"
#include "reports/export.h"

enum option {
    OPTION_PROFILE = LAUNCH_OPTION_COUNT,
    OPTION_REPORT,
    OPTION_OUTPUT,
    OPTION_SHOW,
    OPTION_EXPORT,
    OPTION_MERGE,
    OPTION_CHECK,
    OPTION_RANK,
    OPTION_FROM,
    OPTION_TO,
    OPTION_WORKERS,
    OPTION_LIMIT,
    OPTION_BASELINE,
    OPTION_DIFF,
    OPTION_FAIL_OVER,
    OPTION_NO_BROWSER,
    OPTION_PORT,
    OPTION_COUNT
};

#define BIT(option) (1U << (option))
#define LAUNCHING (BIT(LAUNCH_OPTION_COUNT) - 1)
#define SELECTING (BIT(OPTION_RANK) | BIT(OPTION_FROM) | BIT(OPTION_TO) | BIT(OPTION_WORKERS))
#define LISTED_VIEW(name) " " #name
#define LISTED_FORMAT(name, extension, selectable) " " extension

static const struct option_spec options[OPTION_COUNT] = {
    LAUNCH_OPTIONS,
    [OPTION_PROFILE] = {"--profile", NULL, NULL, "run the program, and write its .map file"},
    [OPTION_REPORT] = {"--report", NULL, "TYPES",
                       "also write reports: txt, html, csv, json, summary"},
    [OPTION_OUTPUT] = {"--output", "-o", "PATH", "the .map file's name, or a directory for it"},
    [OPTION_SHOW] = {"--show", NULL, "VIEW", "one of" VIEWS(LISTED_VIEW)},
    [OPTION_EXPORT] = {"--export", NULL, "OUT",
                       "convert, by OUT's extension:" EXPORT_FORMATS(LISTED_FORMAT)},
    [OPTION_MERGE] = {"--merge", NULL, "DIR", "finish a profile whose merge was interrupted"},
    [OPTION_CHECK] = {"--check", NULL, NULL, "test the installation, and say how to mend it"},
    [OPTION_RANK] = {"--rank", NULL, "N", "only this rank"},
    [OPTION_FROM] = {"--from", NULL, "SECONDS", "only from this time in the run"},
    [OPTION_TO] = {"--to", NULL, "SECONDS", "only up to this time"},
    [OPTION_WORKERS] = {"--workers", NULL, NULL, "the other threads, in place of the main thread"},
    [OPTION_LIMIT] = {"--limit", NULL, "N", "show N rows; 0 for all (40 on a terminal, else all)"},
    [OPTION_BASELINE] = {"--baseline", NULL, "OLD.map", NULL},
    [OPTION_DIFF] = {"--diff", NULL, NULL, NULL},
    [OPTION_FAIL_OVER] = {"--fail-over", NULL, "PERCENT", NULL},
    [OPTION_NO_BROWSER] = {"--no-browser", NULL, NULL, NULL},
    [OPTION_PORT] = {"--port", NULL, "N", NULL},
};

static const struct command command = {
    .name = "map",
    .usage = "--profile [OPTION]... srun|mpirun|mpiexec ... PROGRAM [ARGUMENT]...\n"
             "--profile [OPTION]... -np N|--no-mpi PROGRAM [ARGUMENT]...\n"
             "--show=VIEW [OPTION]... FILE.map\n"
             "--export=OUT [OPTION]... FILE.map\n"
             "--merge DIR\n"
             "--check\n",
    .purpose = "Profiles a parallel program, or reads its profile. See also perf-report.\n",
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

static struct selection read_selection(const char **values)
{
    struct selection selection = SELECTION_ALL;
    if (values[OPTION_RANK])
        selection.rank = whole_number(values, OPTION_RANK);
    if (values[OPTION_FROM])
        selection.from = options_seconds(&command, values, OPTION_FROM);
    if (values[OPTION_TO])
        selection.to = options_seconds(&command, values, OPTION_TO);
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
    if (has_extension(output, ".html"))
        usage_error(&command,
                    "this release has no viewer to export: perf-report writes a report as .html");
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

static int run_profile(const char **values, char **operands, struct error *error)
{
    unsigned types = 0;
    if (values[OPTION_REPORT] && report_types_parse(values[OPTION_REPORT], &types, error) != 0)
        usage_error(&command, "%s", error->text);
    launch(&command, values, operands, values[OPTION_OUTPUT], types);
}

static int run_check(const char **values, char **operands, struct error *error)
{
    if (operands[0])
        usage_error(&command, "--check takes no operand, but \"%.200s\" follows", operands[0]);
    return check_installation(values[LAUNCH_SPOOL], error);
}

static const struct action {
    enum option option;
    unsigned allows; /* the other options that go with it */
    int (*run)(const char **values, char **operands, struct error *error);
} actions[] = {
    {OPTION_PROFILE, LAUNCHING | BIT(OPTION_REPORT) | BIT(OPTION_OUTPUT), run_profile},
    {OPTION_SHOW, SELECTING | BIT(OPTION_LIMIT), run_show},
    {OPTION_EXPORT, SELECTING, run_export},
    {OPTION_MERGE, 0, run_merge},
    {OPTION_CHECK, BIT(LAUNCH_SPOOL), run_check},
};

static _Noreturn void refuse_without_action(const char **values, char **operands)
{
    if (values[OPTION_BASELINE] || values[OPTION_DIFF] || values[OPTION_FAIL_OVER])
        usage_error(&command, "this release cannot compare profiles: read each with --show");
    if (operands[0] && has_extension(operands[0], ".map"))
        usage_error(&command,
                    "this release has no viewer: read %.200s with --show=functions, or "
                    "with perf-report",
                    operands[0]);
    if (operands[0] || values[OPTION_NO_BROWSER] || values[OPTION_PORT])
        usage_error(&command, "this release has no viewer: run a program with --profile, then read "
                              "its .map file with --show");
    usage_error(&command, "say what to do, as in: map --profile mpirun -n 4 PROGRAM");
}

static const struct action *choose_action(const char **values, char **operands)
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
    refuse_without_action(values, operands);
}

int main(int argc, char **argv)
{
    (void)argc;
    const char *values[OPTION_COUNT];
    char **operands = options_parse(&command, argv, values);
    struct error error;
    return status_of(choose_action(values, operands)->run(values, operands, &error), &error);
}
