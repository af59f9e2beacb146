// When indexes are built. By itself a zone builds a part once its searches have done a fair share of the work that the
// part would take, and then in slices that follow their work, so a zone that is seldom searched builds nothing.
// Preparing builds the same parts at once.
#include "base/clock.h"
#include "nav/path/searcher.h"

// The work for each vertex that searches must have done before landmarks are begun, and before labels are.
enum { LANDMARK_WAIT = 3, LABEL_WAIT = 96 };
// The first few landmarks gain most, so building goes on at half the pace once there are this many.
enum { FIRST_LANDMARKS = 3 };
// A slice is a unit of work for each few vertices, within limits.
enum { VERTICES_A_UNIT = 4, SMALLEST_SLICE = 512, LARGEST_SLICE = 8192 };
// What a zone's labels may take unasked, less what its other indexes take.
static const size_t ALLOWANCE = (size_t)24 << 20;

typedef struct {
    ProwlZone *zone;
    ProwlPlanner *planner;
    int64_t budget;
    bool is_asked;    // by preparing, which has no allowance
    bool uses_thread; // where there is one
    int beginnings;   // how many more indexes it may begin
    ProwlStatus status;
} Builder;

static ProwlSearcher *searcher_of(const ProwlZone *zone) { return (ProwlSearcher *)zone->searcher.data; }

// The plain view's for -1. It may be NULL.
static ProwlPlanner *planner_at(const ProwlZone *zone, int32_t view) {
    return (ProwlPlanner *)(view < 0 ? &zone->plain : zone->views.items[view])->planner.data;
}

static size_t allowance_for(const ProwlZone *zone, const ProwlIndex *index) {
    const ProwlIndex *bare = searcher_of(zone)->shared.bare.index;
    size_t others = bare == index ? 0 : prowl_index_bytes(bare);
    for (int32_t view = -1; view < zone->views.count; view++) {
        const ProwlPlanner *planner = planner_at(zone, view);
        if (planner && planner->own.index != index) others += prowl_index_bytes(planner->own.index);
    }
    return others < ALLOWANCE ? ALLOWANCE - others : 0;
}

static bool must_be_replaced(const Builder *builder, const ProwlIndexSlot *slot, ProwlIndexStage goal) {
    const ProwlIndex *index = slot->index;
    ProwlIndexStage stage = prowl_index_stage(index);
    if (!index || stage == PROWL_INDEX_FAILED) return true;
    // The background finishes what it has begun, so that a zone that never rests is not copied at every search.
    if (slot == &builder->planner->own && index->revision != builder->planner->revision) {
        return stage >= goal || !builder->uses_thread;
    }
    return stage == PROWL_INDEX_TOO_LARGE && goal == PROWL_INDEX_LABELLED && builder->is_asked &&
           index->allowance < SIZE_MAX;
}

// Gives whether there is nothing more to do for the slot.
static bool build(Builder *builder, ProwlIndexSlot *slot, ProwlIndexStage goal) {
    ProwlPlanner *planner = builder->planner;
    if (must_be_replaced(builder, slot, goal)) {
        if (builder->beginnings == 0) return true;
        builder->beginnings--;
        if (slot->index) prowl_index_slot_clear(slot);
        slot->index = slot == &planner->own ? prowl_index_create(planner->graph.mesh, NULL, 0)
                                            : prowl_index_create(&builder->zone->base, &planner->graph,
                                                                 ++searcher_of(builder->zone)->last_serial);
        builder->budget -= planner->graph.mesh->vertices.count / 4;
    }
    ProwlIndex *index = slot->index;
    bool is_built = prowl_index_stage(index) >= goal;
    if (index) {
        size_t allowance = builder->is_asked ? SIZE_MAX : allowance_for(builder->zone, index);
        if (!is_built && builder->uses_thread && prowl_index_build_in_background(index, goal, allowance)) return false;
        if (!prowl_index_build(index, goal, allowance, &builder->budget)) return false;
    }
    if (!index || prowl_index_stage(index) == PROWL_INDEX_FAILED) {
        prowl_index_slot_clear(slot);
        builder->status = PROWL_OUT_OF_MEMORY;
    }
    return true;
}

// Builds all that serves the planner. Gives whether there is nothing more to do.
static bool prepare(Builder *builder) {
    ProwlPlanner *planner = builder->planner;
    if (!planner->is_prepared) planner->view->pins++; // the index is worth more than the memory
    planner->is_prepared = true;
    ProwlIndexSlot *bare = &planner->shared->bare;
    bool wants_bare_labels = planner->view->body.clearance == 0;
    // A thread goes on to the labels without waiting to be asked.
    ProwlIndexStage first = wants_bare_labels && builder->uses_thread ? PROWL_INDEX_LABELLED : PROWL_INDEX_UNLABELLED;
    return (build(builder, bare, first) && (!wants_bare_labels || build(builder, bare, PROWL_INDEX_LABELLED)) &&
            (prowl_planner_is_bare(planner) || build(builder, &planner->own, PROWL_INDEX_LABELLED))) ||
           builder->status != PROWL_OK;
}

static bool has_waited(const ProwlIndexSlot *slot, const ProwlMesh *mesh, bool for_labels) {
    int64_t vertices = (int64_t)mesh->vertices.count << slot->setbacks;
    return slot->work >= LABEL_WAIT * vertices || (!for_labels && slot->excess >= LANDMARK_WAIT * vertices);
}

static void build_what_pays(Builder *builder) {
    ProwlPlanner *planner = builder->planner;
    ProwlIndexSlot *bare = &planner->shared->bare, *own = &planner->own;
    const ProwlMesh *base = &builder->zone->base, *mesh = planner->graph.mesh;
    if (!has_waited(bare, base, false) || !build(builder, bare, PROWL_INDEX_UNLABELLED)) return;
    if (prowl_index_labels(prowl_planner_fitting_index(planner))) return;
    // Labels of the view itself last only until it changes, and those of the bare ground are no use with a clearance.
    if (!prowl_planner_is_bare(planner) && has_waited(own, mesh, true) &&
        prowl_index_stage(own->index) < PROWL_INDEX_LABELLED &&
        (own->index || allowance_for(builder->zone, NULL) > 4 * prowl_mesh_bytes(mesh))) {
        build(builder, own, PROWL_INDEX_LABELLED);
    } else if (planner->view->body.clearance == 0 && has_waited(bare, base, true)) {
        build(builder, bare, PROWL_INDEX_LABELLED);
    }
}

void prowl_speed_up(ProwlZone *zone, ProwlPlanner *planner, double share, double most, int32_t slices) {
    if (!PROWL_WITH_NAV) return;
    int64_t work = planner->unspared_work, excess = planner->excess_work;
    if (work + excess == 0 && !planner->is_kept_fresh) return;
    planner->unspared_work = planner->excess_work = 0;
    planner->own.work += work;
    planner->shared->bare.work += work;
    planner->shared->bare.excess += excess;
    double started = prowl_clock(), vertices = planner->graph.mesh->vertices.count;
    most = prowl_min(most, slices * prowl_clamp(vertices / VERTICES_A_UNIT, SMALLEST_SLICE, LARGEST_SLICE));
    const ProwlIndex *bare = planner->shared->bare.index;
    const ProwlLandmarks *landmarks = prowl_index_landmarks(bare);
    if (prowl_index_stage(bare) > PROWL_INDEX_NEW) {
        share *= 2; // searches are quick now, so the slices that follow them can be longer
    } else if (!has_waited(&planner->shared->bare, &zone->base, true)) {
        share *= FIRST_LANDMARKS / (FIRST_LANDMARKS + (landmarks ? landmarks->count : 0.0));
        work = 2 * excess;
    }
    int64_t budget = (int64_t)prowl_clamp(share * (double)work, planner->is_kept_fresh ? SMALLEST_SLICE : 1, most);
    bool is_asked = planner->is_kept_fresh;
    int64_t *debt = &searcher_of(zone)->debt;
    if (!is_asked && *debt > 0) {
        *debt -= budget;
        return;
    }
    Builder builder = {zone, planner, budget, is_asked, is_asked || searcher_of(zone)->has_thread, 2, PROWL_OK};
    if (is_asked) {
        prepare(&builder);
    } else {
        build_what_pays(&builder);
    }
    *debt = -builder.budget;
    prowl_planner_limit_cache(planner);
    prowl_end_phase(&searcher_of(zone)->phases[PROWL_INDEXING_PHASE], started, budget - builder.budget);
}

ProwlIndex *prowl_zone_bare_index(ProwlZone *zone, ProwlIndexStage goal) {
    ProwlPathOptions options = prowl_path_defaults();
    Builder builder = {zone, prowl_options_planner(zone, &options), PROWL_UNLIMITED, true, false, 1, PROWL_OK};
    if (!builder.planner) return NULL;
    ProwlIndexSlot *bare = &builder.planner->shared->bare;
    if (bare->index && (bare->index->revision != zone->base.revision || bare->index->worker))
        prowl_index_slot_clear(bare);
    build(&builder, bare, goal);
    return builder.status == PROWL_OK ? bare->index : NULL;
}

ProwlStatus prowl_zone_prepare(ProwlZone *zone, const ProwlPathOptions *options, bool background) {
    ProwlPlanner *planner = prowl_options_planner(zone, options);
    if (!planner) return PROWL_OUT_OF_MEMORY;
    Builder builder = {zone, planner, background ? (int64_t)SMALLEST_SLICE : PROWL_UNLIMITED, true, background,
                       2,    PROWL_OK};
    planner->is_kept_fresh |= background;
    prepare(&builder);
    return builder.status;
}

// Bringing a view up to date reorders the zone's list, so it is read from the start again.
ProwlStatus prowl_zone_sync(ProwlZone *zone) {
    if (!prowl_zone_catch_up(zone)) return PROWL_OUT_OF_MEMORY;
    for (int32_t view = -1; view < zone->views.count; view++) {
        ProwlPlanner *planner = planner_at(zone, view);
        if (!planner || !planner->is_kept_fresh) continue;
        if (prowl_zone_find_view(zone, &planner->view->body) != planner->view) {
            ProwlView *fresh = prowl_zone_view(zone, &planner->view->body);
            if (!fresh) return PROWL_OUT_OF_MEMORY;
            planner->is_kept_fresh = fresh == planner->view;
            view = -1;
            continue;
        }
        Builder builder = {zone,    prowl_zone_planner(zone, planner->view, NULL), PROWL_UNLIMITED, true, false, 2,
                           PROWL_OK};
        if (!builder.planner || (prepare(&builder) && builder.status != PROWL_OK)) return PROWL_OUT_OF_MEMORY;
    }
    return PROWL_OK;
}

static double progress_of(const ProwlIndex *index) {
    if (!index || prowl_index_stage(index) >= PROWL_INDEX_LABELLED) return index ? 1 : 0;
    return __atomic_load_n(&index->thousandths, __ATOMIC_RELAXED) / 1000.0;
}

ProwlStatus prowl_zone_preparedness(ProwlZone *zone, const ProwlPathOptions *options, bool *prepared,
                                    double *progress) {
    ProwlPlanner *planner = prowl_options_planner(zone, options);
    if (!planner) return PROWL_OUT_OF_MEMORY;
    if (planner->is_kept_fresh) prowl_speed_up(zone, planner, 0, INFINITY, 1);
    const ProwlIndex *index = prowl_planner_fitting_index(planner);
    ProwlIndexStage stage = prowl_index_stage(index);
    *prepared = stage == PROWL_INDEX_LABELLED;
    *progress = stage >= PROWL_INDEX_LABELLED ? 1 : prowl_min(progress_of(index), 0.99);
    return PROWL_OK;
}

struct ProwlPrepareJob {
    ProwlViewPin pin;
    int beginnings; // are limited, so that a job ends even in a zone that never stops changing
    bool has_ended;
    ProwlStatus status;
    double progress;
};

ProwlPrepareJob *prowl_prepare_job_create(ProwlZone *zone, const ProwlPathOptions *options) {
    ProwlPrepareJob *job = (ProwlPrepareJob *)prowl_allocate_zeroed(1, sizeof *job);
    if (!job) return NULL;
    prowl_pin_begin(&job->pin, prowl_zone_retain(zone), options);
    job->beginnings = 3;
    return job;
}

void prowl_prepare_job_destroy(ProwlPrepareJob *job) {
    prowl_zone_release(job->pin.zone);
    prowl_free(job);
}

bool prowl_prepare_job_step(ProwlPrepareJob *job, int64_t budget) {
    if (job->has_ended) return true;
    ProwlZone *zone = job->pin.zone;
    ProwlBody body = prowl_body(job->pin.options.clearance, &job->pin.costs);
    ProwlView *view = prowl_zone_partial_view(zone, &body);
    int64_t triangles = budget / PROWL_WORK_A_CUT_TRIANGLE + 1;
    if (view && !prowl_view_extend(zone, view, prowl_bounds_grown(zone->base.bounds, 1), &triangles) &&
        triangles >= 0) {
        return false;
    }
    ProwlPlanner *planner = triangles < 0 ? NULL : prowl_zone_planner(zone, view, NULL);
    Builder builder = {zone, planner, budget, true, false, job->beginnings, planner ? PROWL_OK : PROWL_OUT_OF_MEMORY};
    job->has_ended = !planner || prepare(&builder);
    job->status = builder.status;
    job->beginnings = builder.beginnings;
    if (!planner || job->has_ended) return true;
    double bare = progress_of(planner->shared->bare.index), own = progress_of(prowl_planner_fitting_index(planner));
    job->progress = prowl_clamp(planner->view->body.clearance == 0 ? (bare + own) / 2 : own, job->progress, 0.99);
    return false;
}

double prowl_prepare_job_progress(const ProwlPrepareJob *job) { return job->has_ended ? 1 : job->progress; }

ProwlStatus prowl_prepare_job_result(const ProwlPrepareJob *job) { return job->status; }
