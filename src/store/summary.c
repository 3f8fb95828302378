#include "base/common.h"
#include "store/structure.h"

#include <string.h>

typedef enum column_type { TEXT, INTEGER, REAL } column_type;

#define AT(member) offsetof(tvbo_summary_row, member)

static const struct {
    const char *name, *long_name;
    column_type type;
    size_t offset;
} columns[] = {
    {"space", "name of the [space] section", TEXT, AT(space)},
    {"time", "name of the [time] section", TEXT, AT(time)},
    {"policy", "name of the [policy] section", TEXT, AT(policy)},
    {"kernel_class", "class of the time kernel", TEXT, AT(kernel_class)},
    {"acquisition", "acquisition function", TEXT, AT(acquisition)},
    {"beta_rule", "rule for beta, if it has one", TEXT, AT(beta_rule)},
    {"beta", "beta, if it is a number", REAL, AT(beta)},
    {"sweep", "values of the other swept keys", TEXT, AT(sweep)},
    {"engine_used", "engine that computed the posterior", TEXT, AT(engine_used)},
    {"n", "steps", INTEGER, AT(n)},
    {"delta", "time between steps", REAL, AT(delta)},
    {"replications", "replications asked for", INTEGER, AT(replications)},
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
    {"baseline_cell", "cell that differs only by having the baseline policy; else -1", INTEGER,
     AT(baseline)},
    {"pairs", "replications done in both cells, on the same objective", INTEGER, AT(pairs)},
    {"regret_difference", "regret per step less the baseline cell's, over the pairs", REAL,
     AT(regret_difference.value)},
    {"regret_difference_se", "paired standard error of regret_difference", REAL,
     AT(regret_difference.standard_error)},
};

static hid_t type_of(column_type type)
{
    return type == TEXT ? tvbo_h5_text() : (type == INTEGER ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE);
}

/* A file of release 0.1.0 has no pairs. */
static bool is_absent(hid_t group, size_t column)
{
    return columns[column].type != TEXT && H5Lexists(group, columns[column].name, H5P_DEFAULT) == 0;
}

tvbo_status tvbo_store_read_summary(tvbo_store *store, tvbo_arena *arena, size_t *cells,
                                    tvbo_summary_row **rows, tvbo_error *err)
{
    const hid_t group = H5Gopen2(store->file, "summary", H5P_DEFAULT);
    *cells = tvbo_h5_size(group, "cell");
    *rows = TVBO_NEW(arena, tvbo_summary_row, *cells);
    unsigned char *values = tvbo_arena_allocate(arena, *cells, sizeof(int64_t));
    for (size_t cell = 0; values && cell < *cells; cell++)
        (*rows)[cell].baseline = -1;
    for (size_t c = 0; values && *cells > 0 && c < TVBO_COUNT_OF(columns); c++) {
        if (is_absent(group, c))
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
    H5Gclose(group);
    TVBO_TRY(tvbo_h5_check(store->path, err));
    return tvbo_arena_check(arena, err);
}

tvbo_status tvbo_summary_write(hid_t file, size_t cells, const tvbo_summary_row *rows, bool create,
                               tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    unsigned char *values = tvbo_arena_allocate(&scratch, cells, sizeof(int64_t));
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    const hid_t group =
        create ? tvbo_h5_group(file, "summary") : H5Gopen2(file, "summary", H5P_DEFAULT);
    tvbo_h5_shape shape = {.rank = 1};
    if (create)
        shape.axes[0] =
            tvbo_h5_scale_create(group, "cell", "cell, from 0", cells, 0, H5T_NATIVE_INT64, NULL);

    for (size_t c = 0; c < TVBO_COUNT_OF(columns); c++) {
        const hid_t type = type_of(columns[c].type);
        const size_t size = H5Tget_size(type);
        for (size_t cell = 0; cell < cells; cell++)
            memcpy(values + cell * size, (const char *)&rows[cell] + columns[c].offset, size);
        if (create)
            tvbo_h5_dataset(group, columns[c].name, columns[c].long_name, type, &shape, 0, values);
        else if (columns[c].type != TEXT && !is_absent(group, c))
            tvbo_h5_write(group, columns[c].name, type, (tvbo_range){0}, values);
    }
    if (create)
        H5Dclose(shape.axes[0].dataset);
    H5Gclose(group);
    return TVBO_OK;
}
