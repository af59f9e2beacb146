// Adding obstacles, areas and links to a zone, and their handles.
#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/nav/shape.h"
#include "binding/nav/zone.h"
#include "binding/results.h"
#include "nav/mesh/zone.h"

static const ProwlBox *self_of(lua_State *L, int role) { return prowl_self(L, PROWL_ZONE_MEMBER_TYPES[role]); }

// For a method that takes nothing.
static const ProwlBox *lone_self(lua_State *L, int role) {
    const ProwlBox *box = self_of(L, role);
    prowl_no_arguments(L);
    return box;
}

// The box must be usable.
static int32_t index_of(const ProwlBox *box, const ProwlZone **zone) {
    *zone = box->owner->object;
    return prowl_roster_member(&(*zone)->members, box->handle)->index;
}

static const ProwlObstacle *obstacle_of(const ProwlBox *box) {
    const ProwlZone *zone = NULL;
    int32_t index = index_of(box, &zone);
    return &zone->obstacles.items[index];
}

static const ProwlLink *link_of(const ProwlBox *box) {
    const ProwlZone *zone = NULL;
    int32_t index = index_of(box, &zone);
    return &zone->links.items[index];
}

static const ProwlArea *area_of(const ProwlBox *box) {
    const ProwlZone *zone = NULL;
    int32_t index = index_of(box, &zone);
    return &zone->areas.items[index];
}

static int push_added(lua_State *L, ProwlBox *zone, ProwlStatus status, ProwlHandle handle, const ProwlError *error) {
    if (status != PROWL_OK) return prowl_push_failure(L, status, error);
    prowl_end_member(L, 1, handle);
    prowl_report_memory(L, zone);
    return 1;
}

// Gives the handle back, so that calls can be chained.
static int push_changed(lua_State *L, ProwlStatus status, const ProwlError *error) {
    if (status != PROWL_OK) return prowl_push_failure(L, status, error);
    lua_settop(L, 1);
    return 1;
}

static int zone_add_obstacle(lua_State *L) {
    enum { ID, ENABLED, POSITION, ANGLE, SEE_THROUGH, KEY_COUNT };
    static const char *const KEYS[] = {"id", "enabled", "position", "angle", "see_through", NULL};
    ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int outline = prowl_next(&arguments), options = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    prowl_read_options(L, options, "options", KEYS, found);
    ProwlShape *shape = prowl_read_shape(L, outline, "shape", box->frame);
    shape->see_through = prowl_boolean_or(L, found[SEE_THROUGH], "see_through", shape->see_through);
    ProwlPose pose = prowl_shape_pose(shape);
    if (found[POSITION]) pose.position = prowl_read_point(L, found[POSITION], "position", box->frame);
    pose.angle = prowl_number_or(L, found[ANGLE], "angle", PROWL_FINITE, 0);
    pose.enabled = prowl_boolean_or(L, found[ENABLED], "enabled", true);
    ProwlId id = prowl_read_id(L, found[ID], "id");
    prowl_begin_member(L, 1, PROWL_ROLE_OBSTACLE);
    ProwlHandle handle = {0};
    ProwlError error;
    ProwlStatus status = prowl_zone_add_obstacle(prowl_object(L, box), shape, &pose, id, &handle, &error);
    prowl_shape_free(shape);
    return push_added(L, box, status, handle, &error);
}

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
    ProwlStatus status = prowl_zone_add_area(prowl_object(L, box), name, shape, id, &handle, &error);
    prowl_shape_free(shape);
    return push_added(L, box, status, handle, &error);
}

static int zone_add_link(lua_State *L) {
    enum { FROM, TO, COST, BOTH_WAYS, KIND, ENABLED, ID, KEY_COUNT };
    static const char *const KEYS[] = {"from", "to", "cost", "both_ways", "kind", "enabled", "id", NULL};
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
    prowl_begin_member(L, 1, PROWL_ROLE_LINK);

    ProwlZone *zone = prowl_object(L, box);
    ProwlPlace places[PROWL_MAX_PLACES];
    double snap = prowl_zone_default_snap(zone);
    if (!prowl_mesh_locate(&zone->base, link.from, snap, places))
        return prowl_push_failure(L, PROWL_START_OFF_MESH, NULL);
    if (!prowl_mesh_locate(&zone->base, link.to, snap, places)) return prowl_push_failure(L, PROWL_GOAL_OFF_MESH, NULL);
    ProwlHandle handle = {0};
    ProwlError error;
    ProwlStatus status = prowl_zone_add_link(zone, &link, &handle, &error);
    return push_added(L, box, status, handle, &error);
}

static int remove_member(lua_State *L, int role) {
    const ProwlBox *box = lone_self(L, role);
    ProwlError error;
    ProwlStatus status = prowl_zone_remove(prowl_object(L, box), box->handle, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    prowl_forget_member(L, 1);
    return 0;
}

static int push_type(lua_State *L, int role, const char *name) {
    lone_self(L, role);
    lua_pushstring(L, name);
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
    prowl_push_owned_text(L, box, ((const ProwlZone *)box->owner->object)->kinds.names[kind]);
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
    ProwlZone *zone = prowl_object(L, box);
    ProwlPose pose = {position, isnan(angle) ? obstacle_of(box)->angle : angle, obstacle_of(box)->enabled};
    ProwlError error;
    return push_changed(L, prowl_zone_pose_obstacle(zone, box->handle, pose, &error), &error);
}

static int obstacle_set_enabled(lua_State *L) {
    const ProwlBox *box = self_of(L, PROWL_ROLE_OBSTACLE);
    ProwlPose pose = {obstacle_of(box)->position, obstacle_of(box)->angle, read_switch(L)};
    ProwlError error;
    return push_changed(L, prowl_zone_pose_obstacle(prowl_object(L, box), box->handle, pose, &error), &error);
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
static int obstacle_type(lua_State *L) { return push_type(L, PROWL_ROLE_OBSTACLE, "obstacle"); }
static int obstacle_remove(lua_State *L) { return remove_member(L, PROWL_ROLE_OBSTACLE); }

static int link_set_enabled(lua_State *L) {
    const ProwlBox *box = self_of(L, PROWL_ROLE_LINK);
    bool on = read_switch(L);
    ProwlError error;
    return push_changed(L, prowl_zone_enable_link(prowl_object(L, box), box->handle, on, &error), &error);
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
    return 1;
}

static const ProwlLink *lone_link(lua_State *L) { return link_of(lone_self(L, PROWL_ROLE_LINK)); }
static int link_cost(lua_State *L) { return push_number(L, lone_link(L)->cost); }
static int link_is_enabled(lua_State *L) { return push_boolean(L, lone_link(L)->enabled); }
static int link_type(lua_State *L) { return push_type(L, PROWL_ROLE_LINK, "link"); }
static int link_remove(lua_State *L) { return remove_member(L, PROWL_ROLE_LINK); }

static int area_name(lua_State *L) {
    const ProwlBox *box = lone_self(L, PROWL_ROLE_AREA);
    return push_kind(L, box, area_of(box)->kind);
}

static const ProwlShape *find_area_shape(const ProwlBox *box) { return &area_of(box)->shape; }
static int area_shape(lua_State *L) { return prowl_push_shape(L, lone_self(L, PROWL_ROLE_AREA), find_area_shape); }

static int area_type(lua_State *L) { return push_type(L, PROWL_ROLE_AREA, "area"); }
static int area_remove(lua_State *L) { return remove_member(L, PROWL_ROLE_AREA); }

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

const ProwlType *const PROWL_ZONE_MEMBER_TYPES[] = {
    [PROWL_ROLE_OBSTACLE] = &OBSTACLE_TYPE, [PROWL_ROLE_LINK] = &LINK_TYPE, [PROWL_ROLE_AREA] = &AREA_TYPE};

void prowl_open_zone_changes(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"add_obstacle", zone_add_obstacle}, {"add_area", zone_add_area}, {"add_link", zone_add_link}, {NULL, NULL}};
    prowl_add_methods(L, &PROWL_ZONE_TYPE, METHODS);
    for (int role = PROWL_ROLE_OBSTACLE; role <= PROWL_ROLE_AREA; role++) {
        prowl_register_type(L, PROWL_ZONE_MEMBER_TYPES[role]);
    }
}
