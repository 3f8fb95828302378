#pragma once

#include "geometry/manifold.h"

/* Angles of period 2π, under the kernel Σ w(‖m‖²) cos m·(x − y) over integer vectors m. */
tvbo_manifold tvbo_torus_manifold(size_t dimension);
