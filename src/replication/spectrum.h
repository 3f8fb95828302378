/* A cell's spectra, which are measured after its replications and from their stored choices. */
#pragma once

#include "replication/simulation.h"

/* Fills the one row of scope TVBO_TIME_SPECTRUM. */
tvbo_status tvbo_measure_time_spectrum(const tvbo_simulation *simulation, const tvbo_solver *solver,
                                       const tvbo_rows *rows, tvbo_error *err);

typedef struct tvbo_spectrum_input {
    const double *time_eigenvalues;
    const int32_t *choice;
    double information; /* the replication's own, at step n */
} tvbo_spectrum_input;

/* Fills a row of scope TVBO_SPECTRUM. */
tvbo_status tvbo_measure_spectrum(const tvbo_simulation *simulation, const tvbo_solver *solver,
                                  const tvbo_spectrum_input *input, const tvbo_rows *rows,
                                  size_t row, tvbo_error *err);
