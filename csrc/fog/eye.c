#include "fog/eye.h"

#include "base/angle.h"
#include "base/point.h"

#define GRAINS 0x1p24 // in a cell's side

// A centre that lies on the rim or on the cone's edge must not drop out by rounding.
#define SLACK 1e-9

static double exact_place(double place, int32_t cell) {
    double grains = prowl_clamp((place - cell) * GRAINS + 0.5, 0, GRAINS - 1);
    return cell + (int32_t)grains / GRAINS;
}

ProwlAim prowl_aim_of(const ProwlSight *sight) {
    return (ProwlAim){prowl_direction(sight->heading), prowl_direction(prowl_min(sight->angle / 2 + SLACK, PROWL_PI))};
}

void prowl_eye_open(ProwlEye *eye, const ProwlTerrain *terrain, const ProwlCellPlace *location, const ProwlSight *sight,
                    const ProwlAim *aim, double floor) {
    *eye = (ProwlEye){0};
    eye->x = location->x;
    eye->y = location->y;
    eye->place = (ProwlVector){location->x + 0.5, location->y + 0.5};
    eye->is_centred = sight->mode == PROWL_SIGHT_BASIC;
    eye->ignores_walls = sight->mode == PROWL_SIGHT_CIRCULAR;
    if (!eye->is_centred) {
        eye->place =
            (ProwlVector){exact_place(location->place.x, location->x), exact_place(location->place.y, location->y)};
    }
    double radius = prowl_min(sight->radius, PROWL_FAR_CELLS) + SLACK;
    int32_t reach = (int32_t)radius + !eye->is_centred;
    eye->radius_squared = radius * radius;
    eye->area = prowl_patch_within(&terrain->extent, (ProwlCellBox){location->x - reach, location->y - reach,
                                                                    location->x + reach + 1, location->y + reach + 1});
    if (location->nowhere) eye->area = (ProwlCellBox){0};
    double ground = prowl_max(floor, prowl_terrain_height(terrain, location->x, location->y));
    eye->level = eye->ignores_walls ? INFINITY : (float)(ground + sight->height);
    double half_angle = sight->angle / 2 + SLACK;
    if (half_angle >= PROWL_PI) return;
    eye->cone = half_angle < PROWL_PI / 2 ? PROWL_CONE_NARROW : PROWL_CONE_WIDE;
    eye->right_edge = prowl_turned(aim->facing, (ProwlVector){aim->half.x, -aim->half.y});
    eye->left_edge = prowl_turned(aim->facing, aim->half);
    if (eye->right_edge.y != 0) eye->right_slope = eye->right_edge.x / eye->right_edge.y;
    if (eye->left_edge.y != 0) eye->left_slope = eye->left_edge.x / eye->left_edge.y;
}

bool prowl_same_eye(const ProwlEye *a, const ProwlEye *b) {
    return a->area.right == b->area.right && prowl_same_place(a->place, b->place) &&
           a->radius_squared == b->radius_squared && a->level == b->level && a->is_centred == b->is_centred &&
           prowl_same_place(a->right_edge, b->right_edge) && prowl_same_place(a->left_edge, b->left_edge);
}

static inline bool is_too_high(const ProwlTerrain *terrain, const ProwlEye *eye, int32_t x, int32_t y) {
    return terrain->heights && prowl_terrain_height(terrain, x, y) > eye->level &&
           prowl_extent_holds(&terrain->extent, x, y);
}

static inline bool is_open(const ProwlTerrain *terrain, const ProwlEye *eye, int32_t x, int32_t y) {
    return !prowl_terrain_is_opaque(terrain, x, y) && !is_too_high(terrain, eye, x, y);
}

// Follows the segment from the eye to a cell's centre. Through a corner it may go by way of either side.
static bool is_clear(const ProwlTerrain *terrain, const ProwlEye *eye, int32_t to_x, int32_t to_y) {
    int32_t x = eye->x;
    int32_t y = eye->y;
    int32_t across = to_x >= x ? 1 : -1;
    int32_t down = to_y >= y ? 1 : -1;
    int64_t run = (int64_t)(fabs(to_x + 0.5 - eye->place.x) * GRAINS);
    int64_t rise = (int64_t)(fabs(to_y + 0.5 - eye->place.y) * GRAINS);
    // Negative where the segment meets the next column before the next row.
    int64_t lead = (int64_t)(fabs(x + (across > 0) - eye->place.x) * GRAINS) * rise -
                   (int64_t)(fabs(y + (down > 0) - eye->place.y) * GRAINS) * run;
    while (x != to_x || y != to_y) {
        bool sideways = x != to_x && (lead <= 0 || y == to_y);
        bool onward = y != to_y && (lead >= 0 || x == to_x);
        if (sideways && onward && !is_open(terrain, eye, x + across, y) && !is_open(terrain, eye, x, y + down)) {
            return false;
        }
        x += sideways ? across : 0;
        y += onward ? down : 0;
        if (!is_open(terrain, eye, x, y)) return false;
        lead += ((sideways ? rise : 0) - (onward ? run : 0)) * (int64_t)GRAINS;
    }
    return true;
}

static inline bool is_in_view(const ProwlTerrain *terrain, const ProwlEye *eye, int32_t x, int32_t y) {
    if (!prowl_patch_holds(eye->area, x, y)) return false;
    if (x == eye->x && y == eye->y) return true;
    return prowl_eye_reaches(eye, x, y) && !is_too_high(terrain, eye, x, y) &&
           (eye->cone == PROWL_CONE_NONE || prowl_cone_bits(eye, prowl_eye_cone(eye, y), x) & 1);
}

static bool sees_into(const ProwlTerrain *terrain, const ProwlEye *eye, int32_t x, int32_t y) {
    if (!is_in_view(terrain, eye, x, y)) return false;
    if (x == eye->x && y == eye->y) return true;
    return !prowl_bit_at(&terrain->extent, terrain->opaque, x, y) &&
           (eye->ignores_walls || is_clear(terrain, eye, x, y));
}

bool prowl_eye_sees(const ProwlTerrain *terrain, const ProwlEye *eye, int32_t x, int32_t y) {
    if (!prowl_terrain_is_opaque(terrain, x, y)) return sees_into(terrain, eye, x, y);
    if (!is_in_view(terrain, eye, x, y)) return false;
    int32_t nearer_x = x - prowl_sign(x - eye->x);
    int32_t nearer_y = y - prowl_sign(y - eye->y);
    return sees_into(terrain, eye, nearer_x, y) || sees_into(terrain, eye, x, nearer_y) ||
           sees_into(terrain, eye, nearer_x, nearer_y);
}

// A body in an opaque cell is a building or a turret, and shows wherever that is lit.
static bool is_part_of(const ProwlTerrain *terrain, const ProwlCellPlace *location, int32_t x, int32_t y) {
    if (prowl_terrain_is_opaque(terrain, location->x, location->y)) return true;
    ProwlEye centre = {
        .place = {location->x + 0.5, location->y + 0.5}, .x = location->x, .y = location->y, .level = INFINITY};
    return is_clear(terrain, &centre, x, y);
}

bool prowl_disc_shows(const ProwlTerrain *terrain, const ProwlCellDisc *disc, ProwlCellBox area, ProwlCellTest *view,
                      const void *context) {
    const ProwlCellPlace *location = &disc->location;
    if (location->nowhere) return false;
    ProwlCellBox own = {location->x, location->y, location->x + 1, location->y + 1};
    if (prowl_patches_overlap(area, own) && view(context, location->x, location->y, 1)) return true;
    if (disc->radius == 0) return false;
    int32_t bottom = prowl_least(area.bottom, prowl_cell_above(location->place.y + disc->radius));
    for (int32_t y = prowl_most(area.top, prowl_cell_below(location->place.y - disc->radius)); y < bottom; y++) {
        double gap = prowl_max(prowl_max(y - location->place.y, location->place.y - (y + 1)), 0);
        double half = sqrt(prowl_max(disc->radius * disc->radius - gap * gap, 0));
        int32_t last = prowl_least(area.right, prowl_cell_above(location->place.x + half));
        for (int32_t x = prowl_most(area.left, prowl_cell_below(location->place.x - half)); x < last; x += 64) {
            uint64_t wanted = prowl_bits_below(last - x);
            if (y == location->y) wanted &= ~prowl_bits_between(location->x - x, location->x - x + 1);
            for (uint64_t seen = 0; wanted && (seen = view(context, x, y, wanted)) != 0;) {
                if (is_part_of(terrain, location, x + prowl_first_bit(seen), y)) return true;
                wanted &= ~(seen ^ (seen - 1));
            }
        }
    }
    return false;
}
