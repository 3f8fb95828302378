#include "study/shelf.h"

#include "base/packing.h"

#include <math.h>
#include <string.h>

enum { BUILT, RECIPE };

static tvbo_shelved *shelved_for(const tvbo_shelf *shelf, size_t cell)
{
    return &shelf->spaces[shelf->place_of[shelf->job->cells[cell].parts[TVBO_SPACE]->index] - 1];
}

tvbo_status tvbo_shelf_create(tvbo_arena *arena, const tvbo_job *job, double room,
                              tvbo_shelf *shelf, tvbo_error *err)
{
    *shelf = (tvbo_shelf){.job = job,
                          .room = room,
                          .spaces = TVBO_NEW(arena, tvbo_shelved, job->variant_count),
                          .place_of = TVBO_NEW(arena, size_t, job->variant_count),
                          .holds = TVBO_NEW(arena, const void *, (size_t)tvbo_world_size())};
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t cell = 0; cell < job->cell_count; cell++) {
        const tvbo_variant *variant = job->cells[cell].parts[TVBO_SPACE];
        if (shelf->place_of[variant->index] == 0) {
            shelf->spaces[shelf->count] = (tvbo_shelved){.cell = cell, .variant = variant};
            shelf->place_of[variant->index] = ++shelf->count;
        }
    }
    return TVBO_OK;
}

typedef struct recipe {
    tvbo_space_files files;
    size_t name_sizes[2];
} recipe;

static tvbo_space_files place_recipe(tvbo_packing *p, const recipe *source)
{
    tvbo_space_files placed = source->files;
    tvbo_file *files[] = {&placed.shape, &placed.points};
    tvbo_place_array(p, source, sizeof *source);
    for (size_t i = 0; i < 2; i++) {
        files[i]->name = tvbo_place_array(p, files[i]->name, source->name_sizes[i]);
        files[i]->bytes = tvbo_place_array(p, files[i]->bytes, files[i]->size + 1);
    }
    return placed;
}

static tvbo_parcel pack_recipe(tvbo_arena *arena, tvbo_space_files files)
{
    const recipe source = {files,
                           {files.shape.name ? strlen(files.shape.name) + 1 : 0,
                            files.points.name ? strlen(files.points.name) + 1 : 0}};
    tvbo_packing measure = {0};
    place_recipe(&measure, &source);
    tvbo_packing copy = {.bytes = tvbo_arena_allocate(arena, measure.used, 1), .copy = true};
    place_recipe(&copy, &source);
    return (tvbo_parcel){.kind = RECIPE, .bytes = measure.used, .data = copy.bytes};
}

tvbo_status tvbo_space_from_parcel(tvbo_arena *arena, const tvbo_settings *settings,
                                   tvbo_parcel parcel, tvbo_space *space, tvbo_remarks *remarks,
                                   tvbo_error *err)
{
    if (parcel.kind == RECIPE)
        return tvbo_space_from_files(
            arena, settings, place_recipe(&(tvbo_packing){.bytes = parcel.data}, parcel.data),
            space, remarks, err);
    void *packed = parcel.lasts ? parcel.data : tvbo_arena_copy(arena, parcel.data, parcel.bytes);
    TVBO_TRY(tvbo_arena_check(arena, err));
    return tvbo_space_unpack(arena, settings, packed, space, err);
}

tvbo_status tvbo_shelf_supply(tvbo_shelf *shelf, int rank, tvbo_arena *arena, tvbo_message *task,
                              tvbo_error *err)
{
    const tvbo_shelved *space = shelved_for(shelf, task->cell);
    const tvbo_settings *settings = &space->variant->settings;
    if (shelf->holds[rank] == settings)
        return TVBO_OK;
    shelf->holds[rank] = space->outline.count > 0 ? settings : NULL;
    task->parcel = space->parcel.bytes > 0
                       ? space->parcel
                       : pack_recipe(arena, tvbo_files_of(shelf->job, settings));
    return tvbo_arena_check(arena, err);
}

static void tell(const tvbo_shelved *space, const char *remarks, FILE *messages)
{
    const tvbo_space *outline = &space->outline;
    const char *name = space->variant->section->name;
    if (*remarks)
        fprintf(messages, "tvbo_mc: cell %zu (space %s): %s\n", space->cell, name, remarks);
    if (isnan(outline->cut.max_eigenvalue) && outline->truncation.omitted > outline->cut.tolerance)
        fprintf(messages,
                "tvbo_mc: cell %zu (space %s): the tolerance of %g cannot be reached. The series "
                "stops at eigenvalue %g and leaves out %.3g%% of the variance, so the kernel is "
                "smoother than asked. Use a longer lengthscale or a larger nu, or set "
                "max_eigenvalue\n",
                space->cell, name, outline->cut.tolerance, outline->truncation.max_eigenvalue,
                100 * outline->truncation.omitted);
}

tvbo_status tvbo_shelf_put(tvbo_shelf *shelf, tvbo_arena *arena, const tvbo_message *result,
                           FILE *messages, tvbo_error *err)
{
    tvbo_shelved *space = shelved_for(shelf, result->cell);
    const tvbo_settings *settings = &space->variant->settings;
    TVBO_TRY(tvbo_space_unpack(arena, settings, result->payload, &space->outline, err));
    const bool whole = (double)result->bytes <= shelf->room || shelf->count == 1;
    void *kept = tvbo_space_pack(arena, &space->outline, !whole);
    TVBO_TRY(tvbo_arena_check(arena, err));
    if (whole) {
        shelf->room -= (double)result->bytes;
        space->parcel = (tvbo_parcel){BUILT, result->bytes, kept, .lasts = true};
    }
    TVBO_TRY(tvbo_space_unpack(arena, settings, kept, &space->outline, err));
    tell(space, result->error.message, messages);
    return TVBO_OK;
}

const tvbo_space *tvbo_shelf_outline(const tvbo_shelf *shelf, size_t cell)
{
    return &shelved_for(shelf, cell)->outline;
}
