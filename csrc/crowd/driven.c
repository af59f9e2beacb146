// Agents that the game moves. Prowl only watches them, so that the others can avoid, follow and catch them.
#include "crowd/crowd.h"

// In radii: how far above or below the ground it may be and still be in the way of those who walk there. A game may
// place a body by its middle or its eyes, and it may jump.
static const double FOOTING = 8;
// The seconds over which the velocity that others reckon with is averaged, since a game's physics may step unevenly.
static const double SMOOTHING = 0.06;

static void place(const ProwlCrowd *crowd, ProwlAgent *agent, ProwlPoint point) {
    const ProwlMesh *mesh = &crowd->zone->plain.mesh;
    double radius = agent->measures.radius;
    ProwlPlace places[PROWL_MAX_PLACES];
    agent->driving.position = point;
    if (prowl_frame_dimensions(crowd->zone->frame) == 3 &&
        prowl_mesh_locate(mesh, point, radius + crowd->zone->inset, places) > 0 &&
        fabs(places[0].point.height - point.height) <= FOOTING * radius) {
        point.height = places[0].point.height;
    }
    agent->place = (ProwlPlace){point, PROWL_NONE};
}

void prowl_driven_jump(const ProwlCrowd *crowd, ProwlAgent *agent, ProwlPoint point) {
    place(crowd, agent, point);
    agent->driving.before = point;
    agent->velocity = agent->intent = offset_zero();
    agent->climb = 0;
}

void prowl_agent_set_position(ProwlCrowd *crowd, ProwlHandle handle, ProwlPoint point) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    PROWL_ASSERT(agent->driven || agent->on_link);
    if (agent->driven) {
        place(crowd, agent, point);
    } else {
        agent->place.point = point;
    }
    prowl_crowd_touch(crowd, agent);
}

void prowl_driven_observe(ProwlCrowd *crowd, ProwlAgent *agent, double seconds) {
    ProwlDriving *driving = &agent->driving;
    ProwlVector moved = prowl_subtract(prowl_ground(driving->position), prowl_ground(driving->before));
    double climb = (driving->position.height - driving->before.height) / seconds;
    agent->velocity = offset_of_velocity(prowl_scale(moved, 1 / seconds));
    agent->climb = (float)prowl_clamp(climb, -PROWL_LARGEST_SETTING, PROWL_LARGEST_SETTING);
    agent->intent = offset_toward(agent->intent, agent->velocity, (float)(seconds / (seconds + SMOOTHING)));
    // A body at rest in a physics engine trembles.
    float least = 0.05F * agent->radius;
    bool is_moving = glms_vec2_norm2(agent->velocity) > least * least;
    if (!is_moving && glms_vec2_norm2(agent->intent) <= least * least) agent->intent = offset_zero();
    if (is_moving && !driving->is_aimed) {
        agent->facing = offset_direction(agent->velocity);
        agent->has_turned = true;
    }
    agent->state = (uint8_t)(is_moving ? PROWL_AGENT_MOVING : PROWL_AGENT_IDLE);
    agent->activity = (uint8_t)(offset_is_zero(agent->intent) ? PROWL_RESTING : PROWL_STEERED);
    driving->before = driving->position;
    driving->is_aimed = false;
    prowl_crowd_touch(crowd, agent);
}
