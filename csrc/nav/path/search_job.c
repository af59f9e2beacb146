// A search that is spread over frames.
#include "nav/path/searcher.h"

// In a zone that changes at every frame a job would begin again for ever, so after this many tries it runs to its end.
enum { MOST_TRIES = 4 };

struct ProwlSearchJob {
    ProwlLease lease;
    ProwlPoint from, to;
    ProwlSearch search;
    int tries;
    double progress;
    bool has_ended;
    ProwlStatus status;
    ProwlPath path;
};

ProwlSearchJob *prowl_search_job_create(ProwlZone *zone, ProwlPoint from, ProwlPoint to,
                                        const ProwlPathOptions *options) {
    ProwlSearchJob *job = prowl_allocate_zeroed(1, sizeof *job);
    if (!job) return NULL;
    prowl_lease_begin(&job->lease, zone, options);
    job->from = from;
    job->to = to;
    return job;
}

void prowl_search_job_destroy(ProwlSearchJob *job) {
    prowl_search_free(&job->search);
    prowl_path_free(&job->path);
    prowl_lease_end(&job->lease);
    prowl_free(job);
}

// The share of its estimate that the most promising node has behind it.
static double share_walked(const ProwlFrontier *frontier) {
    if (frontier->open.count == 0 || frontier->open.items[0].key <= 0) return 0;
    return frontier->nodes.items[frontier->open.items[0].item].cost / frontier->open.items[0].key;
}

bool prowl_search_job_step(ProwlSearchJob *job, int64_t budget) {
    if (job->has_ended) return true;
    bool changed = false;
    ProwlPlanner *planner = prowl_lease_planner(&job->lease, &changed);
    if (planner && changed) {
        job->tries++;
        prowl_search_begin(&job->search, job->lease.zone, planner, job->from, job->to, &job->lease.options);
    }
    if (planner && !prowl_search_step(&job->search, job->tries < MOST_TRIES ? budget : INT64_MAX)) {
        job->progress = prowl_clamp(share_walked(&job->search.scratch.frontier), job->progress, 0.99);
        return false;
    }
    job->status = planner ? prowl_search_finish(&job->search, &job->path) : PROWL_OUT_OF_MEMORY;
    job->has_ended = true;
    job->progress = 1;
    return true;
}

void prowl_search_job_restart(ProwlSearchJob *job, ProwlPoint from, ProwlPoint to, const ProwlPathOptions *options) {
    ProwlLease old = job->lease;
    prowl_lease_begin(&job->lease, old.zone, options);
    prowl_lease_end(&old);
    job->from = from;
    job->to = to;
    job->tries = 0;
    job->progress = 0;
    job->has_ended = false;
}

bool prowl_search_job_spend(ProwlSearchJob *job, int64_t *budget) {
    prowl_search_job_step(job, INT64_MAX);
    *budget -= 64 + (job->status == PROWL_OK ? 16 * job->path.waypoints.count : 0);
    return true;
}

double prowl_search_job_progress(const ProwlSearchJob *job) { return job->progress; }

ProwlStatus prowl_search_job_result(const ProwlSearchJob *job, const ProwlPath **path) {
    *path = &job->path;
    return job->status;
}

size_t prowl_search_job_bytes(const ProwlSearchJob *job) {
    return sizeof *job + prowl_search_bytes(&job->search) + prowl_array_bytes(&job->path.waypoints);
}
