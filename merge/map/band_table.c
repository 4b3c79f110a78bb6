#include "merge/map/band_table.h"

#include <string.h>
#include <sys/param.h>

#include "merge/map/blobs.h"
#include "merge/map/columns.h"

/* A band is stored as one rank's timeline is, a column to a slot. That holds whole numbers, and the
 * mean of rare events is a small fraction, so means are multiplied by this. */
#define MEAN_SCALE 1e4

struct band_row {
    uint32_t first_rank;
    uint32_t last_rank;
    struct cursor means;
};

static size_t count_columns(size_t slot_count)
{
    return howmany(slot_count, bands_column_slots(slot_count));
}

/* The last column may be short. */
static double slots_in_column(size_t slot_count, size_t column)
{
    size_t width = bands_column_slots(slot_count);
    return (double)MIN(width, slot_count - column * width);
}

static void find_means(struct timeline *means, const struct band *band, size_t slot_count)
{
    for (size_t series = 0; series < SERIES_COUNT; series++) {
        means->in_use[series] = false;
        for (size_t i = 0; i < count_columns(slot_count) && band->measured[series]; i++) {
            double mean =
                band->sum[series][i] / band->measured[series] / slots_in_column(slot_count, i);
            means->value[series][i] = (uint64_t)MIN(mean * MEAN_SCALE + 0.5, 0x1p63);
            means->in_use[series] |= mean > 0;
        }
    }
}

void map_write_bands(struct rows *rows, const struct map_content *content)
{
    struct spread *spread = content->spread;
    if (content->digest->detailed_count == content->digest->ranks.count)
        return;
    rows_begin(rows, "map_bands");
    for (size_t i = 0; i < MAX_BANDS; i++) {
        const struct band *band = &spread->bands.band[i];
        if (!band->rank_count)
            continue;
        byte_array blob = {0};
        find_means(&spread->scratch, band, spread->slot_count);
        blob_put_timeline(&blob, &spread->scratch, count_columns(spread->slot_count));
        rows_count(rows, band->first_rank);
        rows_count(rows, band->last_rank);
        rows_compressed(rows, &blob);
    }
}

static double *series_in(struct profile_rank_slot *slot, size_t series)
{
    return series < ACTIVITY_COUNT ? &slot->activity_seconds[series]
                                   : &slot->metric[series - ACTIVITY_COUNT];
}

/* Appends a band, whose values are those of `columns` divided by `scale`. */
static void add_band(struct loader *loader, struct profile *profile, uint32_t first_rank,
                     uint32_t last_rank, struct profile_rank_slot *columns, double scale)
{
    struct profile_band *band = &profile->bands[profile->band_count++];
    *band = (struct profile_band){.first_rank = first_rank, .last_rank = last_rank};
    for (size_t series = 0; series < SERIES_COUNT; series++) {
        bool is_activity = series < ACTIVITY_COUNT;
        if (!is_activity && profile->metric[series - ACTIVITY_COUNT].absent)
            continue;
        float *values = loader_allocate(loader, profile->band_columns, sizeof *values);
        for (size_t i = 0; values && i < profile->band_columns; i++)
            values[i] = (float)MIN(*series_in(&columns[i], series) / scale, 1e30);
        *(is_activity ? &band->activity[series] : &band->metric[series - ACTIVITY_COUNT]) = values;
    }
}

static void derive_band(struct loader *loader, struct profile *profile, uint32_t rank,
                        struct profile_rank_slot *slots)
{
    struct error unused;
    profile_rank_series(profile, rank, slots, &unused);
    for (size_t column = 0; column < profile->band_columns; column++) {
        struct profile_rank_slot mean = {0};
        double count = slots_in_column(profile->slot_count, column);
        for (size_t i = 0; i < (size_t)count; i++)
            for (size_t series = 0; series < SERIES_COUNT; series++)
                *series_in(&mean, series) +=
                    *series_in(&slots[column * profile->band_column_slots + i], series) / count;
        slots[column] = mean;
    }
    add_band(loader, profile, rank, rank, slots, 1);
}

static void read_band(struct loader *loader, struct profile *profile, const struct band_row *row,
                      struct profile_rank_slot *columns)
{
    memset(columns, 0, profile->band_columns * sizeof *columns);
    size_t before = profile->band_count;
    if (before == MAX_BANDS || row->first_rank > row->last_rank ||
        (before > 0 && row->first_rank <= profile->bands[before - 1].last_rank) ||
        !blob_get_timeline(row->means, profile->band_columns, columns))
        loader_fail(loader, "a band of ranks is malformed");
    else
        add_band(loader, profile, row->first_rank, row->last_rank, columns, MEAN_SCALE);
}

static bool has_only_detailed_ranks(const struct profile *profile)
{
    for (size_t i = 0; i < profile->rank_count; i++)
        if (i == MAX_BANDS || !profile->ranks[i].detailed)
            return false;
    return true;
}

void load_bands(struct loader *loader, struct profile *profile)
{
    profile->bands = loader_allocate(loader, MAX_BANDS, sizeof *profile->bands);
    struct profile_rank_slot *slots = loader_allocate(loader, profile->slot_count, sizeof *slots);
    if (loader->fault[0])
        return;
    profile->band_column_slots = bands_column_slots(profile->slot_count);
    profile->band_columns = count_columns(profile->slot_count);
    if (has_only_detailed_ranks(profile)) {
        for (size_t i = 0; i < profile->rank_count; i++)
            derive_band(loader, profile, profile->ranks[i].rank, slots);
    } else if (loader_has_table(loader, "map_bands")) {
        size_t count;
#define ROW struct band_row
        const struct band_row *rows =
            LOAD("map_bands", &count, INDEX(INDEX, first_rank, profile->run.processes),
                 INDEX(INDEX, last_rank, profile->run.processes), MEMBER(BLOB, means));
#undef ROW
        for (size_t i = 0; i < count && !loader->fault[0]; i++)
            read_band(loader, profile, &rows[i], slots);
    }
}
