#include "store/store.h"

#include "store/create.h"
#include "store/structure.h"

/* Rows that are written, and whose flags wait for the next commit. */
typedef struct unflagged {
    size_t cell, first, count;
    tvbo_scope scope;
    int8_t *flags;
    struct unflagged *next;
} unflagged;

struct tvbo_store {
    const char *path;
    hid_t file;
    unflagged *waiting;
    tvbo_arena waiting_arena;
};

tvbo_status tvbo_store_create(tvbo_arena *arena, const char *path, bool overwrite,
                              const tvbo_contents *contents, tvbo_store **store, tvbo_error *err)
{
    tvbo_store *created = TVBO_NEW(arena, tvbo_store, 1);
    TVBO_TRY(tvbo_arena_check(arena, err));
    created->path = path;
    TVBO_TRY(tvbo_create_file(path, overwrite, contents, &created->file, err));
    *store = created;
    return TVBO_OK;
}

static hid_t open_cell(const tvbo_store *store, size_t cell)
{
    return H5Gopen2(store->file, tvbo_path_of_cell(cell).text, H5P_DEFAULT);
}

/* A cell's own row is the whole of its dataset. */
static size_t rows_in_file(tvbo_scope scope, size_t count)
{
    return tvbo_scopes[scope].replicated ? count : 0;
}

tvbo_status tvbo_store_write(tvbo_store *store, size_t cell, size_t first, const tvbo_rows *rows,
                             tvbo_error *err)
{
    const hid_t group = open_cell(store, cell);
    for (tvbo_field_id id = 0; id < TVBO_FIELDS; id++) {
        const void *values = tvbo_row(rows, id, 0);
        if (values)
            tvbo_h5_write(group, tvbo_fields[id].name, tvbo_h5_number(tvbo_fields[id].type), first,
                          rows_in_file(rows->scope, rows->count), values);
    }
    H5Gclose(group);
    TVBO_TRY(tvbo_h5_check(store->path, err));

    unflagged *written = TVBO_NEW(&store->waiting_arena, unflagged, 1);
    int8_t *flags = TVBO_NEW(&store->waiting_arena, int8_t, rows->count);
    TVBO_TRY(tvbo_arena_check(&store->waiting_arena, err));
    const int8_t *failures = tvbo_row(rows, tvbo_scopes[rows->scope].failure, 0);
    for (size_t row = 0; row < rows->count; row++)
        flags[row] = failures[row] == TVBO_OK ? TVBO_ROW_DONE : TVBO_ROW_FAILED;
    *written = (unflagged){cell, first, rows->count, rows->scope, flags, store->waiting};
    store->waiting = written;
    return TVBO_OK;
}

static tvbo_status flush(const tvbo_store *store, tvbo_error *err)
{
    H5Fflush(store->file, H5F_SCOPE_LOCAL);
    return tvbo_h5_check(store->path, err);
}

tvbo_status tvbo_store_commit(tvbo_store *store, tvbo_error *err)
{
    if (!store->waiting)
        return TVBO_OK;
    TVBO_TRY(flush(store, err));
    for (const unflagged *rows = store->waiting; rows; rows = rows->next) {
        const hid_t group = open_cell(store, rows->cell);
        tvbo_h5_write(group, tvbo_scopes[rows->scope].flag, H5T_NATIVE_INT8, rows->first,
                      rows_in_file(rows->scope, rows->count), rows->flags);
        H5Gclose(group);
    }
    store->waiting = NULL;
    tvbo_arena_release(&store->waiting_arena);
    return flush(store, err);
}

static tvbo_status read_rows(const tvbo_store *store, size_t cell, const char *name,
                             tvbo_number type, size_t first, size_t count, const size_t *column,
                             void *values, tvbo_error *err)
{
    const hid_t group = open_cell(store, cell);
    tvbo_h5_read(group, name, tvbo_h5_number(type), first, count, column, values);
    H5Gclose(group);
    return tvbo_h5_check(store->path, err);
}

tvbo_status tvbo_store_read(tvbo_store *store, size_t cell, tvbo_field_id field, size_t first,
                            size_t count, void *values, tvbo_error *err)
{
    return read_rows(store, cell, tvbo_fields[field].name, tvbo_fields[field].type, first, count,
                     NULL, values, err);
}

tvbo_status tvbo_store_read_column(tvbo_store *store, size_t cell, tvbo_field_id field,
                                   size_t first, size_t count, size_t column, double *values,
                                   tvbo_error *err)
{
    return read_rows(store, cell, tvbo_fields[field].name, TVBO_FLOAT64, first, count, &column,
                     values, err);
}

tvbo_status tvbo_store_read_flags(tvbo_store *store, size_t cell, tvbo_scope scope, size_t first,
                                  size_t count, int8_t *flags, tvbo_error *err)
{
    return read_rows(store, cell, tvbo_scopes[scope].flag, TVBO_INT8, first, count, NULL, flags,
                     err);
}

tvbo_status tvbo_store_complete(tvbo_store *store, size_t cells, const tvbo_summary_row *summary,
                                tvbo_error *err)
{
    TVBO_TRY(tvbo_summary_write(store->file, cells, summary, false, err));
    TVBO_TRY(flush(store, err));
    tvbo_h5_set(store->file, "complete", H5T_NATIVE_INT, &(int){1});
    return flush(store, err);
}

tvbo_status tvbo_store_close(tvbo_store *store, tvbo_error *err)
{
    if (!store)
        return TVBO_OK;
    tvbo_arena_release(&store->waiting_arena);
    H5Fclose(store->file);
    return tvbo_h5_check(store->path, err);
}
