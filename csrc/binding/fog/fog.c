#include "binding/fog/fog.h"

#include "binding/module.h"
#include "binding/nav/shape.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

#include <stdio.h>
#include <string.h>

const char *const PROWL_SIGHT_MODES[] = {"circular", "basic", "accurate", NULL};
static const char *const STATES[] = {"hidden", "explored", "visible"};

void prowl_raise_unless_ok(lua_State *L, ProwlStatus status) {
    if (status != PROWL_OK) prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
}

// For a method none of whose arguments can run Lua code.
static ProwlFog *self(lua_State *L) { return (ProwlFog *)prowl_self(L, &PROWL_FOG_TYPE)->object; }

static ProwlFog *lone_fog(lua_State *L) {
    ProwlFog *fog = self(L);
    prowl_no_arguments(L);
    return fog;
}

static ProwlFogCell next_cell(ProwlArguments *arguments, const ProwlFog *fog) {
    lua_State *L = arguments->L;
    int64_t column = prowl_read_integer(L, prowl_next(arguments), "column", 1, prowl_fog_definition(fog)->width);
    int64_t row = prowl_read_integer(L, prowl_next(arguments), "row", 1, prowl_fog_definition(fog)->height);
    return (ProwlFogCell){(int32_t)column - 1, (int32_t)row - 1};
}

static ProwlFogCell next_cell_anywhere(ProwlArguments *arguments) {
    lua_State *L = arguments->L;
    int64_t column = prowl_read_integer(L, prowl_next(arguments), "column", -INT32_MAX, INT32_MAX);
    int64_t row = prowl_read_integer(L, prowl_next(arguments), "row", -INT32_MAX, INT32_MAX);
    return (ProwlFogCell){(int32_t)(column - 1), (int32_t)(row - 1)};
}

int prowl_read_floor(lua_State *L, int index, const ProwlFog *fog) {
    return index ? (int)prowl_read_integer(L, index, "floor", 1, prowl_fog_floor_count(fog)) - 1 : 0;
}

static int last_floor(ProwlArguments *arguments, const ProwlFog *fog) {
    int floor = prowl_read_floor(arguments->L, prowl_next(arguments), fog);
    prowl_end_arguments(arguments);
    return floor;
}

static int fog_floors(lua_State *L) {
    prowl_push_integer(L, prowl_fog_floor_count(lone_fog(L)));
    return 1;
}

static int fog_floor_at(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint point = prowl_next_point(&arguments, "point", box->frame);
    prowl_end_arguments(&arguments);
    prowl_push_integer(L, prowl_fog_floor_at((const ProwlFog *)prowl_object(L, box), point) + 1);
    return 1;
}

static int fog_floor_heights(lua_State *L) {
    const ProwlFog *fog = self(L);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int floor = last_floor(&arguments, fog);
    lua_pushnumber(L, prowl_fog_floor_top(fog, floor - 1));
    lua_pushnumber(L, prowl_fog_floor_top(fog, floor));
    return 2;
}

static int fog_set_zone(lua_State *L) {
    ProwlFog *fog = self(L);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlZone *zone = (ProwlZone *)prowl_read_box(L, prowl_next(&arguments), "zone", &PROWL_ZONE_TYPE)->object;
    prowl_end_arguments(&arguments);
    prowl_raise_unless_ok(L, prowl_fog_set_zone(fog, zone, NULL));
    return 0;
}

static int fog_stats(lua_State *L) {
    static const char *const NAMES[] = {"follow", "masks", "stalkers", "views", NULL};
    ProwlPhase phases[PROWL_FOG_PHASES];
    memcpy(phases, prowl_fog_phases(lone_fog(L)), sizeof phases);
    return prowl_push_stats(L, NAMES, phases);
}

static int fog_update(lua_State *L) {
    ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    double seconds = prowl_read_number(L, prowl_next(&arguments), "dt", PROWL_NOT_NEGATIVE);
    prowl_end_arguments(&arguments);
    prowl_raise_unless_ok(L, prowl_fog_update((ProwlFog *)box->object, seconds));
    prowl_report_memory(L, box);
    return 0;
}

static int fog_sync(lua_State *L) {
    prowl_raise_unless_ok(L, prowl_fog_sync(lone_fog(L)));
    return 0;
}

static int fog_state_at(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint point = prowl_next_point(&arguments, "point", box->frame);
    int team = prowl_last_team(&arguments);
    lua_pushstring(L, STATES[prowl_fog_state_at((ProwlFog *)prowl_object(L, box), point, team)]);
    return 1;
}

static int fog_cell(lua_State *L) {
    const ProwlFog *fog = self(L);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlFogCell cell = next_cell_anywhere(&arguments);
    int team = prowl_read_team(L, prowl_next(&arguments), "team");
    cell.floor = last_floor(&arguments, fog);
    lua_pushstring(L, STATES[prowl_fog_cell(fog, cell, team)]);
    return 1;
}

static int fog_line_of_sight(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint from = prowl_next_point(&arguments, "from", box->frame);
    ProwlPoint to = prowl_next_point(&arguments, "to", box->frame);
    prowl_end_arguments(&arguments);
    lua_pushboolean(L, prowl_fog_line_of_sight((ProwlFog *)prowl_object(L, box), from, to));
    return 1;
}

static int fog_explored_fraction(lua_State *L) {
    const ProwlFog *fog = self(L);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int team = prowl_read_team(L, prowl_next(&arguments), "team");
    bool is_one_floor = !lua_isnoneornil(L, 3);
    int first = last_floor(&arguments, fog), count = is_one_floor ? 1 : prowl_fog_floor_count(fog);
    double sum = 0;
    for (int floor = first; floor < first + count; floor++) sum += prowl_fog_explored_fraction(fog, team, floor);
    lua_pushnumber(L, sum / count);
    return 1;
}

static int fog_size(lua_State *L) {
    const ProwlFog *fog = lone_fog(L);
    prowl_push_integer(L, prowl_fog_definition(fog)->width);
    prowl_push_integer(L, prowl_fog_definition(fog)->height);
    return 2;
}

static int fog_cell_size(lua_State *L) {
    lua_pushnumber(L, prowl_fog_definition(lone_fog(L))->cell_size);
    return 1;
}

static int fog_bounds(lua_State *L) {
    const ProwlFogDefinition *definition = prowl_fog_definition(lone_fog(L));
    ProwlVector far = {definition->origin.x + definition->width * definition->cell_size,
                       definition->origin.y + definition->height * definition->cell_size};
    prowl_push_point(L, PROWL_FRAME_XY, (ProwlPoint){definition->origin.x, definition->origin.y});
    return 2 + prowl_push_point(L, PROWL_FRAME_XY, (ProwlPoint){far.x, far.y});
}

static int fog_to_cell(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint point = prowl_next_point(&arguments, "point", box->frame);
    prowl_end_arguments(&arguments);
    ProwlFogCell cell;
    if (!prowl_fog_to_cell((ProwlFog *)prowl_object(L, box), (ProwlVector){point.x, point.y}, &cell)) {
        return prowl_push_failure(L, PROWL_OUTSIDE, NULL);
    }
    prowl_push_integer(L, cell.column + 1);
    prowl_push_integer(L, cell.row + 1);
    return 2;
}

static ProwlFogCell lone_cell(lua_State *L, const ProwlFog *fog) {
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlFogCell cell = next_cell_anywhere(&arguments);
    cell.floor = last_floor(&arguments, fog);
    return cell;
}

static int fog_to_world(lua_State *L) {
    const ProwlFog *fog = self(L);
    return prowl_push_point(L, prowl_fog_definition(fog)->frame, prowl_fog_to_world(fog, lone_cell(L, fog)));
}

static int fog_is_opaque(lua_State *L) {
    ProwlFog *fog = self(L);
    lua_pushboolean(L, prowl_fog_is_opaque(fog, lone_cell(L, fog)));
    return 1;
}

static int fog_height(lua_State *L) {
    const ProwlFog *fog = self(L);
    lua_pushnumber(L, prowl_fog_to_world(fog, lone_cell(L, fog)).height);
    return 1;
}

static int fog_set_opaque(lua_State *L) {
    ProwlFog *fog = self(L);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlFogCell cell = next_cell(&arguments, fog);
    bool on = prowl_read_boolean(L, prowl_next(&arguments), "on");
    prowl_end_arguments(&arguments);
    prowl_fog_set_opaque(fog, cell, on);
    return 0;
}

static int fog_set_height(lua_State *L) {
    ProwlFog *fog = self(L);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlFogCell cell = next_cell(&arguments, fog);
    double height = prowl_read_number(L, prowl_next(&arguments), "height", PROWL_FINITE);
    prowl_end_arguments(&arguments);
    prowl_raise_unless_ok(L, prowl_fog_set_height(fog, cell, height));
    return 0;
}

static int next_named_team(ProwlArguments *arguments, const char *name) {
    return (int)prowl_read_integer(arguments->L, prowl_next(arguments), name, 1, PROWL_MAX_TEAMS) - 1;
}

static int fog_share(lua_State *L) {
    ProwlFog *fog = self(L);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int team = next_named_team(&arguments, "team");
    int with = next_named_team(&arguments, "with");
    bool on = prowl_read_boolean(L, prowl_next(&arguments), "on");
    prowl_end_arguments(&arguments);
    prowl_raise_unless_ok(L, prowl_fog_share(fog, team, with, on));
    return 0;
}

static int fog_is_shared(lua_State *L) {
    const ProwlFog *fog = self(L);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int team = next_named_team(&arguments, "team");
    int with = next_named_team(&arguments, "with");
    prowl_end_arguments(&arguments);
    lua_pushboolean(L, prowl_fog_is_shared(fog, team, with));
    return 1;
}

static int fog_reveal(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int index = prowl_next(&arguments);
    int team = prowl_last_team(&arguments);
    ProwlShape *shape = prowl_read_shape(L, index, "shape", box->frame);
    ProwlStatus status = prowl_fog_reveal((ProwlFog *)prowl_object(L, box), shape, team);
    prowl_shape_free(shape);
    prowl_raise_unless_ok(L, status);
    return 0;
}

static int fog_reset(lua_State *L) {
    ProwlFog *fog = self(L);
    ProwlArguments arguments = prowl_arguments(L, 2);
    prowl_raise_unless_ok(L, prowl_fog_reset(fog, prowl_last_team(&arguments)));
    return 0;
}

static int push_event(lua_State *L, const ProwlBox *owner, int32_t number) {
    const ProwlFogEvent *found = prowl_fog_event((ProwlFog *)prowl_object(L, owner), number);
    if (!found) return -1;
    ProwlFogEvent event = *found;
    lua_pushstring(L, event.revealed ? "revealed" : "concealed");
    if (!prowl_push_member(L, 1, event.stalker)) return 0;
    prowl_push_integer(L, event.team + 1);
    return 3;
}

static void release(void *object) { prowl_fog_destroy((ProwlFog *)object); }
static size_t bytes(const void *object) { return prowl_fog_bytes((const ProwlFog *)object); }
static const ProwlRoster *roster(const void *object) { return prowl_fog_roster((const ProwlFog *)object); }

static void describe(const ProwlBox *box, char *text, size_t size) {
    const ProwlFog *fog = (const ProwlFog *)box->object;
    (void)snprintf(text, size, "%d by %d, %d explorers, %d stalkers", (int)prowl_fog_definition(fog)->width,
                   (int)prowl_fog_definition(fog)->height,
                   (int)(prowl_fog_roster(fog)->count - prowl_fog_stalker_count(fog)),
                   (int)prowl_fog_stalker_count(fog));
}

static const luaL_Reg METHODS[] = {
    {"update", fog_update},
    {"sync", fog_sync},
    {"set_zone", fog_set_zone},
    {"stats", fog_stats},
    {"floors", fog_floors},
    {"floor_at", fog_floor_at},
    {"floor_heights", fog_floor_heights},
    {"state_at", fog_state_at},
    {"cell", fog_cell},
    {"line_of_sight", fog_line_of_sight},
    {"explored_fraction", fog_explored_fraction},
    {"size", fog_size},
    {"cell_size", fog_cell_size},
    {"bounds", fog_bounds},
    {"to_cell", fog_to_cell},
    {"to_world", fog_to_world},
    {"is_opaque", fog_is_opaque},
    {"set_opaque", fog_set_opaque},
    {"height", fog_height},
    {"set_height", fog_set_height},
    {"share", fog_share},
    {"is_shared", fog_is_shared},
    {"reveal", fog_reveal},
    {"reset", fog_reset},
    {NULL, NULL},
};

static const ProwlType *const MEMBER_TYPES[] = {&PROWL_EXPLORER_TYPE, &PROWL_STALKER_TYPE};

const ProwlType PROWL_FOG_TYPE = {
    .name = "Fog",
    .prefix = "fog:",
    .methods = METHODS,
    .release = release,
    .bytes = bytes,
    .describe = describe,
    .roster = roster,
    .member_types = MEMBER_TYPES,
    .push_event = push_event,
};

void prowl_open_fog(lua_State *L) {
    prowl_register_type(L, &PROWL_FOG_TYPE);
    prowl_add_methods(L, &PROWL_FOG_TYPE, PROWL_FOG_PIXEL_METHODS);
    prowl_open_fog_makers(L);
    prowl_open_fog_watchers(L);
    prowl_open_fog_members(L);
}
