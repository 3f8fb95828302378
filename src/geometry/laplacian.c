#include "geometry/laplacian.h"

#include "base/common.h"
#include "geometry/slicing.h"
#include "numerics/linalg.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>

enum { LARGEST_DENSE = 8192 };

/* A mesh saved to six digits splits its equal eigenvalues by less than this share. */
static const double CLUSTER = 1e-4;

static int32_t root_of(int32_t *parents, int32_t vertex)
{
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

/* By union-find, in which a root is its component's first vertex. */
static size_t label_components(const tvbo_laplacian *laplacian, int32_t *labels)
{
    for (size_t v = 0; v < laplacian->order; v++)
        labels[v] = (int32_t)v;
    for (size_t i = 0; i < laplacian->edge_count; i++) {
        const int32_t a = root_of(labels, laplacian->edges[i].from),
                      b = root_of(labels, laplacian->edges[i].to);
        labels[a < b ? b : a] = a < b ? a : b;
    }
    int32_t count = 0;
    for (size_t v = 0; v < laplacian->order; v++) /* a parent comes first, so it has its label */
        labels[v] = labels[v] == (int32_t)v ? count++ : labels[labels[v]];
    return (size_t)count;
}

static tvbo_status assemble(tvbo_arena *arena, const tvbo_laplacian *laplacian,
                            tvbo_eigenproblem *problem, tvbo_error *err)
{
    const size_t n = laplacian->order, count = n + laplacian->edge_count;
    const double *masses = laplacian->masses;
    tvbo_triplet *entries = TVBO_NEW(arena, tvbo_triplet, count);
    int32_t *components = TVBO_NEW(arena, int32_t, n);
    double *reach = tvbo_doubles(arena, n); /* Gershgorin's, in M⁻¹S */
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t v = 0; v < n; v++)
        entries[v] = (tvbo_triplet){(int32_t)v, (int32_t)v, 0};
    for (size_t i = 0; i < laplacian->edge_count; i++) {
        const tvbo_edge edge = laplacian->edges[i];
        const int32_t ends[] = {edge.from < edge.to ? edge.from : edge.to,
                                edge.from < edge.to ? edge.to : edge.from};
        entries[n + i] = (tvbo_triplet){
            ends[0], ends[1], -edge.weight / sqrt(masses[ends[0]]) / sqrt(masses[ends[1]])};
        for (size_t end = 0; end < 2; end++) {
            entries[ends[end]].value += edge.weight / masses[ends[end]];
            reach[ends[end]] += 2 * fabs(edge.weight) / masses[ends[end]];
        }
    }
    *problem = (tvbo_eigenproblem){.matrix = {n, count, entries},
                                   .bound = tvbo_largest(n, reach),
                                   .masses = masses,
                                   .components = label_components(laplacian, components),
                                   .component_of = components};
    if (!(problem->bound < 1e100))
        return tvbo_refuse(err, "file", "its weights are too large, or its triangles too thin");
    return TVBO_OK;
}

static tvbo_status solve_densely(tvbo_arena *arena, const tvbo_eigenproblem *problem, tvbo_cut cut,
                                 tvbo_series series, tvbo_modes *modes, tvbo_error *err)
{
    const size_t n = series.count = problem->matrix.order;
    double *matrix = tvbo_doubles(arena, n * n), *values = tvbo_doubles(arena, n);
    const double **vectors = TVBO_NEW(arena, const double *, n);
    series.terms = TVBO_NEW(arena, tvbo_term, n);
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t i = 0; i < problem->matrix.count; i++) {
        const tvbo_triplet entry = problem->matrix.entries[i];
        matrix[(size_t)entry.row * n + (size_t)entry.column] += entry.value;
    }
    TVBO_TRY(tvbo_lapack_status(
        LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', (int)n, matrix, (int)n, values), "dsyevd", err));
    for (size_t i = 0; i < n; i++) {
        series.terms[i].eigenvalue = i < problem->components ? 0 : fmax(0, values[i]);
        vectors[i] = matrix + i * n;
    }
    const size_t kept = tvbo_series_cut(&series, cut);
    *modes = (tvbo_modes){kept, series.terms, vectors, tvbo_series_truncation(&series, kept)};
    return TVBO_OK;
}

tvbo_status tvbo_laplacian_modes(tvbo_arena *arena, const tvbo_laplacian *laplacian,
                                 tvbo_filter filter, tvbo_cut cut, tvbo_modes *modes,
                                 tvbo_error *err)
{
    const size_t n = laplacian->order;
    TVBO_SCOPED_ARENA(scratch);
    tvbo_eigenproblem problem;
    TVBO_TRY(assemble(&scratch, laplacian, &problem, err));
    const tvbo_series series = {.filter = filter,
                                .log_remainder = -INFINITY,
                                .rounding = 64 * DBL_EPSILON * problem.bound,
                                .cluster = CLUSTER};
    if (n > TVBO_SMALL_LAPLACIAN) {
        problem.has_dense_rival = n <= LARGEST_DENSE;
        const tvbo_status status = tvbo_slice_spectrum(arena, &problem, cut, series, modes, err);
        if (status == TVBO_REFUSED && !problem.has_dense_rival)
            return tvbo_add_context(err, "%zu vertices are over the dense solver's limit of %d", n,
                                    LARGEST_DENSE);
        if (status != TVBO_REFUSED)
            return status;
    }
    return solve_densely(arena, &problem, cut, series, modes, err);
}
