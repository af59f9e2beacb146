#include "nav/path/labelling.h"

static const ProwlLabelPlace AT_HUB = {PROWL_NONE, 0};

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

static bool add_label(ProwlLabelling *labelling, int32_t port, ProwlLabelledBranch *branch, ProwlLabelPlace onward) {
    const ProwlIndex *index = labelling->index;
    ProwlGrowingPort *growing = &labelling->ports[port];
    branch->place = (ProwlLabelPlace){port, growing->labels.count};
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
            if (is_sharp && !add_label(labelling, 2 * vertex + 1, &labelled[0], AT_HUB)) return PROWL_OUT_OF_MEMORY;
            if (!add_label(labelling, 2 * vertex, &labelled[0], AT_HUB)) return PROWL_OUT_OF_MEMORY;
            continue;
        }
        int32_t parent = tree->items[i].parent;
        ProwlVector toward = vertices[tree->items[parent].vertex];
        int wedge = prowl_wedge_toward(&index->corners, index->mesh, vertex, toward);
        if (wedge == PROWL_NONE || lists_hub(labelling, 2 * vertex + wedge, rank)) return PROWL_BAD_DATA;
        labelled[i].length = labelled[parent].length + prowl_distance(toward, vertices[vertex]);
        if (!add_label(labelling, 2 * vertex + wedge, &labelled[i], labelled[parent].place)) return PROWL_OUT_OF_MEMORY;
    }
    return PROWL_OK;
}

void prowl_labelling_free(ProwlLabelling *labelling) {
    for (int32_t port = 0; port < labelling->port_count; port++) {
        prowl_array_free(&labelling->ports[port].labels);
        prowl_array_free(&labelling->ports[port].onward);
    }
    prowl_free(labelling->ports);
    prowl_array_free(&labelling->labelled);
    *labelling = (ProwlLabelling){0};
}
