// Following a route. A shortest route touches every corner, so an agent steers along the tangent to a small circle
// round the next one, slows for the turn, and moves on once it is past the line of the leg that follows.
#include "crowd/step.h"

// In radii: how wide of a corner it steers, how far it may swing out after one, and the stretch over which several
// small turns count as one.
static const float MARGIN = 0.6F, SWING = 1.5F, BEND = 3;
// The stretch of its route, in radii, that says which stream it belongs to.
static const float FLOW = 30;
// A pursuer leads its target by at most so many seconds.
static const float LONGEST_LEAD = 1.5F;
// So many seconds before the end of a route that was only begun, it asks for more.
static const float NOTICE_OF_END = 1.5F;
// The seconds of walking ahead that it checks for walls.
static const float FORESIGHT = 3;
// It plans to brake a little more gently than it can, which leaves some acceleration for steering.
static const float BRAKING = 0.9F;

bool prowl_route_at(const ProwlAgent *agent, float left, ProwlPoint *point, vec2s *direction) {
    const ProwlWaypoint *last = &prowl_array_last(&agent->route.waypoints);
    const ProwlWaypoint *to = &agent->route.waypoints.items[agent->waypoint > 0 ? agent->waypoint : 1];
    double distance = last->distance - left;
    while (to < last && to->distance < distance) to++;
    ProwlPoint from = to[-1].point;
    double share = prowl_clamp((distance - to[-1].distance) / (to->distance - to[-1].distance), 0, 1);
    *point = prowl_point_between(from, to->point, share);
    *direction = offset_direction(offset_between(prowl_ground(from), prowl_ground(to->point)));
    return to[-1].link.generation == 0;
}

bool prowl_route_reaches(const ProwlAgent *agent) {
    if (!agent->route.is_partial) return true;
    ProwlPoint end = prowl_array_last(&agent->route.waypoints).point;
    return prowl_distance(prowl_ground(end), prowl_ground(agent->goal)) <= agent->within &&
           fabs(end.height - agent->goal.height) <= agent->within;
}

float prowl_route_slack(const ProwlAgent *agent) {
    if (agent->corner.has_link_ahead) return -agent->radius;
    if (agent->is_yielding) return 0.25F * agent->radius;
    if (agent->order.kind != PROWL_ORDER_PURSUE || agent->route.waypoints.count == 0) return agent->within;
    ProwlPoint end = prowl_array_last(&agent->route.waypoints).point;
    return float_max(agent->within - (float)prowl_distance(prowl_ground(end), prowl_ground(agent->goal)),
                     0.05F * agent->radius);
}

void prowl_agent_regain_reach(ProwlAgent *agent) {
    if (agent->activity != PROWL_TRAVELLING || agent->state != PROWL_AGENT_UNREACHABLE || !prowl_route_reaches(agent))
        return;
    agent->state = PROWL_AGENT_MOVING;
    agent->reported = 0;
}

static float turning_speed(const ProwlAgent *agent, vec2s inward) {
    const ProwlWaypoint *here = &agent->route.waypoints.items[agent->waypoint], *ahead = here + 1;
    const ProwlWaypoint *last = &prowl_array_last(&agent->route.waypoints);
    while (ahead < last && ahead->distance - here->distance < BEND * agent->radius && ahead - here < 8) ahead++;
    vec2s outward = offset_direction(offset_between(prowl_ground(ahead[-1].point), prowl_ground(ahead->point)));
    float change = glms_vec2_distance(inward, outward);
    return sqrtf(2 * agent->acceleration * SWING * agent->radius) / float_max(change, 1e-3F);
}

// Whether its corner is the last that is known of a route that was only begun. It stops there.
static bool knows_no_further(const ProwlAgent *agent) {
    return agent->route_stage == PROWL_ROUTE_BEGUN && agent->waypoint + 2 >= agent->route.waypoints.count;
}

void prowl_route_aim(ProwlAgent *agent) {
    ProwlCorner *corner = &agent->corner;
    if (!prowl_agent_has_route(agent)) {
        *corner = (ProwlCorner){.at = prowl_ground(prowl_agent_target(agent)), .is_last = true};
        return;
    }
    const ProwlWaypoint *here = &agent->route.waypoints.items[agent->waypoint];
    const ProwlWaypoint *last = &prowl_array_last(&agent->route.waypoints);
    *corner = (ProwlCorner){.at = prowl_ground(here->point),
                            .beyond = (float)(last->distance - here->distance),
                            .is_last = here == last,
                            .starts_link = here != last && here->link.generation != 0};
    for (const ProwlWaypoint *next = here; next < last && corner->beyond <= agent->within + agent->radius; next++) {
        corner->has_link_ahead |=
            next->link.generation != 0 && fabs(next[1].point.height - next->point.height) > agent->within;
    }
    if (corner->starts_link) corner->speed = 0.5F * agent->speed;
    if (corner->is_last || corner->starts_link || agent->waypoint == 0 || knows_no_further(agent)) return;
    vec2s inward = offset_direction(offset_between(prowl_ground(here[-1].point), corner->at));
    corner->onward = offset_direction(offset_between(corner->at, prowl_ground(here[1].point)));
    float turn = glms_vec2_cross(inward, corner->onward);
    corner->side = here[-1].link.generation != 0 ? 0 : (float)((turn > 0) - (turn < 0));
    corner->speed = turning_speed(agent, inward);
}

static float distance_to_corner(const ProwlAgent *agent) {
    return glms_vec2_norm(offset_between(prowl_agent_centre(agent), agent->corner.at));
}

void prowl_route_head_for(ProwlAgent *agent, int32_t waypoint) {
    PROWL_ASSERT(waypoint == 0 || (waypoint > 0 && waypoint < agent->route.waypoints.count));
    agent->waypoint = waypoint;
    agent->margin = MARGIN * agent->radius;
    prowl_route_aim(agent);
    agent->remaining = distance_to_corner(agent) + agent->corner.beyond;
}

static bool sees_waypoint(const ProwlAgentStep *step, int32_t waypoint) {
    const ProwlAgent *agent = step->agent;
    return prowl_mesh_walks_to(step->mesh, agent->place, agent->route.waypoints.items[waypoint].point, agent->radius,
                               NULL);
}

// Whether it can walk straight to its corner; or, if that is far, as far as it may go before it next asks.
static bool sees_the_way(const ProwlAgentStep *step) {
    const ProwlAgent *agent = step->agent;
    float share = (FORESIGHT * agent->speed + 4 * agent->radius) / distance_to_corner(agent);
    if (!(share < 1)) return sees_waypoint(step, agent->waypoint);
    ProwlVector ahead = prowl_between(prowl_agent_centre(agent), agent->corner.at, share);
    return prowl_mesh_walk(step->mesh, agent->place, ahead, NULL, NULL).wall == PROWL_NONE;
}

static bool is_past_corner(ProwlAgentStep *step, bool verify) {
    ProwlAgent *agent = step->agent;
    const ProwlCorner *corner = &agent->corner;
    if (corner->is_last || corner->starts_link || knows_no_further(agent)) return false;
    vec2s from_corner = offset_between(corner->at, prowl_agent_centre(agent));
    double on_it = prowl_max(1e-3 * agent->radius, 4 * step->mesh->tolerance);
    bool is_beyond = glms_vec2_dot(corner->onward, from_corner) >= 0;
    bool is_outside = corner->side * glms_vec2_cross(corner->onward, from_corner) <= 0;
    if (glms_vec2_norm2(from_corner) <= on_it * on_it) return true;
    float squared = glms_vec2_norm2(from_corner), near = 2 * agent->radius + agent->speed * step->seconds;
    bool is_near = squared <= near * near;
    if (!is_outside && !(is_beyond && (is_near || verify))) return false;
    // Where ground has costs, a turn may be there for the cheaper ground, and cutting it would be a loss.
    bool may_cut = verify && !prowl_agent_has_costs(step->crowd, agent);
    if (!is_near && !may_cut && !(is_outside && is_beyond && verify)) return false;
    if (sees_waypoint(step, agent->waypoint + 1) ||
        (is_near && prowl_meets_own_door(step, prowl_ground(agent->route.waypoints.items[agent->waypoint + 1].point))))
        return true;
    // Its berth has put something else in the way.
    if (is_outside && is_near) agent->margin *= 0.5F;
    return false;
}

// Keeps the end of a follower's route on its leader.
static void track_goal(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    ProwlPath *route = &agent->route;
    float moved = float_max(glms_vec2_norm(offset_between(prowl_ground(agent->planned_for), prowl_ground(agent->goal))),
                            (float)fabs(agent->planned_for.height - agent->goal.height));
    bool is_close = agent->remaining < agent->within + prowl_full_look_range(agent);
    if (moved == 0 || !(step->looks || is_close)) return;
    ProwlPlace end;
    if (agent->corner.is_last && prowl_mesh_walks_to(step->mesh, agent->place, agent->goal, agent->radius, &end) &&
        prowl_costs_are_even(step, prowl_ground(end.point))) {
        prowl_path_clear(route); // it held two points or more, so these fit
        prowl_path_append(route, agent->place.point);
        prowl_path_append(route, end.point);
        agent->planned_for = agent->goal;
        prowl_agent_regain_reach(agent);
        agent->via = 0;
        agent->route_stage = prowl_agent_lacks_ground(step->crowd, agent) ? PROWL_ROUTE_ROUGH : PROWL_ROUTE_FINAL;
        agent->wants_plan = agent->wants_start = agent->is_searching = false;
        prowl_route_head_for(agent, 1);
        prowl_passage_reset(agent);
        agent->passage.scanned = -1; // it goes where its leader goes
    } else if (moved > float_max(agent->radius, 0.15F * agent->remaining)) {
        agent->wants_plan = true;
    }
}

// The greatest speed from which steps of this length can slow to `final` within `distance`.
static float approach_speed(const ProwlAgentStep *step, float distance, float final) {
    float braking = BRAKING * step->agent->acceleration, half_step = 0.5F * braking * step->seconds;
    float room = 2 * braking * distance + final * final;
    return room / (sqrtf(room + half_step * half_step) + half_step);
}

// Where to head, from where it stands, to meet a target that goes straight on. It looks no more than a moment ahead,
// and no further than the target could walk.
static vec2s intercept(const ProwlAgentStep *step, vec2s ahead) {
    const ProwlAgent *agent = step->agent;
    vec2s velocity = agent->order.velocity;
    float distance = glms_vec2_norm(ahead), along = glms_vec2_dot(velocity, ahead) / distance;
    float across = glms_vec2_cross(velocity, ahead) / distance;
    float closing = sqrtf(float_max(agent->speed * agent->speed - across * across, 0)) - along;
    float seconds = float_max(distance - agent->within, 0) / float_max(closing, 0.25F * agent->speed + 1e-9F);
    ProwlVector meeting = offset_from(agent->corner.at, velocity, float_min(seconds, LONGEST_LEAD));
    if (prowl_mesh_walk(step->mesh, agent->place, meeting, NULL, NULL).wall != PROWL_NONE) return ahead;
    vec2s lead = offset_between(prowl_agent_centre(agent), meeting);
    return glms_vec2_dot(lead, ahead) > 0 ? lead : ahead;
}

// The sine of the most by which it may steer wide of its corner, which lies along `course`. In a double bend, that must
// not take it round the wrong side of the corner before, if it has yet to go by that.
static float widest_berth(const ProwlAgent *agent, vec2s course) {
    vec2s before = offset_between(prowl_agent_centre(agent),
                                  prowl_ground(agent->route.waypoints.items[agent->waypoint - 1].point));
    float aside = -agent->corner.side * glms_vec2_cross(course, before);
    bool is_in_way = agent->waypoint > 1 && aside >= 0 && glms_vec2_dot(course, before) > 0;
    return is_in_way ? 0.5F * aside / float_max(glms_vec2_norm(before), 1e-30F) : 0.9F;
}

static void set_course(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    const ProwlCorner *corner = &agent->corner;
    vec2s ahead = offset_between(prowl_agent_centre(agent), corner->at);
    float distance = glms_vec2_norm(ahead);
    agent->remaining = distance + corner->beyond;
    if (!(distance > 1e-15F)) return;
    float inverse = 1 / distance;
    step->course = glms_vec2_scale(ahead, inverse);
    bool has_prey =
        agent->order.kind == PROWL_ORDER_PURSUE && prowl_has_moving_leader(agent) && !agent->route.is_partial;
    if (has_prey && corner->is_last) step->course = offset_direction(intercept(step, ahead));
    float speed = agent->is_yielding ? agent->speed : float_min(agent->speed, agent->top_speed);
    // In a narrow passage there is no room to steer wide, and one who swings out at its mouth misses it.
    float room = agent->passage.phase != PROWL_PASSAGE_NONE && corner->beyond <= agent->passage.entry + agent->radius
                     ? agent->passage.width
                     : INFINITY;
    if (corner->side != 0) {
        float sine = float_min(float_min(agent->margin, 0.5F * room) * inverse, widest_berth(agent, step->course));
        step->course = offset_turned(step->course, offset_of(sqrtf(1 - sine * sine), -corner->side * sine));
    }
    float braking_distance = speed * (speed / agent->acceleration + 2 * step->seconds);
    if (!corner->is_last && distance < braking_distance && (room >= SWING * agent->radius || corner->starts_link)) {
        speed = float_min(speed, approach_speed(step, distance, corner->speed));
    }
    step->is_hemmed = room < SWING * agent->radius && agent->remaining <= agent->passage.entry + SWING * agent->radius;
    if (step->is_hemmed && !corner->is_last)
        speed = float_min(speed, (distance + 0.5F * room + 0.01F * agent->radius) / step->seconds);
    float left = float_max(agent->remaining - prowl_route_slack(agent), 0);
    if (left < braking_distance && !has_prey) {
        // A follower closes in on top of its leader's own speed, and drops back when it is too near.
        float leaving = prowl_has_moving_leader(agent) ? glms_vec2_dot(agent->order.velocity, step->course) : 0;
        leaving = float_max(leaving, 0) * float_clamp(1 + (agent->remaining - agent->within) / agent->radius, 0, 1);
        float closing = float_min(approach_speed(step, left, 0), left / (leaving > 0 ? 0.25F : step->seconds));
        speed = float_min(speed, leaving + closing);
    }
    // Until its route is planned it starts off as the crow flies.
    if (!prowl_agent_has_route(agent))
        speed = float_min(speed, 0.5F * agent->speed + 0.5F * glms_vec2_norm(agent->velocity));
    step->course_speed = speed;
}

float prowl_route_leisure(const ProwlAgentStep *step) {
    const ProwlAgent *agent = step->agent;
    float speed = agent->speed, braking = speed * (speed / agent->acceleration + 2 * step->seconds);
    float near = agent->corner.speed < speed ? float_max(braking, 2 * agent->radius) : 2 * agent->radius;
    float free = agent->remaining - agent->corner.beyond -
                 (agent->corner.starts_link ? prowl_asking_distance(agent) + near : near);
    // At a corner it steers often, but no more so at a high frame rate.
    if (!agent->corner.starts_link)
        free = float_max(free, float_min(0.4F * (agent->remaining - agent->corner.beyond) + 0.3F * agent->radius,
                                         PROWL_REACTION * speed) -
                                   speed * step->seconds);
    // A leader may come toward it.
    free = float_min(free, (prowl_agent_has_leader(agent) ? 0.4F : 1) *
                               (agent->remaining - prowl_route_slack(agent) - braking));
    if (agent->passage.phase != PROWL_PASSAGE_NONE)
        free =
            float_min(free, agent->remaining - agent->passage.entry - prowl_asking_distance(agent) - 2 * agent->radius);
    return free / speed;
}

vec2s prowl_route_flow(const ProwlAgent *agent) {
    ProwlVector position = prowl_agent_centre(agent), ahead = agent->corner.at;
    float past_corner = FLOW * agent->radius - (agent->remaining - agent->corner.beyond);
    if (past_corner > 0 && !agent->corner.is_last) {
        ProwlPoint point;
        vec2s direction;
        prowl_route_at(agent, agent->corner.beyond - past_corner, &point, &direction);
        ahead = prowl_ground(point);
    }
    return offset_direction(offset_between(position, ahead));
}

// One who has got nowhere by the last beginning would gain nothing by another, and waits for the whole route.
static bool is_running_out(const ProwlAgent *agent) {
    if (agent->route_stage != PROWL_ROUTE_BEGUN) return false;
    const ProwlWaypoint *last = &prowl_array_last(&agent->route.waypoints);
    double walked = last->distance - agent->remaining, left = last[-1].distance - walked;
    return walked > prowl_max(left, 4 * agent->radius) && left < NOTICE_OF_END * agent->speed + 2 * agent->radius;
}

void prowl_follow_route(ProwlAgentStep *step, bool verify) {
    enum { MOST_CORNERS_A_STEP = 8 };
    ProwlAgent *agent = step->agent;
    if (prowl_agent_has_route(agent)) {
        if (agent->activity == PROWL_TRAVELLING && prowl_agent_has_leader(agent)) track_goal(step);
        int passed = 0;
        for (; passed < MOST_CORNERS_A_STEP && is_past_corner(step, verify); passed++) {
            prowl_route_head_for(agent, agent->waypoint + 1);
        }
        if (verify && is_running_out(agent)) {
            agent->wants_plan = agent->wants_start = true;
        } else if (verify && passed == 0 && !agent->wants_plan) {
            agent->wants_plan =
                !sees_the_way(step) && !prowl_meets_own_door(step, agent->corner.at) && !prowl_repair_route(step);
        }
    } else {
        prowl_route_aim(agent);
    }
    set_course(step);
}
