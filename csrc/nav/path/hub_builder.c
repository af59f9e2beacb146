// Pruned landmark labelling: each hub in turn grows its tree of shortest paths, and stops wherever earlier hubs
// already give a way that is clearly shorter. Ways that tie are kept, so that a query can tell that they do.
#include "nav/path/hub_builder.h"

enum { FREE_BYTES = 2 << 20, LABEL_BYTES_A_CORNER = 8192, MOST_LABELS = 1 << 26, MOST_SECTOR_BYTES = 5 << 20 };
enum { FREE_WORK = 1 << 22, WORK_A_CORNER = 1 << 12, LABELS_A_UNIT = 96, SEGMENTS_A_UNIT = 12 };
enum { MOST_CONES = 1 << 15, FREE_TANGENT_BYTES = 1 << 20, BYTES_A_PORT = 656 };
enum { STARTING, CHOOSING, GROWING, PACKING, FAILED };

static int start(ProwlHubBuilder *builder) {
    if (!prowl_labelling_begin(&builder->labelling, builder->index) || !prowl_tangents_provide(&builder->tangents) ||
        !prowl_hub_order_begin(&builder->order, builder->index->corners) ||
        !prowl_array_resize(&builder->from_root, builder->order.corners.count)) {
        return FAILED;
    }
    for (int32_t rank = 0; rank < builder->from_root.count; rank++) builder->from_root.items[rank] = INFINITY;
    builder->tangents.most_cones = MOST_CONES;
    builder->tangents.most_bytes = SIZE_MAX;
    builder->work += builder->labelling.port_count / 8;
    return CHOOSING;
}

static void free_trees(ProwlHubBuilder *builder) {
    prowl_tangents_free(&builder->tangents);
    prowl_tangent_reader_free(&builder->reader);
    prowl_node_pool_free(&builder->pool);
    prowl_hub_order_free(&builder->order);
    prowl_array_free(&builder->tree);
    prowl_array_free(&builder->from_root);
}

void prowl_hub_builder_free(ProwlHubBuilder *builder) {
    free_trees(builder);
    prowl_labelling_free(&builder->labelling);
}

size_t prowl_hub_builder_bytes(const ProwlHubBuilder *builder) {
    return prowl_tangents_bytes(&builder->tangents) + prowl_node_pool_bytes(&builder->pool) +
           prowl_hub_order_bytes(&builder->order) + prowl_array_bytes(&builder->tree) +
           prowl_array_bytes(&builder->from_root) + builder->labelling.label_bytes +
           (size_t)builder->labelling.port_count * sizeof(ProwlGrowingPort);
}

static void note_root_labels(ProwlHubBuilder *builder, bool clears) {
    uint64_t mask = prowl_tag_mask(builder->index);
    int32_t root = builder->tree.items[0].vertex;
    for (int32_t port = 2 * root; port < 2 * root + 2; port++) {
        const ProwlGrowingPort *growing = &builder->labelling.ports[port];
        for (int32_t i = 0; i < growing->count; i++) {
            ProwlLabel label = growing->labels[i];
            builder->from_root.items[label & mask] = clears ? INFINITY : prowl_label_length(label);
        }
    }
}

// Whether one of a port's hubs gives a way to the root that is clearly shorter than `length`.
static bool is_covered(ProwlHubBuilder *builder, int32_t port, double length) {
    const ProwlGrowingPort *growing = &builder->labelling.ports[port];
    const double *from_root = builder->from_root.items;
    uint64_t mask = prowl_tag_mask(builder->index);
    double shorter = 2 * length - prowl_tie_limit(builder->index, length);
    builder->work += growing->count / LABELS_A_UNIT;
    for (int32_t i = 0; i < growing->count; i++) {
        if (from_root[growing->labels[i] & mask] + prowl_label_length(growing->labels[i]) < shorter) return true;
    }
    return false;
}

// A node's `parent` is a position in the tree, its `detail` is the port by which it goes on, and it is marked if tied.
static void branch_out(ProwlHubBuilder *builder, int32_t port, ProwlSearchNode closed) {
    const ProwlVector *vertices = builder->index->mesh->vertices.items;
    ProwlVector from = vertices[builder->tree.items[closed.parent].vertex], at = vertices[port >> 1];
    int64_t triangles = builder->reader.expansion.triangles;
    builder->ports += !builder->tangents.ports.items[port];
    const ProwlPort *cached = prowl_port_for(&builder->tangents, port, PROWL_ANY_BEND - 1, &builder->reader);
    const ProwlTangent *onward = cached ? prowl_port_tangents(cached) : NULL;
    builder->pool.failed |= builder->reader.failed;
    builder->is_too_open |= !onward;
    double margin = 4 * (prowl_tie_limit(builder->index, closed.cost) - closed.cost);
    int32_t i = 0;
    for (; onward && onward[i].bend <= closed.limit; i++) {
        ProwlTangent segment = onward[i];
        int32_t vertex = segment.onward >> 1;
        if (vertex < 0) continue; // labels know no links
        double cost = closed.cost + prowl_distance(at, vertices[vertex]);
        ProwlSearchNode *node = prowl_node_pool_node(&builder->pool, vertex);
        if (cost > node->cost + margin || node->closed) continue;
        // Bends are rounded, so near the limit the exact predicate decides.
        bool is_free =
            builder->tree.count == 1 || builder->index->corners->kinds.items[port >> 1] != PROWL_SHARP_CORNER;
        if (segment.bend + 2 >= closed.limit && !is_free && !prowl_is_taut(from, at, port & 1, vertices[vertex]))
            continue;
        node->is_marked = cost + margin >= node->cost;
        if (cost >= node->cost) continue;
        node->cost = cost;
        node->parent = builder->tree.count - 1;
        node->detail = segment.onward;
        node->limit = segment.limit;
        if (!builder->order.candidates[vertex].is_hub) prowl_node_pool_open(&builder->pool, vertex, cost);
    }
    builder->work += 1 + i / SEGMENTS_A_UNIT + (builder->reader.expansion.triangles - triangles) / 4;
}

static int start_tree(ProwlHubBuilder *builder) {
    int32_t root = PROWL_NONE;
    builder->work++;
    if (!prowl_hub_order_next(&builder->order, &root, &builder->work)) return FAILED;
    if (root == PROWL_NONE && builder->order.hubs < builder->order.corners.count) return CHOOSING;
    if (root == PROWL_NONE) {
        free_trees(builder);
        return PACKING;
    }
    builder->tree.count = 0;
    if (!prowl_node_pool_reset(&builder->pool, builder->index->mesh->vertices.count) ||
        !prowl_array_push(&builder->tree, (ProwlLabelNode){root, PROWL_NONE})) {
        return FAILED;
    }
    note_root_labels(builder, false);
    prowl_node_pool_node(&builder->pool, root)->closed = true;
    for (int wedge = 0; wedge <= prowl_other_wedge(builder->index->corners, root, 0); wedge++) {
        branch_out(builder, 2 * root + wedge, (ProwlSearchNode){.limit = PROWL_ANY_BEND - 1});
        if (builder->order.is_sampling) continue;
        prowl_drop_port(&builder->tangents, 2 * root + wedge); // no later tree passes a hub
        builder->ports--;
    }
    return GROWING;
}

static int end_tree(ProwlHubBuilder *builder) {
    note_root_labels(builder, true);
    builder->work += builder->tree.count / 4;
    if (builder->pool.failed) return FAILED;
    bool added = builder->order.is_sampling ? prowl_hub_order_add_sample(&builder->order, &builder->tree)
                                            : prowl_labelling_add(&builder->labelling, &builder->tree) == PROWL_OK;
    return added ? CHOOSING : FAILED;
}

static int grow_tree(ProwlHubBuilder *builder) {
    int32_t vertex = prowl_node_pool_take(&builder->pool, INFINITY);
    if (vertex < 0) return end_tree(builder);
    ProwlSearchNode node = builder->pool.nodes.items[vertex];
    builder->work++;
    if (is_covered(builder, node.detail ^ 1, node.cost) || is_covered(builder, node.detail, node.cost)) return GROWING;
    if (!prowl_array_push(&builder->tree, (ProwlLabelNode){vertex, node.parent, node.is_marked})) return FAILED;
    branch_out(builder, node.detail, node);
    return GROWING;
}

// Where nearly every corner sees every other, as in a wide field of pillars, labels would grow with the square of the
// corners, and their time with the cube. Searches are quick there without them.
static bool is_too_large(const ProwlHubBuilder *builder, size_t allowance) {
    int64_t corners = builder->order.corners.count;
    size_t bytes = builder->labelling.label_bytes;
    return builder->is_too_open || builder->tangents.bytes > FREE_TANGENT_BYTES + BYTES_A_PORT * builder->ports ||
           bytes + prowl_tangents_bytes(&builder->tangents) > allowance ||
           bytes > (size_t)(FREE_BYTES + corners * LABEL_BYTES_A_CORNER) ||
           builder->labelling.label_count > MOST_LABELS || builder->work > FREE_WORK + corners * WORK_A_CORNER;
}

size_t prowl_sector_allowance(const ProwlLabelling *labelling, size_t allowance) {
    size_t labels = (size_t)labelling->label_count * (sizeof(ProwlLabel) + sizeof(uint32_t));
    size_t left = allowance > labels ? allowance - labels : 0;
    return left < MOST_SECTOR_BYTES ? left : (size_t)MOST_SECTOR_BYTES;
}

ProwlBuildOutcome prowl_hub_builder_step(ProwlHubBuilder *builder, size_t allowance, int64_t *budget) {
    while (*budget > 0 && builder->phase < PACKING) {
        int64_t work = builder->work;
        if (!builder->pool.failed && is_too_large(builder, allowance)) return PROWL_BUILD_TOO_LARGE;
        builder->phase = builder->phase == GROWING    ? grow_tree(builder)
                         : builder->phase == CHOOSING ? start_tree(builder)
                                                      : start(builder);
        *budget -= builder->work - work;
    }
    if (builder->phase != PACKING) return builder->phase == FAILED ? PROWL_BUILD_FAILED : PROWL_BUILD_GOES_ON;
    bool done = false;
    size_t sector_bytes = prowl_sector_allowance(&builder->labelling, allowance);
    if (!prowl_labelling_pack(&builder->labelling, sector_bytes, budget, &done)) return PROWL_BUILD_FAILED;
    return done ? PROWL_BUILD_DONE : PROWL_BUILD_GOES_ON;
}

// The first hubs have by far the largest trees.
double prowl_hub_builder_progress(const ProwlHubBuilder *builder) {
    if (builder->phase >= PACKING) return 0.9 + 0.02 * builder->labelling.pass;
    return builder->order.hubs == 0 ? 0 : 0.9 * sqrt(sqrt((double)builder->order.hubs / builder->order.corners.count));
}
