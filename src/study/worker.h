/* What any rank does with a task. It keeps the space and the cell that it met last.
 *
 * A task's kind is TVBO_TASK_SPACE or TVBO_TASK_PLAN, whose result is the cell's packed space or
 * plan; or else a tvbo_scope: its payload then starts with that plan, and its result is rows of
 * that scope. Its parcels are the cell's spaces, where the rank lacks them. */
#pragma once

#include "replication/simulation.h"
#include "study/shelf.h"

enum { TVBO_TASK_SPACE = TVBO_SCOPES, TVBO_TASK_PLAN };

typedef struct tvbo_held_space {
    tvbo_arena arena;
    const tvbo_settings *settings; /* NULL while none is held */
    tvbo_space space;
    double expected_maximum;
} tvbo_held_space;

typedef struct tvbo_worker {
    const tvbo_job *job;
    tvbo_stopping stopping;
    tvbo_held_space held[TVBO_ROLES];
    tvbo_arena cell_arena;
    const tvbo_cell *cell; /* NULL while no cell is held */
    tvbo_simulation simulation;
} tvbo_worker;

/* Set the first two members. A result with an error and no payload means that all its rows failed.
 * Of a group, only the first rank gives rows. */
tvbo_performer tvbo_worker_performer(tvbo_worker *worker);
void tvbo_worker_release(tvbo_worker *worker);

/* The rows that a task stands for, in its payload. */
tvbo_rows tvbo_rows_of(const tvbo_message *message, const tvbo_layout *layout);

/* What a task of scope TVBO_SPECTRUM carries after the plan, for `count` replications of n steps.
 */
typedef struct tvbo_spectrum_inputs {
    double *time_eigenvalues, *information;
    int32_t *choices;
    int8_t
        *failures; /* of the replication or else of the time spectrum, on both of which it rests */
} tvbo_spectrum_inputs;

size_t tvbo_spectrum_inputs_bytes(size_t n, size_t count);
tvbo_spectrum_inputs tvbo_spectrum_inputs_of(const tvbo_message *task, size_t n);
