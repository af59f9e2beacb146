// zone:add_door, and the handle that it gives.
#include "binding/arguments.h"
#include "binding/nav/shape.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

static const char *const STATES[] = {"open", "shut", "locked", NULL};
static const double USUAL_OPEN_TIME = 0.5;

static ProwlKeys read_keys(lua_State *L, int index, const ProwlBox *zone) {
    ProwlCosts costs = {0};
    prowl_read_keys(L, index, 0, zone, &costs);
    return costs.keys;
}

int prowl_zone_bind_door(lua_State *L) {
    enum { ID, STATE, OPEN_TIME, DOOR_KEYS, SHUT_BEHIND, SEE_THROUGH, MUFFLING, KEY_COUNT };
    static const char *const KEYS[] = {"id",          "state",       "open_time", "keys",
                                       "shut_behind", "see_through", "muffling",  NULL};
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int outline = prowl_next(&arguments), options = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    prowl_read_options(L, options, "options", KEYS, found);
    ProwlShape *shape = prowl_read_shape(L, outline, "shape", box->frame);
    prowl_read_shape_options(L, found[SEE_THROUGH], found[MUFFLING], shape);
    ProwlDoor door = {PROWL_DOOR_SHUT};
    if (found[STATE]) door.state = (ProwlDoorState)prowl_read_choice(L, found[STATE], "state", STATES);
    door.open_time = prowl_number_or(L, found[OPEN_TIME], "open_time", PROWL_NOT_NEGATIVE, USUAL_OPEN_TIME);
    // A door that needs a key would be no bar to others if it were left open.
    door.shut_behind = prowl_boolean_or(L, found[SHUT_BEHIND], "shut_behind", found[DOOR_KEYS] != 0);
    ProwlId id = prowl_read_id(L, found[ID], "id");
    door.keys = read_keys(L, found[DOOR_KEYS], box);
    prowl_begin_member(L, 1, PROWL_ROLE_DOOR);
    ProwlHandle handle = {0};
    ProwlError error;
    ProwlStatus status = prowl_zone_add_door((ProwlZone *)prowl_object(L, box), shape, &door, id, &handle, &error);
    prowl_shape_free(shape);
    return prowl_push_added(L, status, handle, &error);
}

// The box must be usable.
static const ProwlObstacle *obstacle_of(const ProwlBox *box) {
    return prowl_zone_obstacle((const ProwlZone *)box->owner->object, box->handle);
}

static const ProwlBox *lone_self(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_DOOR_TYPE);
    prowl_no_arguments(L);
    return box;
}

static int set_door(lua_State *L, bool sets_state) {
    const ProwlBox *box = prowl_self(L, &PROWL_DOOR_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int value = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    ProwlDoor door = obstacle_of(box)->door;
    if (sets_state) {
        door.state = (ProwlDoorState)prowl_read_choice(L, value, "state", STATES);
    } else {
        door.keys = read_keys(L, value, box->owner);
    }
    ProwlError error;
    return prowl_push_changed(L, prowl_zone_set_door((ProwlZone *)prowl_object(L, box), box->handle, &door, &error),
                              &error);
}

static int door_set_state(lua_State *L) { return set_door(L, true); }
static int door_set_keys(lua_State *L) { return set_door(L, false); }

static int door_state(lua_State *L) {
    lua_pushstring(L, STATES[obstacle_of(lone_self(L))->door.state]);
    return 1;
}

static int door_settings(lua_State *L) {
    const ProwlBox *box = lone_self(L);
    ProwlDoor door = obstacle_of(box)->door;
    lua_newtable(L);
    lua_pushstring(L, STATES[door.state]);
    lua_setfield(L, -2, "state");
    lua_pushnumber(L, door.open_time);
    lua_setfield(L, -2, "open_time");
    lua_pushboolean(L, door.shut_behind);
    lua_setfield(L, -2, "shut_behind");
    prowl_push_keys(L, 0, box->owner, door.keys);
    lua_setfield(L, -2, "keys");
    return 1;
}

static ProwlPoint door_point(const ProwlBox *box) { return obstacle_of(box)->position; }

static int door_position(lua_State *L) {
    const ProwlBox *box = lone_self(L);
    return prowl_push_point(L, box->frame, door_point(box));
}

static const ProwlShape *find_shape(const ProwlBox *box) { return &obstacle_of(box)->shape; }
static int door_shape(lua_State *L) { return prowl_push_shape(L, lone_self(L), find_shape); }
static int door_type(lua_State *L) { return prowl_push_member_type(L, PROWL_ROLE_DOOR); }
static int door_remove(lua_State *L) { return prowl_remove_member(L, PROWL_ROLE_DOOR); }

static const luaL_Reg METHODS[] = {
    {"state", door_state},       {"set_state", door_set_state}, {"set_keys", door_set_keys},
    {"settings", door_settings}, {"position", door_position},   {"shape", door_shape},
    {"type", door_type},         {"remove", door_remove},       {NULL, NULL},
};

const ProwlType PROWL_DOOR_TYPE = {"Door", "door:", METHODS, .position = door_point, .is_handle = true};
