/* The summary says what each cell is, and gives its statistics as read back from the result
 * file. */
#pragma once

#include "store/store.h"
#include "study/request.h"

/* Makes a row with its labels, and no results yet. */
tvbo_status tvbo_summary_label(tvbo_arena *arena, const tvbo_job *job, size_t cell,
                               const tvbo_plan *plan, tvbo_summary_row *row, tvbo_error *err);

/* Finds the outcome of a file from its rows' flags alone. */
tvbo_status tvbo_outcome_in(tvbo_store *store, size_t cells, tvbo_shard shard,
                            tvbo_outcome *outcome, tvbo_error *err);

/* Gives false if there is no damage, and else says what it is and what `remedy` it has. */
bool tvbo_tell_damage(FILE *out, const char *path, const tvbo_damage *damage, const char *remedy);

/* Computes the summary from the replications that are done, in order of their index. Saves it if
 * asked to, and prints it unless `out` is NULL, with a last line if the file is incomplete or a
 * shard. A file is verified before it is saved as complete. */
tvbo_status tvbo_summarise(tvbo_store *store, bool save, tvbo_poll poll, FILE *out,
                           tvbo_outcome *outcome, tvbo_error *err);

void tvbo_summary_print(FILE *out, size_t cells, const tvbo_summary_row *rows);

typedef struct tvbo_forecast {
    double seconds, bytes, step_correlation, neighbour_correlation;
    bool is_open_ended; /* The time may be far longer. */
} tvbo_forecast;

void tvbo_forecast_print(FILE *out, size_t cells, const tvbo_summary_row *labels,
                         const tvbo_forecast *forecasts);
