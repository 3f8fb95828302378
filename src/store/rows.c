/* Writing and reading the rows of cells, and their flags. */
#include "base/common.h"
#include "store/structure.h"

#include <string.h>

enum { FLAGS_AT_ONCE = 4096, COPY_BYTES = 1 << 24 };

/* Rows that are written, and whose flags wait for the next commit. */
typedef struct tvbo_unflagged {
    size_t cell;
    tvbo_scope scope;
    tvbo_range where;
    int8_t *flags;
    struct tvbo_unflagged *next;
} tvbo_unflagged;

static hid_t open_cell(const tvbo_store *store, size_t cell)
{
    return H5Gopen2(store->file, tvbo_path_of_cell(cell).text, H5P_DEFAULT);
}

/* A cell's own row is the whole of its dataset. */
static tvbo_range in_file(tvbo_scope scope, tvbo_range where)
{
    return tvbo_scopes[scope].replicated ? where : (tvbo_range){0};
}

void tvbo_store_close_fields(tvbo_store *store)
{
    for (tvbo_field_id id = 0; id < TVBO_FIELDS; id++) {
        if (store->open_fields[id] > 0)
            H5Dclose(store->open_fields[id]);
        store->open_fields[id] = 0;
    }
}

static hid_t open_field(tvbo_store *store, size_t cell, tvbo_field_id id)
{
    if (store->open_cell != cell)
        tvbo_store_close_fields(store);
    store->open_cell = cell;
    if (store->open_fields[id] <= 0) {
        const hid_t group = open_cell(store, cell);
        store->open_fields[id] = H5Dopen2(group, tvbo_fields[id].name, H5P_DEFAULT);
        H5Gclose(group);
    }
    return store->open_fields[id];
}

tvbo_status tvbo_store_write(tvbo_store *store, size_t cell, tvbo_range where,
                             const tvbo_rows *rows, tvbo_error *err)
{
    where = in_file(rows->scope, where);
    for (tvbo_field_id id = 0; id < TVBO_FIELDS; id++) {
        const void *values = tvbo_row(rows, id, 0);
        if (values)
            tvbo_h5_write_rows(open_field(store, cell, id), tvbo_h5_number(tvbo_fields[id].type),
                               where, values);
    }
    TVBO_TRY(tvbo_h5_check(store->path, err));

    tvbo_unflagged *written = TVBO_NEW(&store->waiting_arena, tvbo_unflagged, 1);
    int8_t *flags = TVBO_NEW(&store->waiting_arena, int8_t, rows->count);
    TVBO_TRY(tvbo_arena_check(&store->waiting_arena, err));
    const int8_t *failures = tvbo_row(rows, tvbo_scopes[rows->scope].failure, 0);
    for (size_t row = 0; row < rows->count; row++)
        if (failures[row] >= 0)
            flags[row] = failures[row] == TVBO_OK ? TVBO_ROW_DONE : TVBO_ROW_FAILED;
    *written = (tvbo_unflagged){cell, rows->scope, where, flags, store->waiting};
    store->waiting = written;
    return TVBO_OK;
}

tvbo_status tvbo_store_commit(tvbo_store *store, tvbo_error *err)
{
    if (!store->waiting)
        return TVBO_OK;
    TVBO_TRY(tvbo_h5_sync(store->file, store->path, err));
    for (const tvbo_unflagged *rows = store->waiting; rows; rows = rows->next) {
        const hid_t group = open_cell(store, rows->cell);
        tvbo_h5_write(group, tvbo_scopes[rows->scope].flag, H5T_NATIVE_INT8, rows->where,
                      rows->flags);
        H5Gclose(group);
    }
    store->waiting = NULL;
    tvbo_arena_release(&store->waiting_arena);
    return tvbo_h5_sync(store->file, store->path, err);
}

static size_t size_of(const tvbo_store *store, size_t cell, const char *name)
{
    const hid_t group = open_cell(store, cell);
    const size_t size = tvbo_h5_size(group, name);
    H5Gclose(group);
    return size;
}

size_t tvbo_store_size(tvbo_store *store, size_t cell, tvbo_field_id field)
{
    return size_of(store, cell, tvbo_fields[field].name);
}

static tvbo_status read_rows(const tvbo_store *store, size_t cell, const char *name,
                             tvbo_number type, tvbo_range where, const size_t *column, void *values,
                             tvbo_error *err)
{
    const hid_t group = open_cell(store, cell);
    tvbo_h5_read(group, name, tvbo_h5_number(type), where, column, values);
    H5Gclose(group);
    return tvbo_h5_check(store->path, err);
}

tvbo_status tvbo_store_read(tvbo_store *store, size_t cell, tvbo_field_id field, tvbo_range where,
                            void *values, tvbo_error *err)
{
    return read_rows(store, cell, tvbo_fields[field].name, tvbo_fields[field].type, where, NULL,
                     values, err);
}

tvbo_status tvbo_store_read_column(tvbo_store *store, size_t cell, tvbo_field_id field,
                                   tvbo_range where, size_t column, double *values, tvbo_error *err)
{
    return read_rows(store, cell, tvbo_fields[field].name, TVBO_FLOAT64, where, &column, values,
                     err);
}

tvbo_status tvbo_store_read_steps(tvbo_store *store, tvbo_arena *arena, size_t cell, size_t *count,
                                  int64_t **steps, tvbo_error *err)
{
    *count = size_of(store, cell, "step");
    *steps = TVBO_NEW(arena, int64_t, *count);
    TVBO_TRY(tvbo_arena_check(arena, err));
    return read_rows(store, cell, "step", TVBO_INT64, (tvbo_range){0}, NULL, *steps, err);
}

tvbo_status tvbo_store_read_flags(tvbo_store *store, size_t cell, tvbo_scope scope,
                                  tvbo_range where, int8_t *flags, tvbo_error *err)
{
    return read_rows(store, cell, tvbo_scopes[scope].flag, TVBO_INT8, where, NULL, flags, err);
}

tvbo_status tvbo_store_each_run(tvbo_store *store, size_t cell, tvbo_scope scope, tvbo_shard shard,
                                tvbo_visit visit, void *context, tvbo_error *err)
{
    const size_t rows = size_of(store, cell, tvbo_scopes[scope].flag);
    TVBO_TRY(tvbo_h5_check(store->path, err));
    if (!tvbo_scopes[scope].replicated)
        shard = (tvbo_shard){0, 1};
    tvbo_range left = {shard.index, (rows + shard.of - 1 - shard.index) / shard.of, shard.of};
    while (left.count > 0) {
        int8_t flags[FLAGS_AT_ONCE];
        tvbo_range chunk = tvbo_range_take(&left, FLAGS_AT_ONCE);
        TVBO_TRY(tvbo_store_read_flags(store, cell, scope, chunk, flags, err));
        for (const int8_t *flag = flags; chunk.count > 0;) {
            size_t length = 1;
            while (length < chunk.count && flag[length] == *flag)
                length++;
            const bool finished = *flag == TVBO_ROW_DONE || *flag == TVBO_ROW_FAILED;
            TVBO_TRY(visit(context, tvbo_range_take(&chunk, length),
                           finished ? (tvbo_row_status)*flag : TVBO_ROW_PENDING, err));
            flag += length;
        }
    }
    return TVBO_OK;
}

typedef struct copying {
    tvbo_store *to, *from;
    size_t to_cell, from_cell;
    tvbo_scope scope;
    tvbo_layout layout;
} copying;

/* Only the sizes of one scope's rows. */
static tvbo_layout layout_in(tvbo_store *store, size_t cell, tvbo_scope scope)
{
    tvbo_layout layout = {0};
    const size_t rows = size_of(store, cell, tvbo_scopes[scope].flag);
    for (tvbo_field_id id = 0; rows > 0 && id < TVBO_FIELDS; id++)
        if (tvbo_fields[id].scope == scope)
            layout.row_bytes[id] = tvbo_store_size(store, cell, id) / rows *
                                   H5Tget_size(tvbo_h5_number(tvbo_fields[id].type));
    return layout;
}

static tvbo_status copy_run(void *context, tvbo_range run, tvbo_row_status status, tvbo_error *err)
{
    const copying *c = context;
    while (status != TVBO_ROW_PENDING && run.count > 0) {
        const tvbo_range where =
            tvbo_range_take(&run, COPY_BYTES / tvbo_scope_bytes(&c->layout, c->scope));
        TVBO_SCOPED_ARENA(scratch);
        tvbo_rows rows = {.layout = &c->layout, .scope = c->scope, .count = where.count};
        rows.buffer = tvbo_arena_allocate(&scratch, tvbo_rows_bytes(&rows), 1);
        TVBO_TRY(tvbo_arena_check(&scratch, err));
        for (tvbo_field_id id = 0; id < TVBO_FIELDS; id++)
            if (tvbo_row(&rows, id, 0))
                TVBO_TRY(tvbo_store_read(c->from, c->from_cell, id, in_file(c->scope, where),
                                         tvbo_row(&rows, id, 0), err));
        TVBO_TRY(tvbo_store_write(c->to, c->to_cell, where, &rows, err));
    }
    return TVBO_OK;
}

tvbo_status tvbo_store_copy_cell(tvbo_store *store, size_t cell, tvbo_store *source,
                                 size_t source_cell, tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    tvbo_header header;
    TVBO_TRY(tvbo_store_read_header(source, &scratch, &header, err));
    for (tvbo_scope scope = 0; scope < TVBO_SCOPES; scope++) {
        copying c = {store, source, cell, source_cell, scope, layout_in(store, cell, scope)};
        const tvbo_layout theirs = layout_in(source, source_cell, scope);
        TVBO_TRY(tvbo_h5_check(source->path, err));
        if (memcmp(c.layout.row_bytes, theirs.row_bytes, sizeof theirs.row_bytes) != 0)
            return tvbo_refuse(err, "",
                               "%s: the datasets of cell %zu are not those that its job gives",
                               source->path, source_cell);
        TVBO_TRY(tvbo_store_each_run(source, source_cell, scope, header.shard, copy_run, &c, err));
    }
    return TVBO_OK;
}
