/* GSL supplies the first 40 axes. Each further axis takes the next primitive polynomial over
 * GF(2), with odd initial direction numbers from a fixed random stream. */
#include "numerics/sobol.h"

#include "base/common.h"
#include "numerics/random.h"

#include <gsl/gsl_qrng.h>

enum { GSL_AXES = 40, BITS = 32, FIRST_UNUSED_POLYNOMIAL = 1 << 9 };

static unsigned degree_of(uint32_t polynomial)
{
    return BITS - 1 - (unsigned)__builtin_clz(polynomial);
}

/* Whether x has order 2^degree − 1 modulo the polynomial, whose constant term is 1. */
static bool is_primitive(uint32_t polynomial)
{
    const uint32_t top = UINT32_C(1) << degree_of(polynomial);
    uint32_t power = 1, order = 0;
    do {
        power <<= 1;
        if (power & top)
            power ^= polynomial;
        order++;
    } while (power != 1);
    return order == top - 1;
}

static void fill_axis(uint32_t polynomial, size_t count, size_t stride, double *coordinates)
{
    tvbo_stream stream = tvbo_stream_start(0, polynomial, TVBO_STREAM_LAYOUT);
    const unsigned degree = degree_of(polynomial);
    uint32_t direction[BITS] = {0};
    for (unsigned k = 0; k < BITS; k++) {
        if (k < degree) {
            direction[k] = (tvbo_stream_bits(&stream) | 1) << (BITS - 1 - k);
            continue;
        }
        direction[k] = direction[k - degree] >> degree;
        for (unsigned back = 1; back <= degree; back++)
            if (polynomial >> (degree - back) & 1)
                direction[k] ^= direction[k - back];
    }
    uint32_t numerator = 0;
    for (size_t i = 0; i < count; i++) { /* in Gray-code order, as GSL */
        numerator ^= direction[__builtin_ctzl(i + 1)];
        coordinates[i * stride] = numerator * 0x1p-32;
    }
}

tvbo_status tvbo_sobol(size_t count, size_t dimension, double *points, tvbo_error *err)
{
    gsl_qrng *sequence = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)tvbo_min(dimension, GSL_AXES));
    if (!sequence)
        return tvbo_fail(err, TVBO_OUT_OF_MEMORY, "out of memory for a Sobol sequence");
    for (size_t i = 0; i < count; i++)
        gsl_qrng_get(sequence, points + i * dimension);
    gsl_qrng_free(sequence);

    uint32_t polynomial = FIRST_UNUSED_POLYNOMIAL + 1;
    for (size_t axis = GSL_AXES; axis < dimension; axis++, polynomial += 2) {
        while (!is_primitive(polynomial))
            polynomial += 2;
        fill_axis(polynomial, count, dimension, points + axis);
    }
    return TVBO_OK;
}
