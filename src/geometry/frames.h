/* Matrices with orthonormal columns, stored by rows; a complex entry is its two parts. */
#pragma once

#include "geometry/signatures.h"

size_t tvbo_frame_axes(tvbo_quotient space);

/* Makes the columns orthonormal, in order, and adds those that give a matrix of determinant 1. If
 * there are none to add, the last column gives way. Fills size × size entries. */
void tvbo_frame_complete(tvbo_quotient space, const double *frame, double *whole);

/* As tvbo_manifold.project. */
const char *tvbo_frame_project(tvbo_quotient space, double *frame);

/* Y*X, of columns × columns. */
void tvbo_frame_relate(tvbo_quotient space, const double *x, const double *y, double *product);

/* Wires for such a matrix, from the inputs at `first`. */
void tvbo_frame_inputs(bool is_complex, size_t entries, size_t first, tvbo_wire *wires);
