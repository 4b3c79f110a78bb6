/* The timeline as JSON, under the keys that scripts written for Linaro MAP's export read. */
#include <stddef.h>

#include "reports/exporter.h"
#include "reports/json.h"
#include "reports/text.h"
#include "reports/value.h"

#define NO_ACTIVITY ACTIVITY_COUNT

/* The profile does not tell a call inside an OpenMP region from one outside, or a wait for a lock
 * from a sleep. Those kinds are zero, so that a script's sum of the kinds is still right. */
static const struct {
    const char *name;
    enum activity activity;
} kinds[] = {
    {"normal_compute", ACTIVITY_COMPUTE},
    {"openmp", ACTIVITY_OPENMP},
    {"openmp_overhead_in_region", ACTIVITY_OPENMP_WAIT},
    {"point_to_point_mpi", ACTIVITY_MPI_P2P},
    {"collective_mpi", ACTIVITY_MPI_COLLECTIVE},
    {"io_reads", ACTIVITY_IO_READ},
    {"io_writes", ACTIVITY_IO_WRITE},
    {"accelerator", ACTIVITY_ACCELERATOR},
    {"sleep", ACTIVITY_SLEEP},
    {"point_to_point_mpi_openmp", NO_ACTIVITY},
    {"collective_mpi_openmp", NO_ACTIVITY},
    {"io_reads_openmp", NO_ACTIVITY},
    {"io_writes_openmp", NO_ACTIVITY},
    {"synchronisation", NO_ACTIVITY},
};

struct exporter {
    const struct profile *profile;
    struct document document;
};

static json_t *put(struct exporter *exporter, const char *path, json_t *value)
{
    return document_put(&exporter->document, exporter->document.root, path, value);
}

static json_t *text(const char *raw)
{
    char clean[TEXT_BYTES_MAX];
    text_clean_into(clean, raw);
    return json_string(clean);
}

/* To a thousandth, which keeps the file small. */
static json_t *real(double number)
{
    double rounded = round(number * 1000) / 1000;
    return json_real(isfinite(rounded) ? rounded : 0);
}

static void spread_add(struct profile_spread *spread, size_t count, double number)
{
    double step = number - spread->mean;
    spread->min = count == 1 ? number : fmin(spread->min, number);
    spread->max = fmax(spread->max, number);
    spread->sum += number;
    spread->mean += step / (double)count;
    spread->variance += (step * (number - spread->mean) - spread->variance) / (double)count;
}

static void put_total(struct exporter *exporter, json_t *totals, const char *name,
                      const struct profile_spread *spread)
{
    document_put(&exporter->document, totals, name,
                 json_pack("{s:o, s:o, s:o, s:o, s:o}", "min", real(spread->min), "max",
                           real(spread->max), "mean", real(spread->mean), "var",
                           real(spread->variance), "sum", real(spread->sum)));
}

static void put_totals(struct exporter *exporter)
{
    const struct profile *profile = exporter->profile;
    struct profile_spread metrics[METRIC_COUNT] = {0};
    struct profile_spread peak = {0};
    struct profile_spread threads = {0};
    for (size_t i = 0; i < profile->rank_count; i++) {
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            spread_add(&metrics[metric], i + 1, profile->ranks[i].metric[metric]);
        spread_add(&peak, i + 1, (double)profile->ranks[i].peak_rss_bytes);
        spread_add(&threads, i + 1, profile->ranks[i].threads);
    }

    json_t *totals = put(exporter, "info.metrics", json_object());
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (!profile->metric[metric].absent)
            put_total(exporter, totals, metric_table[metric].name, &metrics[metric]);
    put_total(exporter, totals, "rss_max", &peak);
    document_put(&exporter->document, totals, "num_omp_threads_per_process",
                 json_pack("{s:I, s:I, s:o}", "min", (json_int_t)threads.min, "max",
                           (json_int_t)threads.max, "mean", real(threads.mean)));
}

static void put_info(struct exporter *exporter)
{
    const struct profile_run *run = &exporter->profile->run;
    put(exporter, "info.command_line", text(run->command));
    put(exporter, "info.start_time", text(run->start_time));
    put(exporter, "info.runtime",
        json_integer((json_int_t)value_number(UNIT_COUNT, run->seconds * 1000).number));
    put(exporter, "info.number_of_processes", json_integer(run->processes));
    put(exporter, "info.number_of_nodes", json_integer(run->nodes));
    put(exporter, "info.complete", json_boolean(run->complete));
    put(exporter, "info.ranks_missing", text(run->ranks_missing));
    json_t *notes = put(exporter, "info.notes", json_array());
    for (size_t i = 0; i < exporter->profile->note_count; i++)
        document_append(&exporter->document, notes, text(exporter->profile->notes[i]));
    put_totals(exporter);
}

static double activity_seconds(const struct profile *profile, enum activity activity, size_t slot)
{
    const struct profile_spread *slots =
        activity == NO_ACTIVITY ? NULL : profile->activity[activity].slots;
    return slots ? slots[slot].sum : 0;
}

static void put_activity(struct exporter *exporter)
{
    const struct profile *profile = exporter->profile;
    struct document *document = &exporter->document;
    json_t *main_thread = put(exporter, "samples.activity.main_thread", json_object());
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        json_t *shares = document_put(document, main_thread, kinds[i].name, json_array());
        for (size_t slot = 0; slot < profile->slot_count; slot++) {
            double whole = 0;
            for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
                whole += activity_seconds(profile, activity, slot);
            double part = activity_seconds(profile, kinds[i].activity, slot);
            document_append(document, shares, real(100 * ratio(part, whole)));
        }
    }
}

/* A counter becomes a rate, since the windows of two profiles differ in width. */
static void put_series(struct exporter *exporter, json_t *metrics, enum metric metric)
{
    static const char *const keys[] = {"mins", "maxs", "means", "vars", "sums"};
    enum {
        KEY_COUNT = sizeof keys / sizeof *keys
    };
    const struct profile *profile = exporter->profile;
    struct document *document = &exporter->document;
    bool is_rate = metric_table[metric].kind == METRIC_COUNTER;

    json_t *series = document_put(document, metrics, metric_table[metric].name, json_object());
    document_put(document, json_object_get(exporter->document.root, "units"),
                 metric_table[metric].name,
                 json_sprintf("%s%s", metric_table[metric].unit, is_rate ? "/s" : ""));
    json_t *arrays[KEY_COUNT];
    for (size_t i = 0; i < KEY_COUNT; i++)
        arrays[i] = document_put(document, series, keys[i], json_array());

    for (size_t slot = 0; slot < profile->slot_count; slot++) {
        const struct profile_spread *spread = &profile->metric[metric].slots[slot];
        struct stretch window = stretch_of_slots(profile, slot, 1, 0);
        double scale = is_rate ? ratio(1, window.end - window.start) : 1;
        const double numbers[KEY_COUNT] = {spread->min, spread->max, spread->mean,
                                           spread->variance * scale, spread->sum};
        for (size_t i = 0; i < KEY_COUNT; i++)
            document_append(document, arrays[i], real(numbers[i] * scale));
    }
}

static void put_samples(struct exporter *exporter)
{
    const struct profile *profile = exporter->profile;
    struct document *document = &exporter->document;
    put(exporter, "samples.count", json_integer((json_int_t)profile->slot_count));
    json_t *offsets = put(exporter, "samples.window_start_offsets", json_array());
    for (size_t slot = 0; slot < profile->slot_count; slot++)
        document_append(document, offsets, real((double)slot * profile->slot_seconds * 1000));
    put_activity(exporter);

    json_t *metrics = put(exporter, "samples.metrics", json_object());
    json_t *absent = put(exporter, "not_measured", json_object());
    put(exporter, "units", json_object());
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        const char *reason = profile->metric[metric].absent;
        if (reason)
            document_put(document, absent, metric_table[metric].name, text(reason));
        else
            put_series(exporter, metrics, metric);
    }
}

int export_json(const struct breakdown *breakdown, FILE *out)
{
    struct exporter exporter = {breakdown->profile, document_create("map-profile export")};
    put_info(&exporter);
    put_samples(&exporter);
    return document_finish(&exporter.document, JSON_COMPACT, out);
}
