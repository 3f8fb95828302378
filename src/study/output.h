/* The output is the result file of a run, which is new, or continued in place, or rebuilt around
 * what an old one holds. Lock it before planning, open it afterwards, and close it at the end. */
#pragma once

#include "store/store.h"
#include "study/planning.h"
#include "study/survey.h"

typedef struct tvbo_output {
    const tvbo_request *request;
    const tvbo_job *job;
    char path[PATH_MAX];
    tvbo_file_lock lock;
    tvbo_store *old; /* open for reading, if there is a file to continue */
    tvbo_header header;
    tvbo_damage damage;
    unsigned old_measures;    /* of its cells */
    size_t kept, discarded;   /* of its cells */
    size_t *sources, *places; /* where each kept cell is in that file, and in the job */
    bool same_job;            /* The job is the old file's, and all that the file holds is kept. */
    const char *modules;      /* that the job's plug-ins load; set them before opening */
    tvbo_store *store;
} tvbo_output;

/* Locks the path, and refuses a job that would change or drop what a file there holds, except in
 * the cells that the request asks to redo. Damaged
 * rows, and those that ran out of memory or time, are set aside to be computed again. Each cell
 * takes over its replications and its pilot from the file. Close the output whatever this returns.
 */
tvbo_status tvbo_output_lock(tvbo_arena *arena, const tvbo_request *request, tvbo_job *job,
                             tvbo_poll poll, tvbo_output *output, tvbo_error *err);

/* Adds to a refusal the options that would redo these cells, if there are any and they fit. */
void tvbo_suggest_redo(tvbo_patterns changes, tvbo_error *err);

/* Opens the file that was at the path, as `old`. A file that cannot be recognised as a result is
 * refused, even if it was only to be replaced. */
tvbo_status tvbo_output_open_old(tvbo_arena *arena, tvbo_output *output, tvbo_access mode,
                                 tvbo_poll poll, tvbo_error *err);

/* Makes `store` ready for writing. */
tvbo_status tvbo_output_open(tvbo_arena *arena, tvbo_output *output, const tvbo_plans *plans,
                             const tvbo_survey *survey, tvbo_poll poll, tvbo_error *err);

/* Makes sure that the path still names `store`, as last committed; see tvbo_file_lock_keep. It does
 * not call HDF5, so any thread may. */
tvbo_status tvbo_output_keep(tvbo_output *output, tvbo_error *err);

/* Closes the output. It gives `status` if that is a failure, and otherwise the outcome of
 * closing. */
tvbo_status tvbo_output_close(tvbo_output *output, tvbo_status status, tvbo_error *err);
