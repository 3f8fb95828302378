/* A heap holds, for each eigenvalue of K_S, its largest product that has not been taken yet. */
#include "spectra/prediction.h"

typedef struct product {
    double value;
    int32_t space_rank, time_rank;
} product;

static bool precedes(const product *a, const product *b)
{
    return a->value != b->value ? a->value > b->value : a->space_rank < b->space_rank;
}

static void replace_top(size_t count, product *heap, product entry)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &entry))
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

tvbo_status tvbo_predict_products(size_t n, const double *in_space, const double *in_time,
                                  double *products, int32_t *space_rank, int32_t *time_rank,
                                  tvbo_error *err)
{
    TVBO_SCOPED_ARENA(scratch);
    product *heap = TVBO_NEW(&scratch, product, n);
    TVBO_TRY(tvbo_arena_check(&scratch, err));
    for (size_t i = 0; i < n; i++) /* in order, so already a heap */
        heap[i] = (product){in_space[i] * in_time[0], (int32_t)i + 1, 1};
    for (size_t l = 0; l < n; l++) {
        const int32_t i = space_rank[l] = heap[0].space_rank, j = time_rank[l] = heap[0].time_rank;
        products[l] = heap[0].value / (double)n;
        if (l + 1 < n)
            replace_top(n, heap, (product){in_space[i - 1] * in_time[j], i, j + 1});
    }
    return TVBO_OK;
}
