#include "numerics/weights.h"

#include "base/common.h"
#include "numerics/linalg.h"
#include "numerics/propagator.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

/* Gives the states A^(j−1) b of one block of lags after another. */
typedef struct walk {
    tvbo_propagator propagator;
    double *start; /* A^(j−1) b at the block's first lag */
    double *work;
} walk;

static tvbo_status walk_create(tvbo_arena *arena, const tvbo_realization *realization, walk *w,
                               tvbo_error *err)
{
    w->start = tvbo_arena_copy(arena, realization->b, realization->order * sizeof(double));
    w->work = tvbo_doubles(arena, realization->order * TVBO_JUMP_PANEL);
    return tvbo_propagator_create(arena, realization, &w->propagator, err);
}

static void walk_advance(walk *w)
{
    tvbo_propagator_jump(&w->propagator, 1, w->start, w->work);
    for (size_t k = 0; k < w->propagator.order; k++)
        if (fabs(w->start[k]) < 1e-100) /* stay clear of slow subnormal numbers */
            w->start[k] = 0;
}

/* next = A state */
static void step(const tvbo_realization *realization, const double *state, double *next)
{
    const long double *a = realization->a;
    for (size_t block = 0, first = 0; block < realization->blocks; block++) {
        const size_t size = realization->sizes[block];
        for (size_t i = 0; i < size; i++) {
            long double sum = 0;
            for (size_t j = 0; j < size; j++)
                sum += *a++ * state[first + j];
            next[first + i] = (double)sum;
        }
        first += size;
    }
}

/* The sample is the first blocks whole, then the start of blocks that lie ever further apart. */
enum { WHOLE_BLOCKS = 8, LAGS_OF_LATER_BLOCKS = 8, THINNING = 32 };

static size_t next_sampled(size_t block, size_t blocks)
{
    return block + 1 == blocks ? blocks : tvbo_min(block + 1 + block / THINNING, blocks - 1);
}

static size_t lags_sampled(size_t block)
{
    return block < WHOLE_BLOCKS ? TVBO_BLOCK : LAGS_OF_LATER_BLOCKS;
}

/* Each row is scaled by the root of the number of lags that it stands for. */
static void fill_sample(const double *lags, size_t blocks, const tvbo_realization *realization,
                        walk *w, double *design, double *target)
{
    const size_t p = realization->order;
    for (size_t block = 0; block < blocks;) {
        const size_t next = next_sampled(block, blocks), rows = lags_sampled(block);
        const double scale = sqrt((double)((next - block) * TVBO_BLOCK) / (double)rows);
        for (size_t k = 0; k < p; k++)
            design[k] = scale * w->start[k];
        for (size_t row = 0; row < rows; row++, design += p) {
            *target++ = scale * lags[block * TVBO_BLOCK + row + 1];
            if (row > 0)
                step(realization, design - p, design);
        }
        for (; block < next; block++)
            walk_advance(w);
    }
}

tvbo_status tvbo_fit_weights(const double *lags, size_t horizon, tvbo_realization *realization,
                             tvbo_error *err)
{
    const size_t p = realization->order, blocks = horizon / TVBO_BLOCK;
    size_t rows = 0;
    for (size_t block = 0; block < blocks; block = next_sampled(block, blocks))
        rows += lags_sampled(block);

    TVBO_SCOPED_ARENA(scratch);
    double *design = tvbo_doubles(&scratch, rows * p);
    double *target = tvbo_doubles(&scratch, tvbo_max(rows, p));
    double *norms = tvbo_doubles(&scratch, p);
    int *pivots = TVBO_NEW(&scratch, int, p);
    walk w;
    TVBO_TRY(walk_create(&scratch, realization, &w, err));
    fill_sample(lags, blocks, realization, &w, design, target);

    for (size_t k = 0; k < p; k++) {
        norms[k] = cblas_dnrm2((int)rows, design + k, (int)p) + 1e-100;
        if (!(norms[k] < 1e100))
            return TVBO_OK;
        cblas_dscal((int)rows, 1 / norms[k], design + k, (int)p);
    }
    int rank = 0;
    TVBO_TRY(tvbo_lapack_status(LAPACKE_dgelsy(LAPACK_ROW_MAJOR, (int)rows, (int)p, 1, design,
                                               (int)p, target, 1, pivots, 1e-15, &rank),
                                "dgelsy", err));
    for (size_t k = 0; k < p; k++)
        realization->c[k] = target[k] / norms[k];
    return TVBO_OK;
}

tvbo_status tvbo_measure_error(const double *lags, size_t horizon, tvbo_realization *realization,
                               tvbo_error *err)
{
    const size_t p = realization->order;
    TVBO_SCOPED_ARENA(scratch);
    walk w;
    TVBO_TRY(walk_create(&scratch, realization, &w, err));
    double squares = 0, largest = 0;
    for (size_t first = 1; first <= horizon; first += TVBO_BLOCK) {
        double error[TVBO_BLOCK];
        memcpy(error, lags + first, sizeof error);
        tvbo_gemv(CblasNoTrans, TVBO_BLOCK, p, -1, w.propagator.readout, p, w.start, 1, error);
        for (size_t j = 0; j < TVBO_BLOCK; j++) {
            squares += error[j] * error[j];
            largest = fabs(error[j]) > largest ? fabs(error[j]) : largest;
        }
        walk_advance(&w);
    }
    realization->largest_error = isnan(squares) ? INFINITY : largest;
    realization->error_norm = isnan(squares) ? INFINITY : sqrt(squares);
    return TVBO_OK;
}
