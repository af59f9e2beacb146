// Taking turns in one-lane passages, where no steering lets two pass. An agent measures the ground's width along its
// route as it goes. Before a narrow stretch it asks for its turn, and waits outside while anybody who has been granted
// theirs is coming the other way along the same ground. Nothing is worked out for the mesh beforehand, so passages that
// obstacles make count too, and what is narrow depends on the agent's size.
#include "crowd/step.h"

// In radii: how far ahead it must have measured, how much more it measures in one go, how far apart the measurements
// are in a passage and before one, and the longest passage.
static const float HORIZON = 18, STRETCH = 24, SPACING = 3, COARSE_SPACING = 6, LONGEST = 400, FINE_HORIZON = 3,
                   FINE_SPACING = 0.7F;
// Ground is narrow if it leaves less than so many radii between the centres of two who pass.
static const float TWO_ABREAST = 2.15F;
// So many wide places in a row end a passage. Fewer are a bend or a junction, with no room for a queue.
enum { WIDE_PLACES = 3 };
// One who has waited so many seconds, and twice the time that the passage takes, stops more from entering against it.
static const float LONGEST_TURN = 12;
// A queue of more than so many is that much less patient, so that a trickle cannot hold up a throng.
static const float FEW = 3;

// Where the last measurement was made. It is quicker to walk on from there, by the route, than to look the next up.
typedef struct {
    ProwlPlace place;
    const ProwlWaypoint *next;
} Probe;

static Probe probe_from(const ProwlAgent *agent) {
    return (Probe){agent->place, &agent->route.waypoints.items[agent->waypoint]};
}

// The width of the ground across its route, if that is narrow; else INFINITY.
static float narrowness_at(const ProwlAgentStep *step, float left, Probe *probe) {
    const ProwlAgent *agent = step->agent;
    const ProwlWaypoint *last = &prowl_array_last(&agent->route.waypoints);
    ProwlPoint point;
    vec2s direction;
    ProwlPlace places[PROWL_MAX_PLACES];
    if (!prowl_route_at(agent, left, &point, &direction)) return INFINITY;
    for (; probe->next < last && probe->next->distance < last->distance - left; probe->next++)
        probe->place = prowl_mesh_walk(step->mesh, probe->place, prowl_ground(probe->next->point), NULL, NULL).end;
    if (!prowl_mesh_walks_to(step->mesh, probe->place, point, 0.25 * agent->radius, places) &&
        !prowl_mesh_locate(step->mesh, point, 0.01 * agent->radius, places))
        return INFINITY;
    probe->place = places[0];
    ProwlVector position = prowl_ground(places[0].point);
    double width = 0;
    // The outside of the next turn is the likelier to be open.
    for (int sides = 0, side = agent->corner.side > 0 ? -1 : 1; sides < 2; sides++, side = -side) {
        ProwlVector to = offset_from(position, offset_left_of(direction), side * (TWO_ABREAST * agent->radius - width));
        ProwlWalk walk = prowl_mesh_walk(step->mesh, places[0], to, NULL, NULL);
        if (walk.wall == PROWL_NONE) return INFINITY;
        width += prowl_distance(position, prowl_ground(walk.end.point));
    }
    return (float)width;
}

// Also keeps the least width.
static bool is_narrow_at(const ProwlAgentStep *step, float left, Probe *probe) {
    float width = narrowness_at(step, left, probe);
    step->agent->passage.width = float_min(step->agent->passage.width, width);
    return width < INFINITY;
}

void prowl_passage_reset(ProwlAgent *agent) {
    agent->passage.phase = PROWL_PASSAGE_NONE;
    agent->passage.scanned = agent->remaining;
    agent->is_queued = agent->waits_at_link;
}

// The legs of its route that lie in what is left of its passage, one after another.
typedef struct {
    const ProwlWaypoint *next, *last;
    double from, to; // along the route
    ProwlPoint start, end;
} Legs;

static Legs legs_of(const ProwlAgent *agent) {
    const ProwlWaypoint *last = &prowl_array_last(&agent->route.waypoints);
    return (Legs){&agent->route.waypoints.items[agent->waypoint > 0 ? agent->waypoint : 1], last,
                  last->distance -
                      float_min(agent->passage.entry, float_max(agent->remaining, agent->passage.exit + agent->radius)),
                  last->distance - agent->passage.exit};
}

static ProwlPoint along_leg(const ProwlWaypoint *to, double distance) {
    double share = prowl_clamp((distance - to[-1].distance) / (to->distance - to[-1].distance), 0, 1);
    return prowl_point_between(to[-1].point, to->point, share);
}

static bool next_leg(Legs *legs) {
    while (legs->next <= legs->last && legs->next->distance <= legs->from) legs->next++;
    if (legs->next > legs->last || legs->next[-1].distance >= legs->to) return false;
    legs->start = along_leg(legs->next, legs->from);
    legs->end = along_leg(legs->next++, legs->to);
    return true;
}

static void bound_passage(ProwlAgent *agent) {
    ProwlBounds bounds = {prowl_agent_centre(agent), prowl_agent_centre(agent)};
    for (Legs legs = legs_of(agent); next_leg(&legs);) {
        prowl_bounds_include(&bounds, prowl_ground(legs.start));
        prowl_bounds_include(&bounds, prowl_ground(legs.end));
    }
    agent->passage.bounds = prowl_bounds_grown(bounds, agent->radius);
}

// Where between a narrow place and a wide one the ground stops being narrow, erring on the narrow side.
static float find_end(const ProwlAgentStep *step, Probe probe, float narrow, float wide) {
    enum { HALVINGS = 5 };
    for (int i = 0; i < HALVINGS; i++) {
        float middle = 0.5F * (narrow + wide);
        *(is_narrow_at(step, middle, &probe) ? &narrow : &wide) = middle;
    }
    return narrow;
}

static void scan(const ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    ProwlPassage *passage = &agent->passage;
    // One who is held up looks more closely, for a door that the first measurements stepped over.
    bool is_held_up = agent->delay > 0 && agent->looks % 4 == 2;
    float spacing = float_max((is_held_up ? FINE_SPACING : COARSE_SPACING) * agent->radius, 1e-6F * agent->remaining);
    float scanned = passage->scanned;
    if (is_held_up) passage->scanned = agent->remaining;
    float horizon =
        agent->remaining - (is_held_up ? FINE_HORIZON : HORIZON) * agent->radius - prowl_asking_distance(agent);
    passage->scanned = float_min(passage->scanned, agent->remaining);
    if (!is_held_up && passage->scanned < float_max(horizon, 0)) return;
    if (!is_held_up) horizon -= STRETCH * agent->radius;
    Probe probe = probe_from(step->agent);
    passage->width = TWO_ABREAST * agent->radius;
    for (int left = (int)(LONGEST / SPACING);; passage->scanned -= spacing) {
        if (passage->scanned < float_max(horizon, 0) || left-- == 0) {
            passage->scanned = float_min(passage->scanned, scanned);
            return;
        }
        if (is_narrow_at(step, passage->scanned, &probe)) break;
    }
    float last_narrow = passage->scanned;
    passage->entry = find_end(step, probe, last_narrow, float_min(last_narrow + spacing, agent->remaining));
    spacing = float_max(SPACING * agent->radius, 1e-6F * agent->remaining);
    for (int wide = 0, left = (int)(LONGEST / SPACING); wide < WIDE_PLACES && left > 0; left--) {
        passage->scanned -= spacing;
        if (passage->scanned < 0) break;
        wide = is_narrow_at(step, passage->scanned, &probe) ? 0 : wide + 1;
        if (wide == 0) last_narrow = passage->scanned;
    }
    passage->exit = find_end(step, probe, last_narrow, float_max(last_narrow - spacing, 0));
    passage->phase = PROWL_PASSAGE_AHEAD;
    bound_passage(agent);
}

static bool is_at_mouth(const ProwlAgent *agent) {
    return agent->remaining - agent->passage.entry <= prowl_asking_distance(agent) + 2 * agent->radius;
}

void prowl_check_passages(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    ProwlPassage *passage = &agent->passage;
    if (passage->phase != PROWL_PASSAGE_NONE && agent->remaining < passage->exit - 2 * agent->radius) {
        passage->phase = PROWL_PASSAGE_NONE;
        agent->waited = 0; // not before, or one who is pushed back out would lose its place
    }
    if (passage->phase == PROWL_PASSAGE_NONE && step->looks && agent->avoid &&
        agent->route_stage != PROWL_ROUTE_BEGUN && !prowl_agent_lacks_ground(step->crowd, agent))
        scan(step);
    if (passage->phase == PROWL_PASSAGE_NONE || agent->activity == PROWL_RETREATING) return;
    // Until it is inside, a turn that it has been granted can be taken back.
    bool asks = passage->phase == PROWL_PASSAGE_AHEAD
                    ? step->meets_queue || is_at_mouth(agent)
                    : step->looks && (passage->phase == PROWL_PASSAGE_WAITING || !prowl_is_in_passage(agent));
    if (asks) step->requests |= PROWL_WANTS_TURN;
}

static bool are_opposed(const Legs *own, const Legs *others, double reach) {
    ProwlVector a = prowl_subtract(prowl_ground(own->end), prowl_ground(own->start));
    ProwlVector b = prowl_subtract(prowl_ground(others->end), prowl_ground(others->start));
    if (prowl_dot(a, b) >= -0.7 * prowl_length(a) * prowl_length(b)) return false;
    // Two who come from either side to one mouth are not opposed: their legs end where the other's would begin.
    double from = prowl_dot(a, prowl_subtract(prowl_ground(others->end), prowl_ground(own->start)));
    double to = prowl_dot(a, prowl_subtract(prowl_ground(others->start), prowl_ground(own->start)));
    if (prowl_min(to, prowl_dot(a, a)) - prowl_max(from, 0) <= 0) return false;
    return prowl_is_by_leg(own->start, others->start, others->end, reach) ||
           prowl_is_by_leg(own->end, others->start, others->end, reach) ||
           prowl_is_by_leg(others->start, own->start, own->end, reach) ||
           prowl_is_by_leg(others->end, own->start, own->end, reach);
}

// Whether one comes out of its passage just where the other goes into its own, and against it.
static bool comes_out_at(const ProwlAgent *leaver, const ProwlAgent *comer, double reach) {
    ProwlPoint exit, entry;
    vec2s out, in;
    if (prowl_is_in_passage(comer) || leaver->remaining < leaver->passage.exit) return false;
    prowl_route_at(leaver, leaver->passage.exit, &exit, &out);
    prowl_route_at(comer, comer->passage.entry, &entry, &in);
    return prowl_point_distance(exit, entry) < reach && glms_vec2_dot(out, in) < 0.5F;
}

static bool would_meet(const ProwlAgent *agent, const ProwlAgent *other) {
    double reach = (double)agent->radius + other->radius;
    if (comes_out_at(agent, other, reach) || comes_out_at(other, agent, reach)) return true;
    for (Legs own = legs_of(agent); next_leg(&own);) {
        for (Legs others = legs_of(other); next_leg(&others);) {
            if (are_opposed(&own, &others, reach)) return true;
        }
    }
    return false;
}

static bool is_in_way(ProwlPoint point, const ProwlAgent *agent, const ProwlAgent *other) {
    for (Legs legs = legs_of(other); next_leg(&legs);) {
        if (prowl_is_by_leg(point, legs.start, legs.end, (double)agent->radius + other->radius)) return true;
    }
    return false;
}

// `queue` is about how many wait with the other.
static bool goes_before(const ProwlAgent *other, const ProwlAgent *agent, int queue) {
    if (other->activity != PROWL_TRAVELLING || other->priority < agent->priority || other->footing != PROWL_ON_GROUND)
        return false;
    if (other->passage.phase == PROWL_PASSAGE_GRANTED)
        return other->stall < PROWL_STUCK_AFTER && agent->passage.phase != PROWL_PASSAGE_GRANTED;
    if (other->passage.phase != PROWL_PASSAGE_WAITING) return false;
    if (other->priority > agent->priority || agent->activity != PROWL_TRAVELLING) return true;
    float walk = other->passage.entry - other->passage.exit;
    return other->waited > agent->waited &&
           (other->waited * float_max((float)queue / FEW, 1) - LONGEST_TURN) * other->speed > 2 * walk;
}

static bool must_wait(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    // One who finds itself inside has nowhere to wait. If it meets somebody, the right of way decides.
    bool is_inside = agent->passage.phase == PROWL_PASSAGE_AHEAD && agent->activity == PROWL_TRAVELLING &&
                     prowl_is_in_passage(agent);
    int queue = 0;
    for (int32_t i = 0; i < crowd->listed.count; i++) {
        const ProwlAgent *other = &crowd->agents.items[crowd->listed.items[i]];
        if (other == agent || !prowl_bounds_overlap(agent->passage.bounds, other->passage.bounds)) continue;
        queue += other->passage.phase == PROWL_PASSAGE_WAITING && glms_vec2_dot(agent->flow, other->flow) < 0;
        if (!goes_before(other, agent, queue)) continue;
        if (agent->activity == PROWL_RETURNING && is_in_way(agent->home, agent, other)) return true;
        if (would_meet(agent, other) && !(is_inside && is_in_way(agent->place.point, agent, other))) return true;
    }
    return false;
}

// Those who wait at the other end start counting afresh, so that a turn lasts long enough to be worth the change.
static void begin_turn(const ProwlCrowd *crowd, ProwlAgent *agent) {
    for (int32_t i = 0; i < crowd->listed.count; i++) {
        ProwlAgent *other = &crowd->agents.items[crowd->listed.items[i]];
        if (other->passage.phase == PROWL_PASSAGE_WAITING && other->waited > 1 && other->waited <= agent->waited &&
            prowl_bounds_overlap(agent->passage.bounds, other->passage.bounds) && would_meet(agent, other)) {
            other->waited = 0;
        }
    }
}

bool prowl_crowd_grant_passages(ProwlCrowd *crowd) {
    bool is_listed = false;
    PROWL_EACH_MARKED (crowd, i, PROWL_WANTS_TURN) {
        ProwlAgent *agent = &crowd->agents.items[i];
        if (agent->passage.phase == PROWL_PASSAGE_NONE) continue;
        if (!is_listed) {
            if (!prowl_array_reserve(&crowd->listed, crowd->marks.count)) return false;
            crowd->listed.count = 0;
            PROWL_EACH_MARKED (crowd, j, PROWL_HAS_PASSAGE) {
                crowd->listed.items[crowd->listed.count++] = j;
            }
            is_listed = true;
        }
        if (!(crowd->marks.items[i] & PROWL_HAS_PASSAGE)) crowd->listed.items[crowd->listed.count++] = i;
        uint8_t phase = agent->passage.phase;
        bool waits = must_wait(crowd, agent);
        agent->passage.phase = (uint8_t)(waits                ? PROWL_PASSAGE_WAITING
                                         : is_at_mouth(agent) ? PROWL_PASSAGE_GRANTED
                                                              : PROWL_PASSAGE_AHEAD);
        agent->is_queued = waits || agent->waits_at_link;
        if (agent->passage.phase != phase && phase != PROWL_PASSAGE_AHEAD) agent->convoy_rank = 0;
        if (waits) agent->convoy_rank = 0;
        if (!waits && phase == PROWL_PASSAGE_WAITING) begin_turn(crowd, agent);
        prowl_crowd_touch(crowd, agent);
    }
    return true;
}
