#include "numerics/moments.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

void tvbo_moments_add(tvbo_moments *m, double x, double y)
{
    const double dx = x - m->x, dy = y - m->y;
    m->count++;
    m->x += dx / m->count;
    m->y += dy / m->count;
    m->xx += dx * (x - m->x);
    m->xy += dx * (y - m->y);
    m->yy += dy * (y - m->y);
}

tvbo_estimate tvbo_moments_mean(const tvbo_moments *m, double a, double b)
{
    const double squares = fmax(0, a * a * m->xx + 2 * a * b * m->xy + b * b * m->yy);
    return (tvbo_estimate){m->count > 0 ? a * m->x + b * m->y : NAN,
                           m->count > 1 ? sqrt(squares / (m->count - 1) / m->count) : NAN};
}

double tvbo_student_quantile(double probability, double degrees_of_freedom)
{
    return gsl_cdf_tdist_Qinv(probability, degrees_of_freedom);
}
