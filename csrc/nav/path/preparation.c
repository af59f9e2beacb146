#include "nav/path/preparation.h"

#include "nav/path/searcher.h"

void prowl_planner_keep(ProwlPlanner *planner) {
    if (!planner->is_prepared) planner->view->pins++;
    planner->is_prepared = true;
}

// Areas come and go, so ground with some forbidden has no lasting bare form.
static bool lacks_bare_index(const ProwlPlanner *planner) {
    for (int word = 0; word < PROWL_MAX_KINDS / 64; word++) {
        if (planner->view->body.forbidden[word] != 0) return false;
    }
    return !planner->bare.is_built;
}

static bool has_obstacles(const ProwlZone *zone) {
    for (int32_t i = 0; i < zone->obstacles.count; i++) {
        if (zone->obstacles.items[i].enabled) return true;
    }
    return false;
}

// Whether the index of the bare ground is built on the view's own mesh.
static bool is_bare(const ProwlZone *zone, const ProwlView *view) {
    return view->body.clearance == 0 ? view->mesh.revision == 0 : !has_obstacles(zone);
}

int prowl_indexes_lacking(const ProwlZone *zone, const ProwlPlanner *planner) {
    if (!lacks_bare_index(planner)) return prowl_planner_fitting_index(planner) ? 0 : 1;
    return is_bare(zone, planner->view) || prowl_planner_fitting_index(planner) ? 1 : 2;
}

bool prowl_preparation_begin(ProwlPreparation *preparation, ProwlZone *zone, ProwlPlanner *planner) {
    const ProwlView *view = planner->view;
    bool bare = lacks_bare_index(planner);
    const ProwlMesh *mesh = &view->mesh;
    prowl_planner_keep(planner);
    *preparation = (ProwlPreparation){
        .planner = planner,
        .home = bare ? &planner->bare : &planner->latest,
        .result = {.is_built = true, .fits_a_revision = !bare || is_bare(zone, view), .revision = mesh->revision},
    };
    if (bare && view->body.clearance == 0) {
        mesh = &zone->base;
    } else if (bare && !is_bare(zone, view)) {
        ProwlBody body = view->body;
        body.ignores_obstacles = true;
        const ProwlView *bare_view = prowl_zone_view(zone, &body);
        if (!bare_view) return false;
        mesh = &bare_view->mesh;
    }
    preparation->builder = prowl_index_builder_create(mesh, mesh != &zone->base);
    return preparation->builder != NULL;
}

ProwlStatus prowl_preparation_end(ProwlPreparation *preparation) {
    ProwlHeldIndex *home = preparation->home;
    ProwlStatus status = prowl_index_builder_take(preparation->builder, &preparation->result.index);
    if (status == PROWL_OK) {
        // Another preparation may have got there first.
        bool is_newer =
            !home->is_built || (home == &preparation->planner->latest && preparation->result.revision > home->revision);
        prowl_index_destroy(is_newer ? home->index : preparation->result.index);
        if (is_newer) *home = preparation->result;
    }
    // Segments are filled again if a search ever needs them.
    if (status == PROWL_OK && home->index && prowl_planner_fitting_index(preparation->planner) == home) {
        prowl_graph_forget(&preparation->planner->graph, NULL);
    }
    prowl_index_builder_destroy(preparation->builder);
    *preparation = (ProwlPreparation){0};
    return status;
}

struct ProwlPrepareJob {
    ProwlLease lease;
    ProwlPreparation preparation;
    int built, planned; // indexes; `planned` is 0 before the first step
    bool has_ended;
    ProwlStatus status;
};

ProwlPrepareJob *prowl_prepare_job_create(ProwlZone *zone, const ProwlPathOptions *options) {
    ProwlPrepareJob *job = prowl_allocate_zeroed(1, sizeof *job);
    if (job) prowl_lease_begin(&job->lease, zone, options);
    return job;
}

void prowl_prepare_job_destroy(ProwlPrepareJob *job) {
    prowl_index_builder_destroy(job->preparation.builder);
    prowl_lease_end(&job->lease);
    prowl_free(job);
}

// False when there is no more to do. The plan is made once, so that a job ends even in a zone that never stops
// changing.
static bool begin_next_index(ProwlPrepareJob *job) {
    bool changed = false;
    ProwlPlanner *planner = prowl_lease_planner(&job->lease, &changed);
    int lacking = planner ? prowl_indexes_lacking(job->lease.zone, planner) : 0;
    if (job->planned == 0) job->planned = lacking;
    if (planner && (lacking == 0 || job->built == job->planned)) return false;
    if (!planner || !prowl_preparation_begin(&job->preparation, job->lease.zone, planner))
        job->status = PROWL_OUT_OF_MEMORY;
    return job->status == PROWL_OK;
}

bool prowl_prepare_job_step(ProwlPrepareJob *job, int64_t budget) {
    while (!job->has_ended) {
        if (!job->preparation.builder) {
            job->has_ended = !begin_next_index(job);
        } else if (prowl_index_builder_step(job->preparation.builder, &budget)) {
            job->status = prowl_preparation_end(&job->preparation);
            job->has_ended = job->status != PROWL_OK;
            job->built++;
        } else {
            return false;
        }
    }
    return true;
}

double prowl_prepare_job_progress(const ProwlPrepareJob *job) {
    if (job->has_ended || !job->preparation.builder) return job->has_ended ? 1 : 0;
    return (job->built + prowl_index_builder_progress(job->preparation.builder)) / job->planned;
}

ProwlStatus prowl_prepare_job_result(const ProwlPrepareJob *job) { return job->status; }
