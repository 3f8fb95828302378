#include "store/custom.h"

#include "base/text.h"
#include "store/checksum.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define CHECKSUM (tvbo_scopes[TVBO_REPLICATION].checksum)

enum { ROWS_AT_ONCE = 4096 };

typedef struct dataset_name {
    char text[sizeof TVBO_CUSTOM_PREFIX + TVBO_LONGEST_NOTE];
} dataset_name;

static dataset_name dataset_of(const tvbo_note_name *name)
{
    dataset_name dataset;
    snprintf(dataset.text, sizeof dataset.text, TVBO_CUSTOM_PREFIX "%.*s", TVBO_LONGEST_NOTE,
             name->text);
    return dataset;
}

bool tvbo_is_custom(const char *dataset)
{
    const size_t length = strlen(TVBO_CUSTOM_PREFIX);
    return strncmp(dataset, TVBO_CUSTOM_PREFIX, length) == 0 &&
           tvbo_is_identifier(dataset + length, TVBO_LONGEST_NOTE);
}

static char *covers_of(tvbo_arena *arena, hid_t group)
{
    return tvbo_h5_get_names(arena, group, CHECKSUM, "covers");
}

tvbo_status tvbo_customs_of(hid_t group, tvbo_customs *customs, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    char *covers = covers_of(&scratch, group);
    customs->count = 0;
    customs->steps = tvbo_h5_size(group, "step");
    for (const char *name; (name = strsep(&covers, "\n"));)
        if (tvbo_is_custom(name) && customs->count < TVBO_MOST_CUSTOMS)
            snprintf(customs->names[customs->count++].text, sizeof(tvbo_note_name), "%s",
                     name + strlen(TVBO_CUSTOM_PREFIX));
    return tvbo_arena_check(&scratch, err);
}

bool tvbo_customs_have(const tvbo_customs *customs, const tvbo_note_name *name)
{
    for (size_t i = 0; i < customs->count; i++)
        if (strcmp(customs->names[i].text, name->text) == 0)
            return true;
    return false;
}

tvbo_status tvbo_customs_add(tvbo_customs *customs, size_t others, const tvbo_note_name *name,
                             tvbo_error *err)
{
    if (customs->count + others == TVBO_MOST_CUSTOMS)
        return tvbo_fail(
            err, TVBO_IO_FAILED,
            "the plug-in's replications have recorded over %d different names, such as `%s`",
            TVBO_MOST_CUSTOMS, name->text);
    size_t place = customs->count++;
    for (; place > 0 && strcmp(customs->names[place - 1].text, name->text) > 0; place--)
        customs->names[place] = customs->names[place - 1];
    customs->names[place] = *name;
    return TVBO_OK;
}

static void blank(size_t count, double *values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
}

/* A checksum is a sum with a term for each dataset, so the rows that are written gain one term. */
static tvbo_status create(hid_t group, size_t steps, const tvbo_note_name *name, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    double *row = tvbo_doubles(&scratch, steps);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    blank(steps, row);
    const dataset_name dataset = dataset_of(name);
    const int64_t term = tvbo_checksum_term(dataset.text, row, steps * sizeof *row);
    const tvbo_h5_shape shape = {
        2,
        {{H5Dopen2(group, "replication", H5P_DEFAULT), tvbo_h5_size(group, "replication")},
         {H5Dopen2(group, "step", H5P_DEFAULT), steps}}};
    tvbo_h5_dataset(group, dataset.text, "latest value that the plug-in has recorded",
                    H5T_NATIVE_DOUBLE, &shape, 0, NULL);
    H5Dclose(shape.axes[0].dataset);
    H5Dclose(shape.axes[1].dataset);
    for (tvbo_range left = {0, shape.axes[0].length, 1}; left.count > 0;) {
        int64_t sums[ROWS_AT_ONCE] = {0};
        const tvbo_range rows = tvbo_range_take(&left, ROWS_AT_ONCE);
        tvbo_h5_read(group, CHECKSUM, H5T_NATIVE_INT64, rows, NULL, sums);
        for (size_t i = 0; i < rows.count; i++)
            sums[i] += sums[i] == TVBO_NO_CHECKSUM ? 0 : term;
        tvbo_h5_write(group, CHECKSUM, H5T_NATIVE_INT64, rows, sums);
    }
    return TVBO_OK;
}

/* The custom names come last and in order, so the list does not depend on which came first. */
static tvbo_status cover(hid_t group, const tvbo_customs *customs, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    char *old = covers_of(&scratch, group);
    const char *covers = "";
    for (const char *name; covers && (name = strsep(&old, "\n")) && *name && !tvbo_is_custom(name);)
        covers = tvbo_format(&scratch, "%s%s\n", covers, name);
    for (size_t i = 0; covers && i < customs->count; i++)
        covers = tvbo_format(&scratch, "%s%s\n", covers, dataset_of(&customs->names[i]).text);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    const hid_t checksums = H5Dopen2(group, CHECKSUM, H5P_DEFAULT);
    tvbo_h5_set_names(checksums, "covers", covers);
    H5Dclose(checksums);
    return TVBO_OK;
}

tvbo_status tvbo_customs_extend(hid_t group, tvbo_customs *customs, const tvbo_note_name *name,
                                tvbo_error *err)
{
    if (tvbo_customs_have(customs, name))
        return TVBO_OK;
    TVBO_TRY(tvbo_customs_add(customs, 0, name, err));
    TVBO_TRY(create(group, customs->steps, name, err));
    return cover(group, customs, err);
}

void tvbo_customs_gather(const tvbo_list *curves, const tvbo_note_name *name, size_t rows,
                         size_t steps, double *values)
{
    blank(rows * steps, values);
    for (size_t i = 0; curves && i < curves->count; i++) {
        const tvbo_curve *curve = tvbo_curve_at(curves, i);
        if (strcmp(curve->name.text, name->text) == 0)
            memcpy(values + curve->row * steps, curve->values, steps * sizeof *values);
    }
}

tvbo_status tvbo_customs_write(hid_t group, const tvbo_customs *customs, tvbo_range where,
                               const tvbo_list *curves, int64_t *sums, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    const size_t steps = customs->steps, bytes = steps * sizeof(double);
    double *values = tvbo_doubles(&scratch, where.count * steps);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    for (const tvbo_note_name *name = customs->names; name < customs->names + customs->count;
         name++) {
        tvbo_customs_gather(curves, name, where.count, steps, values);
        const dataset_name dataset = dataset_of(name);
        tvbo_h5_write(group, dataset.text, H5T_NATIVE_DOUBLE, where, values);
        for (size_t row = 0; row < where.count; row++)
            sums[row] += tvbo_checksum_term(dataset.text, values + row * steps, bytes);
    }
    return TVBO_OK;
}

tvbo_status tvbo_customs_fill_in(hid_t group, const tvbo_addition *addition, double *values,
                                 tvbo_error *err)
{
    const tvbo_range rows = addition->rows;
    const size_t bytes = addition->bytes / rows.count, steps = bytes / sizeof *values;
    const dataset_name dataset = dataset_of(&addition->name);
    TVBO_SCOPED_ARENA(scratch);
    int64_t *sums = TVBO_NEW(&scratch, int64_t, rows.count);
    double *nothing = tvbo_doubles(&scratch, steps);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    blank(steps, nothing);
    tvbo_customs customs;
    TVBO_TRY(tvbo_customs_of(group, &customs, err));
    TVBO_TRY(tvbo_customs_extend(group, &customs, &addition->name, err));
    tvbo_h5_read(group, CHECKSUM, H5T_NATIVE_INT64, rows, NULL, sums);
    for (size_t row = 0; row < rows.count; row++)
        if (sums[row] == TVBO_NO_CHECKSUM)
            blank(steps, values + row * steps);
        else
            sums[row] += tvbo_checksum_term(dataset.text, values + row * steps, bytes) -
                         tvbo_checksum_term(dataset.text, nothing, bytes);
    tvbo_h5_write(group, dataset.text, H5T_NATIVE_DOUBLE, rows, values);
    tvbo_h5_write(group, CHECKSUM, H5T_NATIVE_INT64, rows, sums);
    return TVBO_OK;
}

tvbo_status tvbo_customs_read(hid_t group, const tvbo_customs *customs, tvbo_range where,
                              tvbo_arena *arena, tvbo_list *curves, tvbo_error *err)
{
    const size_t steps = customs->steps, count = customs->count;
    *curves = tvbo_curves_create(arena, steps);
    double *values = tvbo_doubles(arena, count > 0 ? where.count * steps : 0);
    TVBO_TRY(tvbo_arena_check(arena, err));
    TVBO_TRY(tvbo_list_reserve(curves, where.count * count, err));
    for (size_t i = 0; i < where.count * count; i++)
        tvbo_curves_add(curves, i / count, customs->names[i % count]);
    for (size_t k = 0; k < count; k++) {
        const dataset_name dataset = dataset_of(&customs->names[k]);
        if (tvbo_h5_size(group, dataset.text) != tvbo_h5_size(group, "replication") * steps)
            return tvbo_refuse(err, "", "`%s` does not have a value for each step", dataset.text);
        tvbo_h5_read(group, dataset.text, H5T_NATIVE_DOUBLE, where, NULL, values);
        for (size_t row = 0; row < where.count; row++)
            memcpy(tvbo_curve_at(curves, row * count + k)->values, values + row * steps,
                   steps * sizeof *values);
    }
    return TVBO_OK;
}
