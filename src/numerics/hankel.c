#include "numerics/hankel.h"

#include "base/common.h"
#include "numerics/linalg.h"
#include "numerics/weights.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>

enum {
    CONSECUTIVE_INDICES = 64,
    INDICES_AN_OCTAVE = 24,
    MOST_INDICES = CONSECUTIVE_INDICES + 3 * INDICES_AN_OCTAVE * 32,
    MOST_ORDER = 160
};

size_t tvbo_hankel_lags(size_t horizon)
{
    return 2 * tvbo_max(horizon, CONSECUTIVE_INDICES) + 3;
}

/* Each spread index has two near neighbours, without which fast oscillations would alias. */
static size_t choose_indices(size_t last, size_t *index)
{
    size_t count = 0;
    for (; count < CONSECUTIVE_INDICES; count++)
        index[count] = count;
    for (size_t k = 0;; k++) {
        const size_t spread = (size_t)((double)last * exp2(-(double)k / INDICES_AN_OCTAVE));
        if (spread <= CONSECUTIVE_INDICES)
            return count;
        index[count++] = spread;
        index[count++] = spread - 1;
        index[count++] = spread - 2 - k * 7 % 18;
    }
}

/* Takes eigenpairs by size from both ends of the ascending `values`. Row k of `basis` becomes the
 * k-th eigenvector over the root of its eigenvalue's size, and sign[k] that eigenvalue's sign. */
static void keep_leading(size_t count, const double *values, const double *vectors, double *basis,
                         double *sign, tvbo_hankel *hankel)
{
    const double rounding = 0.5 * DBL_EPSILON * fmax(1, fmax(-values[0], values[count - 1]));
    size_t low = 0, high = count - 1;
    while (hankel->rank < tvbo_min(MOST_ORDER, count - 1)) {
        const size_t next = -values[low] > values[high] ? low++ : high--;
        const double weight = fabs(values[next]);
        if (weight <= rounding)
            break;
        const size_t k = hankel->rank++;
        hankel->weights[k] = weight;
        sign[k] = copysign(1, values[next]);
        hankel->input[k] = sign[k] * sqrt(weight) * vectors[next * count];
        for (size_t i = 0; i < count; i++)
            basis[k * count + i] = vectors[next * count + i] / sqrt(weight);
    }
}

tvbo_status tvbo_hankel_create(tvbo_arena *arena, const double *lags, size_t horizon, size_t band,
                               tvbo_hankel *hankel, tvbo_error *err)
{
    size_t index[MOST_INDICES];
    const size_t count = choose_indices(tvbo_min(horizon, band), index);
    *hankel = (tvbo_hankel){.horizon = horizon,
                            .lags = lags,
                            .weights = tvbo_doubles(arena, MOST_ORDER),
                            .drift = tvbo_doubles(arena, (size_t)MOST_ORDER * MOST_ORDER),
                            .input = tvbo_doubles(arena, MOST_ORDER)};
    TVBO_TRY(tvbo_arena_check(arena, err));
    TVBO_SCOPED_ARENA(scratch);
    double *matrix = tvbo_doubles(&scratch, count * count);
    double *values = tvbo_doubles(&scratch, count);
    double *basis = tvbo_doubles(&scratch, MOST_ORDER * count);
    double *product = tvbo_doubles(&scratch, MOST_ORDER * count);
    TVBO_TRY(tvbo_arena_check(&scratch, err));

    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            matrix[i * count + j] = lags[index[i] + index[j] + 1];
    TVBO_TRY(tvbo_lapack_status(
        LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', (int)count, matrix, (int)count, values),
        "dsyevd", err));
    double sign[MOST_ORDER] = {0};
    keep_leading(count, values, matrix, basis, sign, hankel);
    const size_t rank = hankel->rank;
    if (rank == 0)
        return TVBO_OK;

    /* Projecting H₁ − H₀ rather than H₁ keeps the digits of poles near 1. */
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            matrix[i * count + j] = lags[index[i] + index[j] + 2] - lags[index[i] + index[j] + 1];
    tvbo_multiply(rank, count, count, 1, basis, matrix, 0, product);
    tvbo_gemm(CblasNoTrans, CblasTrans, rank, rank, count, 1, product, count, basis, count, 0,
              hankel->drift, rank);
    for (size_t k = 0; k < rank; k++)
        cblas_dscal((int)rank, sign[k], hankel->drift + k * rank, 1);
    return TVBO_OK;
}

static tvbo_status balanced_system(tvbo_arena *arena, const tvbo_hankel *hankel, size_t order,
                                   tvbo_realization *fit, tvbo_error *err)
{
    TVBO_TRY(tvbo_realization_create(arena, 1, &order, fit, err));
    for (size_t i = 0; i < order; i++) {
        fit->b[i] = hankel->input[i];
        for (size_t j = 0; j < order; j++)
            fit->a[i * order + j] = (long double)hankel->drift[i * hankel->rank + j] + (i == j);
    }
    return TVBO_OK;
}

static tvbo_status modal_system(tvbo_arena *arena, const tvbo_hankel *hankel, size_t order,
                                tvbo_realization *fit, tvbo_error *err)
{
    double *drift = tvbo_arena_copy(arena, hankel->drift, hankel->rank * order * sizeof *drift);
    TVBO_TRY(tvbo_arena_check(arena, err));
    double real[MOST_ORDER], imaginary[MOST_ORDER];
    TVBO_TRY(tvbo_lapack_status(LAPACKE_dgeev(LAPACK_COL_MAJOR, 'N', 'N', (int)order, drift,
                                              (int)hankel->rank, real, imaginary, NULL, 1, NULL, 1),
                                "dgeev", err));
    size_t sizes[MOST_ORDER], blocks = 0;
    for (size_t k = 0; k < order; k += sizes[blocks++]) /* conjugate pairs come together */
        sizes[blocks] = imaginary[k] == 0 ? 1 : 2;
    TVBO_TRY(tvbo_realization_create(arena, blocks, sizes, fit, err));

    long double *a = fit->a;
    for (size_t block = 0, k = 0; block < blocks; k += sizes[block++]) {
        const long double x = 1.0L + real[k], y = imaginary[k];
        const long double excess = fmaxl(1, hypotl(x, y)); /* no pole may grow */
        a = tvbo_write_pole(a, sizes[block], x / excess, y / excess);
        fit->b[k] = 1;
    }
    return TVBO_OK;
}

static size_t order_above(const tvbo_hankel *hankel, double cut)
{
    size_t order = 0;
    while (order < hankel->rank && hankel->weights[order] > cut)
        order++;
    return order;
}

tvbo_status tvbo_hankel_fit(tvbo_arena *arena, const tvbo_hankel *hankel, tvbo_form form,
                            double tolerance, tvbo_realization *fit, tvbo_error *err)
{
    if (hankel->rank == 0) { /* white: one pole at 0 */
        TVBO_TRY(tvbo_realization_create(arena, 1, &(size_t){1}, fit, err));
        return tvbo_measure_error(hankel->lags, hankel->horizon, fit, err);
    }
    *fit = (tvbo_realization){.error_norm = INFINITY};
    size_t order = tvbo_max(1, order_above(hankel, 10 * tolerance));
    while (order <= hankel->rank && fit->error_norm > tolerance) {
        tvbo_realization trial;
        TVBO_TRY(form == TVBO_FORM_MODAL ? modal_system(arena, hankel, order, &trial, err)
                                         : balanced_system(arena, hankel, order, &trial, err));
        TVBO_TRY(tvbo_fit_weights(hankel->lags, hankel->horizon, &trial, err));
        TVBO_TRY(tvbo_measure_error(hankel->lags, hankel->horizon, &trial, err));
        if (trial.error_norm < fit->error_norm)
            *fit = trial;
        /* The error follows the eigenvalues left out, until rounding takes over. */
        const double shrink = fmax(0.1, tolerance / trial.error_norm);
        order = tvbo_max(order + 1, order_above(hankel, shrink * hankel->weights[order - 1]));
    }
    return TVBO_OK;
}
