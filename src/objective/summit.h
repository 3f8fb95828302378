/* A summit is an objective's maximum over the whole cube at one tick. A scout finds it, and gives f
 * at any point. */
#pragma once

#include "objective/objective.h"

typedef struct tvbo_scout tvbo_scout;

/* Borrows the objective, whose source must have `evaluate_at` or `expand`. */
tvbo_status tvbo_scout_create(tvbo_arena *arena, tvbo_objective *objective, tvbo_scout **scout,
                              tvbo_error *err);

/* The rest work at the objective's tick. This gives f at a point. */
tvbo_status tvbo_scout_value(tvbo_scout *scout, const double *point, double *value,
                             tvbo_error *err);

/* Searches the cube. It writes the maximum, and then the coordinates of its place. */
tvbo_status tvbo_find_summit(tvbo_scout *scout, double *summit, tvbo_error *err);

/* Climbs from a point, and replaces the summit if it ends above that. */
tvbo_status tvbo_raise_summit(tvbo_scout *scout, const double *point, double *summit,
                              tvbo_error *err);

/* From a cost formula: the time to find the summit of an expansion in a space's features. */
double tvbo_summit_seconds(const tvbo_space *space);

/* Likewise: the points at which any other function is evaluated, to find its summit. */
double tvbo_summit_evaluations(size_t axes);
