// A zone's questions about sound.
#include "binding/arguments.h"
#include "binding/results.h"
#include "binding/sense/sense.h"

static int zone_hear(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint ear = prowl_next_point(&arguments, "ear", box->frame);
    ProwlPoint source = prowl_next_point(&arguments, "source", box->frame);
    double range = prowl_read_number(L, prowl_next(&arguments), "range", PROWL_NOT_NEGATIVE);
    prowl_end_arguments(&arguments);
    ProwlZone *zone = (ProwlZone *)prowl_object(L, box);
    ProwlHearing hearing;
    ProwlStatus status = prowl_zone_scene(zone) ? prowl_query_hear(prowl_zone_query(zone), source, range, ear, &hearing)
                                                : PROWL_OUT_OF_MEMORY;
    if (status == PROWL_UNREACHABLE) {
        lua_pushnil(L);
        lua_pushliteral(L, "unheard");
        return 2;
    }
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    lua_pushnumber(L, hearing.loudness);
    int pushed = 1 + prowl_push_point(L, box->frame, hearing.from);
    lua_pushnumber(L, hearing.distance);
    lua_pushboolean(L, hearing.is_muffled);
    return pushed + 2;
}

static const char *const MUFFLING_KEYS[] = {"door", "wall", "floor", NULL};

static int zone_set_muffling(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int table = prowl_next(&arguments), found[3];
    prowl_end_arguments(&arguments);
    if (!table) prowl_raise_wrong(L, 0, "muffling", "a table with any of 'door', 'wall' and 'floor'");
    prowl_read_options(L, table, "muffling", MUFFLING_KEYS, found);
    ProwlZone *zone = (ProwlZone *)prowl_object(L, box);
    ProwlMuffling muffling = prowl_zone_muffling(zone);
    double *shares[] = {&muffling.door, &muffling.wall, &muffling.floor};
    for (int i = 0; i < PROWL_COUNT(shares); i++) {
        *shares[i] = prowl_number_or(L, found[i], MUFFLING_KEYS[i], PROWL_FINITE, *shares[i]);
        if (*shares[i] < 0 || *shares[i] > 1) prowl_raise_wrong(L, found[i], MUFFLING_KEYS[i], "a number from 0 to 1");
    }
    prowl_zone_set_muffling(zone, muffling, NULL);
    return 0;
}

static int zone_muffling(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    prowl_no_arguments(L);
    ProwlMuffling muffling = prowl_zone_muffling((const ProwlZone *)prowl_object(L, box));
    double shares[] = {muffling.door, muffling.wall, muffling.floor};
    lua_newtable(L);
    for (int i = 0; i < PROWL_COUNT(shares); i++) {
        lua_pushnumber(L, shares[i]);
        lua_setfield(L, -2, MUFFLING_KEYS[i]);
    }
    return 1;
}

void prowl_open_hearing(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"hear", zone_hear}, {"set_muffling", zone_set_muffling}, {"muffling", zone_muffling}, {NULL, NULL}};
    prowl_add_methods(L, &PROWL_ZONE_TYPE, METHODS);
}
