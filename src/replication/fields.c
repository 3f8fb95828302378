#include "replication/fields.h"

#include "policy/beta.h"

#include <math.h>
#include <string.h>

static bool has_upper_bound(const tvbo_cell *cell)
{
    return tvbo_beta_is_proved(cell->policy);
}

#define FAILURE_CODES "0 none, 1 out of memory, 2 lost precision, 3 not finite, 4 sampler failed"
#define BY_STEP .axes = {TVBO_AXIS_STEP}
#define TRACED BY_STEP, .trace = TVBO_TRACE_YES

const tvbo_field tvbo_fields[TVBO_FIELDS] = {
    [TVBO_FAILURE] = {"failure", "why the replication failed: " FAILURE_CODES, .type = TVBO_INT8},
    [TVBO_SECONDS] = {"seconds", "wall-clock time of the replication", .type = TVBO_FLOAT64},
    [TVBO_FINGERPRINT] = {"objective_fingerprint", "hash of the objective", .type = TVBO_INT64},
    [TVBO_CUMULATIVE_REGRET] = {"cumulative_regret", "cumulative regret", BY_STEP},
    [TVBO_INFORMATION] = {"information", "mutual information, in nats", BY_STEP},
    [TVBO_UPPER_BOUND] = {"upper_bound", "high-probability upper bound on cumulative regret",
                          BY_STEP, .applies = has_upper_bound},
    [TVBO_CHOICE] = {"choice", "candidate chosen", TRACED, .type = TVBO_INT32},
    [TVBO_OBSERVATION] = {"observation", "noisy observation", TRACED},
    [TVBO_REGRET] = {"regret", "instantaneous regret", TRACED},
    [TVBO_POSTERIOR_MEAN] = {"posterior_mean", "posterior mean at the choice, before observing",
                             TRACED},
    [TVBO_POSTERIOR_VARIANCE] = {"posterior_variance",
                                 "posterior variance at the choice, before observing", TRACED},
    [TVBO_OBJECTIVE] = {"objective", "objective", .axes = {TVBO_AXIS_STEP, TVBO_AXIS_CANDIDATE},
                        .trace = TVBO_TRACE_FULL},

    [TVBO_SETUP_FAILURE] = {"setup_failure", "why the set-up failed: " FAILURE_CODES, TVBO_PER_CELL,
                            .type = TVBO_INT8},
    [TVBO_REGRET_FLOOR] = {"regret_floor", "least expected cumulative regret of any policy",
                           TVBO_PER_CELL, BY_STEP},
    [TVBO_VARIANCE_FLOOR] = {"variance_floor", "variance of one sequence given its noisy past",
                             TVBO_PER_CELL, BY_STEP},
    [TVBO_POINTS] = {"points", "coordinates of the candidates", TVBO_PER_CELL,
                     .axes = {TVBO_AXIS_CANDIDATE, TVBO_AXIS_COORDINATE}, .trace = TVBO_TRACE_YES},
    [TVBO_SPACE_COVARIANCE] = {"space_covariance", "spatial covariance", TVBO_PER_CELL,
                               .axes = {TVBO_AXIS_CANDIDATE, TVBO_AXIS_OTHER_CANDIDATE},
                               .trace = TVBO_TRACE_FULL},
    [TVBO_TIME_COVARIANCE] = {"time_covariance", "temporal covariance", TVBO_PER_CELL,
                              .axes = {TVBO_AXIS_LAG}, .trace = TVBO_TRACE_FULL},
};

tvbo_layout tvbo_layout_of(const tvbo_cell *cell, const tvbo_plan *plan)
{
    static const size_t bytes[] = {
        [TVBO_FLOAT64] = 8, [TVBO_INT8] = 1, [TVBO_INT32] = 4, [TVBO_INT64] = 8};
    tvbo_layout layout = {.extent = {[TVBO_NO_AXIS] = 1,
                                     [TVBO_AXIS_STEP] = tvbo_recorded_steps(cell, NULL),
                                     [TVBO_AXIS_LAG] = cell->n,
                                     [TVBO_AXIS_CANDIDATE] = plan->candidates,
                                     [TVBO_AXIS_OTHER_CANDIDATE] = plan->candidates,
                                     [TVBO_AXIS_COORDINATE] = plan->axes}};
    for (size_t id = 0; id < TVBO_FIELDS; id++) {
        const tvbo_field *field = &tvbo_fields[id];
        if (cell->trace >= field->trace && (!field->applies || field->applies(cell)))
            layout.row_bytes[id] =
                bytes[field->type] * layout.extent[field->axes[0]] * layout.extent[field->axes[1]];
    }
    return layout;
}

/* Each field starts on a multiple of 8 bytes. */
static size_t offset_of(const tvbo_rows *rows, size_t field)
{
    size_t offset = 0;
    for (size_t id = 0; id < field; id++)
        if (tvbo_fields[id].scope == rows->scope)
            offset += (rows->count * rows->layout->row_bytes[id] + 7) / 8 * 8;
    return offset;
}

size_t tvbo_rows_bytes(const tvbo_rows *rows)
{
    return offset_of(rows, TVBO_FIELDS);
}

void *tvbo_row(const tvbo_rows *rows, tvbo_field_id field, size_t row)
{
    const size_t bytes = rows->layout->row_bytes[field];
    if (bytes == 0 || tvbo_fields[field].scope != rows->scope)
        return NULL;
    return (unsigned char *)rows->buffer + offset_of(rows, field) + row * bytes;
}

tvbo_field_id tvbo_failure_field(tvbo_scope scope)
{
    return scope == TVBO_PER_CELL ? TVBO_SETUP_FAILURE : TVBO_FAILURE;
}

static void blank(tvbo_number type, void *values, size_t bytes)
{
    if (type != TVBO_FLOAT64)
        memset(values, -1, bytes);
    else
        for (size_t i = 0; i < bytes / sizeof(double); i++)
            ((double *)values)[i] = NAN;
}

void tvbo_row_finish(const tvbo_rows *rows, size_t row, tvbo_status status)
{
    for (tvbo_field_id id = 0; id < TVBO_FIELDS; id++) {
        void *values = tvbo_row(rows, id, row);
        if (values && id == tvbo_failure_field(rows->scope))
            *(int8_t *)values = (int8_t)status;
        else if (values && status != TVBO_OK)
            blank(tvbo_fields[id].type, values, rows->layout->row_bytes[id]);
    }
}
