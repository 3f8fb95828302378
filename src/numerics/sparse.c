#include "numerics/sparse.h"

#include "base/common.h"
#include "numerics/linalg.h"
#include "numerics/random.h"

#include <arpack.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <suitesparse/cholmod.h>

static const double MOST_FILL = 1e8, MOST_FLOPS = 5e10;
static const double RITZ_TOLERANCE = 1e-11;
enum { MOST_RESTARTS = 12 };

struct tvbo_shifted {
    cholmod_common common;
    cholmod_sparse *matrix;
    cholmod_factor *factor;
    cholmod_dense *solution, *work[2];
    double sigma;
    tvbo_stream starts;
};

static tvbo_status check(const tvbo_shifted *s, tvbo_error *err)
{
    if (s->common.status == CHOLMOD_OK)
        return TVBO_OK;
    if (s->common.status == CHOLMOD_OUT_OF_MEMORY)
        return tvbo_fail(err, TVBO_OUT_OF_MEMORY, "out of memory for a sparse factor");
    return tvbo_fail(err, TVBO_LOST_PRECISION, "CHOLMOD failed with status %d", s->common.status);
}

static cholmod_sparse *compress(const tvbo_symmetric *matrix, cholmod_common *common)
{
    cholmod_triplet *triplets = cholmod_allocate_triplet(matrix->order, matrix->order,
                                                         matrix->count, 1, CHOLMOD_REAL, common);
    if (!triplets)
        return NULL;
    for (size_t i = 0; i < matrix->count; i++) {
        ((int *)triplets->i)[i] = matrix->entries[i].row;
        ((int *)triplets->j)[i] = matrix->entries[i].column;
        ((double *)triplets->x)[i] = matrix->entries[i].value;
    }
    triplets->nnz = matrix->count;
    cholmod_sparse *compressed = cholmod_triplet_to_sparse(triplets, 0, common);
    cholmod_free_triplet(&triplets, common);
    return compressed;
}

tvbo_status tvbo_shifted_create(const tvbo_symmetric *matrix, tvbo_shifted **shifted,
                                tvbo_error *err)
{
    tvbo_shifted *s = *shifted = calloc(1, sizeof *s);
    if (!s)
        return tvbo_fail(err, TVBO_OUT_OF_MEMORY, "out of memory for a sparse factor");
    s->starts = tvbo_stream_start(0, 0, TVBO_STREAM_LAYOUT);
    cholmod_start(&s->common);
    s->common.print = 0;
    s->common.supernodal = CHOLMOD_SIMPLICIAL; /* the only form that takes negative pivots */
    s->common.nmethods = 1;
    s->common.method[0].ordering = CHOLMOD_AMD;
    s->matrix = compress(matrix, &s->common);
    TVBO_TRY(check(s, err));
    s->factor = cholmod_analyze(s->matrix, &s->common);
    if (s->common.status == CHOLMOD_TOO_LARGE || s->common.lnz > MOST_FILL ||
        s->common.fl > MOST_FLOPS)
        return tvbo_refuse(err, "",
                           "it is so well connected that a sparse factor would pass the limit of "
                           "%.0e entries or %.0e operations",
                           MOST_FILL, MOST_FLOPS);
    return check(s, err);
}

void tvbo_shifted_free(tvbo_shifted **shifted)
{
    tvbo_shifted *s = *shifted;
    if (!s)
        return;
    cholmod_free_sparse(&s->matrix, &s->common);
    cholmod_free_factor(&s->factor, &s->common);
    cholmod_free_dense(&s->solution, &s->common);
    cholmod_free_dense(&s->work[0], &s->common);
    cholmod_free_dense(&s->work[1], &s->common);
    cholmod_finish(&s->common);
    free(s);
    *shifted = NULL;
}

tvbo_status tvbo_shifted_factor(tvbo_shifted *s, double sigma, size_t *below, tvbo_error *err)
{
    s->sigma = sigma;
    cholmod_factorize_p(s->matrix, (double[]){-sigma, 0}, NULL, 0, s->factor, &s->common);
    TVBO_TRY(check(s, err));
    const int *columns = s->factor->p;
    const double *entries = s->factor->x;
    *below = 0;
    for (size_t j = 0; j < s->factor->n; j++) /* each column of LDLᵀ starts with its pivot */
        *below += entries[columns[j]] < 0;
    return TVBO_OK;
}

static void deflate(size_t order, tvbo_eigenpairs known, double *overlaps, double *vector)
{
    tvbo_gemv(CblasNoTrans, known.count, order, 1, known.vectors, order, vector, 0, overlaps);
    tvbo_gemv(CblasTrans, known.count, order, -1, known.vectors, order, overlaps, 1, vector);
}

/* vector = σ P (A − σI)⁻¹ P vector, where P removes the known eigenvectors. Without the factor σ,
 * ARPACK would take tiny values for converged. */
static tvbo_status apply(tvbo_shifted *s, tvbo_eigenpairs known, double *overlaps, double *vector,
                         tvbo_error *err)
{
    const size_t n = s->factor->n;
    deflate(n, known, overlaps, vector);
    cholmod_dense right = {
        .nrow = n, .ncol = 1, .nzmax = n, .d = n, .x = vector, .xtype = CHOLMOD_REAL};
    cholmod_solve2(CHOLMOD_A, s->factor, &right, NULL, &s->solution, NULL, &s->work[0], &s->work[1],
                   &s->common);
    TVBO_TRY(check(s, err));
    memcpy(vector, s->solution->x, n * sizeof *vector);
    cblas_dscal((int)n, s->sigma, vector, 1);
    deflate(n, known, overlaps, vector);
    return TVBO_OK;
}

tvbo_status tvbo_shifted_nearest(tvbo_arena *arena, tvbo_shifted *s, tvbo_eigenpairs known,
                                 size_t wanted, tvbo_eigenpairs *found, tvbo_error *err)
{
    enum { APPLY_AT_START = -1, APPLY = 1, OUT_OF_RESTARTS = 1, NO_SHIFTS = 3 };
    const size_t order = s->factor->n, room = tvbo_min(order, 2 * wanted + 24);
    const int n = (int)order, nev = (int)wanted, ncv = (int)room, lworkl = ncv * (ncv + 8);
    TVBO_SCOPED_ARENA(scratch);
    double *residual = tvbo_doubles(&scratch, order), *workd = tvbo_doubles(&scratch, 3 * order),
           *workl = tvbo_doubles(&scratch, (size_t)lworkl),
           *overlaps = tvbo_doubles(&scratch, known.count);
    int *select = TVBO_NEW(&scratch, int, room);
    *found = (tvbo_eigenpairs){0, tvbo_doubles(arena, room), tvbo_doubles(arena, room * order)};
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    TVBO_TRY(tvbo_arena_check(arena, err));

    tvbo_stream_normals(&s->starts, order, residual);
    int request = 0, info = 1 /* the start is given */, pointers[11] = {0};
    int parameters[11] = {[0] = 1 /* exact shifts */, [2] = MOST_RESTARTS, [6] = 1 /* mode */};
    for (;;) {
        dsaupd_c(&request, "I", n, "LM", nev, RITZ_TOLERANCE, residual, ncv, found->vectors, n,
                 parameters, pointers, workd, workl, lworkl, &info);
        if (request != APPLY && request != APPLY_AT_START)
            break;
        double *result = workd + pointers[1] - 1;
        memcpy(result, workd + pointers[0] - 1, order * sizeof *result);
        TVBO_TRY(apply(s, known, overlaps, result, err));
    }
    if (info == 0 || info == OUT_OF_RESTARTS || info == NO_SHIFTS)
        dseupd_c(1, "A", select, found->values, found->vectors, n, 0, "I", n, "LM", nev,
                 RITZ_TOLERANCE, residual, ncv, found->vectors, n, parameters, pointers, workd,
                 workl, lworkl, &info);
    if (info != 0)
        return tvbo_fail(err, TVBO_LOST_PRECISION, "ARPACK failed with info = %d", info);
    found->count = tvbo_min(wanted, (size_t)parameters[4]);
    for (size_t i = 0; i < found->count; i++)
        found->values[i] = s->sigma + s->sigma / found->values[i];
    return TVBO_OK;
}
