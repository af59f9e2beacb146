// A zone from a plan, in up to four cuts: what sight crosses, the floor with its areas, the floor without, and that
// shrunk by the radius. Areas go in again afterwards, so that shrinking does not move their borders.
#include "nav/build/builder.h"

#include "nav/mesh/build.h"
#include "nav/mesh/zone.h"

enum { WALKABLE_LAYER, OBSTACLE_LAYER, FIRST_AREA_LAYER };

typedef enum { FOR_SIGHT, FOR_WALKING } Purpose;

typedef struct {
    const ProwlPlan *plan;
    const ProwlOutlines *ground, *sight;
    ProwlError *error;
    ProwlOverlay *overlay;
    double tolerance;
    const ProwlCut *cut;
    ProwlOutlines edge;
    ProwlSoup soup, sight_soup, floor_soup;
    bool sight_is_floor;
} ZoneBuilder;

ProwlPlanItem *prowl_plan_add(ProwlPlan *plan, ProwlPlanRole role) {
    return prowl_array_push(&plan->items, (ProwlPlanItem){.role = role}) ? &prowl_array_last(&plan->items) : NULL;
}

void prowl_plan_free(ProwlPlan *plan) {
    for (int32_t i = 0; i < plan->items.count; i++) prowl_shape_free(&plan->items.items[i].shape);
    prowl_array_free(&plan->items);
    prowl_kinds_free(&plan->kinds);
}

static int32_t ground_rule(ProwlCover cover, const void *context) {
    const ProwlPlan *plan = (const ProwlPlan *)context;
    if (!(cover.layers >> WALKABLE_LAYER & 1) || cover.layers >> OBSTACLE_LAYER & 1) return PROWL_DROPPED;
    return cover.top < FIRST_AREA_LAYER ? 0 : plan->items.items[cover.top - FIRST_AREA_LAYER].area;
}

// From the walkable shapes alone, so that a stray obstacle far away costs no detail.
static double find_tolerance(const ZoneBuilder *builder) {
    ProwlBounds bounds = builder->ground ? prowl_outlines_bounds(builder->ground) : prowl_empty_bounds();
    for (int32_t i = 0; i < builder->plan->items.count; i++) {
        const ProwlPlanItem *item = &builder->plan->items.items[i];
        for (int32_t k = 0; item->role == PROWL_PLAN_WALKABLE && k < item->shape.points.count; k++) {
            prowl_bounds_include(&bounds, item->shape.points.items[k]);
        }
    }
    return prowl_overlay_tolerance(bounds);
}

static bool is_see_through(const ProwlPlanItem *item) {
    bool blocks = item->role == PROWL_PLAN_OBSTACLE || item->role == PROWL_PLAN_WALL;
    return item->role == PROWL_PLAN_VIEW || (blocks && item->shape.see_through);
}

static bool sight_differs(const ZoneBuilder *builder) {
    for (int32_t i = 0; i < builder->plan->items.count; i++) {
        if (is_see_through(&builder->plan->items.items[i])) return true;
    }
    return builder->sight != NULL;
}

static void add_item(ProwlOverlay *overlay, const ProwlPlanItem *item, Purpose purpose) {
    const ProwlShape *shape = &item->shape;
    bool open = purpose == FOR_SIGHT && is_see_through(item);
    if (item->role == PROWL_PLAN_WALL) {
        for (int32_t i = 0, start = 0; !open && i < shape->ring_ends.count; start = shape->ring_ends.items[i++]) {
            prowl_overlay_add_wall(overlay, shape->points.items + start, shape->ring_ends.items[i] - start);
        }
    } else if (item->role == PROWL_PLAN_WALKABLE || open) {
        prowl_overlay_add_shape(overlay, shape, WALKABLE_LAYER);
    } else if (item->role == PROWL_PLAN_OBSTACLE) {
        prowl_overlay_add_shape(overlay, shape, OBSTACLE_LAYER);
    }
}

static void begin_ground(ZoneBuilder *builder, Purpose purpose) {
    const ProwlPlan *plan = builder->plan;
    const ProwlOutlines *ground = purpose == FOR_SIGHT && builder->sight ? builder->sight : builder->ground;
    prowl_overlay_begin(builder->overlay, prowl_max(builder->tolerance, plan->weld));
    if (ground) prowl_overlay_add_outlines(builder->overlay, ground, WALKABLE_LAYER);
    for (int32_t i = 0; i < plan->items.count; i++) add_item(builder->overlay, &plan->items.items[i], purpose);
}

static void add_areas(ZoneBuilder *builder) {
    for (int32_t i = 0; i < builder->plan->items.count; i++) {
        const ProwlPlanItem *item = &builder->plan->items.items[i];
        if (item->role == PROWL_PLAN_AREA)
            prowl_overlay_add_shape(builder->overlay, &item->shape, FIRST_AREA_LAYER + i);
    }
}

static ProwlStatus cut_ground(ZoneBuilder *builder) {
    return prowl_overlay_cut(builder->overlay, ground_rule, builder->plan, &builder->cut, builder->error);
}

static ProwlStatus fill_soup(const ZoneBuilder *builder, ProwlSoup *soup) {
    return prowl_soup_from_cut(soup, builder->cut) ? PROWL_OK : prowl_out_of_memory(builder->error);
}

static ProwlStatus explain_no_ground(ZoneBuilder *builder) {
    const ProwlPlan *plan = builder->plan;
    int32_t count = 0;
    prowl_overlay_begin(builder->overlay, builder->tolerance);
    for (int32_t i = 0; i < plan->items.count; i++) {
        if (plan->items.items[i].role != PROWL_PLAN_WALKABLE) continue;
        prowl_overlay_add_shape(builder->overlay, &plan->items.items[i].shape, WALKABLE_LAYER);
        count++;
    }
    ProwlStatus status = cut_ground(builder);
    if (status != PROWL_OK) return status;
    const char *cause = "the obstacles cover all of the walkable shapes";
    if (plan->weld > builder->tolerance) cause = "obstacles cover it all, or 'weld' is as large as the shapes";
    if (builder->cut->triangles.count == 0) cause = "the walkable shapes have no area: each is a line, or all hole";
    if (count == 0) cause = "the list 'walkable' is empty";
    return prowl_fail(builder->error, PROWL_BAD_DATA, "no walkable ground: %s", cause);
}

static ProwlStatus shrink(ZoneBuilder *builder) {
    double radius = builder->plan->radius;
    if (!prowl_trace_cut(builder->cut, &builder->edge)) return prowl_out_of_memory(builder->error);
    ProwlBounds bounds = prowl_outlines_bounds(&builder->edge);
    ProwlVector size = prowl_subtract(bounds.max, bounds.min);
    if (2 * radius < prowl_min(size.x, size.y)) {
        ProwlStatus status =
            prowl_overlay_begin_moved(builder->overlay, builder->tolerance, &builder->edge, radius, builder->error);
        if (status != PROWL_OK) return status;
        add_areas(builder);
        status = cut_ground(builder);
        if (status != PROWL_OK || builder->cut->triangles.count > 0) return status;
    }
    return prowl_fail(
        builder->error, PROWL_BAD_DATA,
        "no walkable ground: none of it is wider than twice the radius, %g. The ground spans %g by %g; is "
        "the radius in the same units?",
        radius, size.x, size.y);
}

static ProwlStatus cut_everything(ZoneBuilder *builder) {
    // A radius within the tolerance would change nothing but walls, which it would close up again.
    bool shrinks = builder->plan->radius > 4 * builder->tolerance, own_sight = sight_differs(builder);
    ProwlStatus status = PROWL_OK;
    if (own_sight) {
        begin_ground(builder, FOR_SIGHT);
        status = cut_ground(builder);
        if (status == PROWL_OK) status = fill_soup(builder, &builder->sight_soup);
        if (status != PROWL_OK) return status;
    }
    if (shrinks && (own_sight || builder->plan->kinds.count > 0)) {
        begin_ground(builder, FOR_WALKING);
        add_areas(builder);
        status = cut_ground(builder);
        if (status == PROWL_OK) status = fill_soup(builder, &builder->floor_soup);
        if (status != PROWL_OK) return status;
    }
    builder->sight_is_floor = shrinks && builder->floor_soup.faces.count == 0;
    begin_ground(builder, FOR_WALKING);
    if (!shrinks) add_areas(builder);
    status = cut_ground(builder);
    if (status != PROWL_OK) return status;
    if (builder->cut->triangles.count == 0) return explain_no_ground(builder);
    if (shrinks && !own_sight) status = fill_soup(builder, &builder->sight_soup);
    if (shrinks && status == PROWL_OK) status = shrink(builder);
    return status == PROWL_OK ? fill_soup(builder, &builder->soup) : status;
}

ProwlStatus prowl_build_zone(const ProwlPlan *plan, const ProwlOutlines *ground, const ProwlOutlines *sight,
                             ProwlZone **zone, ProwlError *error) {
    *zone = NULL;
    if (prowl_frame_dimensions(plan->frame) != 2 || !(plan->radius >= 0 && plan->radius <= PROWL_MAX_COORDINATE) ||
        !(plan->weld >= 0 && plan->weld <= PROWL_MAX_COORDINATE)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "a plan needs a 2D frame, and a radius and weld of zero or more");
    }
    ZoneBuilder builder = {plan, ground, sight, error, prowl_overlay_create()};
    builder.tolerance = find_tolerance(&builder);
    ProwlStatus status = builder.overlay ? cut_everything(&builder) : prowl_out_of_memory(error);
    prowl_overlay_destroy(builder.overlay);
    prowl_outlines_free(&builder.edge);
    if (status == PROWL_OK) {
        ProwlZoneDefinition definition = prowl_zone_defaults();
        definition.frame = plan->frame;
        definition.inset = plan->radius;
        definition.exact = true;
        definition.sight = builder.sight_soup.faces.count > 0 ? &builder.sight_soup : NULL;
        ProwlSoup named = builder.soup, named_floor = builder.floor_soup;
        named.kinds = named_floor.kinds = plan->kinds;
        definition.floor = named_floor.faces.count > 0 ? &named_floor : NULL;
        definition.sight_is_floor = builder.sight_is_floor;
        status = prowl_zone_create(&named, &definition, zone, error);
    }
    if (status == PROWL_OK) (*zone)->tile_size = plan->tile_size;
    prowl_soup_free(&builder.soup);
    prowl_soup_free(&builder.sight_soup);
    prowl_soup_free(&builder.floor_soup);
    return status;
}

static bool is_in_range(const ProwlShape *shape) {
    for (int32_t i = 0; i < shape->points.count; i++) {
        ProwlVector point = shape->points.items[i];
        if (!(fabs(point.x) <= PROWL_MAX_COORDINATE && fabs(point.y) <= PROWL_MAX_COORDINATE)) return false;
    }
    return true;
}

ProwlStatus prowl_zone_from_shapes(const ProwlPlan *plan, ProwlZone **zone, ProwlError *error) {
    *zone = NULL;
    for (int32_t i = 0; i < plan->items.count; i++) {
        if (!is_in_range(&plan->items.items[i].shape)) {
            return prowl_fail(error, PROWL_BAD_ARGUMENT, "a shape must lie within 1e15 of the origin");
        }
    }
    return prowl_build_zone(plan, NULL, NULL, zone, error);
}
