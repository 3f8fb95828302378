/* The candidates and their covariance. Nothing above this layer knows their geometry. */
#pragma once

#include "base/settings.h"

typedef struct tvbo_space tvbo_space;

struct tvbo_space {
    /* Set by the domain. */
    size_t count;      /* M */
    size_t axes;       /* coordinates of a point */
    double *points;    /* M × axes */
    double *variances; /* k_S(x, x) */
    /* row[i] = k_S(candidate, others[i]) for i < count. NULL `others` stands for 0, 1, 2 ... */
    void (*covariances)(const tvbo_space *space, size_t candidate, size_t count,
                        const int32_t *others, double *row);
    const void *geometry; /* the domain's own data */

    /* Set by tvbo_space_factor: k_S(x, x′) ≈ Σ_a φ_a(x) φ_a(x′), and any leading part serves. */
    double largest_variance; /* v */
    size_t rank;
    double *features;  /* rank × M: row a is φ_a */
    double *residuals; /* entry m: the largest error with the first m features, for m ≤ rank */
};

typedef struct tvbo_domain {
    tvbo_option option;
    /* Sets the first group of fields. May keep a pointer to `settings`. */
    tvbo_status (*build)(tvbo_arena *arena, const tvbo_settings *settings, tvbo_space *space,
                         tvbo_error *err);
} tvbo_domain;

extern const tvbo_key tvbo_key_domain, tvbo_key_dimension;

/* Builds and factors the space. Borrows `settings`. */
tvbo_status tvbo_space_create(tvbo_arena *arena, const tvbo_settings *settings, tvbo_space *space,
                              tvbo_error *err);

/* The first m entries of φ(candidate). */
void tvbo_features_of(const tvbo_space *space, size_t m, size_t candidate, double *features);

/* The fewest features whose error is within the tolerance, or all of them. */
size_t tvbo_space_features_for(const tvbo_space *space, double tolerance);
