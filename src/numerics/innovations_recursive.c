/* With R the readout, Q the impulse and J the jump, a block has covariance T − R S Rᵀ = L Lᵀ and
 * mean R Z. Its gain is W = L⁻¹(Q − R S Jᵀ); then S ← J S Jᵀ + WᵀW and Z ← J Z + Wᵀ · noise. */
#include "numerics/innovations.h"
#include "numerics/linalg.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#define B TVBO_BLOCK

typedef struct recursion {
    tvbo_innovations base;
    const tvbo_propagator *propagator;
    double nugget;
    size_t sequences;
    double *explained; /* S: p × p */
    double *state;     /* Z: p × sequences */
    double *gain;      /* B × p */
    double *factor;    /* B × B */
    double *mean;      /* B × sequences */
    double *work;
} recursion;

static void track_amplification(recursion *r)
{
    const size_t p = r->propagator->order;
    const double *c = r->propagator->readout;
    double root = 0; /* |S_kl| ≤ √(S_kk S_ll) */
    for (size_t k = 0; k < p; k++)
        root += fabs(c[k]) * sqrt(fabs(r->explained[k * p + k]));
    r->base.amplification = fmax(r->base.amplification, root * root);
}

static void colour(recursion *r, double *values)
{
    const size_t p = r->propagator->order, m = r->sequences;
    tvbo_multiply(B, m, p, 1, r->propagator->readout, r->state, 0, r->mean);
    tvbo_propagator_jump(r->propagator, 1, m, r->state, r->work);
    tvbo_gemm(CblasTrans, CblasNoTrans, p, m, B, 1, r->gain, p, values, m, 1, r->state, m);
    cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, B, (int)m, 1,
                r->factor, B, values, (int)m);
    cblas_daxpy((int)(B * m), 1, r->mean, 1, values, 1);
}

static bool next(tvbo_innovations *self, double *pivots, double *values)
{
    recursion *r = (recursion *)self;
    const tvbo_propagator *propagator = r->propagator;
    const size_t p = propagator->order;

    tvbo_multiply(B, p, p, 1, propagator->readout, r->explained, 0, r->gain);
    tvbo_gemm(CblasNoTrans, CblasTrans, B, B, p, -1, r->gain, p, propagator->readout, p, 0,
              r->factor, B);
    for (size_t i = 0; i < B; i++) {
        for (size_t j = 0; j <= i; j++)
            r->factor[i * B + j] += propagator->lags[i - j];
        r->factor[i * B + i] += r->nugget;
    }
    /* The upper triangle by columns is the lower one by rows. */
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', B, r->factor, B) != 0)
        return false;
    for (size_t i = 0; i < B; i++) {
        pivots[i] = r->factor[i * B + i] * r->factor[i * B + i];
        if (!(pivots[i] > 0))
            return false;
    }

    tvbo_propagator_jump(propagator, B, 1, r->gain, r->work);
    for (size_t i = 0; i < B * p; i++)
        r->gain[i] = propagator->impulse[i] - r->gain[i];
    tvbo_solve_lower(B, p, r->factor, B, r->gain);
    tvbo_propagator_jump_covariance(propagator, 1, r->explained, r->work);
    tvbo_add_gram(p, B, r->gain, p, r->explained);
    track_amplification(r);
    if (r->sequences > 0)
        colour(r, values);
    return true;
}

tvbo_innovations *tvbo_innovations_recursive(tvbo_arena *arena, const tvbo_propagator *propagator,
                                             double nugget, size_t sequences)
{
    const size_t p = propagator->order;
    const recursion r = {.base = {.next = next},
                         .propagator = propagator,
                         .nugget = nugget,
                         .sequences = sequences,
                         .explained = tvbo_doubles(arena, p * p),
                         .state = tvbo_doubles(arena, p * sequences),
                         .gain = tvbo_doubles(arena, B * p),
                         .factor = tvbo_doubles(arena, B * B),
                         .mean = tvbo_doubles(arena, B * sequences),
                         .work = tvbo_doubles(arena, p * TVBO_JUMP_PANEL)};
    return tvbo_arena_copy(arena, &r, sizeof r);
}
