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

void tvbo_weights_predict(const tvbo_weights *weights, double *mean, double *variance)
{
    const tvbo_space *space = weights->space;
    const size_t m = weights->m, count = space->count;
    memset(mean, 0, count * sizeof *mean);
    memcpy(variance, space->variances, count * sizeof *variance);
    for (size_t start = 0; start < count; start += TILE) {
        const size_t width = tvbo_min(TILE, count - start);
        const double *features = space->features + start;
        tvbo_gemm(CblasNoTrans, CblasNoTrans, m, width, m, 1, weights->explained, m, features,
                  space->count, 0, weights->work, width);
        for (size_t a = 0; a < m; a++)
            add_feature(width, weights->mean[a], features + a * space->count,
                        weights->work + a * width, mean + start, variance + start);
    }
}

void tvbo_weights_compare(const tvbo_weights *weights, tvbo_pair *pair)
{
    const size_t m = weights->m;
    double *features = weights->work, *explained = features + m;
    tvbo_pair_start(weights->space, pair);
    for (size_t k = 0; k < 2; k++) {
        tvbo_features_of(weights->space, m, pair->candidate[k], features);
        if (k == 1)
            pair->covariance -= cblas_ddot((int)m, features, 1, explained, 1);
        tvbo_gemv(CblasNoTrans, m, m, 1, weights->explained, m, features, 0, explained);
        pair->mean[k] = cblas_ddot((int)m, features, 1, weights->mean, 1);
        pair->variance[k] -= cblas_ddot((int)m, features, 1, explained, 1);
    }
}

double tvbo_weights_flops(const tvbo_model *model, size_t m)
{
    const size_t candidates = 8 + (model->blind ? 0 : model->space->count);
    return 2 * (double)candidates * (double)m * (double)(m + 8);
}
