/* The arrays that a cell produces. One table describes them, and drives the buffers that carry
 * them as well as the datasets that hold them. */
#pragma once

#include "replication/plan.h"

typedef enum tvbo_axis {
    TVBO_NO_AXIS,
    TVBO_AXIS_STEP,
    TVBO_AXIS_LAG,
    TVBO_AXIS_CANDIDATE,
    TVBO_AXIS_OTHER_CANDIDATE,
    TVBO_AXIS_COORDINATE,
    TVBO_AXES
} tvbo_axis;

typedef enum tvbo_number { TVBO_FLOAT64, TVBO_INT8, TVBO_INT32, TVBO_INT64 } tvbo_number;

/* A field has a row for each replication, or one that the cell's set-up fills. */
typedef enum tvbo_scope { TVBO_PER_REPLICATION, TVBO_PER_CELL } tvbo_scope;

typedef enum tvbo_field_id {
    TVBO_FAILURE,
    TVBO_SECONDS,
    TVBO_FINGERPRINT,
    TVBO_CUMULATIVE_REGRET,
    TVBO_INFORMATION,
    TVBO_UPPER_BOUND,
    TVBO_CHOICE,
    TVBO_OBSERVATION,
    TVBO_REGRET,
    TVBO_POSTERIOR_MEAN,
    TVBO_POSTERIOR_VARIANCE,
    TVBO_OBJECTIVE,
    TVBO_SETUP_FAILURE,
    TVBO_REGRET_FLOOR,
    TVBO_VARIANCE_FLOOR,
    TVBO_POINTS,
    TVBO_SPACE_COVARIANCE,
    TVBO_TIME_COVARIANCE,
    TVBO_FIELDS
} tvbo_field_id;

typedef struct tvbo_field {
    const char *name, *long_name;
    tvbo_scope scope;
    tvbo_number type;
    tvbo_axis axes[2];                      /* of one row */
    tvbo_trace trace;                       /* the least that stores it */
    bool (*applies)(const tvbo_cell *cell); /* optional */
} tvbo_field;

extern const tvbo_field tvbo_fields[TVBO_FIELDS];

typedef struct tvbo_layout {
    size_t extent[TVBO_AXES];
    size_t row_bytes[TVBO_FIELDS]; /* 0 for a field that the cell does not have */
} tvbo_layout;

tvbo_layout tvbo_layout_of(const tvbo_cell *cell, const tvbo_plan *plan);

/* Some consecutive rows of every field of one scope, field after field in one buffer. */
typedef struct tvbo_rows {
    const tvbo_layout *layout;
    tvbo_scope scope;
    size_t count;
    void *buffer; /* tvbo_rows_bytes long */
} tvbo_rows;

size_t tvbo_rows_bytes(const tvbo_rows *rows);

/* Where a row of a field starts; NULL if these rows do not have the field. */
void *tvbo_row(const tvbo_rows *rows, tvbo_field_id field, size_t row);

/* The field in which a scope's rows say why they failed. */
tvbo_field_id tvbo_failure_field(tvbo_scope scope);

/* Records how a row ended. A failed row keeps nothing else: it reads NaN, or −1 for integers. */
void tvbo_row_finish(const tvbo_rows *rows, size_t row, tvbo_status status);
