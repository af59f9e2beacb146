// A zone's views: which body gets which, and how long they are kept.
#include "nav/mesh/view.h"

// Enough for every class of clearance from 1 to 200.
enum { MOST_VIEWS = 48 };
// About what the views with keys of one kind of body may hold together.
enum { TRIANGLES_WITH_KEYS = 1 << 17 };

ProwlBody prowl_body(double clearance, const ProwlCosts *costs) {
    ProwlBody body = {.clearance = clearance};
    for (int i = 0; costs && i < costs->count; i++) {
        if (isinf(costs->multipliers[i])) body.forbidden[costs->kinds[i] / 64] |= (uint64_t)1 << costs->kinds[i] % 64;
    }
    if (costs) body.keys = costs->keys;
    return body;
}

// Bodies that find the same ground become the same.
static ProwlBody simplify(const ProwlZone *zone, const ProwlBody *body) {
    ProwlBody simple = {
        PROWL_WITH_NAV ? prowl_clearance_class(zone, body->clearance) : body->clearance, {0}, body->ignores_obstacles};
    for (int word = 0; word < PROWL_COUNT(body->forbidden); word++) {
        for (uint64_t bits = body->forbidden[word]; bits; bits &= bits - 1) {
            int bit = __builtin_ctzll(bits);
            if (zone->ground_kinds[word * 64 + bit]) simple.forbidden[word] |= (uint64_t)1 << bit;
        }
    }
    for (int word = 0; word < PROWL_COUNT(simple.keys.bits) && !body->ignores_obstacles; word++) {
        simple.keys.bits[word] = body->keys.bits[word] & zone->door_keys.bits[word];
    }
    if (prowl_has_key(&simple.keys, PROWL_OPENS_NO_DOORS)) simple.keys = prowl_stepping_body(0).keys;
    return simple;
}

static bool is_same_but_for_keys(const ProwlBody *a, const ProwlBody *b) {
    return a->clearance == b->clearance && a->ignores_obstacles == b->ignores_obstacles &&
           memcmp(a->forbidden, b->forbidden, sizeof a->forbidden) == 0;
}

static bool same_body(const ProwlBody *a, const ProwlBody *b) {
    return is_same_but_for_keys(a, b) && memcmp(&a->keys, &b->keys, sizeof a->keys) == 0;
}

// A view without a map shares the base's mesh.
static void empty_view(ProwlView *view) {
    prowl_detach(&view->planner);
    if (!PROWL_WITH_NAV || !view->map) return;
    prowl_mesh_free(&view->mesh);
    prowl_cell_map_free(view->map);
    prowl_free(view->map);
}

static size_t view_bytes(const ProwlView *view) {
    return prowl_attached_bytes(&view->planner) +
           (PROWL_WITH_NAV && view->map ? sizeof *view + prowl_mesh_bytes(&view->mesh) + prowl_cell_map_bytes(view->map)
                                        : 0);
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
    int32_t count = base->triangles.count, spare = prowl_room_to_change(base);
    ProwlCellMap *map = view->map = (ProwlCellMap *)prowl_allocate_zeroed(1, sizeof *map);
    if (!map || !prowl_mesh_copy(&view->mesh, base, spare) || !prowl_array_reserve(&map->origins, count + spare) ||
        !prowl_array_resize(&map->cells, count) || !prowl_array_resize(&map->origins, count) ||
        !prowl_count_components(map, base)) {
        return false;
    }
    map->source = base;
    map->kept_triangles = count;
    map->kept_vertices = base->vertices.count;
    for (int32_t triangle = 0; triangle < count; triangle++) {
        map->cells.items[triangle] =
            (ProwlCell){prowl_triangle_is_live(base, triangle) ? triangle : PROWL_NONE, PROWL_NONE};
        map->origins.items[triangle] = (ProwlOrigin){triangle, triangle, PROWL_NONE, {0, 1, 2}};
    }
    return true;
}

static bool note_stale(void *context, int32_t triangle) {
    prowl_note_stale((ProwlCellMap *)context, triangle);
    return true;
}

// Lists where a fresh copy of the base is wrong for its body.
static void find_differences(const ProwlZone *zone, const ProwlView *view) {
    for (int32_t slot = 0; slot < zone->footprints->slots.count; slot++) {
        const ProwlFootprint *footprint = &zone->footprints->slots.items[slot];
        if (prowl_footprint_affects(footprint, &view->body))
            prowl_mesh_visit(&zone->base, footprint->bounds, note_stale, view->map);
    }
    for (int32_t triangle = 0; triangle < zone->base.triangles.count; triangle++) {
        ProwlKind area = zone->base.triangles.items[triangle].area;
        if (view->body.forbidden[area / 64] >> area % 64 & 1) note_stale(view->map, triangle);
    }
}

static bool start_from_nothing(ProwlView *parent, ProwlView *view) {
    PROWL_ASSERT(parent->body.clearance == 0 && view->body.clearance > 0);
    const ProwlMesh *source = &parent->mesh;
    view->mesh = (ProwlMesh){.level = source->level, .bounds = source->bounds, .tolerance = source->tolerance};
    view->map = (ProwlCellMap *)prowl_allocate_zeroed(1, sizeof *view->map);
    if (view->map) view->mesh.locator = (ProwlLocator *)prowl_allocate_zeroed(1, sizeof *view->mesh.locator);
    if (!view->mesh.locator) return false;
    view->mesh.locator->origin = source->locator->origin;
    view->map->parent = parent;
    view->map->source = source;
    view->is_partial = true;
    parent->pins++;
    return true;
}

// Gives an empty view a copy of one that is up to date. `parent` is a copy of that one's.
static bool copy_view(const ProwlView *model, ProwlView *parent, ProwlView *view) {
    ProwlCellMap *map = view->map = (ProwlCellMap *)prowl_allocate(1, sizeof *map);
    if (!map) return false;
    bool copied = prowl_cell_map_copy(map, model->map) &&
                  prowl_mesh_copy(&view->mesh, &model->mesh, prowl_room_to_change(&model->mesh));
    view->is_partial = model->is_partial;
    if (!copied || !parent) return copied;
    map->parent = parent;
    map->source = &parent->mesh;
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
        PROWL_ASSERT(!view->map->parent || view->map->parent->pins > 0);
        if (view->map->parent) view->map->parent->pins--;
        empty_view(view);
        prowl_free(view);
    }
}

// It is a copy of `model`, unless that is NULL.
static ProwlView *add_view(ProwlZone *zone, const ProwlBody *body, ProwlView *parent, const ProwlView *model) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    if (!prowl_zone_make_scratch(zone) || !prowl_array_reserve(&zone->views, zone->views.count + 1)) return NULL;
    ProwlView *view = (ProwlView *)prowl_allocate_zeroed(1, sizeof *view);
    if (!view) return NULL;
    view->body = *body;
    if (!(model && model->map ? copy_view(model, parent, view)
          : parent            ? start_from_nothing(parent, view)
                              : copy_base(&zone->base, view))) {
        empty_view(view);
        prowl_free(view);
        return NULL;
    }
    if (!parent && !model) find_differences(zone, view);
    zone->views.items[zone->views.count++] = view;
    drop_stale_views(zone);
    return view;
}

static int32_t position_of(const ProwlZone *zone, const ProwlBody *body) {
    int32_t position = zone->views.count - 1;
    for (; position >= 0; position--) {
        if (!zone->views.items[position]->is_private && same_body(&zone->views.items[position]->body, body)) break;
    }
    return position;
}

// Makes it the most recently used, and brings it up to date. One with keys may have many changes to catch up with. Its
// log would merge those that are far apart, so it takes them one at a time.
static ProwlView *use_view(ProwlZone *zone, int32_t position) {
    ProwlView *view = take_out(zone, position), *point = view->map->parent ? view->map->parent : view;
    zone->views.items[zone->views.count++] = view;
    if (!prowl_holds_keys(&view->body.keys)) return prowl_update_view(zone, view) ? view : NULL;
    bool has_memory = true;
    for (int i = 0, count = point->map->pending_count; i < count; i++) {
        point->map->pending[0] = point->map->pending[i];
        point->map->pending_count = 1;
        has_memory = prowl_update_view(zone, point) && has_memory && prowl_update_view(zone, view);
    }
    return has_memory && prowl_update_view(zone, point) && prowl_update_view(zone, view) ? view : NULL;
}

static ProwlView *view_without_keys(ProwlZone *zone, const ProwlBody *body) {
    if (same_body(body, &zone->plain.body)) return &zone->plain;
    ProwlBody point = *body;
    point.clearance = 0;
    ProwlView *parent = body->clearance > 0 ? view_without_keys(zone, &point) : NULL;
    if (body->clearance > 0 && !parent) return NULL;
    int32_t position = position_of(zone, body);
    if (position < 0 && !add_view(zone, body, parent, NULL)) return NULL;
    return use_view(zone, position < 0 ? zone->views.count - 1 : position);
}

static bool tells_apart(const ProwlFootprint *footprint, const ProwlKeys *a, const ProwlKeys *b) {
    return footprint->is_active && footprint->is_door &&
           prowl_door_admits(&footprint->door, a) != prowl_door_admits(&footprint->door, b);
}

int32_t prowl_zone_views_with_keys(const ProwlZone *zone, double clearance) {
    // A clearance makes several triangles of each, and its view has a private source.
    double triangles = (zone->base.locator->item_count + 1.0) * (clearance > 0 ? 5 : 1);
    return (int32_t)prowl_clamp(TRIANGLES_WITH_KEYS / triangles, 4, clearance > 0 ? 16 : 32);
}

int32_t prowl_zone_doors_between(const ProwlZone *zone, const ProwlKeys *a, const ProwlKeys *b) {
    int32_t count = 0;
    for (int32_t slot = 0; zone->door_count > 0 && slot < zone->footprints->slots.count; slot++)
        count += tells_apart(&zone->footprints->slots.items[slot], a, b);
    return count;
}

typedef struct {
    const ProwlZone *zone;
    const ProwlKeys *keys;
    ProwlVector from, to;
    double length;
    bool has_door;
} DoorSurvey;

static bool survey_door(void *context, int32_t slot) {
    DoorSurvey *survey = (DoorSurvey *)context;
    const ProwlFootprint *footprint = &survey->zone->footprints->slots.items[slot];
    survey->has_door |=
        tells_apart(footprint, survey->keys, &survey->zone->plain.body.keys) &&
        prowl_bounds_distance(footprint->bounds, survey->from) + prowl_bounds_distance(footprint->bounds, survey->to) <=
            survey->length;
    return !survey->has_door;
}

bool prowl_keys_matter(const ProwlZone *zone, const ProwlKeys *keys, ProwlVector from, ProwlVector to, double length) {
    if (!PROWL_WITH_NAV || zone->door_count == 0 || !prowl_holds_keys(keys)) return false;
    DoorSurvey survey = {zone, keys, from, to, length};
    ProwlBounds around = prowl_bounds_around(prowl_middle(from, to), prowl_min(length / 2, 4 * PROWL_MAX_COORDINATE));
    prowl_locator_overlap(&zone->footprints->index, around, survey_door, &survey);
    return survey.has_door;
}

static ProwlView *change_keys(ProwlZone *zone, int32_t position, const ProwlKeys *keys) {
    ProwlView *view = zone->views.items[position], *point = view->map->parent ? view->map->parent : view;
    ProwlKeys before = view->body.keys;
    view->body.keys = point->body.keys = *keys;
    for (int32_t slot = 0; slot < zone->footprints->slots.count; slot++) {
        const ProwlFootprint *footprint = &zone->footprints->slots.items[slot];
        if (!tells_apart(footprint, &before, keys)) continue;
        ProwlChange change = {footprint->bounds, .opened = prowl_door_admits(&footprint->door, keys),
                              .reconnects = true};
        prowl_note_change(point->map->pending, &point->map->pending_count, PROWL_MAX_PENDING, change);
    }
    return use_view(zone, position);
}

// A new one begins as a copy of the view without keys, which is far quicker than cutting a clearance.
static ProwlView *view_with_keys(ProwlZone *zone, const ProwlBody *body) {
    ProwlBody keyless = *body;
    keyless.keys = zone->plain.body.keys;
    int32_t position = position_of(zone, body), bare = position_of(zone, &keyless), count = 0, fewest = INT32_MAX;
    bool may_be_partial = bare < 0 || zone->views.items[bare]->is_partial;
    if (position >= 0 && (may_be_partial || !zone->views.items[position]->is_partial)) return use_view(zone, position);
    for (int32_t i = 0; i < zone->views.count; i++) {
        const ProwlView *view = zone->views.items[i];
        if (view->is_private || (view->is_partial && !may_be_partial) || !prowl_holds_keys(&view->body.keys) ||
            !is_same_but_for_keys(&view->body, body))
            continue;
        int32_t doors = prowl_zone_doors_between(zone, &view->body.keys, &body->keys);
        count++;
        if (doors >= fewest || view->pins > 0) continue;
        position = i;
        fewest = doors;
    }
    if (count >= prowl_zone_views_with_keys(zone, body->clearance) && fewest < INT32_MAX)
        return change_keys(zone, position, &body->keys);
    ProwlView *model = view_without_keys(zone, &keyless), *parent = NULL;
    if (model && body->clearance > 0) {
        model->pins++;
        parent = add_view(zone, &model->map->parent->body, NULL, model->map->parent);
        model->pins--;
        if (!parent) return NULL;
        parent->is_private = true;
    }
    return model && add_view(zone, &keyless, parent, model) ? change_keys(zone, zone->views.count - 1, &body->keys)
                                                            : NULL;
}

static bool is_current(const ProwlView *view) {
    const ProwlCellMap *map = view->map;
    return !map || (!map->is_invalid && map->pending_count == 0 && map->stale.count == 0 &&
                    (!map->parent || is_current(map->parent)));
}

const ProwlView *prowl_zone_find_view(const ProwlZone *zone, const ProwlBody *body) {
    ProwlBody simple = simplify(zone, body);
    if (same_body(&simple, &zone->plain.body)) return &zone->plain;
    int32_t position = PROWL_WITH_NAV ? position_of(zone, &simple) : PROWL_NONE;
    const ProwlView *view = position >= 0 ? zone->views.items[position] : NULL;
    return view && !view->is_partial && is_current(view) ? view : NULL;
}

ProwlView *prowl_zone_partial_view(ProwlZone *zone, const ProwlBody *body) {
    if (!PROWL_WITH_NAV) return (ProwlView *)prowl_zone_find_view(zone, body);
    prowl_zone_catch_up(zone);
    if (!prowl_zone_find_gaps(zone, body->clearance)) return NULL;
    ProwlBody simple = simplify(zone, body);
    return prowl_holds_keys(&simple.keys) ? view_with_keys(zone, &simple) : view_without_keys(zone, &simple);
}

ProwlView *prowl_zone_view(ProwlZone *zone, const ProwlBody *body) {
    ProwlView *view = prowl_zone_partial_view(zone, body);
    if (!PROWL_WITH_NAV || !view || !view->is_partial) return view;
    // Cutting everything in one go is quicker than adding to it, and gives the same triangles.
    view->map->is_invalid = view->mesh.locator->item_count == 0;
    int64_t budget = INT64_MAX;
    return prowl_update_view(zone, view) && prowl_view_extend(zone, view, view->map->source->bounds, &budget) ? view
                                                                                                              : NULL;
}

bool prowl_zone_separate_plain(ProwlZone *zone) {
    if (zone->plain.map) return true;
    ProwlView own = {0};
    if (!copy_base(&zone->base, &own)) {
        empty_view(&own);
        return false;
    }
    zone->plain.mesh = own.mesh;
    zone->plain.map = own.map;
    return true;
}

bool prowl_zone_commit(ProwlZone *zone) {
    PROWL_ASSERT(zone->scratch->unlogged_count <= PROWL_MAX_LOGGED);
    ProwlCutScratch *scratch = zone->scratch;
    if (scratch->is_batching) return true;
    if (zone->plain.map && !prowl_update_view(zone, &zone->plain)) return false;
    for (int i = 0; i < scratch->unlogged_count; i++) {
        zone->changes[zone->revision++ % PROWL_REMEMBERED_CHANGES] = scratch->unlogged[i];
    }
    scratch->unlogged_count = 0;
    return true;
}
