// Agents as things for explorers and stalkers to follow. This is all that the fog's binding knows of crowds.
#include "binding/fog/fog.h"

#if PROWL_WITH_CROWD
#include "binding/crowd/crowd.h"

static void retain_crowd(void *crowd) { prowl_crowd_retain((ProwlCrowd *)crowd); }
static void release_crowd(void *crowd) { prowl_crowd_release((ProwlCrowd *)crowd); }
static ProwlHandle find_agent(const void *crowd, ProwlId id) { return prowl_crowd_find((const ProwlCrowd *)crowd, id); }

static bool locate_agent(const void *crowd, ProwlHandle agent, ProwlPoint *position, ProwlVector *facing) {
    ProwlAgentBody body;
    if (!prowl_agent_body((const ProwlCrowd *)crowd, agent, &body)) return false;
    *position = body.position;
    *facing = body.facing;
    return true;
}

static ProwlId agent_id(const void *crowd, ProwlHandle agent) {
    return prowl_crowd_has((const ProwlCrowd *)crowd, agent) ? prowl_agent_id((const ProwlCrowd *)crowd, agent)
                                                             : (ProwlId){PROWL_ID_NONE};
}

static const ProwlCarrierType AGENTS = {retain_crowd, release_crowd, locate_agent, agent_id, find_agent};

ProwlCarrier prowl_read_crowd_carrier(lua_State *L, int index) {
    return (ProwlCarrier){&AGENTS, prowl_read_box(L, index, "crowd", &PROWL_CROWD_TYPE)->object};
}

ProwlFollowedAgent prowl_read_followed_agent(lua_State *L, int index) {
    const ProwlBox *agent = prowl_read_box(L, index, "agent", &PROWL_AGENT_TYPE);
    double radius = prowl_agent_settings((const ProwlCrowd *)agent->owner->object, agent->handle, true).radius;
    return (ProwlFollowedAgent){{&AGENTS, agent->owner->object, agent->handle}, agent->frame, radius};
}
#else
ProwlCarrier prowl_read_crowd_carrier(lua_State *L, int index) {
    prowl_raise_wrong(L, index, "crowd", "left out, since this build has no 'crowd' part");
}

ProwlFollowedAgent prowl_read_followed_agent(lua_State *L, int index) {
    prowl_raise_wrong(L, index, "agent", "left out, since this build has no 'crowd' part");
}
#endif
