// A zone's views: which body gets which, how long they are kept, and where a point stands in one.
#include "nav/mesh/view.h"

// Enough for every class of clearance from 1 to 200.
enum { MOST_VIEWS = 48 };

// How far a point is moved to get it clear, in clearances: enough for a corner of 30 degrees.
static const double CLEARING_REACH = 4;

ProwlBody prowl_body(double clearance, const ProwlCosts *costs) {
    ProwlBody body = {.clearance = clearance};
    for (int i = 0; costs && i < costs->count; i++) {
        if (isinf(costs->multipliers[i])) body.forbidden[costs->kinds[i] / 64] |= (uint64_t)1 << costs->kinds[i] % 64;
    }
    return body;
}

// Six classes to a doubling round up by 12.3%, and a corner's polygon adds 2%.
static double class_of(const ProwlZone *zone, double clearance) {
    static const double STEPS[] = {
        0.5, 0.5612310241546865, 0.6299605249474366, 0.7071067811865476, 0.7937005259840998, 0.8908987181403393, 1};
    if (!(clearance > 0)) return 0;
    ProwlVector size = prowl_subtract(zone->base.bounds.max, zone->base.bounds.min);
    int exponent = 0, step = 0;
    double fraction = frexp(prowl_clamp(clearance, zone->base.tolerance, prowl_min(size.x, size.y)), &exponent);
    while (STEPS[step] < fraction) step++;
    return ldexp(STEPS[step], exponent);
}

// Bodies that find the same ground become the same.
static ProwlBody simplify(const ProwlZone *zone, const ProwlBody *body) {
    ProwlBody simple = {class_of(zone, body->clearance), {0}, body->ignores_obstacles};
    for (int word = 0; word < PROWL_COUNT(body->forbidden); word++) {
        for (uint64_t bits = body->forbidden[word]; bits; bits &= bits - 1) {
            int bit = __builtin_ctzll(bits);
            if (zone->ground_kinds[word * 64 + bit]) simple.forbidden[word] |= (uint64_t)1 << bit;
        }
    }
    return simple;
}

static bool same_body(const ProwlBody *a, const ProwlBody *b) {
    return a->clearance == b->clearance && a->ignores_obstacles == b->ignores_obstacles &&
           memcmp(a->forbidden, b->forbidden, sizeof a->forbidden) == 0;
}

static double area_of(ProwlBounds bounds) { return (bounds.max.x - bounds.min.x) * (bounds.max.y - bounds.min.y); }

static ProwlBounds around_both(ProwlBounds a, ProwlBounds b) {
    prowl_bounds_include(&a, b.min);
    prowl_bounds_include(&a, b.max);
    return a;
}

void prowl_note_change(ProwlChange *list, int *count, int limit, ProwlChange change) {
    int best = PROWL_NONE;
    double least = INFINITY;
    for (int i = 0; i < *count; i++) {
        double waste =
            area_of(around_both(list[i].bounds, change.bounds)) - area_of(list[i].bounds) - area_of(change.bounds);
        if (waste >= least) continue;
        least = waste;
        best = i;
    }
    // A log is short and read by many, so there whatever touches is merged.
    bool merges =
        best != PROWL_NONE && (least <= 0 || *count == limit ||
                               (limit == PROWL_MAX_LOGGED && prowl_bounds_overlap(list[best].bounds, change.bounds)));
    if (merges) {
        list[best] = (ProwlChange){around_both(list[best].bounds, change.bounds), list[best].opened || change.opened};
    } else {
        list[(*count)++] = change;
    }
}

#define EACH_LIST(visit)                                                                                               \
    visit(cells), visit(shards), visit(origins), visit(free_halves), visit(free_triangles), visit(free_vertices),      \
        visit(free_pieces), visit(piece_sizes)
#define FREE(name) prowl_array_free(&ledger->name)
#define BYTES(name) prowl_array_bytes(&ledger->name)

// A view without a ledger shares the base's mesh.
static void empty_view(ProwlView *view) {
    prowl_detach(&view->planner);
    ProwlLedger *ledger = view->ledger;
    if (!ledger) return;
    prowl_mesh_free(&view->mesh);
    EACH_LIST(FREE);
    prowl_free(ledger);
}

static size_t view_bytes(const ProwlView *view) {
    size_t total = prowl_attached_bytes(&view->planner);
    const ProwlLedger *ledger = view->ledger;
    if (!ledger) return total;
    const size_t sizes[] = {sizeof *view, sizeof *ledger, prowl_mesh_bytes(&view->mesh), EACH_LIST(BYTES)};
    for (int i = 0; i < PROWL_COUNT(sizes); i++) total += sizes[i];
    return total;
}

void prowl_zone_free_views(ProwlZone *zone) {
    for (int32_t i = 0; i < zone->views.count; i++) {
        prowl_detach(&zone->views.items[i]->planner); // while every view that it may have pinned is still there
        zone->views.items[i]->planner.data = NULL;
    }
    empty_view(&zone->plain);
    for (int32_t i = 0; i < zone->views.count; i++) {
        empty_view(zone->views.items[i]);
        prowl_free(zone->views.items[i]);
    }
    prowl_array_free(&zone->views);
}

size_t prowl_zone_view_bytes(const ProwlZone *zone) {
    size_t total = view_bytes(&zone->plain);
    for (int32_t i = 0; i < zone->views.count; i++) total += view_bytes(zone->views.items[i]);
    return total;
}

// Gives an empty view a copy of the base, each triangle in a cell of its own.
static bool copy_base(const ProwlMesh *base, ProwlView *view) {
    int32_t count = base->triangles.count;
    ProwlLedger *ledger = view->ledger = prowl_allocate_zeroed(1, sizeof *ledger);
    if (!ledger || !prowl_mesh_copy(&view->mesh, base) || !prowl_array_resize(&ledger->cells, count) ||
        !prowl_array_resize(&ledger->origins, count) || !prowl_array_resize(&ledger->piece_sizes, base->piece_count)) {
        return false;
    }
    ledger->source = base;
    ledger->kept_triangles = count;
    ledger->kept_vertices = base->vertices.count;
    memset(ledger->piece_sizes.items, 0, (size_t)base->piece_count * sizeof(int32_t));
    for (int32_t triangle = 0; triangle < count; triangle++) {
        ledger->cells.items[triangle] = (ProwlCell){triangle, PROWL_NONE, 0};
        ledger->origins.items[triangle] = (ProwlOrigin){triangle, triangle, PROWL_NONE, {0, 1, 2}};
        ledger->piece_sizes.items[base->triangles.items[triangle].piece]++;
    }
    return true;
}

static bool start_from_nothing(ProwlView *parent, ProwlView *view) {
    const ProwlMesh *source = &parent->mesh;
    view->mesh = (ProwlMesh){.level = source->level, .bounds = source->bounds, .tolerance = source->tolerance};
    view->ledger = prowl_allocate_zeroed(1, sizeof *view->ledger);
    if (view->ledger) view->mesh.locator = prowl_allocate_zeroed(1, sizeof *view->mesh.locator);
    if (!view->mesh.locator) return false;
    view->mesh.locator->origin = source->locator->origin;
    view->ledger->parent = parent;
    view->ledger->source = source;
    parent->pins++;
    return true;
}

static ProwlView *take_out(ProwlZone *zone, int32_t position) {
    ProwlView **views = zone->views.items, *view = views[position];
    for (zone->views.count--; position < zone->views.count; position++) views[position] = views[position + 1];
    return view;
}

static void drop_stale_views(ProwlZone *zone) {
    for (int32_t i = 0; i < zone->views.count && zone->views.count > MOST_VIEWS; i++) {
        if (zone->views.items[i]->pins > 0 || i == zone->views.count - 1) continue;
        ProwlView *view = take_out(zone, i--);
        if (view->ledger->parent) view->ledger->parent->pins--;
        empty_view(view);
        prowl_free(view);
    }
}

static ProwlView *add_view(ProwlZone *zone, const ProwlBody *body, ProwlView *parent) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    if (!prowl_zone_open_workshop(zone) || !prowl_array_reserve(&zone->views, zone->views.count + 1)) return NULL;
    ProwlView *view = prowl_allocate_zeroed(1, sizeof *view);
    if (!view) return NULL;
    view->body = *body;
    if (!(parent ? start_from_nothing(parent, view) : copy_base(&zone->base, view))) {
        empty_view(view);
        prowl_free(view);
        return NULL;
    }
    view->ledger->is_lost =
        parent || zone->areas.count > 0 || !same_body(body, &(ProwlBody){.ignores_obstacles = true});
    zone->views.items[zone->views.count++] = view;
    drop_stale_views(zone);
    return view;
}

static ProwlView *fresh_view(ProwlZone *zone, const ProwlBody *body, ProwlView *parent) {
    int32_t position = zone->views.count - 1;
    while (position >= 0 && !same_body(&zone->views.items[position]->body, body)) position--;
    ProwlView *view = position >= 0 ? take_out(zone, position) : add_view(zone, body, parent);
    if (position >= 0) zone->views.items[zone->views.count++] = view;
    return view && prowl_update_view(zone, view) ? view : NULL;
}

ProwlView *prowl_zone_view(ProwlZone *zone, const ProwlBody *body) {
    ProwlBody simple = simplify(zone, body), point = simple;
    point.clearance = 0;
    ProwlView *parent = same_body(&point, &zone->plain.body) ? &zone->plain : fresh_view(zone, &point, NULL);
    return parent && simple.clearance > 0 ? fresh_view(zone, &simple, parent) : parent;
}

static void tell_view(ProwlView *view, const ProwlChange *changes, int count) {
    for (int i = 0; i < count; i++) {
        prowl_note_change(view->ledger->pending, &view->ledger->pending_count, PROWL_MAX_PENDING, changes[i]);
    }
}

bool prowl_zone_apply(ProwlZone *zone, const ProwlChange *changes, int count, bool are_obstacles) {
    if (count == 0) return true;
    if (!zone->plain.ledger) {
        ProwlView own = {0};
        if (!copy_base(&zone->base, &own)) {
            empty_view(&own);
            return false;
        }
        zone->plain.mesh = own.mesh;
        zone->plain.ledger = own.ledger;
    }
    tell_view(&zone->plain, changes, count);
    if (!prowl_update_view(zone, &zone->plain)) return false;
    for (int32_t i = 0; i < zone->views.count; i++) {
        ProwlView *view = zone->views.items[i];
        if (!view->ledger->parent && !(are_obstacles && view->body.ignores_obstacles)) tell_view(view, changes, count);
    }
    for (int i = 0; i < count; i++) zone->changes[zone->revision++ % PROWL_REMEMBERED_CHANGES] = changes[i];
    return true;
}

typedef struct {
    const ProwlMesh *mesh;
    const ProwlPlace *starts;
    int count;
} Approach;

static bool is_straight_ahead(const void *context, ProwlPlace place) {
    const Approach *approach = context;
    double tolerance = approach->mesh->tolerance;
    for (int i = 0; i < approach->count; i++) {
        ProwlPoint end =
            prowl_mesh_walk(approach->mesh, approach->starts[i], prowl_ground(place.point), NULL, NULL).end.point;
        if (prowl_distance(prowl_ground(end), prowl_ground(place.point)) <= tolerance / 16 &&
            fabs(end.height - place.point.height) <= 4 * tolerance) {
            return true;
        }
    }
    return false;
}

int prowl_zone_locate(const ProwlZone *zone, const ProwlView *view, ProwlPoint point, double snap,
                      ProwlPlace places[PROWL_MAX_PLACES]) {
    const ProwlMesh *mesh = &view->mesh;
    if (!view->ledger) return prowl_mesh_locate(mesh, point, snap, places);
    int count = prowl_mesh_locate(mesh, point, 0, places);
    if (count > 0 && (mesh->heights.count == 0 || fabs(places[0].point.height - point.height) <= mesh->tolerance)) {
        return count;
    }
    ProwlPlace starts[PROWL_MAX_PLACES];
    const ProwlView *parent = view->ledger->parent;
    Approach approach = {view->ledger->source, starts,
                         parent ? prowl_zone_locate(zone, parent, point, snap, starts)
                                : prowl_mesh_locate(&zone->base, point, snap, starts)};
    if (approach.count == 0) return 0;
    double left = snap - prowl_distance(prowl_ground(point), prowl_ground(starts[0].point));
    double reach = parent ? CLEARING_REACH * view->body.clearance + prowl_max(left, 0) : left;
    ProwlPlace clear;
    if (!prowl_mesh_nearest_place(mesh, starts[0].point, reach, is_straight_ahead, &approach, &clear)) return 0;
    return prowl_mesh_locate(mesh, clear.point, 0, places);
}
