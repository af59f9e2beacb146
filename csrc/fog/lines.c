// Exact lines of sight: the zone's own, and then what the game has drawn on the fog.
#include "fog/fog.h"
#include "sense/scene.h"

enum { MOST_HITS_PASSED = 64 };

bool prowl_cast_past(const ProwlScene *scene, ProwlPoint from, ProwlPoint to, ProwlHitTest *passes, const void *context,
                     ProwlRayHit *hit) {
    for (int passed = 0; prowl_scene_cast(scene, from, to, hit); passed++) {
        if (passed == MOST_HITS_PASSED || !passes(context, hit)) return true;
        double share = 4 * scene->tolerance / prowl_distance(prowl_ground(hit->point), prowl_ground(to));
        if (from.x == to.x && from.y == to.y) share = 4 * scene->tolerance / fabs(hit->point.height - to.height);
        if (!(share < 1)) return false;
        from = prowl_point_between(hit->point, to, share);
    }
    return false;
}

bool prowl_fog_has_edits(ProwlFog *fog) {
    prowl_fog_follow(fog);
    return fog->is_edited || (fog->has_walls && !fog->is_from_zone);
}

typedef enum { EDITS_NONE, EDITS_BLOCK, EDITS_OPEN } EditEffect;

// A walk along a line, cell by cell.
typedef struct {
    const ProwlFog *fog;
    int32_t x, y, across, down;
    int32_t last_x, last_y;
    float level;
} CellWalk;

// Whether sight may pass from a cell to its neighbour, one step along one axis. An opaque cell's own face shows.
static bool may_step(const CellWalk *walk, int32_t x, int32_t y, int32_t across, int32_t down) {
    const ProwlFog *fog = walk->fog;
    const ProwlTerrain *terrain = &fog->terrain;
    const uint64_t *walls = fog->is_from_zone ? NULL : fog->planes[across ? PROWL_LEFT_WALLS : PROWL_TOP_WALLS];
    if (fog->has_walls && prowl_plane_has(&terrain->extent, walls, x + (across > 0), y + (down > 0))) return false;
    x += across;
    y += down;
    if (!prowl_extent_holds(&terrain->extent, x, y)) return true;
    if (terrain->heights && prowl_terrain_height(terrain, x, y) > walk->level) return false;
    return !prowl_bit_at(&terrain->extent, terrain->opaque, x, y) || (x == walk->last_x && y == walk->last_y);
}

// Through a corner, sight may go by way of either side.
static bool may_advance(const CellWalk *walk, bool sideways, bool onward) {
    int32_t x = walk->x, y = walk->y, across = walk->across, down = walk->down;
    return (sideways && may_step(walk, x, y, across, 0) && (!onward || may_step(walk, x + across, y, 0, down))) ||
           (onward && may_step(walk, x, y, 0, down) && (!sideways || may_step(walk, x, y + down, across, 0)));
}

// NONE, BLOCK, or OPEN if the line crosses a cleared cell. A line that starts or ends on a border between cells is
// taken to do so on the side that it runs through.
static EditEffect walk_cells(const ProwlFog *fog, ProwlPoint eye, ProwlPoint point) {
    ProwlCellPlace from = prowl_fog_place(fog, eye), to = prowl_fog_place(fog, point);
    if (from.nowhere || to.nowhere) return EDITS_NONE;
    ProwlVector way = prowl_subtract(to.place, from.place);
    CellWalk walk = {fog,
                     from.x - (way.x < 0 && from.place.x == from.x),
                     from.y - (way.y < 0 && from.place.y == from.y),
                     way.x < 0 ? -1 : 1,
                     way.y < 0 ? -1 : 1,
                     to.x - (way.x > 0 && to.place.x == to.x),
                     to.y - (way.y > 0 && to.place.y == to.y)};
    double ground = prowl_terrain_height(&fog->terrain, from.x, from.y);
    bool is_flat = prowl_frame_dimensions(fog->definition.frame) == 2;
    walk.level = (float)(is_flat ? ground + eye.height : prowl_max(eye.height, ground + fog->eye_height));
    const uint64_t *cleared = fog->has_cleared ? fog->planes[PROWL_CLEARED] : NULL;
    bool is_opened = prowl_plane_has(&fog->terrain.extent, cleared, walk.x, walk.y);
    while (walk.x != walk.last_x || walk.y != walk.last_y) {
        // Negative where the line meets the next column before the next row.
        double lead = fabs(walk.x + (walk.across > 0) - from.place.x) * fabs(way.y) -
                      fabs(walk.y + (walk.down > 0) - from.place.y) * fabs(way.x);
        bool sideways = walk.x != walk.last_x && (lead <= 0 || walk.y == walk.last_y);
        bool onward = walk.y != walk.last_y && (lead >= 0 || walk.x == walk.last_x);
        if (!may_advance(&walk, sideways, onward)) return EDITS_BLOCK;
        walk.x += sideways ? walk.across : 0;
        walk.y += onward ? walk.down : 0;
        is_opened |= prowl_plane_has(&fog->terrain.extent, cleared, walk.x, walk.y);
    }
    return is_opened ? EDITS_OPEN : EDITS_NONE;
}

// A wall that holds a cell's centre may end up to half a cell past that cell.
static bool is_cleared_away(const void *context, const ProwlRayHit *hit) {
    const ProwlFog *fog = (const ProwlFog *)context;
    if (!fog->is_from_zone && hit->obstacle.generation != 0) return false;
    ProwlVector place = prowl_fog_in_cells(fog, prowl_ground(hit->point));
    for (int32_t y = prowl_cell_below(place.y - 0.51); y <= prowl_cell_below(place.y + 0.51); y++) {
        for (int32_t x = prowl_cell_below(place.x - 0.51); x <= prowl_cell_below(place.x + 0.51); x++) {
            if (prowl_plane_has(&fog->terrain.extent, fog->planes[PROWL_CLEARED], x, y)) return true;
        }
    }
    return false;
}

static EditEffect edits_between(const ProwlFog *fog, ProwlPoint eye, ProwlPoint point) {
    EditEffect effect = walk_cells(fog, eye, point);
    if (effect != EDITS_OPEN) return effect;
    ProwlRayHit hit;
    bool is_opened = fog->scene && prowl_scene_cast(fog->scene, eye, point, &hit) &&
                     !prowl_cast_past(fog->scene, eye, point, is_cleared_away, fog, &hit);
    return is_opened ? EDITS_OPEN : EDITS_NONE;
}

bool prowl_fog_lets_through(void *fog, ProwlPoint eye, ProwlPoint point) {
    return walk_cells((const ProwlFog *)fog, eye, point) != EDITS_BLOCK;
}

bool prowl_fog_opens(void *fog, ProwlPoint eye, ProwlPoint point) {
    return ((const ProwlFog *)fog)->has_cleared && edits_between((const ProwlFog *)fog, eye, point) == EDITS_OPEN;
}

ProwlPoint prowl_fog_eye_above(const ProwlFog *fog, ProwlPoint feet, double height) {
    height = prowl_min(height, PROWL_MAX_COORDINATE);
    if (prowl_frame_dimensions(fog->definition.frame) == 2) return prowl_lift(prowl_ground(feet), height);
    if (fog->terrain.heights) {
        ProwlCellPlace location = prowl_fog_place(fog, feet);
        feet.height = prowl_max(feet.height, prowl_terrain_height(&fog->terrain, location.x, location.y));
    }
    return fog->scene ? prowl_scene_raise(fog->scene, feet, height)
                      : prowl_lift(prowl_ground(feet), feet.height + height);
}

bool prowl_fog_line_is_clear(const ProwlFog *fog, ProwlPoint eye, ProwlPoint point) {
    if (!fog->definition.zone) return walk_cells(fog, eye, point) != EDITS_BLOCK;
    EditEffect effect = fog->is_edited ? edits_between(fog, eye, point) : EDITS_NONE;
    return effect == EDITS_OPEN || (effect == EDITS_NONE && fog->scene && prowl_scene_sees(fog->scene, eye, point));
}

typedef struct {
    const ProwlFog *fog;
    const ProwlFogMember *stalker;
} Building;

// Whether a hit is on the obstacle, or the grid's opaque cell, that a stalker stands in.
static bool is_its_own_wall(const void *context, const ProwlRayHit *hit) {
    const Building *building = (const Building *)context;
    const ProwlFog *fog = building->fog;
    const ProwlCellPlace *location = &building->stalker->disc.location;
    if (hit->obstacle.generation == 0) {
        ProwlVector offset = prowl_subtract(prowl_fog_in_cells(fog, prowl_ground(hit->point)),
                                            (ProwlVector){location->x + 0.5, location->y + 0.5});
        return !fog->is_from_zone && prowl_terrain_is_opaque(&fog->terrain, location->x, location->y) &&
               prowl_max(fabs(offset.x), fabs(offset.y)) < 0.501;
    }
    const ProwlShape *shape = &prowl_zone_obstacle(fog->definition.zone, hit->obstacle)->shape;
    ProwlPoint feet = building->stalker->settings.position;
    // One that only touches the obstacle is beside it.
    double touch = 1e-3 * fog->definition.cell_size;
    for (int corner = 0; corner < 4; corner++) {
        ProwlVector near = {feet.x + (corner & 1 ? touch : -touch), feet.y + (corner & 2 ? touch : -touch)};
        if (!prowl_shape_contains(shape, near)) return false;
    }
    return feet.height < shape->top && feet.height + building->stalker->settings.height >= shape->bottom;
}

// Whether a stalker may stand in something that blocks sight, as a building does.
static bool may_be_building(const ProwlFog *fog, const ProwlFogMember *stalker) {
    const ProwlCellPlace *location = &stalker->disc.location;
    if (prowl_terrain_is_opaque(&fog->terrain, location->x, location->y)) return true;
    return fog->definition.zone->obstacles.count > 0 && !stalker->settings.carrier.type;
}

bool prowl_fog_body_shows(const ProwlFog *fog, ProwlPoint eye, int32_t located, const ProwlFogMember *stalker) {
    const ProwlFogSettings *settings = &stalker->settings;
    ProwlFigure figure = {settings->position, settings->height, settings->radius};
    ProwlPoint middle = prowl_lift(prowl_ground(figure.feet), figure.feet.height + figure.height / 2);
    if (!fog->scene) return prowl_fog_line_is_clear(fog, eye, middle);
    ProwlViewer viewer = {eye, fog->is_edited ? prowl_fog_lets_through : NULL, (void *)fog, NULL, located};
    if (prowl_scene_shows(fog->scene, &viewer, &figure)) return true;
    if (prowl_fog_opens((void *)fog, eye, middle)) return true;
    Building building = {fog, stalker};
    ProwlRayHit hit;
    return may_be_building(fog, stalker) && prowl_scene_cast(fog->scene, eye, middle, &hit) &&
           !prowl_cast_past(fog->scene, eye, middle, is_its_own_wall, &building, &hit) &&
           (!fog->is_edited || walk_cells(fog, eye, middle) != EDITS_BLOCK);
}
