// Keeping indexes fresh on a worker thread. While the worker is busy only it touches the builder, and the zone's thread
// takes the result in at its next search.
#include "nav/path/preparation.h"
#include "nav/path/searcher.h"

// Corners between two looks at whether to stop; also what a search lends to the work where there are no threads.
enum { SLICE = 512, PROGRESS_STEPS = 1000 };

struct ProwlBackground {
    ProwlZone *zone;
    ProwlWorker *worker;
    ProwlPreparation preparation;
    bool is_built; // the builder has ended
    atomic_bool stops;
    atomic_int progress;
    PROWL_ARRAY(ProwlBody) bodies; // whose indexes are kept fresh
    int32_t turn;                  // of the body that was last worked for
    uint64_t settled_revision;     // of the zone, when nothing was last found to do
    bool is_settled;
    ProwlStatus status; // a failure stops the work until it is asked for again
};

static void build_slice(ProwlBackground *background) {
    int64_t budget = SLICE;
    background->is_built = prowl_index_builder_step(background->preparation.builder, &budget);
    background->progress = (int)(PROGRESS_STEPS * prowl_index_builder_progress(background->preparation.builder));
}

static void build(void *context) {
    ProwlBackground *background = context;
    while (!background->is_built && !background->stops) build_slice(background);
}

static void begin_next_index(ProwlBackground *background) {
    for (int32_t i = 0; i < background->bodies.count; i++) {
        background->turn = (background->turn + 1) % background->bodies.count;
        ProwlPlanner *planner = prowl_zone_planner(background->zone, &background->bodies.items[background->turn]);
        if (planner && prowl_indexes_lacking(background->zone, planner) == 0) continue;
        background->is_built = false;
        background->progress = 0;
        if (!planner || !prowl_preparation_begin(&background->preparation, background->zone, planner)) {
            background->status = PROWL_OUT_OF_MEMORY;
        } else if (prowl_worker_has_thread(background->worker)) {
            prowl_worker_start(background->worker, build, background);
        }
        return;
    }
    background->is_settled = true;
    background->settled_revision = background->zone->revision;
}

void prowl_background_poll(ProwlBackground *background) {
    if (background->preparation.builder) {
        if (!prowl_worker_has_thread(background->worker)) build_slice(background);
        if (!prowl_worker_is_idle(background->worker) || !background->is_built) return;
        background->status = prowl_preparation_end(&background->preparation);
    }
    background->is_settled = background->is_settled && background->settled_revision == background->zone->revision;
    if (!background->is_settled && background->status == PROWL_OK) begin_next_index(background);
}

void prowl_background_destroy(ProwlBackground *background) {
    if (!background) return;
    background->stops = true;
    prowl_worker_destroy(background->worker);
    prowl_index_builder_destroy(background->preparation.builder);
    prowl_array_free(&background->bodies);
    prowl_free(background);
}

static ProwlBackground *create_background(ProwlZone *zone) {
    ProwlBackground *background = prowl_allocate_zeroed(1, sizeof *background);
    if (!background) return NULL;
    background->zone = zone;
    background->worker = prowl_worker_create();
    if (background->worker) return background;
    prowl_free(background);
    return NULL;
}

static ProwlStatus prepare_in_background(ProwlZone *zone, const ProwlPathOptions *options) {
    ProwlPlanner *planner = prowl_options_planner(zone, options);
    if (!planner) return PROWL_OUT_OF_MEMORY;
    ProwlSearcher *searcher = zone->searcher.data;
    if (!searcher->background) searcher->background = create_background(zone);
    ProwlBackground *background = searcher->background;
    if (!background) return PROWL_OUT_OF_MEMORY;
    if (!planner->is_kept_fresh &&
        !prowl_array_push(&background->bodies, prowl_body(options->clearance, options->costs))) {
        return PROWL_OUT_OF_MEMORY;
    }
    prowl_planner_keep(planner);
    planner->is_kept_fresh = true;
    background->is_settled = false;
    background->status = PROWL_OK;
    prowl_background_poll(background);
    return background->status;
}

ProwlStatus prowl_zone_prepare(ProwlZone *zone, const ProwlPathOptions *options, bool background) {
    if (background) return prepare_in_background(zone, options);
    ProwlPrepareJob *job = prowl_prepare_job_create(zone, options);
    if (!job) return PROWL_OUT_OF_MEMORY;
    prowl_prepare_job_step(job, INT64_MAX);
    ProwlStatus status = prowl_prepare_job_result(job);
    prowl_prepare_job_destroy(job);
    return status;
}

ProwlStatus prowl_zone_sync(ProwlZone *zone) {
    const ProwlSearcher *searcher = zone->searcher.data;
    ProwlBackground *background = searcher ? searcher->background : NULL;
    if (!background) return PROWL_OK;
    background->status = PROWL_OK;
    do {
        prowl_worker_wait(background->worker);
        prowl_background_poll(background);
    } while (background->preparation.builder);
    return background->status;
}

ProwlStatus prowl_zone_preparedness(ProwlZone *zone, const ProwlPathOptions *options, bool *prepared,
                                    double *progress) {
    const ProwlPlanner *planner = prowl_options_planner(zone, options);
    if (!planner) return PROWL_OUT_OF_MEMORY;
    const ProwlBackground *background = ((const ProwlSearcher *)zone->searcher.data)->background;
    const ProwlHeldIndex *fitting = prowl_planner_fitting_index(planner);
    bool is_building = background && background->preparation.builder && background->preparation.planner == planner;
    *prepared = fitting && fitting->index;
    *progress = is_building ? prowl_min((double)background->progress / PROGRESS_STEPS, 0.99) : 0;
    if (fitting) *progress = 1;
    return PROWL_OK;
}
