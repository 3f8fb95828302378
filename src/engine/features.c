#include "engine/features.h"

#include "base/common.h"
#include "numerics/linalg.h"

#include <string.h>

enum { TILE = 256 }; /* candidates at a time, so that the product stays in cache */

tvbo_weights tvbo_weights_create(tvbo_arena *arena, const tvbo_space *space, size_t m)
{
    return (tvbo_weights){.space = space,
                          .m = m,
                          .mean = tvbo_doubles(arena, m),
                          .explained = tvbo_doubles(arena, m * m),
                          .work = tvbo_doubles(arena, m * TILE)};
}

void tvbo_weights_condition(tvbo_weights *weights, size_t count, const double *cross, size_t stride,
                            const double *innovations)
{
    tvbo_gemv(CblasTrans, count, weights->m, 1, cross, stride, innovations, 1, weights->mean);
    tvbo_add_gram(weights->m, count, cross, stride, weights->explained);
}

TVBO_VECTORIZED static void add_feature(size_t count, double weight, const double *restrict feature,
                                        const double *restrict explained, double *restrict mean,
                                        double *restrict variance)
{
    for (size_t x = 0; x < count; x++) {
        mean[x] += weight * feature[x];
        variance[x] -= explained[x] * feature[x];
    }
}

void tvbo_weights_predict(const tvbo_weights *weights, size_t first, size_t count, double *mean,
                          double *variance)
{
    const tvbo_space *space = weights->space;
    const size_t m = weights->m;
    memset(mean + first, 0, count * sizeof *mean);
    memcpy(variance + first, space->variances + first, count * sizeof *variance);
    for (size_t start = first; start < first + count; start += TILE) {
        const size_t width = tvbo_min(TILE, first + count - start);
        const double *features = space->features + start;
        tvbo_gemm(CblasNoTrans, CblasNoTrans, m, width, m, 1, weights->explained, m, features,
                  space->count, 0, weights->work, width);
        for (size_t a = 0; a < m; a++)
            add_feature(width, weights->mean[a], features + a * space->count,
                        weights->work + a * width, mean + start, variance + start);
    }
}

double tvbo_weights_flops(const tvbo_model *model, size_t m)
{
    return 2 * (double)model->queried * (double)m * (double)(m + 8);
}

void tvbo_features_of(const tvbo_space *space, size_t m, size_t candidate, double *features)
{
    for (size_t a = 0; a < m; a++)
        features[a] = space->features[a * space->count + candidate];
}
