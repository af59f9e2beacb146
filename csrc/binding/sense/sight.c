// A zone's occluders, and its questions about sight.
#include "base/angle.h"
#include "binding/arguments.h"
#include "binding/results.h"
#include "binding/sense/sense.h"

const ProwlScene *prowl_lua_scene(lua_State *L, const ProwlBox *zone) {
    const ProwlScene *scene = prowl_zone_scene((ProwlZone *)prowl_object(L, zone));
    if (!scene) prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
    return scene;
}

// The box at an argument's place, if it is one of the zone's own members.
static const ProwlBox *member_at(lua_State *L, int index, const ProwlBox *zone) {
    const ProwlBox *box = lua_type(L, index) == LUA_TUSERDATA ? prowl_to_box(L, index) : NULL;
    return box && box->owner == zone ? box : NULL;
}

typedef struct {
    const ProwlScene *scene;
    ProwlViewer viewer;
    ProwlFigure figure;
} SightQuestion;

static SightQuestion read_question(lua_State *L) {
    enum { EYE_HEIGHT, HEIGHT, RADIUS, KEY_COUNT };
    static const char *const KEYS[] = {"eye_height", "height", "radius", NULL};
    const ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint from = prowl_next_point(&arguments, "from", zone->frame);
    const ProwlBox *target = member_at(L, arguments.next, zone);
    ProwlPoint to = prowl_next_point(&arguments, "to", zone->frame);
    int options = prowl_next(&arguments), found[KEY_COUNT] = {0};
    prowl_end_arguments(&arguments);
    if (options) prowl_read_options(L, options, "options", KEYS, found);
    double eye_height = prowl_number_or(L, found[EYE_HEIGHT], "eye_height", PROWL_NOT_NEGATIVE, 0);
    double height = prowl_number_or(L, found[HEIGHT], "height", PROWL_NOT_NEGATIVE, 0);
    double radius = prowl_number_or(L, found[RADIUS], "radius", PROWL_NOT_NEGATIVE, 0);

    const ProwlScene *scene = prowl_lua_scene(L, zone);
    from = eye_height > 0 ? prowl_scene_raise(scene, from, eye_height) : prowl_scene_settle(scene, from);
    if (height == 0) to = prowl_scene_settle(scene, to);
    // An obstacle would hide its own centre, so its near side is looked at instead.
    ProwlRayHit hit;
    if (target && prowl_scene_cast(scene, from, to, &hit) && prowl_same_handle(hit.obstacle, target->handle)) {
        to = hit.point;
    }
    return (SightQuestion){scene, {from, NULL, NULL}, {to, height, radius}};
}

static int zone_can_see(lua_State *L) {
    SightQuestion question = read_question(L);
    lua_pushboolean(L, prowl_scene_shows(question.scene, &question.viewer, &question.figure));
    return 1;
}

static int zone_exposure(lua_State *L) {
    SightQuestion question = read_question(L);
    lua_pushnumber(L, prowl_scene_exposure(question.scene, &question.viewer, &question.figure));
    return 1;
}

static int zone_cast_ray(lua_State *L) {
    const ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint from = prowl_next_point(&arguments, "from", zone->frame);
    ProwlPoint to = prowl_next_point(&arguments, "to", zone->frame);
    prowl_end_arguments(&arguments);
    const ProwlScene *scene = prowl_lua_scene(L, zone);
    ProwlRayHit hit;
    if (!prowl_scene_cast(scene, prowl_scene_settle(scene, from), prowl_scene_settle(scene, to), &hit)) {
        return prowl_push_failure(L, PROWL_CLEAR, NULL);
    }
    int pushed = prowl_push_point(L, zone->frame, hit.point);
    pushed += prowl_push_point(L, zone->frame, hit.normal);
    if (hit.obstacle.generation == 0) return pushed;
    prowl_push_member(L, 1, hit.obstacle);
    return pushed + 1;
}

static void release_outline(void *block) { prowl_view_outline_free((ProwlViewOutline *)block); }

// Pushes the one outline that a zone keeps for its polygons.
static ProwlViewOutline *push_outline(lua_State *L) {
    // The block is kept last, so it is there only if all went well.
    prowl_push_kept(L, 1, "outline's block");
    if (lua_isnil(L, -1)) {
        void *outline = prowl_push_scratch(L, sizeof(ProwlViewOutline), release_outline);
        lua_pushvalue(L, -1);
        prowl_keep(L, 1, "outline");
        lua_pushlightuserdata(L, outline);
        prowl_keep(L, 1, "outline's block");
    }
    prowl_push_kept(L, 1, "outline's block");
    return (ProwlViewOutline *)lua_touserdata(L, -1);
}

static int zone_sight_polygon(lua_State *L) {
    const ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlViewCone cone = {prowl_next_point(&arguments, "eye", zone->frame), 0, 0, 2 * PROWL_PI};
    cone.radius = prowl_read_number(L, prowl_next(&arguments), "radius", PROWL_NOT_NEGATIVE);
    if (!lua_istable(L, arguments.next)) {
        int heading = prowl_next(&arguments), angle = prowl_next(&arguments);
        if (heading || angle) cone.heading = prowl_read_number(L, heading, "heading", PROWL_FINITE);
        cone.angle = prowl_number_or(L, angle, "angle", PROWL_NOT_NEGATIVE, cone.angle);
    }
    int into = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    ProwlViewOutline *outline = push_outline(L);
    ProwlList list = prowl_begin_list(L, into);
    const ProwlScene *scene = prowl_lua_scene(L, zone);
    cone.eye = prowl_scene_settle(scene, cone.eye);
    if (!prowl_scene_outline(scene, &cone, outline)) return prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
    for (int32_t i = 0; i < outline->points.count; i++) {
        prowl_append_point(&list, PROWL_FRAME_XY,
                           (ProwlPoint){outline->points.items[i].x, outline->points.items[i].y, 0});
    }
    return prowl_end_list(&list);
}

static int zone_set_occluders(lua_State *L) {
    enum { VERTICES, FACES, KEY_COUNT };
    static const char *const KEYS[] = {"vertices", "faces", NULL}, *const OPTION_KEYS[] = {"scale", NULL};
    ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int geometry = prowl_next(&arguments), options = prowl_next(&arguments), found[KEY_COUNT], scale_at = 0;
    prowl_end_arguments(&arguments);
    bool clears = geometry && lua_isboolean(L, geometry) && !lua_toboolean(L, geometry);
    if (!clears && !(geometry && lua_istable(L, geometry))) {
        prowl_raise_wrong(L, geometry, "geometry", "a file's path, a table with 'vertices' and 'faces', or false");
    }
    prowl_read_options(L, options, "options", OPTION_KEYS, &scale_at);
    ProwlSoup *level = prowl_push_soup(L);
    if (!clears && prowl_frame_dimensions(zone->frame) == 3) {
        prowl_read_options(L, geometry, "geometry", KEYS, found);
        ProwlLoaderOptions loader = {3, zone->frame == PROWL_FRAME_Z_UP, true, 1, -1, -1, -1};
        loader.scale = prowl_number_or(L, scale_at, "scale", PROWL_POSITIVE, 1);
        ProwlZoneDefinition definition = prowl_zone_defaults();
        definition.frame = prowl_read_soup(L, found[VERTICES], found[FACES], &loader, level);
        prowl_apply_loader_options(&loader, level, &definition);
    }
    int32_t skipped = 0;
    ProwlError error;
    ProwlStatus status =
        prowl_zone_set_occluders((ProwlZone *)prowl_object(L, zone), clears ? NULL : level, &skipped, &error);
    prowl_soup_free(level);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    prowl_report_memory(L, zone);
    prowl_push_integer(L, skipped);
    return 1;
}

void prowl_open_sight(lua_State *L) {
    static const luaL_Reg METHODS[] = {{"can_see", zone_can_see},
                                       {"exposure", zone_exposure},
                                       {"cast_ray", zone_cast_ray},
                                       {"sight_polygon", zone_sight_polygon},
                                       {"set_occluders", zone_set_occluders},
                                       {NULL, NULL}};
    prowl_add_methods(L, &PROWL_ZONE_TYPE, METHODS);
}
