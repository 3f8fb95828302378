/* A whole run: read the job, plan its cells, create the file, run them and summarise. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct tvbo_request {
    const char *job_path;
    const char *output; /* NULL for the job's own, else JOB.h5 */
    size_t override_count;
    const char **overrides;
    bool overwrite;
    FILE *table, *messages;
    FILE *progress; /* may be NULL */
} tvbo_request;

/* On rank 0; `failures` counts the replications and set-ups that were recorded as failed.
 * After success or TVBO_REFUSED the other ranks have been dismissed. After any other status they
 * may still be at work, and the run must be aborted. */
tvbo_status tvbo_study_lead(const tvbo_request *request, size_t *failures, tvbo_error *err);

/* On the other ranks. After a failure the run must be aborted. */
tvbo_status tvbo_study_serve(tvbo_error *err);
