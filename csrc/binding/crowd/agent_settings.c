// Reading an Agent's settings from options, and handing them back.
#include "binding/crowd/crowd.h"

#include "binding/arguments.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

#include <math.h>

enum {
    RADIUS,
    SPEED,
    ACCELERATION,
    TURN_RATE,
    CLEARANCE,
    PRIORITY,
    AVOID,
    PUSHABLE,
    LINKS,
    COSTS,
    DRIVEN,
    HELD_KEYS,
    DOORS
};
static const char *const KEYS[] = {PROWL_SETTING_KEYS, NULL};
static const char *const LINK_MODES[] = {"auto", "manual", NULL};

// math.huge stands for no limit.
static double read_rate(lua_State *L, const int *found, int key, double fallback) {
    if (found[key] && lua_type(L, found[key]) == LUA_TNUMBER && lua_tonumber(L, found[key]) == INFINITY) {
        return PROWL_LARGEST_SETTING;
    }
    return prowl_number_or(L, found[key], KEYS[key], PROWL_POSITIVE, fallback);
}

void prowl_read_settings(lua_State *L, const int *found, int zone, ProwlAgentSettings *settings) {
    settings->radius = prowl_number_or(L, found[RADIUS], "radius", PROWL_POSITIVE, settings->radius);
    settings->speed = prowl_number_or(L, found[SPEED], "speed", PROWL_NOT_NEGATIVE, settings->speed);
    settings->acceleration = read_rate(L, found, ACCELERATION, settings->acceleration);
    settings->turn_rate = read_rate(L, found, TURN_RATE, settings->turn_rate);
    settings->clearance = prowl_number_or(L, found[CLEARANCE], "clearance", PROWL_NOT_NEGATIVE, settings->clearance);
    settings->avoid = prowl_boolean_or(L, found[AVOID], "avoid", settings->avoid);
    settings->pushable = prowl_boolean_or(L, found[PUSHABLE], "pushable", settings->pushable);
    settings->driven = prowl_boolean_or(L, found[DRIVEN], "driven", settings->driven);
    if (found[PRIORITY]) {
        settings->priority =
            (int)prowl_read_integer(L, found[PRIORITY], "priority", -PROWL_MAX_PRIORITY, PROWL_MAX_PRIORITY);
    }
    if (found[LINKS]) settings->manual_links = prowl_read_choice(L, found[LINKS], "links", LINK_MODES) == 1;
    const ProwlBox *zone_box = (const ProwlBox *)lua_touserdata(L, zone);
    ProwlKeys keys = settings->costs.keys;
    if (found[COSTS]) prowl_read_costs(L, found[COSTS], zone_box, &settings->costs);
    settings->costs.keys = keys;
    prowl_read_keys(L, found[HELD_KEYS], found[DOORS], zone_box, &settings->costs);
}

static int agent_set(lua_State *L) {
    enum { HEADING = PROWL_SETTING_COUNT, KEY_COUNT };
    static const char *const SET_KEYS[] = {PROWL_SETTING_KEYS, "heading", NULL};
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int options = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    if (!options) prowl_raise_wrong(L, 0, "options", "a table of options");
    prowl_read_options(L, options, "options", SET_KEYS, found);
    double heading = prowl_number_or(L, found[HEADING], "heading", PROWL_FINITE, 0);
    int zone = prowl_push_agent_zone(L);
    ProwlAgentSettings settings = prowl_agent_settings((const ProwlCrowd *)prowl_object(L, box), box->handle, false);
    prowl_read_settings(L, found, zone, &settings);
    ProwlCrowd *crowd = (ProwlCrowd *)prowl_object(L, box);
    ProwlError error;
    ProwlStatus status = prowl_agent_set(crowd, box->handle, &settings, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    if (found[HEADING]) prowl_agent_set_heading(crowd, box->handle, heading);
    return 0;
}

// Pushes a field of the table on top, and gives its index if it is a table to fill again; else 0.
static int push_old_table(lua_State *L, int key) {
    lua_pushstring(L, KEYS[key]);
    lua_rawget(L, -2);
    return lua_istable(L, -1) ? lua_gettop(L) : 0;
}

static void push_costs(lua_State *L, const ProwlBox *box, const ProwlCosts *costs) {
    if (costs->count == 0) {
        lua_pushnil(L);
        return;
    }
    lua_createtable(L, 0, costs->count);
    for (int i = 0; i < costs->count; i++) {
        if (isinf(costs->multipliers[i])) {
            lua_pushboolean(L, false);
        } else {
            lua_pushnumber(L, costs->multipliers[i]);
        }
        lua_setfield(L, -2,
                     prowl_zone_kind_name(prowl_crowd_zone((const ProwlCrowd *)prowl_object(L, box)), costs->kinds[i]));
    }
}

static void set_raw(lua_State *L, int key) {
    lua_pushstring(L, KEYS[key]);
    lua_insert(L, -2);
    lua_rawset(L, -3);
}

static int agent_settings(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int into = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    ProwlAgentSettings settings = prowl_agent_settings((const ProwlCrowd *)box->owner->object, box->handle, true);
    const ProwlBox *zone = (const ProwlBox *)lua_touserdata(L, prowl_push_agent_zone(L));
    prowl_begin_list(L, into);
    double measures[] = {settings.radius, settings.speed, settings.acceleration, settings.turn_rate,
                         settings.clearance};
    for (int key = RADIUS; key <= CLEARANCE; key++) {
        lua_pushnumber(L, measures[key]);
        set_raw(L, key);
    }
    prowl_push_integer(L, settings.priority);
    set_raw(L, PRIORITY);
    lua_pushboolean(L, settings.avoid);
    set_raw(L, AVOID);
    lua_pushboolean(L, settings.pushable);
    set_raw(L, PUSHABLE);
    lua_pushboolean(L, settings.driven);
    set_raw(L, DRIVEN);
    lua_pushstring(L, LINK_MODES[settings.manual_links]);
    set_raw(L, LINKS);
    push_costs(L, box, &settings.costs);
    set_raw(L, COSTS);
    lua_pushboolean(L, !prowl_has_key(&settings.costs.keys, PROWL_OPENS_NO_DOORS));
    set_raw(L, DOORS);
    // With no keys the list is left out, so that filling a table makes no garbage.
    uint64_t held = settings.costs.keys.bits[0] >> 1;
    for (int word = 1; word < PROWL_COUNT(settings.costs.keys.bits); word++) held |= settings.costs.keys.bits[word];
    if (held) {
        prowl_push_keys(L, push_old_table(L, HELD_KEYS), zone, settings.costs.keys);
        lua_remove(L, -2);
    } else {
        lua_pushnil(L);
    }
    set_raw(L, HELD_KEYS);
    return 1;
}

static ProwlAgentSettings lone_settings(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    prowl_no_arguments(L);
    return prowl_agent_settings((const ProwlCrowd *)box->owner->object, box->handle, true);
}

static int agent_radius(lua_State *L) {
    lua_pushnumber(L, lone_settings(L).radius);
    return 1;
}

static int agent_speed(lua_State *L) {
    lua_pushnumber(L, lone_settings(L).speed);
    return 1;
}

const luaL_Reg PROWL_AGENT_SETTING_METHODS[] = {
    {"set", agent_set}, {"settings", agent_settings}, {"radius", agent_radius}, {"speed", agent_speed}, {NULL, NULL},
};
