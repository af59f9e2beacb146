// An index is what speeds searches up on one snapshot of a mesh: landmarks, if it is of the bare ground, and then hub
// labels. It is built in slices or on a thread of its own. Each part may be used as soon as it is finished, since
// results are the same with it and without.
#ifndef PROWL_NAV_PATH_INDEX_H
#define PROWL_NAV_PATH_INDEX_H

#include "base/threads.h"
#include "nav/path/landmark_builder.h"

typedef enum {
    PROWL_INDEX_NEW,
    PROWL_INDEX_UNLABELLED, // it has whatever landmarks it is going to get
    PROWL_INDEX_LABELLED,
    PROWL_INDEX_TOO_LARGE, // so it will have no labels
    PROWL_INDEX_FAILED,    // memory ran out
} ProwlIndexStage;

typedef struct {
    ProwlSnapshot ground;
    uint64_t revision; // of the mesh that it copied
    ProwlLandmarks landmarks;
    ProwlHubLabels labels;
    int stage;       // atomic, as are the next three
    int thousandths; // of the labels, that are built
    size_t bytes;
    bool must_stop;

    // Only the builder touches the rest, so the worker must be stopped first.
    int32_t surveyed; // vertices of the snapshot
    size_t allowance; // for the labels, in bytes
    ProwlLandmarkBuilder landmark_builder;
    ProwlHubBuilder hub_builder;
    bool is_in_background;
    ProwlWorker *worker;
    ProwlIndexStage worker_goal;
} ProwlIndex;

// With `links` it gets landmarks, which know the links of that graph. NULL when memory runs out.
ProwlIndex *prowl_index_create(const ProwlMesh *mesh, const ProwlGraph *links, uint64_t serial);
// Each takes NULL.
void prowl_index_destroy(ProwlIndex *index);
size_t prowl_index_bytes(const ProwlIndex *index);

// Builds until it has reached or passed a stage, and gives true, or until `budget` is used up.
bool prowl_index_build(ProwlIndex *index, ProwlIndexStage goal, size_t allowance, int64_t *budget);
// Builds on a thread, and returns at once. False if there is no thread to be had.
bool prowl_index_build_in_background(ProwlIndex *index, ProwlIndexStage goal, size_t allowance);
// Ends the building of labels, with whatever they hold if it is PROWL_BUILD_DONE.
void prowl_index_finish(ProwlIndex *index, ProwlBuildOutcome outcome);

static inline ProwlIndexStage prowl_index_stage(const ProwlIndex *index) {
    return index ? (ProwlIndexStage)__atomic_load_n(&index->stage, __ATOMIC_ACQUIRE) : PROWL_INDEX_NEW;
}

// Each is NULL while the index, which may be NULL too, lacks them.
static inline const ProwlLandmarks *prowl_index_landmarks(const ProwlIndex *index) {
    return index && __atomic_load_n(&index->landmarks.count, __ATOMIC_ACQUIRE) > 0 ? &index->landmarks : NULL;
}

static inline const ProwlHubLabels *prowl_index_labels(const ProwlIndex *index) {
    return prowl_index_stage(index) == PROWL_INDEX_LABELLED ? &index->labels : NULL;
}

#endif
