// A search that can pause, that follows its zone's changes, and that cuts the ground for a new clearance only as far as
// it needs: a route found in part of a view is the shortest once that part holds every way that is no longer.
// In the same way it may go without its keys until one of their doors lies on such a way.
#include "base/clock.h"
#include "nav/path/searcher.h"

// In a zone that changes at every frame a job would begin again for ever. So each try is given what the last one had,
// and a quarter more; going over the same ground again is quick, as its tangents are then cached. A search over
// weighted ground moves to a snapshot after its first restart instead. If its paths keep being blocked, this try runs
// to its end.
enum { MOST_TRIES = 4 };
// A job may spend this share of its search's work, and of what it was charged, on speeding the zone up.
static const double JOB_SHARE = 0.5;
// A partial view is first cut for ways this many times the straight one.
static const double FIRST_HORIZON = 1.2;

struct ProwlSearchJob {
    ProwlViewPin pin;
    ProwlPoint from, to;
    ProwlPathQuery *query;
    ProwlSnapshot *frozen; // the ground that the search is on, where that is no longer the view
    double horizon;        // the longest way for which a partial view is to be cut
    double shortfall;      // from where a partial search ends to its goal
    bool is_sure;  // that no more of a partial view would put the goal within reach, or bring a partial search nearer
    int64_t given; // to the search so far
    int64_t had;   // by the present try
    int tries;
    bool only_reaches, uses_keys, is_paused, has_ended;
    ProwlStatus status;
    double progress;
};

static void thaw(ProwlSearchJob *job) {
    if (job->frozen) prowl_snapshot_free(job->frozen);
    prowl_free(job->frozen);
    job->frozen = NULL;
}

static void begin(ProwlSearchJob *job, ProwlZone *zone, ProwlPathQuery *query, ProwlPoint from, ProwlPoint to,
                  const ProwlPathOptions *options) {
    *job = (ProwlSearchJob){.from = from, .to = to, .query = query, .uses_keys = !options->spares_keys};
    job->horizon = FIRST_HORIZON * prowl_distance(prowl_ground(from), prowl_ground(to));
    prowl_pin_begin(&job->pin, zone, options);
}

// How far an end may be moved, onto the mesh and clear of its walls.
static double end_margin(const ProwlSearchJob *job) {
    const ProwlPathOptions *options = &job->pin.options;
    return (options->snap < 0 ? prowl_zone_default_snap(job->pin.zone) : options->snap) + 5 * options->clearance;
}

// The bounds of the ellipse in which ways of the job's horizon lie, or of everything where that is most of it.
static ProwlBounds bounds_to_cut(const ProwlSearchJob *job) {
    ProwlBounds all = job->pin.zone->base.bounds;
    double half = job->horizon / 2 + 2 * end_margin(job);
    ProwlVector centre = prowl_between(prowl_ground(job->from), prowl_ground(job->to), 0.5);
    ProwlVector focus = prowl_subtract(prowl_ground(job->to), centre), whole = prowl_subtract(all.max, all.min);
    ProwlVector size = {sqrt(half * half - focus.y * focus.y), sqrt(half * half - focus.x * focus.x)};
    bool is_small = prowl_min(2 * size.x, whole.x) * prowl_min(2 * size.y, whole.y) < 0.6 * whole.x * whole.y;
    return is_small ? (ProwlBounds){prowl_subtract(centre, size), prowl_add(centre, size)} : prowl_bounds_grown(all, 1);
}

// How long a way may be that costs no more than the one found.
static double horizon_of_route(const ProwlSearchJob *job) {
    const ProwlSearch *search = &job->query->search;
    const ProwlZone *zone = job->pin.zone;
    double slack = search->model.is_weighted                       ? PROWL_WEIGHTED_SLACK
                   : search->options.method == PROWL_METHOD_FUNNEL ? PROWL_FUNNEL_SLACK
                                                                   : 1;
    double horizon = search->best.cost * slack / search->model.least_rate + job->shortfall;
    double nearest = INFINITY;
    for (int32_t i = 0; i < zone->links.count; i++) { // a shortcut within reach may lead anywhere
        const ProwlLink *link = &zone->links.items[i];
        ProwlVector from = prowl_ground(link->from), to = prowl_ground(link->to), start = prowl_ground(job->from);
        if (link->cost * prowl_zone_rate(zone, &job->pin.costs, link->kind) >= prowl_distance(from, to)) continue;
        nearest = prowl_min(nearest, prowl_min(prowl_distance(start, from), prowl_distance(start, to)));
    }
    return nearest < horizon + 10 * search->options.clearance + prowl_zone_default_snap(zone) ? INFINITY : horizon;
}

static double horizon_needed(const ProwlSearchJob *job) {
    const ProwlSearch *search = &job->query->search;
    if (!job->is_sure) return 2 * job->horizon + 10 * search->options.clearance;
    return search->status != PROWL_OK || job->only_reaches ? 0 : horizon_of_route(job);
}

// Gives whether it must now use the keys that it lacked.
static bool take_keys(ProwlSearchJob *job, double horizon) {
    job->uses_keys = prowl_keys_matter(job->pin.zone, &job->pin.costs.keys, prowl_ground(job->from),
                                       prowl_ground(job->to), horizon + 4 * end_margin(job));
    return job->uses_keys;
}

static bool lacks_keys(const ProwlSearchJob *job) { return !job->uses_keys && prowl_holds_keys(&job->pin.costs.keys); }

// The planner, once its view holds the job's horizon. Else NULL, and the budget is negative if memory ran out.
static ProwlPlanner *cut_view(ProwlSearchJob *job, int64_t *budget) {
    ProwlZone *zone = job->pin.zone;
    ProwlBody body = prowl_body(job->pin.options.clearance, &job->pin.costs);
    double straight = prowl_distance(prowl_ground(job->from), prowl_ground(job->to));
    if (lacks_keys(job) && (job->is_paused || !take_keys(job, FIRST_HORIZON * straight)))
        body.keys = zone->plain.body.keys;
    ProwlView *view = prowl_zone_partial_view(zone, &body);
    int64_t triangles = *budget / PROWL_WORK_A_CUT_TRIANGLE + 1, left = triangles;
    bool is_cut = view && (!view->is_partial || prowl_view_extend(zone, view, bounds_to_cut(job), &left));
    ProwlPlanner *planner = is_cut ? prowl_zone_planner(zone, view, &job->pin.costs) : NULL;
    int64_t used = (triangles - left) * PROWL_WORK_A_CUT_TRIANGLE;
    *budget = planner && used < *budget ? *budget - used : 0;
    if (!view || left < 0 || (is_cut && !planner)) *budget = -1;
    return planner;
}

static void freeze(ProwlSearchJob *job) {
    ProwlSearch *search = &job->query->search;
    const ProwlGraph *graph = &search->planner->graph;
    bool is_sole_pair = search->starts.count * search->goals.count == 1;
    if (job->frozen || !search->hurries || !is_sole_pair) return;
    ProwlSnapshot *frozen = job->frozen = (ProwlSnapshot *)prowl_allocate_zeroed(1, sizeof *job->frozen);
    if (frozen && prowl_snapshot_take(frozen, graph->mesh, graph) &&
        prowl_array_copy(&frozen->graph.corners.kinds, &graph->corners.kinds) &&
        prowl_array_copy(&frozen->graph.corners.walls, &graph->corners.walls)) {
        search->model.graph = &frozen->graph;
        prowl_state_move(&search->state, &frozen->graph);
    } else {
        thaw(job);
    }
}

static bool can_walk(const ProwlZone *zone, const ProwlMesh *mesh, const ProwlPath *path) {
    const ProwlWaypoint *points = path->waypoints.items;
    ProwlPlace places[PROWL_MAX_PLACES];
    for (int32_t i = 0; i < path->waypoints.count; i++) {
        bool walks = i > 0 && points[i - 1].link.generation == 0;
        const ProwlLink *link = i > 0 && !walks ? prowl_zone_link(zone, points[i - 1].link) : NULL;
        if (i > 0 && !walks && !(link && link->enabled)) return false;
        if (walks ? !prowl_mesh_walks_to(mesh, places[0], points[i].point, 4 * mesh->tolerance, places)
                  : prowl_mesh_locate(mesh, points[i].point, 0, places) == 0) {
            return false;
        }
    }
    return true;
}

// Gives whether the ends that the search has placed in a partial view are those that it would in the whole.
static bool judge_ends(ProwlSearchJob *job) {
    ProwlSearch *search = &job->query->search;
    ProwlPoint end = search->is_partial ? search->goals.places[0].point : job->to;
    double rise = search->planner->view->mesh.heights.count > 0 ? end.height - job->to.height : 0;
    job->shortfall = sqrt(prowl_distance_squared(prowl_ground(end), prowl_ground(job->to)) + rise * rise);
    job->is_sure = (search->status != PROWL_UNREACHABLE && !search->is_partial) ||
                   prowl_is_cut_off(job->pin.zone, search, bounds_to_cut(job), job->to,
                                    search->is_partial ? job->shortfall : end_margin(job));
    return job->is_sure;
}

// Gives whether the search has ended.
static bool go_on(ProwlSearchJob *job, ProwlPlanner *planner, int64_t *budget) {
    ProwlSearch *search = &job->query->search;
    bool restarts = prowl_pin_move(&job->pin, planner) && !job->frozen;
    job->given += *budget;
    if (job->given > PROWL_UNLIMITED) job->given = PROWL_UNLIMITED;
    int64_t work = *budget;
    if (restarts || !job->is_paused) {
        bool inherits = job->is_paused && !search->model.is_weighted;
        if (inherits) work += job->had + job->had / 4;
        job->had = 0;
        job->tries += !inherits;
        prowl_search_begin(search, job->pin.zone, planner, job->from, job->to, &job->pin.options);
        // Else whether it gets as far as the weighted search, and so is frozen, would depend on the index.
        search->hurries = job->tries >= 2 && search->model.is_weighted;
        if ((planner->view->is_partial && !judge_ends(job)) || job->only_reaches) return true;
    }
    search->planner = planner;
    if (job->tries >= MOST_TRIES && !job->frozen) work = PROWL_UNLIMITED;
    job->had = job->had + work < PROWL_UNLIMITED ? job->had + work : PROWL_UNLIMITED;
    job->is_paused = !prowl_search_step(search, &work);
    *budget = work < *budget ? work : job->tries >= MOST_TRIES ? 0 : *budget;
    return !job->is_paused;
}

// Sets the status, or asks for another search.
static void conclude(ProwlSearchJob *job, const ProwlPlanner *planner) {
    double horizon = planner->view->is_partial ? horizon_needed(job) : 0;
    const ProwlSearch *search = &job->query->search;
    bool falls_short = search->status != PROWL_OK || search->is_partial;
    job->is_paused = false;
    if (horizon > job->horizon || (lacks_keys(job) && take_keys(job, falls_short ? INFINITY : horizon_of_route(job)))) {
        job->horizon = prowl_max(horizon, job->horizon);
        job->tries--;
    } else {
        job->status =
            job->only_reaches ? job->query->search.status : prowl_search_finish(&job->query->search, &job->query->laid);
        job->has_ended =
            !job->frozen || job->status != PROWL_OK || can_walk(job->pin.zone, planner->graph.mesh, &job->query->laid);
    }
    thaw(job);
}

static void spend(ProwlSearchJob *job, int64_t *budget) {
    if (*budget > PROWL_UNLIMITED) *budget = PROWL_UNLIMITED;
    while (!job->has_ended && *budget > 0) {
        ProwlPlanner *planner = cut_view(job, budget);
        if (*budget < 0) {
            job->has_ended = true;
            job->status = PROWL_OUT_OF_MEMORY;
            *budget = 0;
        }
        if (!planner) break;
        double started = prowl_clock();
        int64_t given = *budget;
        if (go_on(job, planner, budget)) {
            conclude(job, planner);
        } else {
            freeze(job);
        }
        prowl_end_phase(&((ProwlSearcher *)job->pin.zone->searcher.data)->phases[PROWL_SEARCH_PHASE], started,
                        job->has_ended);
        prowl_speed_up(job->pin.zone, planner, JOB_SHARE,
                       given > PROWL_UNLIMITED / 2 ? INFINITY : JOB_SHARE * (double)(given - *budget), 1);
    }
    if (job->has_ended) prowl_pin_end(&job->pin);
}

ProwlStatus prowl_search_lazily(ProwlZone *zone, ProwlPathQuery *query, ProwlPoint from, ProwlPoint to,
                                const ProwlPathOptions *options, bool only_reaches) {
    ProwlSearchJob job;
    int64_t budget = PROWL_UNLIMITED;
    begin(&job, zone, query, from, to, options);
    job.only_reaches = only_reaches;
    job.uses_keys |= only_reaches;
    spend(&job, &budget);
    return job.status;
}

ProwlSearchJob *prowl_search_job_create(ProwlZone *zone, ProwlPoint from, ProwlPoint to,
                                        const ProwlPathOptions *options) {
    ProwlSearchJob *job = (ProwlSearchJob *)prowl_allocate(1, sizeof *job);
    ProwlPathQuery *query = job ? (ProwlPathQuery *)prowl_allocate_zeroed(1, sizeof *query) : NULL;
    if (!query) {
        prowl_free(job);
        return NULL;
    }
    begin(job, prowl_zone_retain(zone), query, from, to, options);
    return job;
}

void prowl_search_job_restart(ProwlSearchJob *job, ProwlPoint from, ProwlPoint to, const ProwlPathOptions *options) {
    thaw(job);
    prowl_pin_end(&job->pin);
    begin(job, job->pin.zone, job->query, from, to, options);
}

void prowl_search_job_destroy(ProwlSearchJob *job) {
    thaw(job);
    prowl_path_query_destroy(job->query);
    prowl_pin_end(&job->pin);
    prowl_zone_release(job->pin.zone);
    prowl_free(job);
}

bool prowl_search_job_spend(ProwlSearchJob *job, int64_t *budget) {
    spend(job, budget);
    // Half done, by this measure, once it has been given what a way half as long again as the straight one is charged.
    if (job->is_paused) {
        double straight = prowl_distance(prowl_ground(job->from), prowl_ground(job->to)), given = (double)job->given;
        double share = given / (given + 8 + prowl_search_charge(&job->query->search, 1.5 * straight));
        job->progress = prowl_clamp(share, job->progress, 0.99);
    }
    return job->has_ended;
}

bool prowl_search_job_step(ProwlSearchJob *job, int64_t budget) {
    if (prowl_search_job_spend(job, &budget)) prowl_search_free(&job->query->search);
    return job->has_ended;
}

bool prowl_search_job_uses_keys(const ProwlSearchJob *job) { return job->uses_keys; }

double prowl_search_job_progress(const ProwlSearchJob *job) { return job->has_ended ? 1 : job->progress; }

ProwlStatus prowl_search_job_result(const ProwlSearchJob *job, const ProwlPath **path) {
    *path = &job->query->laid;
    return job->status;
}

size_t prowl_search_job_bytes(const ProwlSearchJob *job) {
    return sizeof *job + sizeof *job->query + prowl_search_bytes(&job->query->search) +
           prowl_array_bytes(&job->query->laid.waypoints) + (job->frozen ? prowl_snapshot_bytes(job->frozen) : 0);
}
