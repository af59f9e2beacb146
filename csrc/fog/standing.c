// Choosing the cell that stands for a point near a zone's walls. See ground.h.
#include "fog/feet.h"

enum { SPOT_RANGE = 2 }; // in cells

static bool is_on_staircase(const ProwlFog *fog, int32_t x, int32_t y) {
    const ProwlTerrain *terrain = &fog->terrain;
    for (int32_t step = 0; step < 2; step++) {
        if (prowl_terrain_has(terrain, terrain->left_walls, x + step, y) ||
            prowl_terrain_has(terrain, terrain->top_walls, x, y + step) ||
            prowl_terrain_has(terrain, fog->followed, x + 2 * step - 1, y) ||
            prowl_terrain_has(terrain, fog->followed, x, y + 2 * step - 1)) {
            return true;
        }
    }
    return false;
}

typedef struct {
    ProwlScreens screens;
    ProwlFoot own;
    bool is_body;
    double least; // the cost of the best cell so far
} CellSearch;

// More than any squared distance in a search.
#define SHUNNED 100

static void try_cell(const ProwlFog *fog, CellSearch *search, int32_t x, int32_t y, ProwlSpot *spot) {
    double cost = prowl_distance_squared(spot->place, (ProwlVector){x + 0.5, y + 0.5});
    bool is_choosy = search->is_body && prowl_terrain_has(&fog->terrain, fog->ground->slanted, x, y);
    if (is_choosy && is_on_staircase(fog, x, y)) cost += SHUNNED;
    if (cost >= search->least) return;
    ProwlFoot foot = prowl_free_foot(fog, &search->screens, x, y, search->own.place.triangle);
    if (is_choosy && !foot.is_firm) cost += 2 * SHUNNED;
    if (!foot.exists || cost >= search->least ||
        prowl_screens_part(&search->screens, search->own.place.point, foot.place.point) ||
        !prowl_feet_are_joined(fog->ground, &search->own, &foot)) {
        return;
    }
    search->least = cost;
    spot->x = x;
    spot->y = y;
}

// Tries the spot's own cell, and then rings of cells round it.
static bool find_cell(const ProwlFog *fog, CellSearch *search, ProwlSpot *spot) {
    ProwlFogCell home = {spot->x, spot->y};
    search->least = INFINITY;
    for (int32_t range = 0; range <= SPOT_RANGE && search->least >= (range <= 1 ? SHUNNED : INFINITY); range++) {
        for (int32_t y = home.row - range; y <= home.row + range; y++) {
            for (int32_t x = home.column - range; x <= home.column + range; x++) {
                if (prowl_most(abs(x - home.column), abs(y - home.row)) == range) try_cell(fog, search, x, y, spot);
            }
        }
    }
    spot->is_moved = spot->x != home.column || spot->y != home.row;
    return search->least != INFINITY;
}

// A point on an obstacle's outline stands beside it, and one within it stands in it.
static bool step_out_of_screens(const ProwlGround *ground, const ProwlScreens *screens, ProwlFoot *own) {
    if (!prowl_screens_cover(screens, own->place.point)) return true;
    double step = 1e-3 * ground->cell_size;
    for (int corner = 0; corner < 4; corner++) {
        ProwlVector beside = {own->place.point.x + (corner & 1 ? step : -step),
                              own->place.point.y + (corner & 2 ? step : -step)};
        ProwlWalk walk = prowl_mesh_walk(ground->mesh, own->place, beside, NULL, NULL);
        if (walk.wall != PROWL_NONE || prowl_screens_cover(screens, walk.end.point)) continue;
        own->place = walk.end;
        return true;
    }
    return false;
}

void prowl_ground_settle(const ProwlFog *fog, ProwlPoint point, bool is_body, ProwlSpot *spot) {
    const ProwlGround *ground = fog->ground;
    const ProwlExtent *extent = &fog->terrain.extent;
    // The zone's far edges count as inside.
    if (spot->x == extent->width && spot->place.x < spot->x + 1e-3) spot->x--;
    if (spot->y == extent->height && spot->place.y < spot->y + 1e-3) spot->y--;
    if (!prowl_terrain_has(&fog->terrain, ground->near_walls, spot->x, spot->y)) return;
    ProwlPlace places[PROWL_MAX_PLACES];
    if (prowl_mesh_locate(ground->mesh, point, ground->margin + ground->mesh->tolerance, places) == 0) return;
    CellSearch search;
    search.own = (ProwlFoot){places[0], true, true};
    search.is_body = is_body;
    double range = prowl_foot_range(ground) + SPOT_RANGE * ground->cell_size;
    ProwlVector place = prowl_ground(point);
    prowl_find_screens(ground->zone, prowl_bounds_grown((ProwlBounds){place, place}, range), &search.screens);
    if (!step_out_of_screens(ground, &search.screens, &search.own) || find_cell(fog, &search, spot)) return;
    // On a floor that the fog has passed over, the cell below stands for it.
    ProwlFoot below = prowl_foot_of(fog, spot->x, spot->y, PROWL_NONE);
    spot->nowhere = !below.exists || !prowl_is_cliff(ground, search.own.place.point, below.place.point);
}
