/* Turns a replication's steps into its row of results. */
#pragma once

#include "replication/simulation.h"

typedef struct tvbo_step {
    size_t number;           /* from 1 */
    const double *objective; /* at every candidate */
    size_t maximiser;
    double observation;
    /* Before observing: at the choice and, where a bound needs it, the maximiser. */
    tvbo_pair posterior, noiseless;
} tvbo_step;

typedef struct tvbo_recorder {
    const tvbo_simulation *simulation;
    void *row[TVBO_FIELDS]; /* NULL for fields that are not stored */
    size_t recorded;
    double started, regret, information, lower_bound, paper_bound;
    uint64_t hash;
} tvbo_recorder;

tvbo_recorder tvbo_recorder_start(const tvbo_simulation *simulation, const tvbo_rows *rows,
                                  size_t row);
void tvbo_recorder_add(tvbo_recorder *recorder, const tvbo_step *step);
void tvbo_recorder_finish(const tvbo_recorder *recorder);
