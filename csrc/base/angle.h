// Trigonometry that gives the same bits on every platform, which the C library's does not.
#ifndef PROWL_BASE_ANGLE_H
#define PROWL_BASE_ANGLE_H

#include "prowl/types.h"

#define PROWL_PI 3.14159265358979323846

// The cosine and the sine of a finite angle, as x and y. Exact at multiples of a quarter turn.
ProwlVector prowl_direction(double angle);
// The angle of a direction, from -pi to pi; 0 for a zero vector.
double prowl_heading(ProwlVector direction);
// The same angle, from -pi to pi.
double prowl_wrap_angle(double angle);

#endif
