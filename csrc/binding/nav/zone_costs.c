// Reading what a body may cross: its clearance, its costs and its keys.
#include "binding/arguments.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

double prowl_read_clearance(lua_State *L, int index) {
    double clearance = prowl_number_or(L, index, "clearance", PROWL_NOT_NEGATIVE, 0);
    if (!PROWL_WITH_NAV && clearance > 0) prowl_raise(L, "%s", PROWL_NEEDS_NAV("a clearance"));
    return clearance;
}

static void insert_cost(ProwlCosts *costs, ProwlKind kind, double multiplier) {
    int hole = costs->count++;
    for (; hole > 0 && costs->kinds[hole - 1] > kind; hole--) {
        costs->kinds[hole] = costs->kinds[hole - 1];
        costs->multipliers[hole] = costs->multipliers[hole - 1];
    }
    costs->kinds[hole] = kind;
    costs->multipliers[hole] = multiplier;
}

static void read_costs(lua_State *L, int index, const ProwlBox *box, bool kept, ProwlCosts *costs) {
    costs->count = 0;
    costs->keys = (ProwlKeys){{0}};
    if (!index) return;
    if (!lua_istable(L, index)) prowl_raise_wrong(L, index, "costs", "a table from names to multipliers or false");
    // New names are numbered in the order of the alphabet, since a table's own differs between runs.
    struct {
        const char *name;
        double multiplier;
    } entries[PROWL_MAX_COSTS];
    int count = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        int value = lua_gettop(L);
        if (lua_type(L, value - 1) != LUA_TSTRING) {
            prowl_raise_wrong(L, value - 1, "costs", "keyed by the names of areas and kinds of link");
        }
        const char *name = prowl_read_string(L, value - 1, "costs", NULL);
        bool forbidden = !lua_toboolean(L, value);
        double multiplier = forbidden ? INFINITY : lua_type(L, value) == LUA_TNUMBER ? lua_tonumber(L, value) : NAN;
        if (!(multiplier >= 1 / PROWL_MAX_COORDINATE) || (multiplier > PROWL_MAX_COORDINATE && !isinf(multiplier))) {
            char field[80];
            (void)snprintf(field, sizeof field, "costs.%.60s", name);
            prowl_raise_wrong(L, value, field, "a positive multiplier, or false to forbid");
        }
        if (!PROWL_WITH_NAV && isinf(multiplier)) prowl_raise(L, "%s", PROWL_NEEDS_NAV("forbidding a kind"));
        if (count == PROWL_MAX_COSTS) prowl_raise(L, "'costs' may have at most %d entries", PROWL_MAX_COSTS);
        int hole = count++;
        for (; hole > 0 && strcmp(entries[hole - 1].name, name) > 0; hole--) entries[hole] = entries[hole - 1];
        entries[hole].name = name;
        entries[hole].multiplier = multiplier;
    }
    ProwlZone *zone = (ProwlZone *)prowl_object(L, box);
    for (int i = 0; i < count; i++) {
        ProwlKind kind = prowl_zone_find_kind(zone, entries[i].name);
        ProwlError error;
        ProwlStatus status = kept ? prowl_zone_add_kind(zone, entries[i].name, true, &kind, &error) : PROWL_OK;
        if (status != PROWL_OK) prowl_push_failure(L, status, &error);
        if (kind != 0) insert_cost(costs, kind, entries[i].multiplier);
    }
}

void prowl_read_costs(lua_State *L, int index, const ProwlBox *zone, ProwlCosts *costs) {
    read_costs(L, index, zone, true, costs);
}

void prowl_read_passing_costs(lua_State *L, int index, const ProwlBox *zone, ProwlCosts *costs) {
    read_costs(L, index, zone, false, costs);
}

static void add_key(lua_State *L, int index, const ProwlBox *zone, ProwlKeys *keys) {
    if (lua_type(L, index) != LUA_TSTRING) prowl_raise_wrong(L, index, "keys", "a name or a list of names");
    ProwlError error;
    const char *name = prowl_read_string(L, index, "keys", NULL);
    ProwlStatus status = prowl_zone_add_key((ProwlZone *)prowl_object(L, zone), name, keys, &error);
    if (status != PROWL_OK) prowl_push_failure(L, status, &error);
}

void prowl_read_keys(lua_State *L, int keys, int doors, const ProwlBox *zone, ProwlCosts *costs) {
    bool opens = prowl_boolean_or(L, doors, "doors", !prowl_has_key(&costs->keys, PROWL_OPENS_NO_DOORS));
    ProwlKeys held = {{0}};
    if (!keys) {
        held = costs->keys;
        held.bits[0] &= ~((uint64_t)1 << PROWL_OPENS_NO_DOORS);
    } else if (!lua_istable(L, keys)) {
        add_key(L, keys, zone, &held);
    } else {
        int32_t count = prowl_read_list(L, keys, "keys");
        lua_pushnil(L);
        if (count == 0 && lua_next(L, keys)) prowl_raise(L, "'keys' must be a list of names, such as { \"gold\" }");
        if (count > 0) lua_pop(L, 1);
        for (int32_t i = 1; i <= count; i++) {
            lua_rawgeti(L, keys, i);
            add_key(L, lua_gettop(L), zone, &held);
            lua_pop(L, 1);
        }
    }
    if (!opens) prowl_give_key(&held, PROWL_OPENS_NO_DOORS);
    costs->keys = held;
}

void prowl_push_keys(lua_State *L, int into, const ProwlBox *box, ProwlKeys keys) {
    ProwlList list = prowl_begin_list(L, into);
    for (;;) {
        const ProwlZone *zone = (const ProwlZone *)prowl_object(L, box);
        int least = 0;
        for (int key = 1; prowl_zone_key_name(zone, key); key++) {
            if (!prowl_has_key(&keys, key)) continue;
            if (least == 0 || strcmp(prowl_zone_key_name(zone, key), prowl_zone_key_name(zone, least)) < 0) least = key;
        }
        if (least == 0) break;
        keys.bits[least / 64] &= ~((uint64_t)1 << least % 64);
        prowl_push_owned_text(L, box, prowl_zone_key_name(zone, least));
        prowl_append(&list);
    }
    prowl_end_list(&list);
}
