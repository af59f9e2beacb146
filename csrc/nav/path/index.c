#include "nav/path/index.h"

// The work between two looks at whether the worker must stop.
enum { WORKER_SLICE = 512 };
// The vertices that are surveyed at a time.
enum { SURVEY_SLICE = 256 };

static void publish(ProwlIndex *index) {
    size_t bytes = sizeof *index + prowl_snapshot_bytes(&index->ground) + prowl_hub_labels_bytes(&index->labels) +
                   prowl_array_bytes(&index->landmarks.distances) + prowl_state_bytes(&index->landmark_builder.state) +
                   prowl_hub_builder_bytes(&index->hub_builder);
    __atomic_store_n(&index->bytes, bytes, __ATOMIC_RELAXED);
    __atomic_store_n(&index->thousandths, (int)(1000 * prowl_hub_builder_progress(&index->hub_builder)),
                     __ATOMIC_RELAXED);
}

ProwlIndex *prowl_index_create(const ProwlMesh *mesh, const ProwlGraph *links, uint64_t serial) {
    ProwlIndex *index = (ProwlIndex *)prowl_allocate_zeroed(1, sizeof *index);
    if (!index) return NULL;
    if (!prowl_snapshot_take(&index->ground, mesh, links)) {
        prowl_index_destroy(index);
        return NULL;
    }
    index->revision = mesh->revision;
    index->landmarks.serial = serial;
    index->labels = prowl_hub_labels(&index->ground.mesh, &index->ground.graph.corners);
    index->hub_builder.tangents.graph = &index->ground.graph;
    index->hub_builder.index = &index->labels;
    index->stage = links ? PROWL_INDEX_NEW : PROWL_INDEX_UNLABELLED;
    publish(index);
    return index;
}

static void stop_worker(ProwlIndex *index) {
    if (!index->worker) return;
    __atomic_store_n(&index->must_stop, true, __ATOMIC_RELAXED);
    prowl_worker_destroy(index->worker);
    index->worker = NULL;
    index->must_stop = index->is_in_background = false;
}

void prowl_index_destroy(ProwlIndex *index) {
    if (!PROWL_WITH_NAV || !index) return;
    stop_worker(index);
    prowl_state_free(&index->landmark_builder.state);
    prowl_hub_builder_free(&index->hub_builder);
    prowl_hub_labels_free(&index->labels);
    prowl_array_free(&index->landmarks.distances);
    prowl_snapshot_free(&index->ground);
    prowl_free(index);
}

size_t prowl_index_bytes(const ProwlIndex *index) {
    return index ? __atomic_load_n(&index->bytes, __ATOMIC_RELAXED) : 0;
}

void prowl_index_finish(ProwlIndex *index, ProwlBuildOutcome outcome) {
    prowl_hub_builder_free(&index->hub_builder);
    if (outcome != PROWL_BUILD_DONE) prowl_hub_labels_free(&index->labels);
    if (outcome != PROWL_BUILD_DONE && !prowl_index_landmarks(index)) {
        prowl_snapshot_free(&index->ground);
        memset(&index->ground, 0, sizeof index->ground);
    }
    publish(index);
    int stage = outcome == PROWL_BUILD_DONE     ? PROWL_INDEX_LABELLED
                : outcome == PROWL_BUILD_FAILED ? PROWL_INDEX_FAILED
                                                : PROWL_INDEX_TOO_LARGE;
    __atomic_store_n(&index->stage, stage, __ATOMIC_RELEASE);
}

// Searches use each landmark as soon as it is measured, unless another thread is writing the next beside it.
static void build_landmarks(ProwlIndex *index, int64_t *budget) {
    ProwlLandmarkBuilder *builder = &index->landmark_builder;
    ProwlBuildOutcome outcome = prowl_landmark_builder_step(builder, &index->ground.graph, &index->landmarks, budget);
    if (outcome == PROWL_BUILD_DONE || !index->is_in_background)
        __atomic_store_n(&index->landmarks.count, builder->measured, __ATOMIC_RELEASE);
    if (outcome == PROWL_BUILD_GOES_ON) return;
    prowl_state_free(&builder->state);
    if (outcome == PROWL_BUILD_FAILED) {
        prowl_index_finish(index, outcome);
    } else {
        __atomic_store_n(&index->stage, PROWL_INDEX_UNLABELLED, __ATOMIC_RELEASE);
    }
}

static bool build(ProwlIndex *index, ProwlIndexStage goal, int64_t *budget) {
    ProwlSnapshot *ground = &index->ground;
    for (; index->surveyed <= ground->mesh.vertices.count;
         index->surveyed += SURVEY_SLICE, *budget -= SURVEY_SLICE / 2) {
        if (*budget <= 0) return false;
        if (prowl_corners_survey(&ground->graph.corners, &ground->mesh, index->surveyed, SURVEY_SLICE)) continue;
        prowl_index_finish(index, PROWL_BUILD_FAILED);
        return true;
    }
    if (prowl_index_stage(index) == PROWL_INDEX_NEW && *budget > 0) build_landmarks(index, budget);
    if (prowl_index_stage(index) == PROWL_INDEX_UNLABELLED && goal > PROWL_INDEX_UNLABELLED) {
        ProwlBuildOutcome outcome = prowl_hub_builder_step(&index->hub_builder, index->allowance, budget);
        if (outcome != PROWL_BUILD_GOES_ON) prowl_index_finish(index, outcome);
    }
    publish(index);
    return prowl_index_stage(index) >= goal;
}

bool prowl_index_build(ProwlIndex *index, ProwlIndexStage goal, size_t allowance, int64_t *budget) {
    if (prowl_index_stage(index) >= goal && prowl_index_stage(index) < PROWL_INDEX_LABELLED) return true;
    stop_worker(index);
    if (prowl_index_stage(index) >= goal) return true;
    if (allowance > index->allowance) index->allowance = allowance;
    return build(index, goal, budget);
}

static void work(void *context) {
    ProwlIndex *index = (ProwlIndex *)context;
    for (bool is_done = false; !is_done && !__atomic_load_n(&index->must_stop, __ATOMIC_RELAXED);) {
        int64_t budget = WORKER_SLICE;
        is_done = build(index, index->worker_goal, &budget);
    }
}

bool prowl_index_build_in_background(ProwlIndex *index, ProwlIndexStage goal, size_t allowance) {
    if (index->worker && index->worker_goal >= goal && index->allowance >= allowance) return true;
    stop_worker(index);
    index->worker = prowl_worker_create();
    if (!index->worker || !prowl_worker_has_thread(index->worker)) {
        stop_worker(index);
        return false;
    }
    if (allowance > index->allowance) index->allowance = allowance;
    if (goal > index->worker_goal) index->worker_goal = goal;
    if (index->stage == PROWL_INDEX_NEW) index->landmarks.count = 0;
    index->is_in_background = true;
    prowl_worker_start(index->worker, work, index);
    return true;
}
