#include "path/labelling.h"

bool prowl_labelling_begin(ProwlLabelling *labelling, ProwlIndex *index) {
    int32_t ports = 2 * index->mesh->vertices.count;
    *labelling =
        (ProwlLabelling){.index = index, .ports = prowl_allocate_zeroed((size_t)ports, sizeof(ProwlGrowingPort))};
    if (labelling->ports) labelling->port_count = ports;
    return labelling->ports != NULL;
}

static bool lists_hub(const ProwlLabelling *labelling, int32_t port, int32_t rank) {
    const ProwlGrowingPort *growing = &labelling->ports[port];
    return growing->labels.count > 0 &&
           (int32_t)(prowl_array_last(&growing->labels) & prowl_tag_mask(labelling->index)) == rank;
}

static bool add_label(ProwlLabelling *labelling, int32_t port, ProwlLabelledBranch *branch, uint32_t onward) {
    const ProwlIndex *index = labelling->index;
    ProwlGrowingPort *growing = &labelling->ports[port];
    uint32_t farthest = UINT32_MAX >> index->tag_bits;
    uint32_t position = (uint32_t)growing->labels.count;
    branch->onward = (uint32_t)port | (position < farthest ? position : farthest) << index->tag_bits;
    labelling->label_count++;
    return prowl_array_push(&growing->labels,
                            prowl_label(branch->length, prowl_tag_mask(index), index->hubs.count - 1)) &&
           prowl_array_push(&growing->onward, onward);
}

ProwlStatus prowl_labelling_add(ProwlLabelling *labelling, const ProwlTree *tree) {
    ProwlIndex *index = labelling->index;
    const ProwlVector *vertices = index->mesh->vertices.items;
    int32_t rank = index->hubs.count;
    if (!prowl_array_resize(&labelling->labelled, tree->count)) return PROWL_OUT_OF_MEMORY;
    if (!prowl_array_push(&index->hubs, tree->items[0].vertex)) return PROWL_OUT_OF_MEMORY;
    ProwlLabelledBranch *labelled = labelling->labelled.items;
    for (int32_t i = 0; i < tree->count; i++) {
        int32_t vertex = tree->items[i].vertex;
        if (index->corners.kinds.items[vertex] == PROWL_NO_CORNER) return PROWL_BAD_DATA;
        if (i == 0) { // a path may end at its hub through either port
            labelled[0].length = 0;
            bool is_sharp = index->corners.kinds.items[vertex] == PROWL_SHARP_CORNER;
            if (is_sharp && !add_label(labelling, 2 * vertex + 1, &labelled[0], 0)) return PROWL_OUT_OF_MEMORY;
            if (!add_label(labelling, 2 * vertex, &labelled[0], 0)) return PROWL_OUT_OF_MEMORY;
            continue;
        }
        int32_t parent = tree->items[i].parent;
        ProwlVector toward = vertices[tree->items[parent].vertex];
        int wedge = prowl_wedge_toward(&index->corners, index->mesh, vertex, toward);
        if (wedge == PROWL_NONE || lists_hub(labelling, 2 * vertex + wedge, rank)) return PROWL_BAD_DATA;
        labelled[i].length = labelled[parent].length + prowl_distance(toward, vertices[vertex]);
        if (!add_label(labelling, 2 * vertex + wedge, &labelled[i], labelled[parent].onward))
            return PROWL_OUT_OF_MEMORY;
    }
    return PROWL_OK;
}

static void free_port(ProwlGrowingPort *port) {
    prowl_array_free(&port->labels);
    prowl_array_free(&port->onward);
}

bool prowl_labelling_pack(ProwlLabelling *labelling, int64_t *budget, bool *done) {
    ProwlIndex *index = labelling->index;
    if (!prowl_array_reserve(&index->starts, labelling->port_count + 1) ||
        !prowl_array_reserve(&index->labels, labelling->label_count + 1) ||
        !prowl_array_reserve(&index->onward, labelling->label_count + 1)) {
        return false;
    }
    for (; *budget > 0 && index->starts.count < labelling->port_count; --*budget) {
        ProwlGrowingPort *port = &labelling->ports[index->starts.count];
        size_t count = (size_t)port->labels.count;
        index->starts.items[index->starts.count++] = index->labels.count;
        prowl_array_copy_items(index->labels.items + index->labels.count, port->labels.items,
                               count * sizeof(ProwlLabel));
        prowl_array_copy_items(index->onward.items + index->onward.count, port->onward.items, count * sizeof(uint32_t));
        index->onward.count = index->labels.count += port->labels.count;
        free_port(port);
    }
    *done = index->starts.count == labelling->port_count;
    if (*done) index->starts.items[index->starts.count++] = index->labels.count;
    return true;
}

void prowl_labelling_free(ProwlLabelling *labelling) {
    for (int32_t port = 0; port < labelling->port_count; port++) free_port(&labelling->ports[port]);
    prowl_free(labelling->ports);
    prowl_array_free(&labelling->labelled);
    *labelling = (ProwlLabelling){0};
}
