// Adding explorers and stalkers, and their settings.
#include "binding/fog/fog.h"
#include "binding/results.h"
#include "prowl/sense.h"

// `id` comes first in each list, so that `set` can skip it.
enum { ID, POSITION, AGENT, TEAM, RADIUS, HEIGHT, LINGER, ANGLE = LINGER, HEADING, MODE, MOST_KEYS };
static const char *const EXPLORER_KEYS[] = {"id",     "position", "agent",   "team", "radius",
                                            "height", "angle",    "heading", "mode", NULL};
static const char *const STALKER_KEYS[] = {"id", "position", "agent", "team", "radius", "height", "linger", NULL};

typedef struct {
    int found[MOST_KEYS];
    ProwlPoint position;
} Options;

// Does all that can run Lua code. The Fog is at the stack index `fog`.
static void read_options(lua_State *L, int index, int fog, ProwlFogRole role, int first_key, Options *options) {
    const int *found = options->found;
    const ProwlBox *box = (const ProwlBox *)lua_touserdata(L, fog);
    const char *const *keys = role == PROWL_ROLE_EXPLORER ? EXPLORER_KEYS : STALKER_KEYS;
    if (!index) prowl_raise_wrong(L, 0, "options", "a table of options");
    prowl_read_options(L, index, "options", keys + first_key, options->found + first_key);
    if (found[POSITION] && found[AGENT]) prowl_raise(L, "give 'position' or 'agent', not both");
    if (found[POSITION]) options->position = prowl_read_point(L, found[POSITION], "position", box->frame);
    if (!found[AGENT]) return;
    ProwlFrame frame = prowl_read_followed_agent(L, found[AGENT]).frame;
    if (prowl_frame_dimensions(box->frame) == 3 && frame != box->frame) {
        prowl_raise(L, "'agent' walks a zone with other axes than the fog's; make the fog from that zone");
    }
    prowl_push_kept(L, found[AGENT], "owner");
    prowl_keep(L, fog, "crowd");
}

static void change_sight(lua_State *L, const int *found, ProwlSight *sight) {
    sight->radius = prowl_number_or(L, found[RADIUS], "radius", PROWL_NOT_NEGATIVE_OR_HUGE, sight->radius);
    sight->angle = prowl_number_or(L, found[ANGLE], "angle", PROWL_NOT_NEGATIVE_OR_HUGE, sight->angle);
    sight->heading = prowl_number_or(L, found[HEADING], "heading", PROWL_FINITE, sight->heading);
    sight->height = prowl_number_or(L, found[HEIGHT], "height", PROWL_NOT_NEGATIVE_OR_HUGE, sight->height);
    if (found[MODE]) sight->mode = (ProwlSightMode)prowl_read_choice(L, found[MODE], "mode", PROWL_SIGHT_MODES);
}

static void change_settings(lua_State *L, const Options *options, ProwlFogSettings *settings) {
    const int *found = options->found;
    if (found[POSITION] || found[AGENT]) {
        settings->position = options->position;
        settings->carrier = found[AGENT] ? prowl_read_followed_agent(L, found[AGENT]).carrier : (ProwlCarrier){0};
        settings->absent = false;
    }
    if (found[TEAM]) settings->team = prowl_read_team(L, found[TEAM], "team");
    if (settings->role == PROWL_ROLE_EXPLORER) {
        change_sight(L, found, &settings->sight);
        return;
    }
    settings->radius = prowl_number_or(L, found[RADIUS], "radius", PROWL_NOT_NEGATIVE, settings->radius);
    settings->height = prowl_number_or(L, found[HEIGHT], "height", PROWL_NOT_NEGATIVE, settings->height);
    settings->linger = prowl_number_or(L, found[LINGER], "linger", PROWL_NOT_NEGATIVE_OR_HUGE, settings->linger);
}

// A member is as wide and, in 3D, as tall as its agent.
static void take_after_agent(double radius, ProwlFrame frame, ProwlFogSettings *settings) {
    if (settings->role == PROWL_ROLE_STALKER) settings->radius = radius;
    if (prowl_frame_dimensions(frame) == 3) settings->sight.height = PROWL_EYE_HEIGHT_IN_RADII * radius;
}

static int add_member(lua_State *L, ProwlFogRole role) {
    ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int index = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    Options options = {0};
    const int *found = options.found;
    read_options(L, index, 1, role, ID, &options);
    if (!found[POSITION] && !found[AGENT]) prowl_raise(L, "give a 'position' or an 'agent'");
    if (role == PROWL_ROLE_EXPLORER) prowl_read_number(L, found[RADIUS], "radius", PROWL_NOT_NEGATIVE_OR_HUGE);
    ProwlId id = prowl_read_id(L, found[ID], "id");
    prowl_report_memory(L, box); // or the collector would be set off by all of them at once, in the first update
    prowl_begin_member(L, 1, (int)role);
    ProwlFog *fog = (ProwlFog *)prowl_object(L, box);
    ProwlFogSettings settings = {
        .role = role, .team = role == PROWL_ROLE_STALKER, .sight = prowl_fog_default_sight(fog)};
    if (found[AGENT]) take_after_agent(prowl_read_followed_agent(L, found[AGENT]).radius, box->frame, &settings);
    change_settings(L, &options, &settings);
    if (role == PROWL_ROLE_STALKER && !found[HEIGHT]) {
        settings.height = settings.radius > 0 ? PROWL_BODY_HEIGHT_IN_RADII * settings.radius : settings.sight.height;
    }
    ProwlHandle member;
    ProwlError error;
    ProwlStatus status = prowl_fog_add(fog, &settings, id, &member, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    prowl_end_member(L, 1, member);
    return 1;
}

static int fog_add_explorer(lua_State *L) { return add_member(L, PROWL_ROLE_EXPLORER); }
static int fog_add_stalker(lua_State *L) { return add_member(L, PROWL_ROLE_STALKER); }

static int set(lua_State *L, const ProwlType *type, ProwlFogRole role) {
    const ProwlBox *box = prowl_self(L, type);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int index = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    Options options = {0};
    prowl_push_kept(L, 1, "owner");
    read_options(L, index, lua_gettop(L), role, POSITION, &options);
    ProwlFog *fog = (ProwlFog *)prowl_object(L, box);
    ProwlFogSettings settings = *prowl_fog_settings(fog, box->handle);
    change_settings(L, &options, &settings);
    prowl_raise_unless_ok(L, prowl_fog_set(fog, box->handle, &settings));
    return 0;
}

static int explorer_set(lua_State *L) { return set(L, &PROWL_EXPLORER_TYPE, PROWL_ROLE_EXPLORER); }
static int stalker_set(lua_State *L) { return set(L, &PROWL_STALKER_TYPE, PROWL_ROLE_STALKER); }

static const ProwlFogSettings *lone_settings(lua_State *L, const ProwlType *type) {
    const ProwlBox *box = prowl_self(L, type);
    prowl_no_arguments(L);
    return prowl_fog_settings((ProwlFog *)box->owner->object, box->handle);
}

static const ProwlFogSettings *explorer(lua_State *L) { return lone_settings(L, &PROWL_EXPLORER_TYPE); }
static const ProwlFogSettings *stalker(lua_State *L) { return lone_settings(L, &PROWL_STALKER_TYPE); }

static int give_number(lua_State *L, double number) {
    lua_pushnumber(L, number);
    return 1;
}

static int give_team(lua_State *L, const ProwlFogSettings *settings) {
    prowl_push_integer(L, settings->team + 1);
    return 1;
}

static int give_presence(lua_State *L, const ProwlFogSettings *settings) {
    const ProwlCarrier *carrier = &settings->carrier;
    lua_pushboolean(L, carrier->type ? carrier->type->id(carrier->owner, carrier->handle).kind != PROWL_ID_NONE
                                     : !settings->absent);
    return 1;
}

static int explorer_team(lua_State *L) { return give_team(L, explorer(L)); }
static int explorer_is_present(lua_State *L) { return give_presence(L, explorer(L)); }
static int explorer_radius(lua_State *L) { return give_number(L, explorer(L)->sight.radius); }
static int explorer_angle(lua_State *L) { return give_number(L, explorer(L)->sight.angle); }
static int explorer_heading(lua_State *L) { return give_number(L, explorer(L)->sight.heading); }
static int explorer_height(lua_State *L) { return give_number(L, explorer(L)->sight.height); }
static int stalker_team(lua_State *L) { return give_team(L, stalker(L)); }
static int stalker_is_present(lua_State *L) { return give_presence(L, stalker(L)); }
static int stalker_radius(lua_State *L) { return give_number(L, stalker(L)->radius); }
static int stalker_height(lua_State *L) { return give_number(L, stalker(L)->height); }
static int stalker_linger(lua_State *L) { return give_number(L, stalker(L)->linger); }

static int explorer_mode(lua_State *L) {
    lua_pushstring(L, PROWL_SIGHT_MODES[explorer(L)->sight.mode]);
    return 1;
}

static void put_number(lua_State *L, const char *key, double number) {
    lua_pushnumber(L, number);
    lua_setfield(L, -2, key);
}

static int give_settings(lua_State *L, ProwlFogSettings settings) {
    lua_newtable(L);
    give_team(L, &settings);
    lua_setfield(L, -2, "team");
    if (settings.role == PROWL_ROLE_STALKER) {
        put_number(L, "radius", settings.radius);
        if (prowl_frame_dimensions(prowl_to_box(L, 1)->frame) == 3) put_number(L, "height", settings.height);
        put_number(L, "linger", settings.linger);
        return 1;
    }
    put_number(L, "radius", settings.sight.radius);
    put_number(L, "angle", settings.sight.angle);
    put_number(L, "heading", settings.sight.heading);
    put_number(L, "height", settings.sight.height);
    lua_pushstring(L, PROWL_SIGHT_MODES[settings.sight.mode]);
    lua_setfield(L, -2, "mode");
    return 1;
}

static int explorer_settings(lua_State *L) { return give_settings(L, *explorer(L)); }
static int stalker_settings(lua_State *L) { return give_settings(L, *stalker(L)); }

static const luaL_Reg EXPLORER_METHODS[] = {
    {"set", explorer_set},
    {"settings", explorer_settings},
    {"team", explorer_team},
    {"radius", explorer_radius},
    {"angle", explorer_angle},
    {"heading", explorer_heading},
    {"height", explorer_height},
    {"mode", explorer_mode},
    {"is_present", explorer_is_present},
    {NULL, NULL},
};

static const luaL_Reg STALKER_METHODS[] = {
    {"set", stalker_set},
    {"settings", stalker_settings},
    {"team", stalker_team},
    {"radius", stalker_radius},
    {"height", stalker_height},
    {"linger", stalker_linger},
    {"is_present", stalker_is_present},
    {NULL, NULL},
};

void prowl_open_fog_members(lua_State *L) {
    static const luaL_Reg ADDERS[] = {{"add_explorer", fog_add_explorer}, {"add_stalker", fog_add_stalker}, {0}};
    prowl_add_methods(L, &PROWL_FOG_TYPE, ADDERS);
    prowl_add_methods(L, &PROWL_EXPLORER_TYPE, EXPLORER_METHODS);
    prowl_add_methods(L, &PROWL_STALKER_TYPE, STALKER_METHODS);
}
