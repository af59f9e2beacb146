// Adding obstacles, areas and links to a zone, and their handles.
#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/nav/shape.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

#include <math.h>

static const ProwlBox *self_of(lua_State *L, int role) { return prowl_self(L, PROWL_ZONE_MEMBER_TYPES[role]); }

// For a method that takes nothing.
static const ProwlBox *lone_self(lua_State *L, int role) {
    const ProwlBox *box = self_of(L, role);
    prowl_no_arguments(L);
    return box;
}

// The box must be usable.
static const ProwlZone *zone_of(const ProwlBox *box) { return (const ProwlZone *)box->owner->object; }
static const ProwlObstacle *obstacle_of(const ProwlBox *box) { return prowl_zone_obstacle(zone_of(box), box->handle); }
static const ProwlLink *link_of(const ProwlBox *box) { return prowl_zone_link(zone_of(box), box->handle); }
static const ProwlArea *area_of(const ProwlBox *box) { return prowl_zone_area(zone_of(box), box->handle); }

int prowl_push_added(lua_State *L, ProwlStatus status, ProwlHandle handle, const ProwlError *error) {
    if (status != PROWL_OK) return prowl_push_failure(L, status, error);
    prowl_end_member(L, 1, handle);
    prowl_report_memory(L, prowl_to_box(L, 1));
    return 1;
}

int prowl_push_changed(lua_State *L, ProwlStatus status, const ProwlError *error) {
    if (status != PROWL_OK) return prowl_push_failure(L, status, error);
    lua_settop(L, 1);
    return 1;
}

void prowl_read_shape_options(lua_State *L, int see_through, int muffling, ProwlShape *shape) {
    shape->see_through = prowl_boolean_or(L, see_through, "see_through", shape->see_through);
    if (muffling) prowl_read_muffling(L, muffling, shape);
}

static int add_obstacle(lua_State *L, bool conceals) {
    enum { ID, ENABLED, POSITION, ANGLE, MUFFLING, OWN, KEY_COUNT };
    const char *const keys[] = {"id", "enabled", "position", "angle", "muffling", conceals ? "depth" : "see_through",
                                NULL};
    ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int outline = prowl_next(&arguments), options = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    prowl_read_options(L, options, "options", keys, found);
    ProwlShape *shape = prowl_read_shape(L, outline, "shape", box->frame);
    prowl_read_shape_options(L, conceals ? 0 : found[OWN], found[MUFFLING], shape);
    if (conceals) {
        ProwlBounds bounds = prowl_shape_bounds(shape);
        double usual = fmin(bounds.max.x - bounds.min.x, bounds.max.y - bounds.min.y) / 4;
        shape->sight_depth = prowl_number_or(L, found[OWN], "depth", PROWL_POSITIVE, usual > 0 ? usual : 1);
    }
    ProwlPose pose = prowl_shape_pose(shape);
    if (found[POSITION]) pose.position = prowl_read_point(L, found[POSITION], "position", box->frame);
    pose.angle = prowl_number_or(L, found[ANGLE], "angle", PROWL_FINITE, 0);
    pose.enabled = prowl_boolean_or(L, found[ENABLED], "enabled", true);
    ProwlId id = prowl_read_id(L, found[ID], "id");
    prowl_begin_member(L, 1, PROWL_ROLE_OBSTACLE);
    ProwlHandle handle = {0};
    ProwlError error;
    ProwlStatus status = prowl_zone_add_obstacle((ProwlZone *)prowl_object(L, box), shape, &pose, id, &handle, &error);
    prowl_shape_free(shape);
    return prowl_push_added(L, status, handle, &error);
}

static int zone_add_obstacle(lua_State *L) { return add_obstacle(L, false); }
static int zone_add_concealment(lua_State *L) { return add_obstacle(L, true); }

static int zone_add_area(lua_State *L) {
    static const char *const KEYS[] = {"id", NULL};
    ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    const char *name = prowl_read_string(L, prowl_next(&arguments), "name", NULL);
    int outline = prowl_next(&arguments), options = prowl_next(&arguments), found = 0;
    prowl_end_arguments(&arguments);
    prowl_read_options(L, options, "options", KEYS, &found);
    ProwlId id = prowl_read_id(L, found, "id");
    ProwlShape *shape = prowl_read_shape(L, outline, "shape", box->frame);
    prowl_begin_member(L, 1, PROWL_ROLE_AREA);
    ProwlHandle handle = {0};
    ProwlError error;
    ProwlStatus status = prowl_zone_add_area((ProwlZone *)prowl_object(L, box), name, shape, id, &handle, &error);
    prowl_shape_free(shape);
    return prowl_push_added(L, status, handle, &error);
}

static int zone_add_link(lua_State *L) {
    enum { FROM, TO, COST, BOTH_WAYS, KIND, ENABLED, ID, CAPACITY, DURATION, SPEED, KEY_COUNT };
    static const char *const KEYS[] = {"from", "to",       "cost",     "both_ways", "kind", "enabled",
                                       "id",   "capacity", "duration", "speed",     NULL};
    ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int table = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    if (!table) prowl_raise_wrong(L, 0, "link", "a table with 'from' and 'to'");
    prowl_read_options(L, table, "link", KEYS, found);
    ProwlLinkDefinition link;
    link.from = prowl_read_point(L, found[FROM], "from", box->frame);
    link.to = prowl_read_point(L, found[TO], "to", box->frame);
    link.cost = prowl_number_or(L, found[COST], "cost", PROWL_NOT_NEGATIVE, -1);
    link.kind = found[KIND] ? prowl_read_string(L, found[KIND], "kind", NULL) : NULL;
    link.both_ways = prowl_boolean_or(L, found[BOTH_WAYS], "both_ways", false);
    link.enabled = prowl_boolean_or(L, found[ENABLED], "enabled", true);
    link.id = prowl_read_id(L, found[ID], "id");
    if (found[DURATION] && found[SPEED]) prowl_raise(L, "a link has a 'duration' or a 'speed', not both");
    link.crossing = (ProwlLinkCrossing){
        found[CAPACITY] ? (int32_t)prowl_read_integer(L, found[CAPACITY], "capacity", 1, INT32_MAX) : 0,
        found[DURATION] != 0, prowl_number_or(L, found[DURATION], "duration", PROWL_NOT_NEGATIVE, 0),
        prowl_number_or(L, found[SPEED], "speed", PROWL_POSITIVE, 0)};
    prowl_begin_member(L, 1, PROWL_ROLE_LINK);

    ProwlZone *zone = (ProwlZone *)prowl_object(L, box);
    double snap = prowl_zone_default_snap(zone);
    if (!prowl_zone_has_ground(zone, link.from, snap)) return prowl_push_failure(L, PROWL_START_OFF_MESH, NULL);
    if (!prowl_zone_has_ground(zone, link.to, snap)) return prowl_push_failure(L, PROWL_GOAL_OFF_MESH, NULL);
    ProwlHandle handle = {0};
    ProwlError error;
    ProwlStatus status = prowl_zone_add_link(zone, &link, &handle, &error);
    return prowl_push_added(L, status, handle, &error);
}

int prowl_remove_member(lua_State *L, int role) {
    const ProwlBox *box = lone_self(L, role);
    ProwlError error;
    ProwlStatus status = prowl_zone_remove((ProwlZone *)prowl_object(L, box), box->handle, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    prowl_forget_member(L, 1);
    return 0;
}

int prowl_push_member_type(lua_State *L, int role) {
    static const char *const NAMES[] = {"obstacle", "link", "area", "door", "ground", "piece"};
    lone_self(L, role);
    lua_pushstring(L, NAMES[role]);
    return 1;
}

static int push_boolean(lua_State *L, bool value) {
    lua_pushboolean(L, value);
    return 1;
}

static int push_number(lua_State *L, double value) {
    lua_pushnumber(L, value);
    return 1;
}

static int push_kind(lua_State *L, const ProwlBox *box, ProwlKind kind) {
    prowl_push_owned_text(L, box, prowl_zone_kind_name(zone_of(box), kind));
    return 1;
}

static bool read_switch(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 2);
    bool on = prowl_read_boolean(L, prowl_next(&arguments), "on");
    prowl_end_arguments(&arguments);
    return on;
}

static int obstacle_move_to(lua_State *L) {
    const ProwlBox *box = self_of(L, PROWL_ROLE_OBSTACLE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint position = prowl_next_point(&arguments, "point", box->frame);
    double angle = prowl_number_or(L, prowl_next(&arguments), "angle", PROWL_FINITE, NAN);
    prowl_end_arguments(&arguments);
    ProwlZone *zone = (ProwlZone *)prowl_object(L, box);
    ProwlPose pose = {position, isnan(angle) ? obstacle_of(box)->angle : angle, obstacle_of(box)->enabled};
    ProwlError error;
    return prowl_push_changed(L, prowl_zone_pose_obstacle(zone, box->handle, pose, &error), &error);
}

static int obstacle_set_enabled(lua_State *L) {
    const ProwlBox *box = self_of(L, PROWL_ROLE_OBSTACLE);
    ProwlPose pose = {obstacle_of(box)->position, obstacle_of(box)->angle, read_switch(L)};
    ProwlError error;
    return prowl_push_changed(L, prowl_zone_pose_obstacle((ProwlZone *)prowl_object(L, box), box->handle, pose, &error),
                              &error);
}

static const ProwlObstacle *lone_obstacle(lua_State *L) { return obstacle_of(lone_self(L, PROWL_ROLE_OBSTACLE)); }
static ProwlPoint obstacle_point(const ProwlBox *box) { return obstacle_of(box)->position; }

static int obstacle_position(lua_State *L) {
    const ProwlBox *box = lone_self(L, PROWL_ROLE_OBSTACLE);
    return prowl_push_point(L, box->frame, obstacle_point(box));
}

static const ProwlShape *find_obstacle_placed_shape(const ProwlBox *box) { return &obstacle_of(box)->shape; }
static int obstacle_placed_shape(lua_State *L) {
    return prowl_push_shape(L, lone_self(L, PROWL_ROLE_OBSTACLE), find_obstacle_placed_shape);
}

static const ProwlShape *find_obstacle_shape(const ProwlBox *box) { return &obstacle_of(box)->original; }
static int obstacle_shape(lua_State *L) {
    return prowl_push_shape(L, lone_self(L, PROWL_ROLE_OBSTACLE), find_obstacle_shape);
}

static int obstacle_angle(lua_State *L) { return push_number(L, lone_obstacle(L)->angle); }
static int obstacle_is_enabled(lua_State *L) { return push_boolean(L, lone_obstacle(L)->enabled); }
static int obstacle_is_see_through(lua_State *L) { return push_boolean(L, lone_obstacle(L)->shape.see_through); }
static int obstacle_remove(lua_State *L) { return prowl_remove_member(L, PROWL_ROLE_OBSTACLE); }

static int obstacle_type(lua_State *L) {
    lua_pushstring(L, lone_obstacle(L)->shape.sight_depth > 0 ? "concealment" : "obstacle");
    return 1;
}

static int link_set_enabled(lua_State *L) {
    const ProwlBox *box = self_of(L, PROWL_ROLE_LINK);
    bool on = read_switch(L);
    ProwlError error;
    return prowl_push_changed(L, prowl_zone_enable_link((ProwlZone *)prowl_object(L, box), box->handle, on, &error),
                              &error);
}

static int link_ends(lua_State *L) {
    const ProwlBox *box = lone_self(L, PROWL_ROLE_LINK);
    int pushed = prowl_push_point(L, box->frame, link_of(box)->from);
    return pushed + prowl_push_point(L, box->frame, link_of(box)->to);
}

static int link_kind(lua_State *L) {
    const ProwlBox *box = lone_self(L, PROWL_ROLE_LINK);
    return push_kind(L, box, link_of(box)->kind);
}

static int link_settings(lua_State *L) {
    const ProwlBox *box = lone_self(L, PROWL_ROLE_LINK);
    ProwlLink link = *link_of(box);
    push_kind(L, box, link.kind);
    lua_newtable(L);
    lua_insert(L, -2);
    lua_setfield(L, -2, "kind");
    prowl_set_point(L, "from", box->frame, link.from);
    prowl_set_point(L, "to", box->frame, link.to);
    lua_pushnumber(L, link.cost);
    lua_setfield(L, -2, "cost");
    lua_pushboolean(L, link.both_ways);
    lua_setfield(L, -2, "both_ways");
    if (link.crossing.capacity > 0) {
        prowl_push_integer(L, link.crossing.capacity);
        lua_setfield(L, -2, "capacity");
    }
    if (link.crossing.has_duration || link.crossing.speed > 0) {
        lua_pushnumber(L, link.crossing.has_duration ? link.crossing.duration : link.crossing.speed);
        lua_setfield(L, -2, link.crossing.has_duration ? "duration" : "speed");
    }
    return 1;
}

static const ProwlLink *lone_link(lua_State *L) { return link_of(lone_self(L, PROWL_ROLE_LINK)); }
static int link_cost(lua_State *L) { return push_number(L, lone_link(L)->cost); }
static int link_is_enabled(lua_State *L) { return push_boolean(L, lone_link(L)->enabled); }
static int link_type(lua_State *L) { return prowl_push_member_type(L, PROWL_ROLE_LINK); }
static int link_remove(lua_State *L) { return prowl_remove_member(L, PROWL_ROLE_LINK); }

static int area_name(lua_State *L) {
    const ProwlBox *box = lone_self(L, PROWL_ROLE_AREA);
    return push_kind(L, box, area_of(box)->kind);
}

static const ProwlShape *find_area_shape(const ProwlBox *box) { return &area_of(box)->shape; }
static int area_shape(lua_State *L) { return prowl_push_shape(L, lone_self(L, PROWL_ROLE_AREA), find_area_shape); }

static int area_type(lua_State *L) { return prowl_push_member_type(L, PROWL_ROLE_AREA); }
static int area_remove(lua_State *L) { return prowl_remove_member(L, PROWL_ROLE_AREA); }

static const luaL_Reg OBSTACLE_METHODS[] = {
    {"move_to", obstacle_move_to},
    {"set_enabled", obstacle_set_enabled},
    {"is_enabled", obstacle_is_enabled},
    {"is_see_through", obstacle_is_see_through},
    {"position", obstacle_position},
    {"angle", obstacle_angle},
    {"placed_shape", obstacle_placed_shape},
    {"shape", obstacle_shape},
    {"type", obstacle_type},
    {"remove", obstacle_remove},
    {NULL, NULL},
};

static const luaL_Reg LINK_METHODS[] = {
    {"set_enabled", link_set_enabled},
    {"is_enabled", link_is_enabled},
    {"settings", link_settings},
    {"ends", link_ends},
    {"cost", link_cost},
    {"kind", link_kind},
    {"type", link_type},
    {"remove", link_remove},
    {NULL, NULL},
};

static const luaL_Reg AREA_METHODS[] = {
    {"name", area_name}, {"shape", area_shape}, {"type", area_type}, {"remove", area_remove}, {NULL, NULL},
};

static const ProwlType OBSTACLE_TYPE = {"Obstacle", "obstacle:", OBSTACLE_METHODS, .position = obstacle_point,
                                        .is_handle = true};
static const ProwlType LINK_TYPE = {"Link", "link:", LINK_METHODS, .is_handle = true};
static const ProwlType AREA_TYPE = {"Area", "area:", AREA_METHODS, .is_handle = true};

#define IF_NAV(type) (PROWL_WITH_NAV ? &(type) : NULL)
const ProwlType *const PROWL_ZONE_MEMBER_TYPES[] = {IF_NAV(OBSTACLE_TYPE),     &LINK_TYPE,
                                                    IF_NAV(AREA_TYPE),         IF_NAV(PROWL_DOOR_TYPE),
                                                    IF_NAV(PROWL_GROUND_TYPE), IF_NAV(PROWL_PIECE_TYPE)};

void prowl_open_zone_changes(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"add_obstacle", zone_add_obstacle},
        {"add_area", zone_add_area},
        {"add_link", zone_add_link},
        {"add_concealment", zone_add_concealment},
        {"add_door", prowl_zone_bind_door},
        {"add_ground", prowl_zone_bind_ground},
        {"attach", prowl_zone_bind_attach},
        {"set_level_enabled", prowl_zone_bind_level},
        {NULL, NULL},
    };
    prowl_add_methods(L, &PROWL_ZONE_TYPE, METHODS);
}
