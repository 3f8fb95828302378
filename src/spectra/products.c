#include "spectra/prediction.h"

#include <stdlib.h>

typedef struct product {
    double value;
    int32_t space_rank, time_rank;
} product;

static int by_falling_value(const void *first, const void *second)
{
    const product *a = first, *b = second;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    return a->space_rank != b->space_rank ? a->space_rank - b->space_rank
                                          : a->time_rank - b->time_rank;
}

/* The pair (i, j) has i·j − 1 others at least as large, so only i·j ≤ n can be among the first n.
 */
tvbo_status tvbo_predict_products(size_t n, const double *in_space, const double *in_time,
                                  double *products, int32_t *space_rank, int32_t *time_rank,
                                  tvbo_error *err)
{
    size_t count = 0;
    for (size_t i = 1; i <= n; i++)
        count += n / i;
    TVBO_SCOPED_ARENA(scratch);
    product *pairs = TVBO_NEW(&scratch, product, count), *next = pairs;
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    for (size_t i = 1; i <= n; i++)
        for (size_t j = 1; j <= n / i; j++)
            *next++ =
                (product){in_space[i - 1] * in_time[j - 1] / (double)n, (int32_t)i, (int32_t)j};
    qsort(pairs, count, sizeof *pairs, by_falling_value);
    for (size_t l = 0; l < n; l++) {
        products[l] = pairs[l].value;
        space_rank[l] = pairs[l].space_rank;
        time_rank[l] = pairs[l].time_rank;
    }
    return TVBO_OK;
}
