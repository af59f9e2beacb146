// Planning routes under a budget. The budget counts the work of searches in units that are the same in every run,
// unlike the clock. Agents take turns. A search that outlasts the budget is paused, and takes most of each later step's
// until it ends; the rest keeps short searches from waiting behind it.
#include "crowd/plan.h"

#include "nav/path/searcher.h"

// The work of a typical search, and the least that one is charged.
enum { TYPICAL_SEARCH = 224, LEAST_SEARCH = TYPICAL_SEARCH / 2 };
enum { FEWEST_PLANS = 64, AGENTS_PER_PLAN = 16 };
// Looking for shortcuts takes no more than one part in so many of the budget.
enum { SHORTCUT_SHARE = 32 };
// In a zone that changes at every step a paused search would never end, so at last it is run to its end.
enum { MOST_RESTARTS = 3 };
// The fewest triangles that a step cuts of a view that lacks ground, and the most trips that it finds to be too long.
enum { SMALLEST_CUT = 32, MOST_PUT_OFF = 16 };

// False when memory runs out.
static bool begin_search(const ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint from, ProwlPoint to,
                         ProwlSearchJob **job) {
    const ProwlProfile *profile = &crowd->profiles.items[agent->profile];
    ProwlPathOptions options = prowl_path_defaults();
    options.snap = prowl_plan_snap(crowd, agent);
    options.clearance = profile->body.clearance;
    options.costs = &profile->costs;
    options.partial = options.turns_only = true;
    if (*job) {
        prowl_search_job_restart(*job, from, to, &options);
    } else {
        *job = prowl_search_job_create(crowd->zone, from, to, &options);
    }
    return *job != NULL;
}

// Gives a job up to `allowance`, and adds what it used to `spent`. Gives whether it ended, and then sets `status`.
static bool work_on(ProwlPlanning *planning, const ProwlAgent *agent, ProwlSearchJob *job, int64_t allowance,
                    int64_t *spent, ProwlStatus *status) {
    ProwlCrowd *crowd = planning->crowd;
    // A job's own charge is too light for weighted ground, and for a clearance, which rounds each corner into several.
    int64_t rate =
        crowd->profiles.items[agent->profile].body.clearance > 0 || prowl_agent_has_costs(crowd, agent) ? 2 : 1;
    allowance = (allowance + rate - 1) / rate;
    int64_t left = allowance;
    bool has_ended = prowl_search_job_spend(job, &left);
    *spent += allowance - left;
    planning->budget -= rate * (allowance - left) + (has_ended && *spent < LEAST_SEARCH ? LEAST_SEARCH - *spent : 0);
    crowd->phases[PROWL_CROWD_PLANNING_PHASE].count += has_ended;
    const ProwlPath *path = NULL;
    if (has_ended) *status = prowl_search_job_result(job, &path);
    if (has_ended && *status == PROWL_OK && !prowl_path_copy(&crowd->spare_path, path)) *status = PROWL_OUT_OF_MEMORY;
    // A search cuts more of a view that is not yet whole.
    if (prowl_crowd_follow_zone(crowd)) return has_ended;
    *status = PROWL_OUT_OF_MEMORY;
    return true;
}

ProwlStatus prowl_plan_search(ProwlPlanning *planning, const ProwlAgent *agent, ProwlPoint from, ProwlPoint goal) {
    ProwlCrowd *crowd = planning->crowd;
    if (!begin_search(crowd, agent, from, goal, &crowd->job)) return PROWL_OUT_OF_MEMORY;
    ProwlStatus status = PROWL_UNREACHABLE;
    int64_t spent = 0;
    if (!prowl_agent_lacks_ground(crowd, agent)) {
        work_on(planning, agent, crowd->job, PROWL_LONGEST_TRIAL, &spent, &status);
        return status;
    }
    // The charge, and any route that leaves the ground that was paid for, would depend on what else has been cut.
    int64_t budget = planning->budget;
    work_on(planning, agent, crowd->job, PROWL_LONGEST_TRIAL, &spent, &status);
    planning->budget = budget - TYPICAL_SEARCH;
    if (status == PROWL_OUT_OF_MEMORY) return status;
    bool is_sure =
        status == PROWL_OK && !crowd->spare_path.is_partial && prowl_path_length(&crowd->spare_path) <= planning->reach;
    return is_sure ? PROWL_OK : PROWL_UNREACHABLE;
}

ProwlStatus prowl_plan_straight(ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint end) {
    ProwlPath *path = &crowd->spare_path;
    prowl_path_clear(path);
    return prowl_path_append(path, agent->place.point) && prowl_path_append(path, end) ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

static bool adopt_route(ProwlCrowd *crowd, ProwlAgent *agent, ProwlPoint target, bool chose_goal, int32_t via) {
    bool had_route = prowl_agent_has_route(agent);
    bool had_way = had_route && !agent->route.is_partial;
    float before = agent->remaining;
    if (!prowl_path_copy(&agent->route, &crowd->spare_path)) return false;
    agent->via = via;
    if (chose_goal) {
        agent->goal = prowl_array_last(&agent->route.waypoints).point;
        agent->route.is_partial = false;
    }
    agent->planned_for = agent->order.kind == PROWL_ORDER_FLEE ? agent->order.anchor : target;
    prowl_route_head_for(agent, agent->route.waypoints.items[0].link.generation != 0 ? 0 : 1);
    // A new route is no progress, and no loss either.
    agent->least_remaining = agent->remaining + (had_route ? float_min(agent->least_remaining - before, 0) : 0);
    agent->wants_plan = agent->wants_shortcut = agent->is_searching = false;
    prowl_passage_reset(agent);
    if (agent->remaining > before)
        agent->closest = float_min(agent->closest + (had_route ? agent->remaining - before : 0), 1e24F);
    prowl_agent_regain_reach(agent);
    if (had_way && agent->activity == PROWL_TRAVELLING && agent->order.kind == PROWL_ORDER_MOVE_TO &&
        !prowl_route_reaches(agent)) {
        prowl_agent_raise(agent, PROWL_EVENT_CUT_OFF);
    }
    return true;
}

// Acts on the outcome of planning its way to `target`. False when memory runs out, here and below.
static bool conclude(ProwlCrowd *crowd, ProwlAgent *agent, ProwlStatus status, ProwlPoint target, bool chose_goal) {
    if (status == PROWL_OUT_OF_MEMORY) return false;
    if (status != PROWL_OK) {
        prowl_agent_end_walk(crowd, agent, false);
        return true;
    }
    if (!adopt_route(crowd, agent, target, chose_goal, 0)) return false;
    // The side of an obstacle that is nearest as the crow flies may not be the one that the route comes up to.
    if (agent->activity != PROWL_TRAVELLING || agent->order.sides_chosen != 1 || agent->route.waypoints.count == 2)
        return true;
    if (!prowl_agent_choose_side(crowd, agent, prowl_agent_approach(crowd, agent))) return false;
    if (prowl_point_distance(agent->goal, target) > agent->radius) {
        agent->wants_plan = true;
    } else {
        agent->goal = target;
    }
    return true;
}

// The agent whose search is paused; or NULL.
static ProwlAgent *paused_agent(const ProwlCrowd *crowd) {
    ProwlAgent *agent =
        prowl_crowd_has(crowd, crowd->paused.agent) ? prowl_crowd_agent(crowd, crowd->paused.agent) : NULL;
    return agent && agent->is_searching ? agent : NULL;
}

// A search that does not end is paused, unless one that matters as much already is. Then it is tried again later.
static bool search_to_target(ProwlPlanning *planning, ProwlAgent *agent) {
    ProwlCrowd *crowd = planning->crowd;
    ProwlPausedSearch search = {NULL, agent->handle, agent->place.point, prowl_agent_target(agent), 0};
    ProwlStatus status = PROWL_OK;
    if (!begin_search(crowd, agent, search.from, search.to, &crowd->job)) return false;
    if (work_on(planning, agent, crowd->job, planning->budget > 1 ? planning->budget : 1, &search.spent, &status)) {
        if (status == PROWL_OK) planning->searched[planning->searches++ % PROWL_SHARED_SEARCHES] = agent;
        return conclude(crowd, agent, status, search.to, false);
    }
    planning->budget = planning->budget < 0 ? planning->budget : 0;
    ProwlAgent *other = paused_agent(crowd);
    if (other && (other->wants_plan || !agent->wants_plan)) return true;
    if (other) other->is_searching = false;
    search.job = crowd->job;
    crowd->job = crowd->paused.job;
    crowd->paused = search;
    agent->is_searching = true;
    return true;
}

static bool resume_search(ProwlPlanning *planning) {
    ProwlCrowd *crowd = planning->crowd;
    ProwlPausedSearch *search = &crowd->paused;
    ProwlAgent *agent = paused_agent(crowd);
    if (!agent || planning->budget <= 0) return true;
    // The job would begin again by itself, but a saved crowd could not know when it had.
    bool restarts = search->is_outdated;
    if (restarts) {
        search->spent = 0;
        search->restarts++;
    }
    search->is_outdated = false;
    if (restarts || !search->job) { // after a restore, the work done before the save is done again
        int64_t spent = search->spent;
        if (!begin_search(crowd, agent, search->from, search->to, &search->job)) return false;
        prowl_search_job_spend(search->job, &spent);
    }
    ProwlStatus status = PROWL_OK;
    int64_t allowance =
        agent->wants_plan ? planning->budget - planning->budget / 4 : planning->budget / SHORTCUT_SHARE + 1;
    if (search->restarts >= MOST_RESTARTS) allowance = PROWL_UNLIMITED / 4;
    if (!work_on(planning, agent, search->job, allowance, &search->spent, &status) || !agent->is_searching)
        return status != PROWL_OUT_OF_MEMORY;
    agent->is_searching = false;
    // If it has left its ground meanwhile, it asks again when it is back.
    if (agent->place.triangle == PROWL_NONE) return true;
    if (status == PROWL_OK) planning->searched[planning->searches++ % PROWL_SHARED_SEARCHES] = agent;
    bool has_memory = conclude(crowd, agent, status, search->to, false);
    prowl_crowd_touch(crowd, agent);
    return has_memory;
}

static bool plan_short_trip(ProwlPlanning *planning, ProwlAgent *agent) {
    ProwlPoint target = prowl_agent_target(agent);
    ProwlVector from = prowl_agent_spot(agent), to = prowl_ground(target);
    ProwlStatus status = prowl_plan_cut(planning, agent, prowl_between(from, to, 0.5), prowl_distance(from, to));
    if (status == PROWL_OK) status = prowl_plan_search(planning, agent, agent->place.point, target);
    return status == PROWL_UNREACHABLE || conclude(planning->crowd, agent, status, target, false);
}

static bool plan_to_target(ProwlPlanning *planning, ProwlAgent *agent) {
    ProwlCrowd *crowd = planning->crowd;
    ProwlPoint target = prowl_agent_target(agent);
    ProwlPlace end;
    planning->budget -= PROWL_WALK_COST;
    bool straight_is_best = crowd->zone->links.count == 0 && !prowl_agent_has_costs(crowd, agent);
    ProwlStatus status = straight_is_best && prowl_mesh_walks_to(prowl_agent_mesh(crowd, agent), agent->place, target,
                                                                 agent->radius, &end)
                             ? prowl_plan_straight(crowd, agent, end.point)
                             : prowl_plan_shared(planning, agent);
    return status == PROWL_UNREACHABLE ? search_to_target(planning, agent)
                                       : conclude(crowd, agent, status, target, false);
}

static bool plan_one(ProwlPlanning *planning, ProwlAgent *agent) {
    ProwlCrowd *crowd = planning->crowd;
    bool travels = agent->activity == PROWL_TRAVELLING;
    bool flees = travels && agent->order.kind == PROWL_ORDER_FLEE;
    bool strolls = travels && agent->order.kind == PROWL_ORDER_WANDER && !prowl_agent_has_route(agent);
    if (flees && prowl_agent_is_safe(agent)) {
        prowl_agent_conclude(agent, PROWL_AGENT_ARRIVED);
        return true;
    }
    if (travels && agent->order.obstacle.generation != 0 && agent->order.sides_chosen == 0) {
        planning->budget -= LEAST_SEARCH;
        if (!prowl_agent_choose_side(crowd, agent, agent->place.point)) return false;
        if (agent->place.triangle == PROWL_NONE || !prowl_agent_is_bound(agent)) return true;
    }
    bool lacks_ground = prowl_agent_lacks_ground(crowd, agent);
    if (agent->via > 0 && agent->via >= agent->waypoint && !lacks_ground) {
        int32_t via = 0;
        ProwlStatus status = prowl_plan_via(planning, agent, agent->route.waypoints.items[agent->via].point, &via);
        if (status == PROWL_OK) return adopt_route(crowd, agent, agent->goal, false, via);
        if (status == PROWL_OUT_OF_MEMORY) return false;
        agent->via = 0;
    }
    if (!flees && !strolls) return lacks_ground ? plan_short_trip(planning, agent) : plan_to_target(planning, agent);
    ProwlVector spot = prowl_agent_spot(agent), middle = prowl_ground(agent->order.anchor);
    ProwlStatus status = lacks_ground ? prowl_plan_cut(planning, agent, middle,
                                                       2 * (agent->order.distance + prowl_distance(spot, middle)))
                                      : PROWL_OK;
    if (status == PROWL_OK) status = flees ? prowl_plan_flight(planning, agent) : prowl_plan_stroll(planning, agent);
    if (status == PROWL_UNREACHABLE && lacks_ground) return true;
    return conclude(crowd, agent, status, agent->goal, true);
}

// Serves in turn those who want a route, or else those who may have a shortcut, while the budget lasts.
static bool plan_in_turn(ProwlPlanning *planning, bool shortcuts) {
    ProwlCrowd *crowd = planning->crowd;
    int32_t *next = shortcuts ? &crowd->next_to_shorten : &crowd->next_to_plan;
    ProwlRound round = prowl_round_from(crowd, *next);
    for (ProwlAgent *agent;
         planning->budget > 0 &&
         (agent = prowl_round_next(crowd, &round, shortcuts ? PROWL_WANTS_SHORTCUT : PROWL_WANTS_PLAN));) {
        if (agent->is_searching) continue;
        if (planning->put_off >= MOST_PUT_OFF && prowl_agent_lacks_ground(crowd, agent)) continue;
        if (!plan_one(planning, agent)) return false;
        prowl_crowd_touch(crowd, agent);
        *next = round.index + 1;
    }
    return true;
}

// One agent at a time looks for a way round, and only once everybody has a route.
static bool plan_bypass(ProwlPlanning *planning) {
    ProwlCrowd *crowd = planning->crowd;
    ProwlRound round = prowl_round_from(crowd, crowd->next_to_bypass);
    ProwlAgent *agent = prowl_round_next(crowd, &round, PROWL_WANTS_BYPASS);
    if (!agent || prowl_agent_lacks_ground(crowd, agent)) return true;
    if (!prowl_crowd_sort(crowd)) return false;
    crowd->next_to_bypass = round.index + 1;
    int32_t via = 0;
    ProwlStatus status = prowl_plan_bypass(planning, agent, &via);
    if (status != PROWL_OK) return status != PROWL_OUT_OF_MEMORY;
    if (!adopt_route(crowd, agent, agent->goal, false, via)) return false;
    agent->delay = 0;
    prowl_crowd_touch(crowd, agent);
    return true;
}

bool prowl_crowd_plan(ProwlCrowd *crowd) {
    int32_t count = crowd->agents.count, plans = crowd->definition.plans;
    if (plans == 0) plans = count / AGENTS_PER_PLAN > FEWEST_PLANS ? count / AGENTS_PER_PLAN : (int32_t)FEWEST_PLANS;
    int64_t whole = (int64_t)plans * TYPICAL_SEARCH;
    // While a view lacks ground, half of the budget goes on cutting it, with what is left of the rest.
    bool is_cutting = prowl_crowd_is_cutting(crowd);
    int64_t set_aside = is_cutting ? whole / 2 : 0;
    ProwlPlanning planning = {crowd, whole - set_aside - crowd->debt};
    bool has_memory = resume_search(&planning) && plan_in_turn(&planning, false);
    if (has_memory && planning.budget > (whole - set_aside) / 2) {
        int64_t kept = paused_agent(crowd) ? planning.budget : planning.budget - (whole / SHORTCUT_SHARE + 1);
        planning.budget -= kept;
        has_memory = plan_in_turn(&planning, true);
        planning.budget += kept;
        has_memory = has_memory && plan_bypass(&planning);
    }
    if (has_memory && is_cutting) {
        int64_t triangles = (set_aside + planning.budget) / PROWL_WORK_A_CUT_TRIANGLE;
        has_memory =
            prowl_crowd_cut_views(crowd, (int32_t)(triangles > SMALLEST_CUT ? triangles : (int64_t)SMALLEST_CUT));
    }
    crowd->debt = planning.budget < 0 ? -planning.budget : 0;
    return has_memory;
}
