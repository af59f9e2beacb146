// Random points, uniform by area. They are drawn from the mesh as it was loaded and kept if they are still free, so
// a seed gives the same point however the obstacles came to be where they are.
#include "nav/mesh/zone.h"

enum { TRIES = 64, MOST_CORNERS = 16 };

typedef struct {
    const ProwlMesh *mesh;
    ProwlVector centre;
    double radius;
    int32_t piece;     // PROWL_NONE for any
    ProwlHeap *totals; // triangles, each with the running total of their areas; a list, not a heap
    bool out_of_memory;
} Pool;

typedef struct {
    ProwlVector corners[MOST_CORNERS];
    int count;
} Outline;

// Keeps the part that lies no further than `reach` from `centre` along `axis`.
static Outline clip(const Outline *outline, ProwlVector centre, ProwlVector axis, double reach) {
    Outline kept = {.count = 0};
    for (int i = 0; i < outline->count && kept.count + 2 <= MOST_CORNERS; i++) {
        ProwlVector a = outline->corners[i], b = outline->corners[(i + 1) % outline->count];
        double past = prowl_dot(prowl_subtract(a, centre), axis) - reach;
        double next_past = prowl_dot(prowl_subtract(b, centre), axis) - reach;
        if (past <= 0) kept.corners[kept.count++] = a;
        if ((past <= 0) != (next_past <= 0))
            kept.corners[kept.count++] = prowl_between(a, b, past / (past - next_past));
    }
    return kept;
}

// The part of a triangle in the square round the pool's circle.
static Outline part_of(const Pool *pool, int32_t triangle) {
    Outline outline = {.count = 3};
    for (int side = 0; side < 3; side++) outline.corners[side] = prowl_corner(pool->mesh, triangle, side);
    ProwlVector axis = {1, 0};
    for (int side = 0; side < 4 && isfinite(pool->radius); side++) {
        outline = clip(&outline, pool->centre, axis, pool->radius);
        axis = prowl_left_of(axis);
    }
    return outline;
}

static double slice_area(const Outline *outline, int slice) {
    return fabs(prowl_orient(outline->corners[0], outline->corners[slice - 1], outline->corners[slice]));
}

static double area_of(const Outline *outline) {
    double area = 0;
    for (int slice = 2; slice < outline->count; slice++) area += slice_area(outline, slice);
    return area;
}

static bool add_triangle(void *context, int32_t triangle) {
    Pool *pool = context;
    if (pool->piece != PROWL_NONE && pool->mesh->triangles.items[triangle].piece != pool->piece) return true;
    Outline outline = part_of(pool, triangle);
    double area = area_of(&outline), before = pool->totals->count > 0 ? prowl_array_last(pool->totals).key : 0;
    if (area > 0) pool->out_of_memory = !prowl_array_push(pool->totals, (ProwlHeapEntry){before + area, triangle});
    return !pool->out_of_memory;
}

static bool gather(Pool *pool) {
    pool->totals->count = 0;
    ProwlBounds square = prowl_bounds_grown((ProwlBounds){pool->centre, pool->centre}, pool->radius);
    prowl_mesh_visit(pool->mesh, square, add_triangle, pool);
    if (pool->out_of_memory) pool->totals->count = 0;
    return !pool->out_of_memory;
}

// False if the place fell outside the circle.
static bool draw(const Pool *pool, ProwlRandom *random, ProwlPlace *place) {
    const ProwlHeapEntry *totals = pool->totals->items;
    int32_t low = 0, high = pool->totals->count - 1;
    double wanted = prowl_random_share(random) * totals[high].key;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (totals[middle].key > wanted) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    Outline outline = part_of(pool, totals[low].item);
    wanted = prowl_random_share(random) * area_of(&outline);
    int slice = 2;
    for (; slice + 1 < outline.count && wanted >= slice_area(&outline, slice); slice++) {
        wanted -= slice_area(&outline, slice);
    }
    ProwlVector rim = prowl_between(outline.corners[slice - 1], outline.corners[slice], prowl_random_share(random));
    ProwlVector spot = prowl_between(outline.corners[0], rim, sqrt(prowl_random_share(random)));
    *place = prowl_mesh_place_in(pool->mesh, totals[low].item, spot);
    return prowl_distance(prowl_ground(place->point), pool->centre) <= pool->radius;
}

static ProwlStatus draw_from_base(ProwlZone *zone, Pool pool, ProwlRandom *random, ProwlPoint *point) {
    int32_t piece = pool.piece;
    pool.mesh = &zone->base;
    pool.piece = PROWL_NONE;
    if (isinf(pool.radius)) pool.totals = &zone->base_areas;
    if ((pool.totals != &zone->base_areas || pool.totals->count == 0) && !gather(&pool)) return PROWL_OUT_OF_MEMORY;
    for (int attempt = 0; attempt < TRIES && pool.totals->count > 0; attempt++) {
        ProwlPlace drawn, places[PROWL_MAX_PLACES];
        if (!draw(&pool, random, &drawn) || prowl_zone_locate(zone, &zone->plain, drawn.point, 0, places) == 0)
            continue;
        if (piece != PROWL_NONE && zone->plain.mesh.triangles.items[places[0].triangle].piece != piece) continue;
        *point = places[0].point;
        return PROWL_OK;
    }
    return PROWL_OFF_MESH;
}

static ProwlStatus pick(ProwlZone *zone, const ProwlRandomOptions *options, ProwlRandom *random, ProwlPoint *point) {
    Pool pool = {&zone->plain.mesh, {0, 0}, INFINITY, PROWL_NONE, &zone->flood.heap, false};
    if (options->group >= 0) {
        if (!prowl_zone_number_groups(zone)) return PROWL_OUT_OF_MEMORY;
        pool.piece = 0;
        while (pool.piece < zone->groups.count && zone->groups.items[pool.piece] != options->group) pool.piece++;
        if (pool.piece == zone->groups.count) return PROWL_OFF_MESH;
    }
    ProwlPlace places[PROWL_MAX_PLACES];
    if (options->near) {
        if (prowl_zone_locate(zone, &zone->plain, *options->near, prowl_zone_default_snap(zone), places) == 0) {
            return PROWL_OFF_MESH;
        }
        int32_t piece = pool.mesh->triangles.items[places[0].triangle].piece;
        if (pool.piece != PROWL_NONE && pool.piece != piece) return PROWL_OFF_MESH;
        pool.piece = piece;
        pool.centre = prowl_ground(*options->near);
        pool.radius = options->radius;
    }
    ProwlStatus status = draw_from_base(zone, pool, random, point);
    if (status != PROWL_OFF_MESH) return status;

    // What is wanted is a small part of the whole, so it is listed by itself.
    if (!gather(&pool)) return PROWL_OUT_OF_MEMORY;
    for (int attempt = 0; attempt < TRIES && pool.totals->count > 0; attempt++) {
        ProwlPlace drawn;
        if (!draw(&pool, random, &drawn)) continue;
        *point = drawn.point;
        return PROWL_OK;
    }
    if (!options->near) return PROWL_OFF_MESH;
    *point = places[0].point;
    return PROWL_OK;
}

ProwlStatus prowl_zone_random_point(ProwlZone *zone, const ProwlRandomOptions *options, ProwlPoint *point) {
    uint64_t *state = options->state ? options->state : &zone->random.state;
    ProwlRandom random = {*state};
    ProwlStatus status = pick(zone, options, &random, point);
    *state = random.state;
    return status;
}
