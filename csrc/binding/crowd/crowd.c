// The Crowd userdata.
#include "binding/crowd/crowd.h"

#include "base/threads.h"
#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

#include <stdio.h>

// Pushes the crowd.
static ProwlBox *push_crowd(lua_State *L, int zone, const ProwlCrowdDefinition *definition) {
    const ProwlBox *zone_box = (const ProwlBox *)lua_touserdata(L, zone);
    ProwlBox *box = prowl_push_box(L, &PROWL_CROWD_TYPE, zone_box->frame);
    lua_pushvalue(L, zone);
    prowl_keep(L, -2, "zone");
    ProwlCrowd *crowd = NULL;
    ProwlError error;
    ProwlStatus status = prowl_crowd_create((ProwlZone *)prowl_object(L, zone_box), definition, &crowd, &error);
    if (status != PROWL_OK) prowl_push_failure(L, status, &error);
    box->object = crowd;
    return box;
}

static int read_threads(lua_State *L, int index) {
    return index ? (int)prowl_read_integer(L, index, "threads", 1, PROWL_MAX_THREADS) : 1;
}

static int crowd_new(lua_State *L) {
    enum { THREADS, SEED, PLANS, DEFAULTS, KEY_COUNT };
    static const char *const KEYS[] = {"threads", "seed", "plans", "defaults", NULL};
    static const char *const DEFAULT_KEYS[] = {PROWL_SETTING_KEYS, NULL};
    ProwlArguments arguments = prowl_arguments(L, 1);
    prowl_read_box(L, prowl_next(&arguments), "zone", &PROWL_ZONE_TYPE);
    int options = prowl_next(&arguments), found[KEY_COUNT], defaults[PROWL_SETTING_COUNT];
    prowl_end_arguments(&arguments);
    prowl_read_options(L, options, "options", KEYS, found);
    prowl_read_options(L, found[DEFAULTS], "defaults", DEFAULT_KEYS, defaults);
    ProwlCrowdDefinition definition = prowl_crowd_defaults();
    definition.threads = read_threads(L, found[THREADS]);
    int64_t widest = (int64_t)PROWL_MAX_INTEGER;
    if (found[SEED]) definition.seed = (uint64_t)prowl_read_integer(L, found[SEED], "seed", -widest, widest);
    if (found[PLANS]) definition.plans = (int32_t)prowl_read_integer(L, found[PLANS], "plans", 1, PROWL_MAX_PLANS);
    prowl_read_settings(L, defaults, 1, &definition.defaults);
    push_crowd(L, 1, &definition);
    return 1;
}

// The crowd is at `index`, and the bytes at `bytes`.
static int restore(lua_State *L, int index, int bytes, const ProwlCrowdApproval *approval) {
    ProwlBox *box = (ProwlBox *)lua_touserdata(L, index);
    size_t size = 0;
    const char *data = prowl_read_string(L, bytes, "bytes", &size);
    ProwlError error;
    ProwlStatus status = prowl_crowd_restore((ProwlCrowd *)prowl_object(L, box), data, size, approval, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    prowl_report_memory(L, box);
    lua_pushvalue(L, index);
    return 1;
}

static int crowd_decode(lua_State *L) {
    enum { ZONE, THREADS, KEY_COUNT };
    static const char *const KEYS[] = {"zone", "threads", NULL};
    ProwlArguments arguments = prowl_arguments(L, 1);
    int bytes = prowl_next(&arguments), options = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    size_t size = 0;
    prowl_read_string(L, bytes, "bytes", &size);
    prowl_read_options(L, options, "options", KEYS, found);
    prowl_read_box(L, found[ZONE], "zone", &PROWL_ZONE_TYPE);
    ProwlCrowdDefinition definition = prowl_crowd_defaults();
    definition.threads = read_threads(L, found[THREADS]);
    push_crowd(L, found[ZONE], &definition);
    return restore(L, lua_gettop(L), bytes, NULL);
}

// Lets the handles of agents that are gone be collected, with their `data`.
static void drop_lost_handles(lua_State *L, const ProwlBox *box) {
    prowl_push_user_table(L, 1);
    const ProwlCrowd *crowd = (const ProwlCrowd *)prowl_object(L, box);
    for (int slot = 0; slot < prowl_crowd_roster(crowd)->slots.count; slot++) {
        lua_rawgeti(L, -1, slot + 1);
        const ProwlBox *known = (const ProwlBox *)lua_touserdata(L, -1);
        bool is_lost = known && !prowl_crowd_has(crowd, known->handle);
        lua_pop(L, 1);
        if (!is_lost) continue;
        lua_pushnil(L);
        lua_rawseti(L, -2, slot + 1);
    }
    lua_pop(L, 1);
}

static int crowd_restore(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_CROWD_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int bytes = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    int results = restore(L, 1, bytes, NULL);
    drop_lost_handles(L, box);
    return results;
}

// The stack of restore_if. SAVED is a block that points at the saved crowd while APPROVE runs.
enum { CROWD = 1, BYTES, APPROVE, FIND, SAVED, PROBLEM };

// find(id) gives a saved agent's radius, whether it is on a link, its facing and its position; or nothing.
// find(id, true) gives only whether there is one.
static int find_saved(lua_State *L) {
    ProwlId id = prowl_read_id(L, 1, "id");
    const ProwlCrowd *saved = *(const ProwlCrowd **)lua_touserdata(L, lua_upvalueindex(2));
    ProwlHandle agent = saved ? prowl_crowd_find(saved, id) : (ProwlHandle){0};
    if (lua_toboolean(L, 2)) return lua_pushboolean(L, agent.generation != 0), 1;
    ProwlAgentBody body;
    if (!saved || !prowl_agent_body(saved, agent, &body)) return 0;
    lua_pushnumber(L, body.radius);
    lua_pushboolean(L, prowl_agent_state(saved, agent) == PROWL_AGENT_ON_LINK);
    lua_pushnumber(L, body.facing.x);
    lua_pushnumber(L, body.facing.y);
    return 4 + prowl_push_point(L, (ProwlFrame)lua_tointeger(L, lua_upvalueindex(3)), body.position);
}

static bool approves(void *context, const ProwlCrowd *saved) {
    lua_State *L = (lua_State *)context;
    const ProwlCrowd **shown = (const ProwlCrowd **)lua_touserdata(L, SAVED);
    *shown = saved;
    lua_pushvalue(L, APPROVE);
    lua_pushvalue(L, FIND);
    bool has_raised = lua_pcall(L, 1, 0, 0) != 0;
    *shown = NULL;
    return !has_raised;
}

// restore_if(crowd, bytes, approve) is for a world. It calls approve(find) once the bytes have been read, and changes
// nothing if that raises. It then gives nil and what was raised.
static int crowd_restore_if(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_CROWD_TYPE);
    lua_settop(L, APPROVE);
    *(const ProwlCrowd **)lua_newuserdata(L, sizeof(const ProwlCrowd *)) = NULL;
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, -2);
    lua_pushinteger(L, box->frame);
    lua_pushcclosure(L, find_saved, 3);
    lua_insert(L, FIND);
    ProwlCrowdApproval approval = {approves, L};
    int results = restore(L, CROWD, BYTES, &approval);
    drop_lost_handles(L, box);
    if (lua_gettop(L) - results == PROBLEM) lua_pop(L, 1), lua_pushvalue(L, PROBLEM);
    return results;
}

// encode_part(crowd) is for a world.
static int crowd_encode_part(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_CROWD_TYPE);
    prowl_no_arguments(L);
    ProwlBytes *bytes = prowl_push_scratch_bytes(L);
    ProwlStatus status = prowl_crowd_encode((ProwlCrowd *)prowl_object(L, box), bytes);
    return status == PROWL_OK ? 1 : prowl_push_failure(L, status, NULL);
}

static int crowd_encode(lua_State *L) {
    int results = crowd_encode_part(L);
    return results == 1 ? prowl_push_encoded(L, (ProwlBytes *)lua_touserdata(L, -1)) : results;
}

static int crowd_add(lua_State *L) {
    enum { POSITION = PROWL_SETTING_COUNT, HEADING, ID, KEY_COUNT };
    static const char *const KEYS[] = {PROWL_SETTING_KEYS, "position", "heading", "id", NULL};
    ProwlBox *box = prowl_self(L, &PROWL_CROWD_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int options = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    prowl_read_options(L, options, "options", KEYS, found);
    ProwlPoint position = prowl_read_point(L, found[POSITION], "position", box->frame);
    double heading = prowl_number_or(L, found[HEADING], "heading", PROWL_FINITE, 0);
    ProwlId id = prowl_read_id(L, found[ID], "id");
    prowl_push_kept(L, 1, "zone");
    ProwlAgentSettings settings = prowl_crowd_definition((const ProwlCrowd *)prowl_object(L, box))->defaults;
    prowl_read_settings(L, found, lua_gettop(L), &settings);
    prowl_report_memory(L, box);
    prowl_begin_member(L, 1, 0);
    ProwlCrowd *crowd = (ProwlCrowd *)prowl_object(L, box);
    ProwlHandle agent;
    ProwlError error;
    ProwlStatus status = prowl_crowd_add(crowd, id, position, heading, &settings, &agent, &error);
    if (status != PROWL_OK) return prowl_push_failure(L, status, &error);
    prowl_end_member(L, 1, agent);
    return 1;
}

static int crowd_update(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_CROWD_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    double seconds = prowl_read_number(L, prowl_next(&arguments), "dt", PROWL_NOT_NEGATIVE_OR_HUGE);
    prowl_end_arguments(&arguments);
    ProwlStatus status = prowl_crowd_update((ProwlCrowd *)box->object, seconds);
    return status == PROWL_OK ? 0 : prowl_push_failure(L, status, NULL);
}

static int crowd_positions(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_CROWD_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int into = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    ProwlList list = prowl_begin_list(L, into);
    for (ProwlHandle agent = {0};;) {
        const ProwlCrowd *crowd = (const ProwlCrowd *)prowl_object(L, box);
        agent = prowl_crowd_next(crowd, agent);
        if (agent.generation == 0) return prowl_end_list(&list);
        prowl_append_point(&list, box->frame, prowl_agent_position(crowd, agent));
    }
}

static int crowd_near(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_CROWD_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint point = prowl_next_point(&arguments, "point", box->frame);
    double radius = prowl_read_number(L, prowl_next(&arguments), "radius", PROWL_NOT_NEGATIVE_OR_HUGE);
    int into = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    ProwlList list = prowl_begin_list(L, into);
    ProwlStatus status = prowl_crowd_near((ProwlCrowd *)prowl_object(L, box), point, radius);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    for (int32_t i = 0;; i++) {
        int32_t count = 0;
        const ProwlHandle *agents = prowl_crowd_nearby((const ProwlCrowd *)prowl_object(L, box), &count);
        if (i >= count) return prowl_end_list(&list);
        if (prowl_push_member(L, 1, agents[i])) {
            prowl_append(&list);
        } else {
            lua_pop(L, 1);
        }
    }
}

static ProwlFormation read_formation(lua_State *L, int options) {
    enum { FORMATION, SPACING, HEADING, KEY_COUNT };
    static const char *const KEYS[] = {"formation", "spacing", "heading", NULL};
    static const char *const SHAPES[] = {"block", "line", "circle", "keep", NULL};
    int found[KEY_COUNT];
    prowl_read_options(L, options, "options", KEYS, found);
    ProwlFormation formation = {.has_heading = found[HEADING] != 0};
    if (found[FORMATION])
        formation.shape = (ProwlFormationShape)prowl_read_choice(L, found[FORMATION], "formation", SHAPES);
    formation.spacing = prowl_number_or(L, found[SPACING], "spacing", PROWL_POSITIVE, 0);
    formation.heading = prowl_number_or(L, found[HEADING], "heading", PROWL_FINITE, 0);
    return formation;
}

// An item of a list of Agents, or of NPCs or anything else that has one in its field `agent`.
static ProwlHandle read_member(lua_State *L, const ProwlBox *crowd, int list, int32_t number) {
    char name[32];
    (void)snprintf(name, sizeof name, "agents[%d]", (int)number);
    int top = lua_gettop(L);
    prowl_guard_recursion(L);
    lua_rawgeti(L, list, number);
    if (lua_istable(L, -1)) {
        lua_getfield(L, -1, "agent");
        if (lua_isnil(L, -1)) lua_pop(L, 1);
    }
    const ProwlBox *agent = prowl_read_box(L, lua_gettop(L), name, &PROWL_AGENT_TYPE);
    if (agent->owner != crowd) prowl_raise(L, "'%s' belongs to another crowd; list only this one's agents", name);
    ProwlHandle handle = agent->handle;
    lua_settop(L, top);
    return handle;
}

static int crowd_move_group(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_CROWD_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int list = prowl_next(&arguments);
    int32_t count = prowl_read_list(L, list, "agents");
    ProwlPoint goal = prowl_next_point(&arguments, "point", box->frame);
    int options = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    ProwlFormation formation = read_formation(L, options);
    if (count > PROWL_MAX_MEMBERS) prowl_raise(L, "'agents' may list at most %d agents", PROWL_MAX_MEMBERS);
    ProwlHandle *agents = (ProwlHandle *)lua_newuserdata(L, (size_t)count * sizeof *agents);
    for (int32_t i = 0; i < count; i++) agents[i] = read_member(L, box, list, i + 1);
    ProwlCrowd *crowd = (ProwlCrowd *)prowl_object(L, box);
    for (int32_t i = 0; i < count; i++) { // reading an NPC may have run any Lua code
        if (!prowl_crowd_has(crowd, agents[i])) prowl_raise(L, "'agents[%d]' has been removed", (int)i + 1);
        if (prowl_agent_is_driven(crowd, agents[i]))
            prowl_raise(L, "'agents[%d]' is driven, and takes no orders", (int)i + 1);
    }
    const ProwlBox *obstacle = prowl_to_obstacle(L, 3, crowd);
    for (int32_t i = 0; obstacle && i < count; i++)
        prowl_agent_go_to_obstacle(crowd, agents[i], obstacle->handle, 0, false);
    if (obstacle) return 0;
    ProwlError error;
    ProwlStatus status = prowl_crowd_move_group(crowd, agents, count, goal, &formation, &error);
    return status == PROWL_OK ? 0 : prowl_push_failure(L, status, &error);
}

static int crowd_stats(lua_State *L) {
    static const char *const NAMES[] = {"zone", "planning", "neighbours", "steering", "traffic", NULL};
    const ProwlCrowd *crowd = (const ProwlCrowd *)prowl_self(L, &PROWL_CROWD_TYPE)->object;
    prowl_no_arguments(L);
    ProwlPhase phases[PROWL_CROWD_PHASES];
    for (int i = 0; i < PROWL_CROWD_PHASES; i++) phases[i] = prowl_crowd_phases(crowd)[i];
    return prowl_push_stats(L, NAMES, phases);
}

static int crowd_zone(lua_State *L) {
    prowl_self(L, &PROWL_CROWD_TYPE);
    prowl_no_arguments(L);
    prowl_push_kept(L, 1, "zone");
    return 1;
}

static int crowd_count(lua_State *L) {
    prowl_push_integer(L, prowl_crowd_count((const ProwlCrowd *)prowl_self(L, &PROWL_CROWD_TYPE)->object));
    return 1;
}

static int push_event(lua_State *L, const ProwlBox *box, int32_t number) {
    static const char *const NAMES[] = {"link_entered", "link_left",    "stuck",       "arrived",
                                        "unreachable",  "cut_off",      "trapped",     "stranded",
                                        "freed",        "door_opening", "door_opened", "door_shut"};
    int32_t count = 0;
    const ProwlCrowdEvent *events = prowl_crowd_events((const ProwlCrowd *)box->object, &count);
    if (number >= count) return -1;
    ProwlCrowdEvent event = events[number];
    lua_pushstring(L, NAMES[event.kind]);
    if (!prowl_push_member(L, 1, event.agent)) return 0;
    if (event.member.generation == 0) return 2;
    prowl_push_kept(L, 1, "zone");
    prowl_push_member(L, -1, event.member);
    lua_remove(L, -2);
    return 3;
}

static void release(void *object) { prowl_crowd_release((ProwlCrowd *)object); }
static size_t bytes(const void *object) { return prowl_crowd_bytes((const ProwlCrowd *)object); }
static const ProwlRoster *roster(const void *object) { return prowl_crowd_roster((const ProwlCrowd *)object); }

static void describe(const ProwlBox *box, char *text, size_t size) {
    int count = (int)prowl_crowd_count((const ProwlCrowd *)box->object);
    (void)snprintf(text, size, "%d agent%s", count, count == 1 ? "" : "s");
}

static const luaL_Reg METHODS[] = {
    {"add", crowd_add},
    {"update", crowd_update},
    {"positions", crowd_positions},
    {"near", crowd_near},
    {"move_group", crowd_move_group},
    {"zone", crowd_zone},
    {"encode", crowd_encode},
    {"restore", crowd_restore},
    {"stats", crowd_stats},
    {NULL, NULL},
};

static const ProwlType *const MEMBER_TYPES[] = {&PROWL_AGENT_TYPE};

const ProwlType PROWL_CROWD_TYPE = {
    .name = "Crowd",
    .prefix = "crowd:",
    .methods = METHODS,
    .release = release,
    .bytes = bytes,
    .describe = describe,
    .length = crowd_count,
    .roster = roster,
    .member_types = MEMBER_TYPES,
    .push_event = push_event,
};

void prowl_open_crowd(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"new", crowd_new},
                                         {"decode", crowd_decode},
                                         {"restore_if", crowd_restore_if},
                                         {"encode_part", crowd_encode_part},
                                         {NULL, NULL}};
    prowl_register_type(L, &PROWL_CROWD_TYPE);
    prowl_register_type(L, &PROWL_AGENT_TYPE);
    prowl_add_methods(L, &PROWL_AGENT_TYPE, PROWL_AGENT_ORDER_METHODS);
    prowl_add_methods(L, &PROWL_AGENT_TYPE, PROWL_AGENT_SETTING_METHODS);
    prowl_add_functions(L, "crowd", FUNCTIONS);
}
