#include "store/summary.h"

#include "base/common.h"
#include "base/text.h"
#include "store/checksum.h"

#include <math.h>
#include <string.h>

typedef enum column_type { TEXT, INTEGER, REAL } column_type;

#define AT(member) offsetof(tvbo_summary_row, member)

static const struct {
    const char *name, *long_name;
    column_type type;
    size_t offset;
} columns[] = {
    {"objective", "name of the [objective] section", TEXT, AT(objective)},
    {"space", "name of the [space] section", TEXT, AT(space)},
    {"time", "name of the [time] section", TEXT, AT(time)},
    {"policy", "name of the [policy] section", TEXT, AT(policy)},
    {"kernel_class", "class of the time kernel, if the objective is one draw from the prior", TEXT,
     AT(kernel_class)},
    {"acquisition", "acquisition function", TEXT, AT(acquisition)},
    {"beta_rule", "rule for beta, if it has one", TEXT, AT(beta_rule)},
    {"beta", "beta, if it is a number", REAL, AT(beta)},
    {"sweep", "values of the other swept keys", TEXT, AT(sweep)},
    {"engine_used", "engine that computed the posterior", TEXT, AT(engine_used)},
    {"n", "steps", INTEGER, AT(n)},
    {"delta", "time between steps", REAL, AT(delta)},
    {"tick", "resolution of time, if the job gives one", REAL, AT(tick)},
    {"horizon", "length of the run in time", REAL, AT(horizon)},
    {"replications", "replications that the cell has room for", INTEGER, AT(replications)},
    {"target_se", "standard error of mean_regret that the job asks for", REAL,
     AT(precision.target)},
    {"min_replications", "least replications that the job allows", INTEGER, AT(precision.least)},
    {"max_replications", "most replications that the job allows", INTEGER, AT(precision.most)},
    {"pilot_replications", "replications of the pilot, which are left out of the results", INTEGER,
     AT(pilot.size)},
    {"pilot_deviation", "standard deviation of regret per step in the pilot", REAL,
     AT(pilot.deviation)},
    {"replications_done", "replications done", INTEGER, AT(done)},
    {"replications_failed", "replications failed", INTEGER, AT(failed)},
    {"mean_regret", "regret per step", REAL, AT(mean_regret.value)},
    {"mean_regret_se", "standard error of mean_regret", REAL, AT(mean_regret.standard_error)},
    {"late_regret", "regret per step in the second half", REAL, AT(late_regret.value)},
    {"late_regret_se", "standard error of late_regret", REAL, AT(late_regret.standard_error)},
    {"regret_floor", "least expected regret per step of any policy", REAL, AT(regret_floor)},
    {"upper_bound", "mean upper bound on regret per step", REAL, AT(upper_bound)},
    {"growth_exponent", "log2 of mean R(n) over mean R(n/2)", REAL, AT(growth_exponent.value)},
    {"growth_exponent_se", "standard error of growth_exponent", REAL,
     AT(growth_exponent.standard_error)},
    {"lower_bound", "mean lower bound on expected regret per step", REAL, AT(lower_bound.value)},
    {"lower_bound_se", "standard error of lower_bound", REAL, AT(lower_bound.standard_error)},
    {"count", "eigenvalues of K in the interval at step n", REAL, AT(count.value)},
    {"count_se", "standard error of count", REAL, AT(count.standard_error)},
    {"count_exponent", "log2 of mean count at n over mean count at n/2", REAL,
     AT(count_exponent.value)},
    {"count_exponent_se", "standard error of count_exponent", REAL,
     AT(count_exponent.standard_error)},
    {"prediction", "growth of regret by Theorem 5.1, where it applies", TEXT, AT(prediction)},
    {"first_baseline_cell", "first cell of this one's baseline, or -1", INTEGER,
     AT(first_baseline)},
    {"baseline_cell", "cell that the even replications are compared with, or -1", INTEGER,
     AT(comparison.even)},
    {"odd_baseline_cell", "cell that the odd replications are compared with, or -1", INTEGER,
     AT(comparison.odd)},
    {"held_baseline_cell", "baseline_cell for held regret", INTEGER, AT(held_comparison.even)},
    {"held_odd_baseline_cell", "odd_baseline_cell for held regret", INTEGER,
     AT(held_comparison.odd)},
    {"pairs", "replications done in both cells", INTEGER, AT(pairs)},
    {"regret_difference", "regret per step less the baseline cell's, over the pairs", REAL,
     AT(comparison.difference.value)},
    {"regret_difference_se", "paired standard error of regret_difference", REAL,
     AT(comparison.difference.standard_error)},
    {"steps_taken", "mean number of observations, if the job has a tick", REAL, AT(steps_taken)},
    {"held_regret", "held regret per unit of time", REAL, AT(held_regret.value)},
    {"held_regret_se", "standard error of held_regret", REAL, AT(held_regret.standard_error)},
    {"held_regret_difference", "held_regret less the baseline cell's, over the pairs", REAL,
     AT(held_comparison.difference.value)},
    {"held_regret_difference_se", "paired standard error of held_regret_difference", REAL,
     AT(held_comparison.difference.standard_error)},
    {"fixed_regret", "mean regret of a table's best fixed candidate", REAL, AT(fixed_regret.value)},
    {"fixed_regret_se", "standard error of fixed_regret", REAL, AT(fixed_regret.standard_error)},
    {"uniform_regret", "mean regret of uniform choice on a table", REAL, AT(uniform_regret.value)},
    {"uniform_regret_se", "standard error of uniform_regret", REAL,
     AT(uniform_regret.standard_error)},
};

static hid_t type_of(column_type type)
{
    return type == TEXT ? tvbo_h5_text() : (type == INTEGER ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE);
}

/* A file from an earlier release lacks some columns. */
static bool is_absent(hid_t group, size_t column)
{
    return H5Lexists(group, columns[column].name, H5P_DEFAULT) == 0;
}

/* Every release has written the columns for which this is true. */
static bool is_required(size_t column)
{
    return columns[column].type == TEXT && columns[column].offset != AT(objective);
}

tvbo_status tvbo_summary_read(hid_t file, const char *path, tvbo_arena *arena, size_t *cells,
                              tvbo_summary_row **rows, tvbo_error *err)
{
    const hid_t group = H5Gopen2(file, "summary", H5P_DEFAULT);
    *cells = tvbo_h5_size(group, "cell");
    *rows = TVBO_NEW(arena, tvbo_summary_row, *cells);
    unsigned char *values = tvbo_arena_allocate(arena, *cells, sizeof(int64_t));
    for (size_t cell = 0; values && cell < *cells; cell++)
        (*rows)[cell] = (tvbo_summary_row){.objective = "",
                                           .tick = NAN,
                                           .precision.target = NAN,
                                           .pilot.deviation = NAN,
                                           .comparison = TVBO_NO_COMPARISON};
    for (size_t c = 0; values && *cells > 0 && c < TVBO_COUNT_OF(columns); c++) {
        if (!is_required(c) && is_absent(group, c))
            continue;
        const size_t size = H5Tget_size(type_of(columns[c].type));
        memset(values, 0, *cells * size);
        tvbo_h5_read(group, columns[c].name, type_of(columns[c].type), (tvbo_range){0, *cells, 1},
                     &(size_t){0}, values);
        for (size_t cell = 0; cell < *cells; cell++) {
            void *member =
                memcpy((char *)&(*rows)[cell] + columns[c].offset, values + cell * size, size);
            if (columns[c].type == TEXT) {
                const char *kept = tvbo_h5_keep_text(arena, *(char **)member);
                *(const char **)member = kept ? kept : "";
            }
        }
    }
    /* Before 0.3.0 a baseline was always one cell, fixed with the labels. */
    if (values && H5Lexists(group, "first_baseline_cell", H5P_DEFAULT) == 0)
        for (size_t cell = 0; cell < *cells; cell++)
            (*rows)[cell].first_baseline = (*rows)[cell].comparison.even;
    H5Gclose(group);
    TVBO_TRY(tvbo_h5_check(path, err));
    return tvbo_arena_check(arena, err);
}

static bool is_result(size_t column)
{
    return columns[column].offset >= AT(done);
}

static bool is_fixed(const char *name)
{
    for (size_t c = 0; c < TVBO_COUNT_OF(columns); c++)
        if (strcmp(name, columns[c].name) == 0)
            return !is_result(c);
    return strcmp(name, "checksum") != 0;
}

static const void *gather(size_t column, size_t cells, const tvbo_summary_row *rows, void *values)
{
    const size_t size = H5Tget_size(type_of(columns[column].type));
    for (size_t cell = 0; cell < cells; cell++)
        memcpy((char *)values + cell * size, (const char *)&rows[cell] + columns[column].offset,
               size);
    return values;
}

static tvbo_status write_checksums(hid_t group, size_t cells, int64_t *sums, tvbo_error *err)
{
    TVBO_TRY(tvbo_checksum_rows(group, "checksum", (tvbo_range){0, cells, 1}, NULL, sums, err));
    tvbo_h5_write(group, "checksum", H5T_NATIVE_INT64, (tvbo_range){0}, sums);
    return TVBO_OK;
}

static void close_group(const hid_t *group)
{
    H5Gclose(*group);
}

#define SCOPED_GROUP __attribute__((cleanup(close_group))) const hid_t

tvbo_status tvbo_summary_create(hid_t file, size_t cells, const tvbo_summary_row *labels,
                                tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    int64_t *values = TVBO_NEW(&scratch, int64_t, cells);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    SCOPED_GROUP group = tvbo_h5_group(file, "summary");
    const tvbo_h5_shape shape = {
        1, {tvbo_h5_scale_create(group, "cell", "cell, from 0", cells, 0, H5T_NATIVE_INT64, NULL)}};
    char covers[64 * TVBO_COUNT_OF(columns)] = "";
    for (size_t c = 0; c < TVBO_COUNT_OF(columns); c++) {
        tvbo_h5_dataset(group, columns[c].name, columns[c].long_name, type_of(columns[c].type),
                        &shape, 0, gather(c, cells, labels, values));
        if (is_result(c))
            tvbo_append(covers, sizeof covers, "%s\n", columns[c].name);
    }
    tvbo_checksum_create(group, "checksum", &shape, covers);
    H5Dclose(shape.axes[0].dataset);
    TVBO_TRY(write_checksums(group, cells, values, err));
    return tvbo_checksum_seal(group, is_fixed, err);
}

/* The checksums are withdrawn while the results change, so that neither a reader nor a kill finds
 * them at odds. */
tvbo_status tvbo_summary_write(hid_t file, const char *path, size_t cells,
                               const tvbo_summary_row *rows, bool complete, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    int64_t *values = TVBO_NEW(&scratch, int64_t, cells);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    SCOPED_GROUP group = H5Gopen2(file, "summary", H5P_DEFAULT);
    for (size_t cell = 0; cell < cells; cell++)
        values[cell] = TVBO_NO_CHECKSUM;
    tvbo_h5_write(group, "checksum", H5T_NATIVE_INT64, (tvbo_range){0}, values);
    TVBO_TRY(tvbo_h5_sync(file, path, err));
    for (size_t c = 0; c < TVBO_COUNT_OF(columns); c++)
        if (is_result(c) && !is_absent(group, c))
            tvbo_h5_write(group, columns[c].name, type_of(columns[c].type), (tvbo_range){0},
                          gather(c, cells, rows, values));
    TVBO_TRY(tvbo_h5_sync(file, path, err));
    TVBO_TRY(write_checksums(group, cells, values, err));
    TVBO_TRY(tvbo_h5_sync(file, path, err));
    tvbo_h5_set(file, "complete", H5T_NATIVE_INT, &(int){complete});
    return tvbo_h5_sync(file, path, err);
}

/* A checksum that changes while the results are read belongs to a run that is writing them. */
bool tvbo_summary_holds(hid_t file, size_t cells)
{
    const bool complete = tvbo_h5_get_integer(file, "complete") == 1;
    SCOPED_GROUP group = H5Gopen2(file, "summary", H5P_DEFAULT);
    if (H5Lexists(group, "checksum", H5P_DEFAULT) == 0)
        return true;
    TVBO_SCOPED_ARENA(scratch);
    const tvbo_range all = {0, cells, 1};
    int64_t *before = TVBO_NEW(&scratch, int64_t, 3 * cells);
    if (!before)
        return false;
    int64_t *sums = before + cells, *after = sums + cells;
    tvbo_h5_read(group, "checksum", H5T_NATIVE_INT64, all, NULL, before);
    bool holds =
        tvbo_checksum_rows(group, "checksum", all, NULL, sums, &(tvbo_error){0}) == TVBO_OK;
    tvbo_h5_read(group, "checksum", H5T_NATIVE_INT64, all, NULL, after);
    for (size_t cell = 0; cell < cells; cell++)
        holds &= sums[cell] == before[cell] || before[cell] != after[cell] ||
                 (before[cell] == TVBO_NO_CHECKSUM && !complete);
    return holds;
}
