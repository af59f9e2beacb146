// The Agent userdata, and the questions that it answers.
#include "binding/crowd/crowd.h"

#include "binding/arguments.h"
#include "binding/path.h"
#include "binding/results.h"

static const ProwlBox *lone_agent(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    prowl_no_arguments(L);
    return box;
}

static ProwlPoint position(const ProwlBox *box) {
    return prowl_agent_position((const ProwlCrowd *)box->owner->object, box->handle);
}

static int agent_position(lua_State *L) {
    const ProwlBox *box = lone_agent(L);
    return prowl_push_point(L, box->frame, position(box));
}

static int agent_velocity(lua_State *L) {
    const ProwlBox *box = lone_agent(L);
    return prowl_push_point(L, box->frame, prowl_agent_velocity((const ProwlCrowd *)box->owner->object, box->handle));
}

static int agent_heading(lua_State *L) {
    const ProwlBox *box = lone_agent(L);
    lua_pushnumber(L, prowl_agent_heading((const ProwlCrowd *)box->owner->object, box->handle));
    return 1;
}

static int agent_state(lua_State *L) {
    static const char *const NAMES[] = {"idle",  "moving",  "arrived", "unreachable",
                                        "stuck", "on_link", "trapped", "stranded"};
    const ProwlBox *box = lone_agent(L);
    lua_pushstring(L, NAMES[prowl_agent_state((const ProwlCrowd *)box->owner->object, box->handle)]);
    return 1;
}

static int agent_order(lua_State *L) {
    static const char *const NAMES[] = {NULL, "move_to", "follow", "flee", "wander", "set_velocity", "pursue"};
    const ProwlBox *box = lone_agent(L);
    lua_pushstring(L, NAMES[prowl_agent_order((const ProwlCrowd *)box->owner->object, box->handle)]);
    return 1;
}

static int push_nil(lua_State *L) {
    lua_pushnil(L);
    return 1;
}

static int agent_goal(lua_State *L) {
    const ProwlBox *box = lone_agent(L);
    ProwlPoint goal;
    return prowl_agent_goal((const ProwlCrowd *)box->owner->object, box->handle, &goal)
               ? prowl_push_point(L, box->frame, goal)
               : push_nil(L);
}

static int agent_remaining(lua_State *L) {
    const ProwlBox *box = lone_agent(L);
    lua_pushnumber(L, prowl_agent_remaining((const ProwlCrowd *)box->owner->object, box->handle));
    return 1;
}

int prowl_push_agent_zone(lua_State *L) {
    prowl_push_kept(L, 1, "owner");
    prowl_push_kept(L, -1, "zone");
    lua_remove(L, -2);
    return lua_gettop(L);
}

static int agent_path(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int into = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    if (into) prowl_read_box(L, into, "into", &PROWL_PATH_TYPE);
    if (!prowl_agent_has_path((const ProwlCrowd *)box->owner->object, box->handle)) return push_nil(L);
    ProwlPath *path = prowl_push_path(L, into, box->frame, prowl_push_agent_zone(L));
    const ProwlCrowd *crowd = (const ProwlCrowd *)prowl_object(L, box);
    if (!prowl_agent_has_path(crowd, box->handle)) return push_nil(L);
    return prowl_agent_path(crowd, box->handle, path) ? 1 : prowl_push_failure(L, PROWL_OUT_OF_MEMORY, NULL);
}

static int agent_link(lua_State *L) {
    const ProwlBox *box = lone_agent(L);
    ProwlHandle link;
    ProwlPoint end;
    if (!prowl_agent_link((const ProwlCrowd *)box->owner->object, box->handle, &link, &end)) return push_nil(L);
    prowl_push_member(L, prowl_push_agent_zone(L), link);
    return 1 + prowl_push_point(L, box->frame, end);
}

static int agent_link_progress(lua_State *L) {
    const ProwlBox *box = lone_agent(L);
    const ProwlCrowd *crowd = (const ProwlCrowd *)box->owner->object;
    if (prowl_agent_state(crowd, box->handle) != PROWL_AGENT_ON_LINK) return push_nil(L);
    lua_pushnumber(L, prowl_agent_link_progress(crowd, box->handle));
    return 1;
}

static int agent_waiting(lua_State *L) {
    static const char *const NAMES[] = {NULL, "agent", "passage", "link", "door"};
    const ProwlBox *box = lone_agent(L);
    ProwlHandle subject;
    ProwlWait wait = prowl_agent_waiting((const ProwlCrowd *)box->owner->object, box->handle, &subject);
    if (wait == PROWL_WAITS_FOR_NOTHING) return push_nil(L);
    if (wait == PROWL_WAITS_FOR_AGENT) {
        prowl_push_kept(L, 1, "owner");
    } else {
        prowl_push_agent_zone(L);
    }
    int owner = lua_gettop(L);
    lua_pushstring(L, NAMES[wait]);
    if (wait == PROWL_WAITS_FOR_PASSAGE) return 1;
    prowl_push_member(L, owner, subject);
    return 2;
}

static int agent_remove(lua_State *L) {
    const ProwlBox *box = lone_agent(L);
    prowl_crowd_remove((ProwlCrowd *)box->owner->object, box->handle);
    prowl_forget_member(L, 1);
    return 0;
}

static const luaL_Reg METHODS[] = {
    {"position", agent_position},
    {"velocity", agent_velocity},
    {"heading", agent_heading},
    {"state", agent_state},
    {"order", agent_order},
    {"goal", agent_goal},
    {"remaining", agent_remaining},
    {"path", agent_path},
    {"link", agent_link},
    {"link_progress", agent_link_progress},
    {"waiting", agent_waiting},
    {"remove", agent_remove},
    {NULL, NULL},
};

const ProwlType PROWL_AGENT_TYPE = {
    .name = "Agent",
    .prefix = "agent:",
    .methods = METHODS,
    .position = position,
    .is_handle = true,
};
