#include "base/angle.h"

#include <math.h>

enum { SINE_TERMS = 9, ARCTANGENT_TERMS = 12 };

double prowl_wrap_angle(double angle) {
    if (fabs(angle) <= PROWL_PI) return angle;
    double wrapped = fmod(angle, 2 * PROWL_PI); // exact in every C library
    if (wrapped > PROWL_PI) return wrapped - 2 * PROWL_PI;
    return wrapped < -PROWL_PI ? wrapped + 2 * PROWL_PI : wrapped;
}

// Taylor series, for angles within an eighth of a turn of zero.
static ProwlVector small_direction(double angle) {
    double squared = angle * angle;
    double cosine = 1;
    double sine = 1;
#pragma GCC unroll 9
    for (int term = SINE_TERMS; term > 0; term--) {
        cosine = 1 - cosine * (squared / ((2 * term - 1) * (2 * term)));
        sine = 1 - sine * (squared / ((2 * term) * (2 * term + 1)));
    }
    return (ProwlVector){cosine, sine * angle};
}

ProwlVector prowl_direction(double angle) {
    double wrapped = prowl_wrap_angle(angle);
    double quarters = floor(wrapped / (PROWL_PI / 2) + 0.5);
    ProwlVector near = small_direction(wrapped - quarters * (PROWL_PI / 2));
    if (quarters == 0) return near;
    if (quarters == 1) return (ProwlVector){0 - near.y, near.x};
    if (quarters == -1) return (ProwlVector){near.y, -near.x};
    return (ProwlVector){-near.x, 0 - near.y};
}

// For slopes from 0 to 1. Halving the angle twice brings it to where the series converges quickly.
static double small_arctangent(double slope) {
    double half = slope / (1 + sqrt(1 + slope * slope));
    double quarter = half / (1 + sqrt(1 + half * half));
    double squared = quarter * quarter;
    double sum = 0;
#pragma GCC unroll 13
    for (int term = ARCTANGENT_TERMS; term >= 0; term--) sum = 1.0 / (2 * term + 1) - squared * sum;
    return 4 * quarter * sum;
}

double prowl_heading(ProwlVector direction) {
    double run = fabs(direction.x);
    double rise = fabs(direction.y);
    if (run == 0 && rise == 0) return 0;
    double angle = rise <= run ? small_arctangent(rise / run) : PROWL_PI / 2 - small_arctangent(run / rise);
    if (direction.x < 0) angle = PROWL_PI - angle;
    return direction.y < 0 ? -angle : angle;
}
