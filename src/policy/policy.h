/* How the next candidate is picked. Each acquisition is one file here and one row in policy.c. */
#pragma once

#include "numerics/random.h"
#include "space/space.h"

/* What a policy sees at one step, and its means of deciding. */
typedef struct tvbo_decision {
    const tvbo_settings *settings;
    const tvbo_space *space;
    size_t step;                   /* from 1 */
    const double *mean, *variance; /* for every candidate, unless the acquisition is blind */
    double *scores;                /* room for M values */
    tvbo_stream own, ties;
} tvbo_decision;

typedef struct tvbo_acquisition {
    tvbo_option option;
    bool blind; /* it never looks at the posterior */
    /* A candidate, or M if no score is a number. */
    size_t (*choose)(tvbo_decision *decision);
} tvbo_acquisition;

extern const tvbo_key tvbo_key_acquisition;

const tvbo_acquisition *tvbo_acquisition_of(const tvbo_settings *settings);

/* The candidate with the best score. Those within 1e-9 of it are tied and one is drawn; otherwise
 * rounding would decide the first step, and a corner would always win. */
size_t tvbo_best_score(tvbo_decision *decision);
