#include "model/drift.h"

#include "base/common.h"
#include "numerics/turns.h"

tvbo_turn tvbo_turn_create(tvbo_arena *arena, const tvbo_groups *groups, size_t m)
{
    size_t count = 0;
    while (groups && count < groups->drift_count && groups->drifts[count].feature < m)
        count++;
    if (count == 0)
        return (tvbo_turn){0};
    return (tvbo_turn){groups->drifts, count, tvbo_doubles(arena, count),
                       tvbo_doubles(arena, count)};
}

void tvbo_turn_to(const tvbo_turn *turn, double spacing, size_t steps)
{
    for (size_t i = 0; i < turn->count; i++) {
        const double angle = 2 * M_PI * tvbo_turns(steps, turn->drifts[i].frequency * spacing);
        turn->cosines[i] = cos(angle);
        turn->sines[i] = sin(angle);
    }
}

static inline void rotate(double cosine, double sine, double *restrict first,
                          double *restrict second)
{
    const double x = *first, y = *second;
    *first = cosine * x - sine * y;
    *second = sine * x + cosine * y;
}

static inline void rotate_pairs(const tvbo_turn *turn, double sign, double *vector)
{
    for (size_t i = 0; i < turn->count; i++) {
        double *pair = vector + turn->drifts[i].feature;
        rotate(turn->cosines[i], sign * turn->sines[i], pair, pair + 1);
    }
}

void tvbo_to_moving(const tvbo_turn *turn, double *vector)
{
    rotate_pairs(turn, -1, vector);
}

void tvbo_to_fixed(const tvbo_turn *turn, double *vector)
{
    rotate_pairs(turn, 1, vector);
}

TVBO_VECTORIZED static void rotate_rows(const tvbo_turn *turn, size_t m, double *covariance)
{
    for (size_t i = 0; i < turn->count; i++) {
        double *rows = covariance + turn->drifts[i].feature * m;
        const double cosine = turn->cosines[i], sine = turn->sines[i];
#pragma omp simd
        for (size_t a = 0; a < m; a++)
            rotate(cosine, sine, rows + a, rows + m + a);
    }
}

void tvbo_covariance_to_fixed(const tvbo_turn *turn, size_t m, double *covariance)
{
    rotate_rows(turn, m, covariance);
    for (size_t a = 0; turn->count > 0 && a < m; a++)
        rotate_pairs(turn, 1, covariance + a * m);
}
