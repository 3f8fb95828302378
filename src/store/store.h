/* The result file. It is created whole, so that later writes only fill it in, and a row's flag
 * reaches it only after the row has. A run killed at any moment leaves a valid file. */
#pragma once

#include "job/job.h"
#include "replication/fields.h"
#include "store/summary.h"

typedef struct tvbo_store tvbo_store;

typedef struct tvbo_contents {
    const tvbo_job *job;
    tvbo_plan *const *plans;        /* one for each cell */
    const tvbo_summary_row *labels; /* likewise; the summary's text is fixed at creation */
    const char *mpi_version;
} tvbo_contents;

/* Refuses a path that cannot take a new file, or that holds one which may not be replaced. */
tvbo_status tvbo_store_check_path(const char *path, bool overwrite, tvbo_error *err);

/* Refuses a file that the disk has no room for. Borrows the path. */
tvbo_status tvbo_store_create(tvbo_arena *arena, const char *path, bool overwrite,
                              const tvbo_contents *contents, tvbo_store **store, tvbo_error *err);

/* Writes rows from replication `first` on. They count as finished from the next commit. */
tvbo_status tvbo_store_write(tvbo_store *store, size_t cell, size_t first, const tvbo_rows *rows,
                             tvbo_error *err);

tvbo_status tvbo_store_commit(tvbo_store *store, tvbo_error *err);

typedef enum tvbo_row_status { TVBO_ROW_PENDING, TVBO_ROW_DONE, TVBO_ROW_FAILED } tvbo_row_status;

/* Reads `count` entries of a field's first axis from `first` on; a count of 0 reads all of it. */
tvbo_status tvbo_store_read(tvbo_store *store, size_t cell, tvbo_field_id field, size_t first,
                            size_t count, void *values, tvbo_error *err);

/* The same as doubles, and of a matrix only one column. */
tvbo_status tvbo_store_read_column(tvbo_store *store, size_t cell, tvbo_field_id field,
                                   size_t first, size_t count, size_t column, double *values,
                                   tvbo_error *err);

tvbo_status tvbo_store_read_flags(tvbo_store *store, size_t cell, tvbo_scope scope, size_t first,
                                  size_t count, int8_t *flags, tvbo_error *err);

/* Writes the summary's numbers, then marks the file as complete. */
tvbo_status tvbo_store_complete(tvbo_store *store, size_t cells, const tvbo_summary_row *summary,
                                tvbo_error *err);

/* Accepts NULL. */
tvbo_status tvbo_store_close(tvbo_store *store, tvbo_error *err);
