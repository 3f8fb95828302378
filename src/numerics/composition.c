#include "numerics/composition.h"

#include <math.h>

/* Walks the blocks of a realization. */
typedef struct cursor {
    const size_t *size;
    long double *a;
    double *b, *c;
} cursor;

static cursor first_block(const tvbo_realization *realization)
{
    return (cursor){realization->sizes, realization->a, realization->b, realization->c};
}

static void advance(cursor *at)
{
    const size_t size = *at->size++;
    at->a += size * size;
    at->b += size;
    at->c += size;
}

/* Writes the Kronecker product of two blocks, and moves on. */
static void write_product(cursor left, cursor right, cursor *out)
{
    const size_t inner = *right.size, size = *out->size;
    for (size_t i = 0; i < size; i++) {
        out->b[i] = left.b[i / inner] * right.b[i % inner];
        out->c[i] = left.c[i / inner] * right.c[i % inner];
        for (size_t j = 0; j < size; j++)
            out->a[i * size + j] =
                left.a[i / inner * *left.size + j / inner] * right.a[i % inner * inner + j % inner];
    }
    advance(out);
}

/* A constant kernel of that weight is one block. */
static void write_scaled(const tvbo_realization *source, double weight, cursor *out)
{
    double root = sqrt(weight);
    const cursor constant = {&(size_t){1}, &(long double){1}, &root, &root};
    cursor at = first_block(source);
    for (size_t block = 0; block < source->blocks; block++, advance(&at))
        write_product(at, constant, out);
}

tvbo_status tvbo_realization_add(tvbo_arena *arena, tvbo_realization *sum, double weight,
                                 const tvbo_realization *term, tvbo_error *err)
{
    const tvbo_realization before = *sum;
    const size_t blocks = before.blocks + term->blocks;
    size_t *sizes = TVBO_NEW(arena, size_t, blocks);
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t block = 0; block < blocks; block++)
        sizes[block] =
            block < before.blocks ? before.sizes[block] : term->sizes[block - before.blocks];
    TVBO_TRY(tvbo_realization_create(arena, blocks, sizes, sum, err));
    cursor out = first_block(sum);
    write_scaled(&before, 1, &out);
    write_scaled(term, weight, &out);
    return TVBO_OK;
}

tvbo_status tvbo_realization_multiply(tvbo_arena *arena, tvbo_realization *product,
                                      const tvbo_realization *factor, tvbo_error *err)
{
    const tvbo_realization before = *product;
    const size_t blocks = before.blocks * factor->blocks;
    size_t *sizes = TVBO_NEW(arena, size_t, blocks);
    TVBO_TRY(tvbo_arena_check(arena, err));
    for (size_t block = 0; block < blocks; block++)
        sizes[block] = before.sizes[block / factor->blocks] * factor->sizes[block % factor->blocks];
    TVBO_TRY(tvbo_realization_create(arena, blocks, sizes, product, err));
    cursor out = first_block(product), left = first_block(&before);
    for (size_t i = 0; i < before.blocks; i++, advance(&left)) {
        cursor right = first_block(factor);
        for (size_t j = 0; j < factor->blocks; j++, advance(&right))
            write_product(left, right, &out);
    }
    return TVBO_OK;
}
