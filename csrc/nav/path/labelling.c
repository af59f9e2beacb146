#include "nav/path/labelling.h"

enum { LABEL_SIZE = sizeof(ProwlLabel) + sizeof(uint32_t) };

bool prowl_labelling_begin(ProwlLabelling *labelling, ProwlHubLabels *index) {
    int32_t ports = 2 * index->mesh->vertices.count;
    *labelling =
        (ProwlLabelling){index, (ProwlGrowingPort *)prowl_allocate_zeroed((size_t)ports, sizeof(ProwlGrowingPort))};
    if (labelling->ports) labelling->port_count = ports;
    return labelling->ports != NULL;
}

// A port grows by little at a time, since the labels are most of the memory that building takes.
static bool grow(ProwlLabelling *labelling, ProwlGrowingPort *port) {
    int32_t capacity = port->capacity + 3 + port->capacity / 12;
    ProwlLabel *labels = (ProwlLabel *)prowl_reallocate(port->labels, (size_t)capacity, LABEL_SIZE);
    if (!labels) return false;
    memmove(labels + capacity, labels + port->capacity, (size_t)port->count * sizeof(uint32_t));
    labelling->label_bytes += (size_t)(capacity - port->capacity) * LABEL_SIZE;
    port->labels = labels;
    port->capacity = capacity;
    return true;
}

static ProwlStatus add_label(ProwlLabelling *labelling, int32_t port, double length, uint32_t onward) {
    ProwlGrowingPort *growing = &labelling->ports[port];
    uint64_t mask = prowl_tag_mask(labelling->index);
    ProwlLabel label = prowl_label(length, mask, labelling->index->hubs.count - 1);
    if (growing->count > 0 && !((growing->labels[growing->count - 1] ^ label) & mask)) return PROWL_BAD_DATA;
    if (growing->count == growing->capacity && !grow(labelling, growing)) return PROWL_OUT_OF_MEMORY;
    prowl_growing_onward(growing)[growing->count] = onward;
    growing->labels[growing->count++] = label;
    labelling->label_count++;
    return PROWL_OK;
}

static ProwlStatus add_node(ProwlLabelling *labelling, ProwlLabelNode *node, const ProwlLabelNode *parent) {
    const ProwlHubLabels *index = labelling->index;
    uint8_t kind = index->corners->kinds.items[node->vertex];
    node->port = 2 * node->vertex;
    node->length = 0;
    if (kind == PROWL_NO_CORNER) return PROWL_BAD_DATA;
    if (!parent) { // a path may end at its hub through either port
        ProwlStatus status = add_label(labelling, node->port, 0, (uint32_t)node->port);
        if (status != PROWL_OK || kind != PROWL_SHARP_CORNER) return status;
        return add_label(labelling, node->port + 1, 0, (uint32_t)node->port + 1);
    }
    ProwlVector toward = index->mesh->vertices.items[parent->vertex];
    int wedge = prowl_wedge_toward(index->corners, index->mesh, node->vertex, toward);
    if (wedge == PROWL_NONE) return PROWL_BAD_DATA;
    node->port += wedge;
    node->length = parent->length + prowl_distance(toward, index->mesh->vertices.items[node->vertex]);
    return add_label(labelling, node->port, node->length, (uint32_t)parent->port | (node->is_tied ? PROWL_TIED : 0));
}

ProwlStatus prowl_labelling_add(ProwlLabelling *labelling, ProwlHubTree *tree) {
    ProwlStatus status =
        prowl_array_push(&labelling->index->hubs, tree->items[0].vertex) ? PROWL_OK : PROWL_OUT_OF_MEMORY;
    for (int32_t i = 0; i < tree->count && status == PROWL_OK; i++) {
        status = add_node(labelling, &tree->items[i], i > 0 ? &tree->items[tree->items[i].parent] : NULL);
    }
    return status;
}

void prowl_labelling_free(ProwlLabelling *labelling) {
    for (int32_t port = 0; port < labelling->port_count; port++) prowl_free(labelling->ports[port].labels);
    prowl_free(labelling->ports);
    prowl_array_free(&labelling->keys);
    prowl_array_free(&labelling->has_sectors);
    prowl_expansion_free(&labelling->expansion);
    *labelling = (ProwlLabelling){0};
}
