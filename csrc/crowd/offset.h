// Single-precision vectors, for velocities and for offsets between nearby points. Positions stay in doubles.
// cglm's own normalising is left alone, because its treatment of short vectors differs between versions.
#ifndef PROWL_CROWD_OFFSET_H
#define PROWL_CROWD_OFFSET_H

#include "base/point.h"
#include "prowl/crowd.h"

#define CGLM_USE_ANONYMOUS_STRUCT 1
#include <cglm/struct/vec2.h>

static inline float float_min(float a, float b) { return a < b ? a : b; }
static inline float float_max(float a, float b) { return a > b ? a : b; }
static inline float float_clamp(float value, float low, float high) { return float_min(float_max(value, low), high); }

static inline vec2s offset_of(float x, float y) { return (vec2s){{x, y}}; }
static inline vec2s offset_zero(void) { return offset_of(0, 0); }
static inline bool offset_is_zero(vec2s a) { return a.x == 0 && a.y == 0; }

static inline vec2s offset_between(ProwlVector from, ProwlVector to) {
    return offset_of((float)(to.x - from.x), (float)(to.y - from.y));
}

static inline ProwlVector offset_from(ProwlVector from, vec2s offset, double factor) {
    return (ProwlVector){from.x + offset.x * factor, from.y + offset.y * factor};
}

static inline vec2s offset_add_scaled(vec2s a, vec2s b, float factor) {
    return glms_vec2_add(a, glms_vec2_scale(b, factor));
}

// That share of the way from `a` to `b`.
static inline vec2s offset_toward(vec2s a, vec2s b, float share) {
    return offset_add_scaled(a, glms_vec2_sub(b, a), share);
}

// Slowed if need be, so that its square fits single precision.
static inline vec2s offset_of_velocity(ProwlVector velocity) {
    double speed = prowl_length(velocity);
    if (speed > PROWL_LARGEST_SETTING) velocity = prowl_scale(velocity, PROWL_LARGEST_SETTING / speed);
    return offset_of((float)velocity.x, (float)velocity.y);
}

static inline vec2s offset_left_of(vec2s a) { return offset_of(-a.y, a.x); }

// `turn` holds the cosine and the sine of the angle.
static inline vec2s offset_turned(vec2s a, vec2s turn) {
    return offset_of(a.x * turn.x - a.y * turn.y, a.x * turn.y + a.y * turn.x);
}

// Zero if it is too short to have a direction.
static inline vec2s offset_direction(vec2s a) {
    float squared = glms_vec2_norm2(a);
    return squared > 1e-30F ? glms_vec2_scale(a, 1 / sqrtf(squared)) : offset_zero();
}

static inline vec2s offset_limited(vec2s a, float longest) {
    float squared = glms_vec2_norm2(a);
    return squared > longest * longest ? glms_vec2_scale(a, longest / sqrtf(squared)) : a;
}

// Whether a point is within `reach` of a leg of a route, on its floor. A leg's heights hold only at its ends.
static inline bool prowl_is_by_leg(ProwlPoint point, ProwlPoint start, ProwlPoint end, double reach) {
    ProwlPoint nearest = prowl_point_between(
        start, end, prowl_nearest_share(prowl_ground(start), prowl_ground(end), prowl_ground(point)));
    return prowl_distance_squared(prowl_ground(nearest), prowl_ground(point)) < reach * reach &&
           fabs(nearest.height - point.height) <= 2 * reach + 0.5 * fabs(end.height - start.height);
}

#endif
