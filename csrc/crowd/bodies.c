// Reading many agents at once, so that the waits for their memory overlap.
#include "crowd/crowd.h"

void prowl_agent_bodies(const ProwlCrowd *crowd, const ProwlHandle *agents, int32_t count, ProwlAgentBody *bodies) {
    for (int32_t i = 0; i < count; i++) {
        if (!prowl_roster_member(&crowd->roster, agents[i])) continue;
        const ProwlAgent *agent = prowl_crowd_agent(crowd, agents[i]);
        __builtin_prefetch(&agent->place);
        __builtin_prefetch(&agent->facing);
        __builtin_prefetch(&agent->driven);
        __builtin_prefetch(&agent->measures.radius);
    }
    for (int32_t i = 0; i < count; i++) {
        if (!prowl_agent_body(crowd, agents[i], &bodies[i])) bodies[i] = (ProwlAgentBody){{0, 0, 0}, {1, 0}};
    }
}
