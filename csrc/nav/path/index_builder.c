// Pruned landmark labelling: each hub in turn grows its tree of shortest paths, and stops wherever earlier hubs
// already give a way that is as short.
#include "nav/path/index_builder.h"

#include "nav/path/frontier.h"
#include "nav/path/graph.h"
#include "nav/path/hub_order.h"
#include "nav/path/packing.h"

// Where nearly every corner sees every other, as in a wide field of pillars, an index would grow with the square of
// the corners, and its time with the cube. The builder gives up past these limits, and searches go on without it.
enum { FREE_BYTES = 2 << 20, SEGMENT_BYTES_A_CORNER = 1536, LABEL_BYTES_A_CORNER = 8192, MOST_LABELS = 1 << 26 };
// Work is counted in labels read.
enum { FREE_WORK = 1 << 29, WORK_A_CORNER = 1 << 19, WORK_A_SEGMENT = 8, WORK_A_NODE = 64 };

typedef enum { CHOOSING, GROWING, PACKING, BUILT, TOO_OPEN, OUT_OF_MEMORY } Phase;

struct ProwlIndexBuilder {
    Phase phase;
    ProwlIndex *index;
    ProwlGraph graph;
    ProwlLook look;
    ProwlFrontier frontier;
    ProwlLabelling labelling;
    ProwlHubOrder order;
    ProwlPacking packing;
    ProwlTree tree;
    int32_t root;
    int64_t work;
    double *from_root; // by rank; INFINITY but for the root's hubs
};

ProwlIndexBuilder *prowl_index_builder_create(const ProwlMesh *mesh, bool copies) {
    ProwlIndexBuilder *builder = prowl_allocate_zeroed(1, sizeof *builder);
    if (!builder) return NULL;
    builder->index = prowl_index_create(mesh, copies);
    if (builder->index) builder->graph.mesh = builder->index->mesh;
    if (builder->index && prowl_graph_update(&builder->graph, NULL) &&
        prowl_labelling_begin(&builder->labelling, builder->index) &&
        prowl_hub_order_begin(&builder->order, &builder->index->corners)) {
        builder->from_root = prowl_allocate((size_t)builder->order.corners.count, sizeof(double));
    }
    if (!builder->from_root) {
        prowl_index_builder_destroy(builder);
        return NULL;
    }
    for (int32_t rank = 0; rank < builder->order.corners.count; rank++) builder->from_root[rank] = INFINITY;
    return builder;
}

void prowl_index_builder_destroy(ProwlIndexBuilder *builder) {
    if (!builder) return;
    prowl_graph_free(&builder->graph);
    prowl_look_free(&builder->look);
    prowl_frontier_free(&builder->frontier);
    prowl_labelling_free(&builder->labelling);
    prowl_packing_free(&builder->packing);
    prowl_hub_order_free(&builder->order);
    prowl_array_free(&builder->tree);
    prowl_free(builder->from_root);
    prowl_index_destroy(builder->index);
    prowl_free(builder);
}

static void note_root_labels(ProwlIndexBuilder *builder, bool clears) {
    uint64_t mask = prowl_tag_mask(builder->index);
    for (int32_t port = 2 * builder->root; port < 2 * builder->root + 2; port++) {
        const ProwlGrowingPort *growing = &builder->labelling.ports[port];
        for (int32_t i = 0; i < growing->labels.count; i++) {
            ProwlLabel label = growing->labels.items[i];
            builder->from_root[label & mask] = clears ? INFINITY : prowl_label_length(label);
        }
    }
}

// Whether one of a port's hubs gives a way to the root that is no longer than `length`.
static bool is_covered(ProwlIndexBuilder *builder, int32_t port, double length) {
    const ProwlGrowingPort *growing = &builder->labelling.ports[port];
    uint64_t mask = prowl_tag_mask(builder->index);
    builder->work += growing->labels.count;
    length *= 1 + 0x1p-50 * (double)mask;
    for (int32_t i = 0; i < growing->labels.count; i++) {
        ProwlLabel label = growing->labels.items[i];
        if (builder->from_root[label & mask] + prowl_label_length(label) <= length) return true;
    }
    return false;
}

// A node's `parent` is a position in the tree, and its `detail` the port by which it goes on.
static void branch_out(ProwlIndexBuilder *builder, int32_t port, double cost, uint16_t limit) {
    const ProwlSegments *onward = prowl_graph_segments(&builder->graph, port, &builder->look);
    if (!onward) builder->frontier.failed = true;
    builder->work += WORK_A_NODE + (onward ? WORK_A_SEGMENT * onward->count : 0);
    for (int32_t i = 0; onward && i < onward->count && onward->segments[i].bend <= limit; i++) {
        const ProwlSegment *segment = &onward->segments[i];
        int32_t vertex = segment->onward / 2;
        ProwlNode *node =
            prowl_frontier_improve(&builder->frontier, vertex, cost + segment->length, builder->tree.count - 1);
        if (!node) continue;
        node->detail = segment->onward;
        node->limit = segment->limit;
        if (!builder->order.candidates[vertex].is_hub) prowl_frontier_open(&builder->frontier, vertex, node->cost);
    }
}

static Phase plant(ProwlIndexBuilder *builder) {
    if (!prowl_hub_order_next(&builder->order, &builder->root)) return OUT_OF_MEMORY;
    if (builder->root == PROWL_NONE) return PACKING;
    builder->tree.count = 0;
    if (!prowl_frontier_reset(&builder->frontier, prowl_graph_nodes(&builder->graph)) ||
        !prowl_array_push(&builder->tree, (ProwlBranch){builder->root, PROWL_NONE})) {
        return OUT_OF_MEMORY;
    }
    note_root_labels(builder, false);
    prowl_frontier_node(&builder->frontier, builder->root)->closed = true;
    branch_out(builder, 2 * builder->root, 0, PROWL_ANY_BEND);
    if (builder->index->corners.kinds.items[builder->root] == PROWL_SHARP_CORNER) {
        branch_out(builder, 2 * builder->root + 1, 0, PROWL_ANY_BEND);
    }
    return GROWING;
}

static Phase harvest(ProwlIndexBuilder *builder) {
    note_root_labels(builder, true);
    if (builder->frontier.failed) return OUT_OF_MEMORY;
    bool added = builder->order.is_sampling ? prowl_hub_order_add_sample(&builder->order, &builder->tree)
                                            : prowl_labelling_add(&builder->labelling, &builder->tree) == PROWL_OK;
    return added ? CHOOSING : OUT_OF_MEMORY;
}

static bool is_too_open(const ProwlIndexBuilder *builder) {
    int64_t corners = builder->order.corners.count;
    int64_t labels = builder->labelling.label_count;
    int64_t label_bytes = labels * (int64_t)(sizeof(ProwlLabel) + sizeof(uint32_t));
    return (int64_t)builder->graph.segment_bytes > FREE_BYTES + corners * SEGMENT_BYTES_A_CORNER ||
           label_bytes > FREE_BYTES + corners * LABEL_BYTES_A_CORNER || labels > MOST_LABELS ||
           builder->work > FREE_WORK + corners * WORK_A_CORNER;
}

static Phase grow(ProwlIndexBuilder *builder, int64_t *budget) {
    for (; *budget > 0; --*budget) {
        if (is_too_open(builder)) return TOO_OPEN;
        int32_t vertex = prowl_frontier_take(&builder->frontier, INFINITY);
        if (vertex < 0) return harvest(builder);
        ProwlNode node = builder->frontier.nodes.items[vertex];
        if (is_covered(builder, node.detail ^ 1, node.cost) || is_covered(builder, node.detail, node.cost)) continue;
        if (!prowl_array_push(&builder->tree, (ProwlBranch){vertex, node.parent})) return OUT_OF_MEMORY;
        branch_out(builder, node.detail, node.cost, node.limit);
    }
    return GROWING;
}

static Phase pack(ProwlIndexBuilder *builder, int64_t *budget) {
    bool done = false;
    if (!prowl_packing_step(&builder->packing, &builder->labelling, budget, &done)) return OUT_OF_MEMORY;
    return done ? BUILT : PACKING;
}

bool prowl_index_builder_step(ProwlIndexBuilder *builder, int64_t *budget) {
    while (*budget > 0 && builder->phase < BUILT) {
        if (builder->phase == CHOOSING) {
            builder->phase = plant(builder);
            --*budget;
        } else {
            builder->phase = builder->phase == GROWING ? grow(builder, budget) : pack(builder, budget);
        }
    }
    return builder->phase >= BUILT;
}

// The first hubs have by far the largest trees.
double prowl_index_builder_progress(const ProwlIndexBuilder *builder) {
    if (builder->phase >= BUILT) return 1;
    return builder->order.hubs == 0 ? 0 : 0.99 * sqrt(sqrt((double)builder->order.hubs / builder->order.corners.count));
}

ProwlStatus prowl_index_builder_take(ProwlIndexBuilder *builder, ProwlIndex **index) {
    *index = builder->phase == BUILT ? builder->index : NULL;
    if (*index) builder->index = NULL;
    return builder->phase == OUT_OF_MEMORY ? PROWL_OUT_OF_MEMORY : PROWL_OK;
}
