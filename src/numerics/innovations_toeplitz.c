/* Schur's algorithm keeps two generators. The first is the current column of L; a shift and a
 * hyperbolic rotation give the next. */
#include "numerics/innovations.h"

#include "base/common.h"
#include "numerics/linalg.h"

#include <math.h>
#include <string.h>

#define B TVBO_BLOCK

typedef struct schur {
    tvbo_innovations base;
    size_t length; /* of a column: the band and the diagonal */
    size_t sequences;
    double *column, *residual; /* the generators; the second has a trailing 0 */
    double *panel;             /* B × (length + B): this block's columns of L, as rows */
    double *pending;           /* (length + B) × sequences: what past noise adds to coming steps */
} schur;

/* The mixed form, in which the second line uses the first one's result, is the stable one. */
TVBO_VECTORIZED static void rotate(size_t length, double reflection, double *restrict column,
                                   double *restrict residual)
{
    const double cosine = sqrt((1 - reflection) * (1 + reflection)), secant = 1 / cosine;
    for (size_t i = 0; i < length; i++) {
        column[i] = (column[i] - reflection * residual[i + 1]) * secant;
        residual[i] = cosine * residual[i + 1] - reflection * column[i];
    }
}

static bool next(tvbo_innovations *self, double *pivots, double *values)
{
    schur *s = (schur *)self;
    const size_t reach = s->length + B, m = s->sequences;
    for (size_t j = 0; j < B; j++) {
        pivots[j] = s->column[0] * s->column[0];
        if (!(pivots[j] > 0 && isfinite(pivots[j])))
            return false;
        if (m > 0)
            memcpy(s->panel + j * reach + j, s->column, s->length * sizeof(double));
        const double reflection = s->residual[1] / s->column[0];
        /* Rounding tiny ones to 0 ends a decay into slow subnormal numbers. */
        rotate(s->length, fabs(reflection) < 1e-100 ? 0 : reflection, s->column, s->residual);
    }
    if (m > 0) {
        tvbo_gemm(CblasTrans, CblasNoTrans, reach, m, B, 1, s->panel, reach, values, m, 1,
                  s->pending, m);
        memcpy(values, s->pending, B * m * sizeof(double));
        memmove(s->pending, s->pending + B * m, s->length * m * sizeof(double));
        memset(s->pending + s->length * m, 0, B * m * sizeof(double));
    }
    return true;
}

tvbo_innovations *tvbo_innovations_toeplitz(tvbo_arena *arena, const double *lags, size_t band,
                                            double nugget, size_t sequences)
{
    const size_t length = band + 1;
    const schur s = {.base = {.next = next, .amplification = 1},
                     .length = length,
                     .sequences = sequences,
                     .column = tvbo_doubles(arena, length),
                     .residual = tvbo_doubles(arena, length + 1),
                     .panel = tvbo_doubles(arena, sequences > 0 ? B * (length + B) : 0),
                     .pending = tvbo_doubles(arena, (length + B) * sequences)};
    tvbo_innovations *innovations = tvbo_arena_copy(arena, &s, sizeof s);
    if (!innovations)
        return NULL;
    s.column[0] = sqrt(lags[0] + nugget);
    for (size_t i = 1; i < length; i++)
        s.column[i] = s.residual[i] = lags[i] / s.column[0];
    return innovations;
}
