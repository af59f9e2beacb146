// Making a Perception, and keeping its bodies in step with the world's NPCs.
#include "binding/world/perception.h"

#include "base/threads.h"
#include "binding/crowd/crowd.h"

#include <string.h>

ProwlPlacedBody prowl_read_placed_body(lua_State *L, int index, const ProwlWorldSenses *senses) {
    int32_t body = prowl_read_slot(L, index, senses, 1);
    ProwlAgentBody agent;
    if (!prowl_agent_body(senses->crowd, senses->agents.items[body], &agent)) {
        prowl_raise(L, "this NPC's agent was removed; remove NPCs with npc:remove");
    }
    return (ProwlPlacedBody){body, prowl_body_state(&agent)};
}

ProwlPoint prowl_read_coordinates(lua_State *L, int first) {
    ProwlFrame frame = prowl_self(L, &PROWL_PERCEPTION_TYPE)->frame;
    double coordinates[3] = {0, 0, 0};
    for (int axis = 0; axis < prowl_frame_dimensions(frame); axis++) {
        coordinates[axis] = prowl_read_number(L, first + axis, "point", PROWL_FINITE);
    }
    return prowl_point_from_coordinates(frame, coordinates);
}

static double read_seconds(lua_State *L, int index, const char *name) {
    double seconds = prowl_read_number(L, index, name, PROWL_NOT_NEGATIVE_OR_HUGE);
    if (seconds == 0) prowl_raise_wrong(L, index, name, "a positive number");
    return seconds;
}

static bool reserve_ties(ProwlWorldSenses *senses, int32_t count) {
    return prowl_array_reserve(&senses->ties, count) && prowl_array_reserve(&senses->agents, count);
}

static void add_tie(ProwlWorldSenses *senses) {
    senses->agents.items[senses->ties.count] = (ProwlHandle){0, 0};
    senses->ties.items[senses->ties.count++] = (ProwlBodyTie){{NULL}};
}

// Takes what `encode` gave, or the same as a list of numbers.
static ProwlStatus decode(lua_State *L, int index, const ProwlBox *box) {
    size_t size = 0;
    const void *bytes = NULL;
    if (lua_type(L, index) == LUA_TSTRING) {
        bytes = prowl_read_string(L, index, "saved", &size);
    } else {
        ProwlBytes *packed = prowl_push_scratch_bytes(L);
        int32_t count = prowl_read_list(L, index, "saved");
        bytes = packed->data = (uint8_t *)prowl_allocate((size_t)count, sizeof(double));
        if (!bytes) return PROWL_OUT_OF_MEMORY;
        for (int32_t i = 0; i < count; i++) {
            lua_rawgeti(L, index, i + 1);
            double number = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
            uint64_t bits = 0;
            memcpy(&bits, &number, sizeof bits);
            for (int byte = 0; byte < 8; byte++) packed->data[size++] = (uint8_t)(bits >> 8 * byte);
            lua_pop(L, 1);
        }
        lua_pop(L, 1); // nothing is collected before the bytes have been read
    }
    ProwlWorldSenses *senses = (ProwlWorldSenses *)prowl_object(L, box);
    ProwlStatus status = prowl_perception_decode(senses->perception, bytes, size);
    int32_t count = prowl_perception_count(senses->perception);
    if (status != PROWL_OK) return status;
    senses->is_restored = true;
    if (!reserve_ties(senses, count)) return PROWL_OUT_OF_MEMORY;
    for (int32_t i = 0; i < count; i++) add_tie(senses);
    return PROWL_OK;
}

static void release(void *object) {
    ProwlWorldSenses *senses = (ProwlWorldSenses *)object;
    prowl_perception_destroy(senses->perception);
    prowl_crowd_release(senses->crowd);
    for (int32_t i = 0; i < senses->ties.count; i++) prowl_free(senses->ties.items[i].history.data);
    prowl_free(senses->next_history.data);
    prowl_array_free(&senses->ties);
    prowl_array_free(&senses->body_of_agent);
    prowl_array_free(&senses->agents);
    prowl_array_free(&senses->listeners);
    prowl_array_free(&senses->shown_to);
    prowl_array_free(&senses->stalkers);
    prowl_array_free(&senses->body_of_member);
    prowl_array_free(&senses->other_explorers);
    prowl_free(senses);
}

// crowd, fog, notice, calm, forget, threads [, saved]. Gives nil for a damaged save. Saved bodies have yet to be tied.
static int perception_new(lua_State *L) {
    lua_settop(L, 7);
    const ProwlBox *crowd = prowl_read_box(L, 1, "crowd", &PROWL_CROWD_TYPE);
    ProwlPerceptionDefinition definition = {
        read_seconds(L, 3, "notice"), read_seconds(L, 4, "calm"), read_seconds(L, 5, "forget"),
        (int)prowl_read_integer(L, 6, "threads", 1, PROWL_MAX_THREADS), crowd->frame};
    ProwlBox *box = prowl_push_box(L, &PROWL_PERCEPTION_TYPE, crowd->frame);
    ProwlCrowd *agents = (ProwlCrowd *)prowl_object(L, crowd);
    ProwlWorldSenses *senses = (ProwlWorldSenses *)prowl_allocate_zeroed(1, sizeof *senses);
    if (!senses) return prowl_expect_ok(L, PROWL_OUT_OF_MEMORY);
    box->object = senses;
    senses->crowd = prowl_crowd_retain(agents);
    senses->perception = prowl_perception_create(prowl_crowd_zone(agents), &definition);
    if (!senses->perception) return prowl_expect_ok(L, PROWL_OUT_OF_MEMORY);
    if (lua_toboolean(L, 2)) prowl_senses_take_fog(L, 2, senses);
    ProwlStatus status = lua_isnil(L, 7) ? PROWL_OK : decode(L, 7, box);
    if (status != PROWL_OK) return status == PROWL_BAD_DATA ? 0 : prowl_expect_ok(L, status);
    prowl_report_memory(L, box);
    return 1;
}

static int perception_add(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPerceiver settings = {prowl_read_npc_team(L, 2), {0, 0, -1}, -1, 1, false, false, true};
    if (!reserve_ties(senses, senses->ties.count + 1)) return prowl_expect_ok(L, PROWL_OUT_OF_MEMORY);
    prowl_expect_ok(L, prowl_perception_add(senses->perception, &settings));
    add_tie(senses);
    senses->is_checked = false;
    return 0;
}

static void note_height(ProwlWorldSenses *senses, int32_t body) {
    ProwlAgentBody agent;
    if (!prowl_agent_body(senses->crowd, senses->agents.items[body], &agent)) return;
    senses->tallest = prowl_max(senses->tallest, prowl_perception_height(senses->perception, body, agent.radius));
}

static bool note_agent(ProwlWorldSenses *senses, ProwlHandle agent, int32_t body) {
    ProwlIndices *bodies = &senses->body_of_agent;
    if (!prowl_array_reserve(bodies, agent.slot + 1)) return false;
    while (bodies->count <= agent.slot) bodies->items[bodies->count++] = PROWL_NOBODY;
    bodies->items[agent.slot] = body;
    return true;
}

// slot, agent, explorer, stalker
static int perception_tie(lua_State *L) {
    lua_settop(L, 5);
    ProwlWorldSenses *senses = prowl_self_senses(L);
    int32_t body = prowl_read_slot(L, 2, senses, 1);
    ProwlHandle agent = prowl_read_box(L, 3, "agent", &PROWL_AGENT_TYPE)->handle;
    if (!note_agent(senses, agent, body)) return prowl_expect_ok(L, PROWL_OUT_OF_MEMORY);
    senses->agents.items[body] = agent;
    note_height(senses, body);
    if (senses->is_restored) prowl_perception_accept_ground(senses->perception);
    senses->is_restored = false;
    prowl_senses_tie_members(L, senses, body, 4);
    return 0;
}

static int perception_remove(lua_State *L) {
    lua_settop(L, 4);
    ProwlWorldSenses *senses = prowl_self_senses(L);
    int32_t body = prowl_read_slot(L, 2, senses, 1);
    prowl_perception_remove(senses->perception, body);
    senses->ties.items[body].is_removed = true;
    prowl_senses_tie_members(L, senses, body, 3);
    return 0;
}

static int perception_compact(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    prowl_perception_compact(senses->perception);
    int32_t kept = 0;
    for (int32_t i = 0; i < senses->ties.count; i++) {
        ProwlBodyTie tie = senses->ties.items[i];
        if (tie.is_removed) prowl_free(tie.history.data);
        if (tie.is_removed) continue;
        ProwlHandle agent = senses->agents.items[kept] = senses->agents.items[i];
        if (agent.slot < senses->body_of_agent.count) senses->body_of_agent.items[agent.slot] = kept;
        senses->ties.items[kept++] = tie;
    }
    senses->ties.count = kept;
    senses->is_checked = false;
    return 0;
}

// slot, then what `settings` gives. A height of nil is the default.
static int perception_set(lua_State *L) {
    lua_settop(L, 12);
    ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPerceiver settings = {
        prowl_read_npc_team(L, 3),
        {prowl_read_number(L, 4, "radius", PROWL_NOT_NEGATIVE_OR_HUGE),
         prowl_read_number(L, 5, "angle", PROWL_NOT_NEGATIVE_OR_HUGE),
         prowl_number_or(L, lua_isnil(L, 6) ? 0 : 6, "height", PROWL_NOT_NEGATIVE, -1), lua_toboolean(L, 7) != 0},
        prowl_number_or(L, lua_isnil(L, 8) ? 0 : 8, "height", PROWL_NOT_NEGATIVE, -1),
        prowl_read_number(L, 9, "visibility", PROWL_NOT_NEGATIVE),
        lua_toboolean(L, 10) != 0,
        lua_toboolean(L, 11) != 0,
        lua_toboolean(L, 12) != 0,
    };
    int32_t body = prowl_read_slot(L, 2, senses, 1);
    const ProwlPerceiver *old = prowl_perception_settings(senses->perception, body);
    senses->is_checked &= old->team == settings.team && old->height == settings.height &&
                          prowl_same_eyes(old->eyes, settings.eyes) && old->blind == settings.blind;
    prowl_perception_set(senses->perception, body, &settings);
    note_height(senses, body);
    return 0;
}

static void push_height(lua_State *L, double height) {
    if (height < 0) {
        lua_pushnil(L);
    } else {
        lua_pushnumber(L, height);
    }
}

// Gives team, the eyes' radius, angle, height and through_walls, then height, visibility, blind, ignored and shares.
static int perception_settings(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    int32_t body = prowl_read_slot(L, 2, senses, 1);
    prowl_senses_follow_explorer(senses, body);
    const ProwlPerceiver *settings = prowl_perception_settings(senses->perception, body);
    prowl_push_integer(L, settings->team + 1);
    lua_pushnumber(L, settings->eyes.radius);
    lua_pushnumber(L, settings->eyes.angle);
    push_height(L, settings->eyes.height);
    lua_pushboolean(L, settings->eyes.through_walls);
    push_height(L, settings->height);
    lua_pushnumber(L, settings->visibility);
    lua_pushboolean(L, settings->blind);
    lua_pushboolean(L, settings->ignored);
    lua_pushboolean(L, settings->shares);
    return 10;
}

// slot, radius. Gives the heights of the body and of its eyes.
static int perception_heights(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    int32_t body = prowl_read_slot(L, 2, senses, 1);
    double radius = prowl_read_number(L, 3, "radius", PROWL_POSITIVE);
    lua_pushnumber(L, prowl_perception_height(senses->perception, body, radius));
    lua_pushnumber(L, prowl_perception_eye_height(senses->perception, body, radius));
    return 2;
}

// team, other [, on]. Gives whether they are hostile.
static int perception_hostile(lua_State *L) {
    ProwlPerception *perception = prowl_self_senses(L)->perception;
    int team = prowl_read_npc_team(L, 2), other = prowl_read_npc_team(L, 3);
    if (lua_isboolean(L, 4) && team != other)
        prowl_perception_set_hostile(perception, team, other, lua_toboolean(L, 4));
    lua_pushboolean(L, prowl_perception_is_hostile(perception, team, other));
    return 1;
}

// radius, point
static int perception_set_focus(lua_State *L) {
    double radius = prowl_read_number(L, 2, "radius", PROWL_NOT_NEGATIVE_OR_HUGE);
    prowl_perception_set_focus(prowl_self_senses(L)->perception, prowl_read_coordinates(L, 3), radius);
    return 0;
}

static void move_bodies(ProwlWorldSenses *senses) {
    enum { AT_ONCE = 16 };
    ProwlAgentBody agents[AT_ONCE];
    for (int32_t first = 0; first < senses->ties.count; first += AT_ONCE) {
        int32_t count = senses->ties.count - first < AT_ONCE ? senses->ties.count - first : (int32_t)AT_ONCE;
        prowl_agent_bodies(senses->crowd, senses->agents.items + first, count, agents);
        for (int32_t i = 0; i < count; i++) {
            if (agents[i].radius == 0) {
                ProwlPerceiver settings = *prowl_perception_settings(senses->perception, first + i);
                settings.blind = settings.ignored = true;
                prowl_perception_set(senses->perception, first + i, &settings);
                senses->is_checked = false;
                agents[i].radius = 1;
            }
            ProwlBodyState state = prowl_body_state(&agents[i]);
            if (!prowl_perception_move(senses->perception, first + i, &state)) continue;
            senses->is_checked = false;
            senses->tallest = prowl_max(senses->tallest, 12 * agents[i].radius);
        }
    }
}

// It updates the fog too.
static int perception_update(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    double seconds = prowl_read_number(L, 2, "dt", PROWL_NOT_NEGATIVE);
    ProwlOtherSight other = {NULL};
    move_bodies(senses);
    if (!prowl_senses_fog_sight(senses, &other)) return prowl_expect_ok(L, PROWL_OUT_OF_MEMORY);
    prowl_expect_ok(L, prowl_perception_look(senses->perception, &other, seconds));
    bool fits = prowl_senses_update_fog(senses, seconds, &other);
    fits &= prowl_perception_conclude(senses->perception, &other) == PROWL_OK;
    if (senses->fog) prowl_report_memory(L, (ProwlBox *)senses->fog);
    return prowl_expect_ok(L, fits ? PROWL_OK : PROWL_OUT_OF_MEMORY);
}

// Gives the bytes; or nil and the slot of a body whose agent is gone.
static int perception_encode(lua_State *L) {
    ProwlBytes *bytes = prowl_push_scratch_bytes(L);
    ProwlWorldSenses *senses = prowl_self_senses(L);
    for (int32_t i = 0; i < senses->ties.count; i++) {
        bool is_gone = !senses->ties.items[i].is_removed && !prowl_crowd_has(senses->crowd, senses->agents.items[i]);
        if (is_gone) return lua_pushnil(L), lua_pushinteger(L, i + 1), 2;
        prowl_senses_follow_explorer(senses, i);
    }
    prowl_expect_ok(L, prowl_perception_encode(senses->perception, bytes));
    return 1;
}

static int perception_stats(lua_State *L) {
    static const char *const NAMES[] = {"look", "learn", "hear", NULL};
    ProwlPhase phases[PROWL_PERCEPTION_PHASES];
    memcpy(phases, prowl_perception_phases(prowl_self_senses(L)->perception), sizeof phases);
    return prowl_push_stats(L, NAMES, phases);
}

static int perception_length(lua_State *L) {
    prowl_push_integer(L, prowl_self_senses(L)->ties.count);
    return 1;
}

static size_t bytes(const void *object) {
    return prowl_perception_bytes(((const ProwlWorldSenses *)object)->perception);
}

static const luaL_Reg METHODS[] = {
    {"add", perception_add},
    {"tie", perception_tie},
    {"remove", perception_remove},
    {"compact", perception_compact},
    {"set", perception_set},
    {"settings", perception_settings},
    {"heights", perception_heights},
    {"hostile", perception_hostile},
    {"set_focus", perception_set_focus},
    {"update", perception_update},
    {"encode", perception_encode},
    {"stats", perception_stats},
    {NULL, NULL},
};

const ProwlType PROWL_PERCEPTION_TYPE = {
    .name = "Perception",
    .prefix = "perception:",
    .methods = METHODS,
    .release = release,
    .bytes = bytes,
    .length = perception_length,
};

void prowl_open_perception(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"new", perception_new}, {NULL, NULL}};
    prowl_register_type(L, &PROWL_PERCEPTION_TYPE);
    prowl_add_methods(L, &PROWL_PERCEPTION_TYPE, PROWL_PERCEPTION_QUESTIONS);
    prowl_add_methods(L, &PROWL_PERCEPTION_TYPE, PROWL_PERCEPTION_NEWS);
    prowl_add_methods(L, &PROWL_PERCEPTION_TYPE, PROWL_PERCEPTION_HISTORY);
    prowl_add_functions(L, "perception", FUNCTIONS);
}
