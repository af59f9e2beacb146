// Planning routes under a budget. The budget counts the work of searches in units that are the same in every run,
// unlike the clock. Agents take turns. A search that outlasts the budget is paused, and takes most of each later step's
// until it ends; the rest keeps short searches from waiting behind it. Whoever would wait long sets off by a rough
// route.
#include "crowd/plan.h"

#include "nav/path/searcher.h"

enum { FEWEST_PLANS = 64, AGENTS_PER_PLAN = 16 };
// Looking for shortcuts takes no more than one part in so many of the budget.
enum { SHORTCUT_SHARE = 32 };
// In a zone that changes at every step a paused search would never end. After so many restarts it has one try with
// twice a step's budget, and then a rough route must do.
enum { MOST_RESTARTS = 3 };
// Those who would wait more than so many steps for their routes set off by rough ones.
enum { LONGEST_WAIT = 48, STEPS_A_RESPITE = 6, STEPS_A_REFINING = 3 };
// Unless their goals are within so many radii, where a rough route takes as long to find as the shortest.
enum { SHORT_TRIP = 30 };
// The fewest triangles that a step cuts of a view that lacks ground.
enum { SMALLEST_CUT = 32 };

ProwlStatus prowl_plan_straight(ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint end) {
    ProwlPath *path = &crowd->spare_path;
    prowl_path_clear(path);
    return prowl_path_append(path, agent->place.point) && prowl_path_append(path, end) ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

static bool adopt_route(ProwlCrowd *crowd, ProwlAgent *agent, ProwlPoint target, bool chose_goal, int32_t via,
                        ProwlRouteStage stage) {
    bool had_route = prowl_agent_has_route(agent);
    bool had_way = had_route && !agent->route.is_partial && agent->route_stage == PROWL_ROUTE_FINAL;
    float before = agent->remaining;
    if (!prowl_path_copy(&agent->route, &crowd->spare_path)) return false;
    agent->via = via;
    if (!had_route) agent->blocked = 0;
    agent->route_stage = (uint8_t)stage;
    if (chose_goal) {
        agent->goal = prowl_array_last(&agent->route.waypoints).point;
        agent->route.is_partial = false;
    }
    agent->planned_for = agent->order.kind == PROWL_ORDER_FLEE ? agent->order.anchor : target;
    prowl_route_head_for(agent, agent->route.waypoints.items[0].link.generation != 0 ? 0 : 1);
    // A new route is no progress, and no loss either.
    agent->least_remaining = agent->remaining + (had_route ? float_min(agent->least_remaining - before, 0) : 0);
    agent->wants_plan = agent->wants_start = agent->wants_shortcut = false;
    agent->is_searching &= stage != PROWL_ROUTE_FINAL;
    prowl_passage_reset(agent);
    if (agent->remaining > before)
        agent->closest = float_min(agent->closest + (had_route ? agent->remaining - before : 0), 1e24F);
    if (stage == PROWL_ROUTE_BEGUN) return true;
    prowl_agent_regain_reach(agent);
    if (had_way && agent->activity == PROWL_TRAVELLING && agent->order.kind == PROWL_ORDER_MOVE_TO &&
        !prowl_route_reaches(agent)) {
        prowl_agent_raise(agent, PROWL_EVENT_CUT_OFF);
    }
    return true;
}

// Acts on the outcome of planning its way to `target`. False when memory runs out, here and below.
static bool conclude(ProwlPlanning *planning, ProwlAgent *agent, ProwlStatus status, ProwlPoint target,
                     bool chose_goal) {
    ProwlCrowd *crowd = planning->crowd;
    if (status == PROWL_OUT_OF_MEMORY) return false;
    if (status != PROWL_OK) {
        prowl_agent_end_walk(crowd, agent, false);
        return true;
    }
    ProwlRouteStage stage = prowl_agent_lacks_ground(crowd, agent) ? PROWL_ROUTE_ROUGH : PROWL_ROUTE_FINAL;
    if (!adopt_route(crowd, agent, target, chose_goal, 0, stage)) return false;
    // The side of an obstacle that is nearest as the crow flies may not be the one that the route comes up to.
    if (agent->activity != PROWL_TRAVELLING || agent->order.sides_chosen != 1 || agent->route.waypoints.count == 2)
        return true;
    if (!prowl_plan_side(planning, agent, prowl_agent_approach(crowd, agent))) return false;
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

static int urgency_of(const ProwlAgent *agent) { return agent->wants_plan || agent->route_stage != PROWL_ROUTE_FINAL; }

// A search that does not end is paused, unless one that matters as much already is. Then it is tried again later.
static bool search_to_target(ProwlPlanning *planning, ProwlAgent *agent) {
    ProwlCrowd *crowd = planning->crowd;
    ProwlPausedSearch search = {NULL, agent->handle, agent->place.point, prowl_agent_target(agent), 0};
    ProwlStatus status = PROWL_OK;
    if (!prowl_plan_begin(crowd, agent, search.from, search.to, &crowd->job)) return false;
    if (prowl_plan_work(planning, agent, crowd->job, search.to, planning->budget > 1 ? planning->budget : 1,
                        &search.spent, &status)) {
        if (status == PROWL_OK) planning->searched[planning->searches++ % PROWL_SHARED_SEARCHES] = agent;
        return conclude(planning, agent, status, search.to, false);
    }
    planning->budget = planning->budget < 0 ? planning->budget : 0;
    ProwlAgent *other = paused_agent(crowd);
    if (other && urgency_of(other) >= urgency_of(agent)) return true;
    if (other) other->is_searching = false;
    search.job = crowd->job;
    crowd->job = crowd->paused.job;
    crowd->paused = search;
    agent->is_searching = true;
    return true;
}

static bool set_off_roughly(ProwlPlanning *planning, ProwlAgent *agent) {
    ProwlPoint target = prowl_agent_target(agent);
    bool is_whole = false;
    ProwlStatus status = prowl_plan_roughly(planning, agent, target, true, &is_whole);
    if (status != PROWL_OK) return conclude(planning, agent, status, target, false);
    return adopt_route(planning->crowd, agent, target, false, 0, is_whole ? PROWL_ROUTE_ROUGH : PROWL_ROUTE_BEGUN);
}

// Gives whether the paused search has ended, and then sets `status`.
static bool go_on_searching(ProwlPlanning *planning, const ProwlAgent *agent, ProwlStatus *status) {
    ProwlCrowd *crowd = planning->crowd;
    ProwlPausedSearch *search = &crowd->paused;
    if (search->is_outdated || !search->job) { // after a restore, the work done before the save is done again
        int64_t spent = search->spent = search->is_outdated ? 0 : search->spent;
        *status = PROWL_OUT_OF_MEMORY;
        if (!prowl_plan_begin(crowd, agent, search->from, search->to, &search->job)) return true;
        prowl_search_job_spend(search->job, &spent);
    }
    int64_t allowance =
        urgency_of(agent) ? planning->budget - planning->budget / 4 : planning->budget / SHORTCUT_SHARE + 1;
    int64_t last_try = 2 * prowl_crowd_budget(crowd);
    if (search->is_outdated && search->restarts == MOST_RESTARTS && allowance < last_try) allowance = last_try;
    search->is_outdated = false;
    return prowl_plan_work(planning, agent, search->job, search->to, allowance, &search->spent, status);
}

static bool resume_search(ProwlPlanning *planning) {
    ProwlCrowd *crowd = planning->crowd;
    ProwlPausedSearch *search = &crowd->paused;
    ProwlAgent *agent = paused_agent(crowd);
    if (!agent || planning->budget <= 0) return true;
    // The job would begin again by itself, but a saved crowd could not know when it had.
    search->restarts += search->is_outdated;
    bool gives_up = search->restarts > MOST_RESTARTS, is_whole = false;
    // One who has left its ground, or whose view has become another, asks again when it can.
    agent->is_searching = agent->place.triangle != PROWL_NONE && !prowl_agent_lacks_ground(crowd, agent) &&
                          (!gives_up || urgency_of(agent));
    if (!agent->is_searching) return true;
    ProwlStatus status = PROWL_OK;
    if (gives_up) {
        status = prowl_plan_roughly(planning, agent, search->to, false, &is_whole);
    } else if (!go_on_searching(planning, agent, &status)) {
        return true;
    } else if (status == PROWL_OK) {
        planning->searched[planning->searches++ % PROWL_SHARED_SEARCHES] = agent;
    }
    agent->is_searching = false;
    // Those whose searches were too long to take their turns meanwhile come next.
    if (urgency_of(agent))
        *(agent->wants_plan ? &crowd->next_to_plan : &crowd->next_to_refine) = prowl_agent_index(crowd, agent) + 1;
    bool has_memory = conclude(planning, agent, status, search->to, false);
    agent->wants_shortcut = gives_up && prowl_agent_has_route(agent);
    prowl_crowd_touch(crowd, agent);
    return has_memory;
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
                                       : conclude(planning, agent, status, target, false);
}

static bool plan_one(ProwlPlanning *planning, ProwlAgent *agent, bool is_rough) {
    ProwlCrowd *crowd = planning->crowd;
    bool travels = agent->activity == PROWL_TRAVELLING;
    bool flees = travels && agent->order.kind == PROWL_ORDER_FLEE;
    bool strolls = travels && agent->order.kind == PROWL_ORDER_WANDER && !prowl_agent_has_route(agent);
    if (flees && prowl_agent_is_safe(agent)) {
        prowl_agent_conclude(agent, PROWL_AGENT_ARRIVED);
        return true;
    }
    if (travels && agent->order.obstacle.generation != 0 && agent->order.sides_chosen == 0 &&
        !prowl_plan_side(planning, agent, agent->place.point))
        return false;
    if (agent->via > 0 && agent->via >= agent->waypoint && !is_rough) {
        int32_t via = 0;
        ProwlStatus status = prowl_plan_via(planning, agent, agent->route.waypoints.items[agent->via].point, &via);
        if (status == PROWL_OK) return adopt_route(crowd, agent, agent->goal, false, via, PROWL_ROUTE_FINAL);
        if (status == PROWL_OUT_OF_MEMORY) return false;
        agent->via = 0;
    }
    if (flees || strolls)
        return conclude(planning, agent,
                        flees ? prowl_plan_flight(planning, agent) : prowl_plan_stroll(planning, agent), agent->goal,
                        true);
    return is_rough ? set_off_roughly(planning, agent) : plan_to_target(planning, agent);
}

// Serves in turn, from `next`, those who have a mark, until only `kept` is left of the budget.
static bool plan_in_turn(ProwlPlanning *planning, ProwlMarks mark, int32_t *next, int64_t kept) {
    ProwlCrowd *crowd = planning->crowd;
    ProwlRound round = prowl_round_from(crowd, *next);
    bool has_memory = true;
    planning->budget -= kept;
    for (ProwlAgent *agent; has_memory && planning->budget > 0 && (agent = prowl_round_next(crowd, &round, mark));) {
        bool lacks_ground = prowl_agent_lacks_ground(crowd, agent);
        if (mark != PROWL_WANTS_START && (agent->is_searching || (lacks_ground && !agent->wants_plan))) continue;
        has_memory = plan_one(planning, agent, lacks_ground || mark == PROWL_WANTS_START);
        prowl_crowd_touch(crowd, agent);
        planning->served += !agent->wants_plan;
        *next = round.index + 1;
    }
    planning->budget += kept;
    return has_memory;
}

// Has those without a route ask for rough ones, if at this step's rate they would wait long.
static void check_backlog(const ProwlPlanning *planning) {
    ProwlCrowd *crowd = planning->crowd;
    int32_t waiting = 0;
    PROWL_EACH_MARKED (crowd, i, PROWL_IS_ROUTELESS) {
        waiting++;
    }
    if (waiting <= LONGEST_WAIT * planning->served) return;
    PROWL_EACH_MARKED (crowd, i, PROWL_IS_ROUTELESS) {
        ProwlAgent *agent = &crowd->agents.items[i];
        agent->wants_start = agent->remaining > SHORT_TRIP * agent->radius;
        prowl_agent_publish(crowd, i);
    }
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
    if (!adopt_route(crowd, agent, agent->goal, false, via, PROWL_ROUTE_FINAL)) return false;
    agent->delay = 0;
    prowl_crowd_touch(crowd, agent);
    return true;
}

int64_t prowl_crowd_budget(const ProwlCrowd *crowd) {
    int32_t count = crowd->agents.count, plans = crowd->definition.plans;
    if (plans == 0) plans = count / AGENTS_PER_PLAN > FEWEST_PLANS ? count / AGENTS_PER_PLAN : (int32_t)FEWEST_PLANS;
    return (int64_t)plans * PROWL_TYPICAL_SEARCH;
}

int64_t prowl_crowd_work(const ProwlCrowd *crowd) { return crowd->work; }

void prowl_crowd_charge(ProwlCrowd *crowd, int64_t work) {
    int64_t most = prowl_crowd_budget(crowd) * 7 / 8;
    if (crowd->debt < most && crowd->debt < work) crowd->debt = work < most ? work : most;
    crowd->is_still = false;
}

bool prowl_crowd_plan(ProwlCrowd *crowd) {
    int64_t whole = prowl_crowd_budget(crowd);
    ProwlPlanning planning = {crowd, whole - crowd->debt};
    // Rough routes come first in all but a few steps, so that they can never keep the others from being planned.
    bool has_memory = prowl_mix(crowd->steps) % STEPS_A_RESPITE == 0 ||
                      plan_in_turn(&planning, PROWL_WANTS_START, &crowd->next_to_start, 0);
    // While a view lacks ground, a quarter of the budget goes on cutting it, with what is left of the rest.
    bool is_cutting = prowl_crowd_is_cutting(crowd);
    int64_t set_aside = is_cutting ? whole / 4 : 0;
    planning.budget -= set_aside;
    has_memory = has_memory && resume_search(&planning);
    // Nor may new orders keep rough routes from being refined.
    if (has_memory && prowl_mix(crowd->steps) % STEPS_A_REFINING == 0)
        has_memory = plan_in_turn(&planning, PROWL_WANTS_REFINING, &crowd->next_to_refine, 0);
    has_memory = has_memory && plan_in_turn(&planning, PROWL_WANTS_PLAN, &crowd->next_to_plan, 0);
    check_backlog(&planning);
    has_memory = has_memory && plan_in_turn(&planning, PROWL_WANTS_REFINING, &crowd->next_to_refine, 0);
    if (has_memory && planning.budget > (whole - set_aside) / 2) {
        int64_t kept = paused_agent(crowd) ? planning.budget : planning.budget - (whole / SHORTCUT_SHARE + 1);
        has_memory =
            plan_in_turn(&planning, PROWL_WANTS_SHORTCUT, &crowd->next_to_shorten, kept) && plan_bypass(&planning);
    }
    if (has_memory && is_cutting) {
        int64_t triangles = (set_aside + planning.budget) / PROWL_WORK_A_CUT_TRIANGLE;
        has_memory =
            prowl_crowd_cut_views(crowd, (int32_t)(triangles > SMALLEST_CUT ? triangles : (int64_t)SMALLEST_CUT));
    }
    crowd->work += whole - crowd->debt - (is_cutting && planning.budget > 0 ? 0 : planning.budget);
    crowd->debt = planning.budget < 0 ? -planning.budget : 0;
    return has_memory;
}
