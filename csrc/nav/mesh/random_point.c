// Random points, uniform by area. They are drawn from the bare ground and kept if they are still free, so a seed gives
// the same point however the zone came to be as it is.
#include "nav/mesh/ground.h"

#include <stdlib.h>

enum { TRIES = 64, WIDE_TRIES = 1024, MOST_CORNERS = 16 };

typedef struct {
    const ProwlMesh *mesh;
    ProwlVector centre;
    double radius;
    int32_t component; // PROWL_NONE for any
    ProwlHeap *totals; // triangles, each with the running total of their areas; a list, not a heap
    bool has_history;  // the mesh's numbers depend on its past, so its triangles are listed by their places
    bool out_of_memory;
} Pool;

typedef struct {
    ProwlVector corners[MOST_CORNERS];
    int count;
} Outline;

// Keeps the part that lies no further than `reach` from `centre` along `axis`.
static void clip(Outline *outline, ProwlVector centre, ProwlVector axis, double reach) {
    Outline kept;
    kept.count = 0;
    for (int i = 0; i < outline->count && kept.count + 2 <= MOST_CORNERS; i++) {
        ProwlVector a = outline->corners[i], b = outline->corners[(i + 1) % outline->count];
        double past = prowl_dot(prowl_subtract(a, centre), axis) - reach;
        double next_past = prowl_dot(prowl_subtract(b, centre), axis) - reach;
        if (past <= 0) kept.corners[kept.count++] = a;
        if ((past <= 0) != (next_past <= 0))
            kept.corners[kept.count++] = prowl_between(a, b, past / (past - next_past));
    }
    for (outline->count = 0; outline->count < kept.count; outline->count++)
        outline->corners[outline->count] = kept.corners[outline->count];
}

// The part of a triangle in the square round the pool's circle.
static void find_part(const Pool *pool, int32_t triangle, Outline *outline) {
    outline->count = 3;
    double reach = 0;
    for (int side = 0; side < 3; side++) {
        ProwlVector corner = outline->corners[side] = prowl_corner(pool->mesh, triangle, side);
        reach = prowl_max(reach, prowl_max(fabs(corner.x - pool->centre.x), fabs(corner.y - pool->centre.y)));
    }
    ProwlVector axis = {1, 0};
    for (int side = 0; side < 4 && reach > pool->radius; side++) {
        clip(outline, pool->centre, axis, pool->radius);
        axis = prowl_left_of(axis);
    }
}

static double slice_area(const Outline *outline, int slice) {
    return fabs(prowl_orient(outline->corners[0], outline->corners[slice - 1], outline->corners[slice]));
}

static double area_of(const Outline *outline) {
    double area = 0;
    for (int slice = 2; slice < outline->count; slice++) area += slice_area(outline, slice);
    return area;
}

static double area_within(const Pool *pool, int32_t triangle) {
    if (isinf(pool->radius)) return 2 * prowl_triangle_area(pool->mesh, triangle);
    Outline outline;
    find_part(pool, triangle, &outline);
    return area_of(&outline);
}

// The key gives an order that does not depend on the index.
static bool add_triangle(void *context, int32_t triangle) {
    Pool *pool = (Pool *)context;
    if (pool->component != PROWL_NONE && pool->mesh->triangles.items[triangle].component != pool->component)
        return true;
    ProwlHeapEntry entry = {(double)triangle, triangle};
    if (pool->has_history) {
        ProwlVector centre = prowl_triangle_centre(pool->mesh, triangle);
        ProwlVector height = {prowl_mesh_height(pool->mesh, triangle, centre), 0};
        entry.key = (double)prowl_hash_place(prowl_hash_place(0, centre), height);
    }
    pool->out_of_memory |= !prowl_array_push(pool->totals, entry);
    return !pool->out_of_memory;
}

static int by_key(const void *first, const void *second) {
    double a = ((const ProwlHeapEntry *)first)->key, b = ((const ProwlHeapEntry *)second)->key;
    return (a > b) - (a < b);
}

static ProwlBounds square_of(const Pool *pool) {
    return prowl_bounds_grown((ProwlBounds){pool->centre, pool->centre}, pool->radius);
}

static bool gather(Pool *pool) {
    ProwlHeap *totals = pool->totals;
    totals->count = 0;
    bool is_in_order = !pool->has_history && isinf(pool->radius);
    for (int32_t triangle = 0; is_in_order && triangle < pool->mesh->triangles.count; triangle++)
        add_triangle(pool, triangle);
    if (!is_in_order) prowl_mesh_visit(pool->mesh, square_of(pool), add_triangle, pool);
    int32_t count = pool->out_of_memory ? 0 : totals->count;
    if (!is_in_order && count > 1) qsort(totals->items, (size_t)count, sizeof *totals->items, by_key);
    double total = 0;
    totals->count = 0;
    for (int32_t i = 0; i < count; i++) {
        double area = area_within(pool, totals->items[i].item);
        if (area > 0) totals->items[totals->count++] = (ProwlHeapEntry){total += area, totals->items[i].item};
    }
    return !pool->out_of_memory;
}

static ProwlPoint draw(const Pool *pool, ProwlRandom *random) {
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
    Outline outline;
    find_part(pool, totals[low].item, &outline);
    wanted = prowl_random_share(random) * area_of(&outline);
    int slice = 2;
    for (; slice + 1 < outline.count && wanted >= slice_area(&outline, slice); slice++) {
        wanted -= slice_area(&outline, slice);
    }
    ProwlVector rim = prowl_between(outline.corners[slice - 1], outline.corners[slice], prowl_random_share(random));
    ProwlVector position = prowl_between(outline.corners[0], rim, sqrt(prowl_random_share(random)));
    return prowl_mesh_place_in(pool->mesh, totals[low].item, position).point;
}

static bool is_in_circle(const Pool *pool, ProwlPoint point) {
    return prowl_distance(prowl_ground(point), pool->centre) <= pool->radius;
}

// Whether a point of the bare ground is free, and is in the pool.
static bool accept(const ProwlZone *zone, const Pool *pool, ProwlPoint *point) {
    ProwlPlace places[PROWL_MAX_PLACES];
    if (!is_in_circle(pool, *point) || prowl_zone_locate(zone, &zone->plain, *point, 0, places) == 0) return false;
    *point = places[0].point;
    return pool->component == PROWL_NONE ||
           pool->mesh->triangles.items[places[0].triangle].component == pool->component;
}

// Ground with one floor needs no list of its triangles, which every change would spoil, and which a circle
// would need afresh.
static bool draw_from_plane(const ProwlZone *zone, const Pool *pool, ProwlRandom *random, ProwlPoint *point) {
    ProwlBounds box = prowl_bounds_common(square_of(pool), zone->base.bounds);
    for (int attempt = 0; attempt < WIDE_TRIES; attempt++) {
        point->x = box.min.x + prowl_random_share(random) * (box.max.x - box.min.x);
        point->y = box.min.y + prowl_random_share(random) * (box.max.y - box.min.y);
        point->height = zone->base.level;
        if (accept(zone, pool, point)) return true;
    }
    return false;
}

// A wide circle is drawn from the list of all the triangles, which is kept.
static ProwlStatus draw_from_base(ProwlQuery *query, const Pool *pool, ProwlRandom *random, ProwlPoint *point) {
    const ProwlZone *zone = query->zone;
    bool has_edits = prowl_has_edits(zone);
    if (has_edits ? zone->ground->uneven_count == 0 : zone->base.heights.count == 0 && !isinf(pool->radius))
        return draw_from_plane(zone, pool, random, point) ? PROWL_OK : PROWL_OFF_MESH;
    Pool base = {has_edits ? &zone->base : prowl_loaded_base(zone),
                 pool->centre,
                 pool->radius,
                 PROWL_NONE,
                 pool->totals,
                 has_edits};
    ProwlBounds box = prowl_bounds_common(square_of(pool), base.mesh->bounds), all = base.mesh->bounds;
    double share =
        (box.max.x - box.min.x) / (all.max.x - all.min.x) * (box.max.y - box.min.y) / (all.max.y - all.min.y);
    bool is_wide = isinf(pool->radius) || (share > 1.0 / 64 && share * base.mesh->locator->item_count > WIDE_TRIES);
    if (is_wide) {
        base.totals = &query->base_areas;
        if (query->areas_revision != zone->base.revision + 1) base.totals->count = 0;
        query->areas_revision = zone->base.revision + 1;
        base.radius = INFINITY;
    }
    if ((!is_wide || base.totals->count == 0) && !gather(&base)) return PROWL_OUT_OF_MEMORY;
    for (int attempt = 0; attempt < (is_wide ? WIDE_TRIES : TRIES) && base.totals->count > 0; attempt++) {
        *point = draw(&base, random);
        if (accept(zone, pool, point)) return PROWL_OK;
    }
    return PROWL_OFF_MESH;
}

static ProwlStatus pick(ProwlQuery *query, const ProwlRandomOptions *options, ProwlRandom *random, ProwlPoint *point) {
    const ProwlZone *zone = query->zone;
    Pool pool = {&zone->plain.mesh, {0, 0}, INFINITY, PROWL_NONE, &query->flood.heap, true};
    if (options->group >= 0) {
        if (!prowl_query_number_groups(query)) return PROWL_OUT_OF_MEMORY;
        pool.component = 0;
        while (pool.component < query->groups.count && query->groups.items[pool.component] != options->group)
            pool.component++;
        if (pool.component == query->groups.count) return PROWL_OFF_MESH;
    }
    ProwlPlace places[PROWL_MAX_PLACES];
    if (options->around) {
        if (prowl_zone_locate(zone, &zone->plain, *options->around, prowl_zone_default_snap(zone), places) == 0) {
            return PROWL_OFF_MESH;
        }
        int32_t component = pool.mesh->triangles.items[places[0].triangle].component;
        if (pool.component != PROWL_NONE && pool.component != component) return PROWL_OFF_MESH;
        pool.component = component;
        pool.centre = prowl_ground(*options->around);
        pool.radius = options->radius;
    }
    ProwlStatus status = draw_from_base(query, &pool, random, point);
    if (status != PROWL_OFF_MESH) return status;

    // What is wanted is a small part of the whole, so it is listed by itself.
    if (!gather(&pool)) return PROWL_OUT_OF_MEMORY;
    for (int attempt = 0; attempt < TRIES && pool.totals->count > 0; attempt++) {
        *point = draw(&pool, random);
        if (is_in_circle(&pool, *point)) return PROWL_OK;
    }
    if (!options->around) return PROWL_OFF_MESH;
    *point = places[0].point;
    return PROWL_OK;
}

ProwlStatus prowl_query_random_point(ProwlQuery *query, const ProwlRandomOptions *options, ProwlPoint *point) {
    uint64_t *state = options->state ? options->state : &query->random.state;
    ProwlRandom random = {*state};
    ProwlPoint picked;
    ProwlStatus status = pick(query, options, &random, &picked);
    if (status == PROWL_OK) *point = picked;
    *state = random.state;
    return status;
}
