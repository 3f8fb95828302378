#include "numerics/propagator.h"

#include "base/common.h"
#include "numerics/linalg.h"

#include <math.h>
#include <string.h>

/* Fast modes decay towards subnormal numbers, on which processors are slow. */
static double rounded(long double value)
{
    return fabsl(value) < 1e-60L ? 0 : (double)value;
}

/* out (rows × columns) = left (rows × inner) · right, in extended precision. */
static void multiply(size_t rows, size_t columns, size_t inner, const long double *left,
                     const long double *right, long double *out)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++) {
            long double sum = 0;
            for (size_t k = 0; k < inner; k++)
                sum += left[i * inner + k] * right[k * columns + j];
            out[i * columns + j] = sum;
        }
}

/* Fills the tables for the diagonal block at row `first` and entry `entry`. */
static void tabulate(const tvbo_realization *realization, size_t size, size_t first, size_t entry,
                     long double *work, tvbo_propagator *propagator)
{
    const long double *a = realization->a + entry;
    const size_t p = realization->order;
    long double *row = work, *column = row + size, *power = column + size;
    long double *product = power + size * size;
    for (size_t k = 0; k < size; k++) {
        row[k] = realization->c[first + k];
        column[k] = realization->b[first + k];
    }
    for (size_t j = 0; j < TVBO_BLOCK; j++) {
        for (size_t k = 0; k < size; k++) {
            propagator->readout[j * p + first + k] = rounded(row[k]);
            propagator->impulse[(TVBO_BLOCK - 1 - j) * p + first + k] = rounded(column[k]);
        }
        multiply(1, size, size, row, a, product);
        memcpy(row, product, size * sizeof *row);
        multiply(size, 1, size, a, column, product);
        memcpy(column, product, size * sizeof *column);
    }
    _Static_assert((TVBO_BLOCK & (TVBO_BLOCK - 1)) == 0, "A^B is found by squaring");
    memcpy(power, a, size * size * sizeof *a);
    for (size_t exponent = 1; exponent < TVBO_BLOCK; exponent *= 2) {
        multiply(size, size, size, power, power, product);
        memcpy(power, product, size * size * sizeof *power);
    }
    for (size_t k = 0; k < size * size; k++)
        propagator->jump[entry + k] = rounded(power[k]);
}

tvbo_status tvbo_propagator_create(tvbo_arena *arena, const tvbo_realization *realization,
                                   tvbo_propagator *propagator, tvbo_error *err)
{
    const size_t p = realization->order, entries = tvbo_realization_entries(realization);
    *propagator = (tvbo_propagator){.order = p,
                                    .blocks = realization->blocks,
                                    .sizes = realization->sizes,
                                    .jump = tvbo_doubles(arena, entries),
                                    .readout = tvbo_doubles(arena, TVBO_BLOCK * p),
                                    .impulse = tvbo_doubles(arena, TVBO_BLOCK * p),
                                    .lags = {1}};
    TVBO_TRY(tvbo_arena_check(arena, err));
    TVBO_SCOPED_ARENA(scratch);
    long double *work = TVBO_NEW(&scratch, long double, 2 * (p + entries));
    TVBO_TRY(tvbo_arena_check(&scratch, err));

    for (size_t block = 0, first = 0, entry = 0; block < realization->blocks; block++) {
        const size_t size = realization->sizes[block];
        tabulate(realization, size, first, entry, work, propagator);
        first += size;
        entry += size * size;
    }
    tvbo_gemv(CblasNoTrans, TVBO_BLOCK - 1, p, 1, propagator->readout, p, realization->b, 0,
              propagator->lags + 1);
    return TVBO_OK;
}

static void jump_by_panels(size_t size, const double *block, size_t columns, double *x,
                           double *work)
{
    for (size_t start = 0; start < columns; start += TVBO_JUMP_PANEL) {
        const size_t width = tvbo_min(TVBO_JUMP_PANEL, columns - start);
        tvbo_gemm(CblasNoTrans, CblasNoTrans, size, width, size, 1, block, size, x + start, columns,
                  0, work, width);
        for (size_t k = 0; k < size; k++)
            memcpy(x + k * columns + start, work + k * width, width * sizeof *x);
    }
}

TVBO_VECTORIZED static void jump(const tvbo_propagator *propagator, size_t columns, double *x,
                                 double *work)
{
    const double *a = propagator->jump;
    for (size_t block = 0; block < propagator->blocks; block++) {
        const size_t size = propagator->sizes[block];
        if (size == 1) {
            const double pole = a[0];
#pragma omp simd
            for (size_t i = 0; i < columns; i++)
                x[i] *= pole;
        } else if (size == 2) {
            const double a00 = a[0], a01 = a[1], a10 = a[2], a11 = a[3];
#pragma omp simd
            for (size_t i = 0; i < columns; i++) {
                const double upper = x[i], lower = x[columns + i];
                x[i] = a00 * upper + a01 * lower;
                x[columns + i] = a10 * upper + a11 * lower;
            }
        } else {
            jump_by_panels(size, a, columns, x, work);
        }
        a += size * size;
        x += size * columns;
    }
}

void tvbo_propagator_jump(const tvbo_propagator *propagator, size_t columns, double *x,
                          double *work)
{
    jump(propagator, columns, x, work);
}

/* With blocks of 1 and 2, Ā^B has three diagonals, m apart, which suit long vector loops. */
TVBO_VECTORIZED static void jump_by_diagonals(const tvbo_propagator *propagator, size_t m,
                                              size_t count, size_t stride, double *x, double *work)
{
    const size_t length = propagator->order * m;
    double *restrict below = work, *restrict on = below + length, *restrict above = on + length;
    double *restrict copy = above + length + m;
    memset(work, 0, (4 * length + 2 * m) * sizeof *work);
    const double *a = propagator->jump;
    for (size_t block = 0, i = 0; block < propagator->blocks; block++) {
        const size_t size = propagator->sizes[block];
        for (size_t row = 0; row < size; row++, a += size)
            for (const size_t end = i + m; i < end; i++) {
                on[i] = a[row];
                (row == 0 ? above : below)[i] = size == 2 ? a[1 - row] : 0;
            }
    }
    for (size_t v = 0; v < count; v++) {
        double *vector = x + v * stride;
        memcpy(copy, vector, length * sizeof *copy);
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            vector[i] = on[i] * copy[i] + (below[i] * (copy - m)[i] + above[i] * copy[i + m]);
    }
}

/* For m = 1, one product serves many vectors. */
static void jump_vectors(const tvbo_propagator *propagator, size_t count, size_t stride, double *x,
                         double *work)
{
    const double *a = propagator->jump;
    for (size_t block = 0; block < propagator->blocks; block++) {
        const size_t size = propagator->sizes[block];
        for (size_t start = 0; start < count; start += TVBO_JUMP_PANEL) {
            const size_t rows = tvbo_min(TVBO_JUMP_PANEL, count - start);
            tvbo_gemm(CblasNoTrans, CblasTrans, rows, size, size, 1, x + start * stride, stride, a,
                      size, 0, work, size);
            for (size_t row = 0; row < rows; row++)
                memcpy(x + (start + row) * stride, work + row * size, size * sizeof *x);
        }
        a += size * size;
        x += size;
    }
}

/* x ← Ā^B x, for `count` vectors that start `stride` apart. */
static void jump_each(const tvbo_propagator *propagator, size_t m, size_t count, size_t stride,
                      double *x, double *work)
{
    bool narrow = 6 * m <= TVBO_JUMP_PANEL;
    for (size_t block = 0; block < propagator->blocks; block++)
        narrow &= propagator->sizes[block] <= 2;
    if (narrow) {
        jump_by_diagonals(propagator, m, count, stride, x, work);
    } else if (m == 1) {
        jump_vectors(propagator, count, stride, x, work);
    } else {
        for (size_t i = 0; i < count; i++)
            jump(propagator, m, x + i * stride, work);
    }
}

void tvbo_propagator_jump_covariance(const tvbo_propagator *propagator, size_t m, size_t offset,
                                     size_t order, double *s, double *work)
{
    jump(propagator, m * order, s + offset * order, work);
    jump_each(propagator, m, order, order, s + offset, work);
}

void tvbo_propagator_gains(const tvbo_propagator *propagator, size_t m, const double *features,
                           size_t feature_stride, double *gains, size_t stride, double *work)
{
    const size_t p = propagator->order;
    jump_each(propagator, m, TVBO_BLOCK, stride, gains, work);
    for (size_t l = 0; l < TVBO_BLOCK; l++)
        for (size_t k = 0; k < p; k++) {
            double *gain = gains + l * stride + k * m;
            for (size_t a = 0; a < m; a++)
                gain[a] =
                    propagator->impulse[l * p + k] * features[l * feature_stride + a] - gain[a];
        }
}
