// The saved index: a checksum of the mesh, then each hub's tree in order of rank. A tree is its size and its nodes,
// each a vertex and then twice how far back its parent lies, plus 1 if it is tied. Lengths are not saved but measured
// again, and so are landmarks. Version 1 left out the ways that tie, so its labels are built again.
#include "base/error.h"
#include "base/random.h"
#include "base/stream.h"
#include "nav/path/searcher.h"

static const ProwlSaveFormat FORMAT = {"PRWI", "index", 2};

static uint64_t mesh_checksum(const ProwlMesh *mesh) {
    uint64_t sum = 0;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        for (int side = 0; side < 3 && prowl_triangle_is_live(mesh, triangle); side++) {
            ProwlEdge edge = prowl_edge(triangle, side);
            ProwlVector place = prowl_edge_start(mesh, edge);
            sum = prowl_mix(sum + prowl_label(place.x + 0.0, 0, 0)); // adding zero clears the sign of -0
            sum = prowl_mix(sum + prowl_label(place.y + 0.0, 0, 0));
            sum = prowl_mix(sum + ((uint64_t)prowl_edge_vertex(mesh, edge) << 32 | (uint32_t)prowl_twin(mesh, edge)));
        }
    }
    return sum;
}

typedef struct {
    int32_t label, port;
} Listing;

typedef struct {
    const ProwlHubLabels *index;
    ProwlWriter writer;
    Listing *listings; // grouped by rank
    int32_t *ends;     // of each rank's group
    int32_t *written;  // for each vertex, how many nodes had been written when it last was
    int32_t *climbed;  // twice a vertex, plus 1 if it is tied
    int32_t nodes;
} Encoder;

static void group_by_rank(Encoder *encoder) {
    const ProwlHubLabels *index = encoder->index;
    uint64_t mask = prowl_tag_mask(index);
    for (int32_t label = 0; label < index->labels.count; label++)
        encoder->ends[(index->labels.items[label] & mask) + 1]++;
    for (int32_t rank = 0; rank < index->hubs.count; rank++) encoder->ends[rank + 1] += encoder->ends[rank];
    for (int32_t port = 0; port + 1 < index->starts.count; port++) {
        for (int32_t label = index->starts.items[port]; label < index->starts.items[port + 1]; label++) {
            encoder->listings[encoder->ends[index->labels.items[label] & mask]++] = (Listing){label, port};
        }
    }
}

// Climbs from each label to a node that is written, and writes the way back down, so that parents come first.
static void write_tree(Encoder *encoder, int32_t rank) {
    const ProwlHubLabels *index = encoder->index;
    int32_t root = index->hubs.items[rank];
    int32_t first = rank > 0 ? encoder->ends[rank - 1] : 0;
    int32_t root_labels = index->corners->kinds.items[root] == PROWL_SHARP_CORNER ? 2 : 1;
    int32_t earlier = encoder->nodes;
    prowl_write_varint(&encoder->writer, (uint64_t)(encoder->ends[rank] - first - root_labels));
    prowl_write_varint(&encoder->writer, (uint64_t)root);
    encoder->written[root] = ++encoder->nodes;
    for (int32_t i = first; i < encoder->ends[rank]; i++) {
        Listing at = encoder->listings[i];
        int32_t depth = 0;
        for (; encoder->written[at.port / 2] <= earlier; at.label = prowl_next_label(index, at.label, &at.port)) {
            encoder->climbed[depth++] = (at.port & ~1) | ((index->onward.items[at.label] & PROWL_TIED) != 0);
        }
        for (int32_t parent = at.port / 2; depth > 0; parent = encoder->climbed[depth] / 2) {
            int32_t vertex = encoder->climbed[--depth] / 2, back = encoder->nodes - encoder->written[parent];
            prowl_write_varint(&encoder->writer, (uint64_t)vertex);
            prowl_write_varint(&encoder->writer, (uint64_t)back * 2 + (uint64_t)(encoder->climbed[depth] & 1));
            encoder->written[vertex] = ++encoder->nodes;
        }
    }
}

static void write_index(Encoder *encoder) {
    const ProwlHubLabels *index = encoder->index;
    encoder->listings = (Listing *)prowl_allocate_zeroed((size_t)index->labels.count, sizeof(Listing));
    encoder->ends = (int32_t *)prowl_allocate_zeroed((size_t)index->hubs.count + 1, sizeof(int32_t));
    encoder->written = (int32_t *)prowl_allocate_zeroed((size_t)index->mesh->vertices.count, sizeof(int32_t));
    encoder->climbed = (int32_t *)prowl_allocate_zeroed((size_t)index->hubs.count, sizeof(int32_t));
    if (encoder->listings && encoder->ends && encoder->written && encoder->climbed) {
        group_by_rank(encoder);
        for (int32_t rank = 0; rank < index->hubs.count; rank++) write_tree(encoder, rank);
    } else {
        encoder->writer.failed = true;
    }
    prowl_free(encoder->listings);
    prowl_free(encoder->ends);
    prowl_free(encoder->written);
    prowl_free(encoder->climbed);
}

ProwlStatus prowl_zone_encode_index(ProwlZone *zone, ProwlBytes *bytes) {
    const ProwlIndex *index = prowl_zone_bare_index(zone, PROWL_INDEX_LABELLED);
    if (!index) return PROWL_OUT_OF_MEMORY;
    Encoder encoder = {.index = prowl_index_labels(index)};
    prowl_begin_save(&encoder.writer, FORMAT.letters, FORMAT.newest_version);
    prowl_write_fixed(&encoder.writer, mesh_checksum(&zone->base), sizeof(uint64_t));
    prowl_write_varint(&encoder.writer, encoder.index != NULL);
    if (encoder.index) write_index(&encoder);
    return prowl_seal_save(&encoder.writer, bytes);
}

static ProwlStatus read_tree(ProwlReader *reader, const ProwlMesh *mesh, ProwlHubTree *tree) {
    uint64_t last_vertex = (uint64_t)mesh->vertices.count - 1;
    int32_t count =
        1 + (int32_t)prowl_take_varint(reader, reader->left / 2 < last_vertex ? reader->left / 2 : last_vertex);
    if (!prowl_array_resize(tree, count)) return PROWL_OUT_OF_MEMORY;
    for (int32_t i = 0; i < count; i++) {
        tree->items[i].vertex = (int32_t)prowl_take_varint(reader, last_vertex);
        uint64_t back = i > 0 ? prowl_take_varint(reader, 2 * (uint64_t)i - 1) : 0;
        tree->items[i].parent = i - 1 - (int32_t)(back / 2);
        tree->items[i].is_tied = back % 2 == 1;
    }
    return reader->failed ? PROWL_BAD_DATA : PROWL_OK;
}

static ProwlStatus read_labels(ProwlReader *reader, ProwlHubLabels *index) {
    ProwlLabelling labelling;
    ProwlHubTree tree = {0};
    int32_t corners = 0;
    for (int32_t vertex = 0; vertex < index->corners->kinds.count; vertex++) {
        corners += index->corners->kinds.items[vertex] != PROWL_NO_CORNER;
    }
    ProwlStatus status = prowl_labelling_begin(&labelling, index) ? PROWL_OK : PROWL_OUT_OF_MEMORY;
    while (status == PROWL_OK && index->hubs.count < corners) {
        status = read_tree(reader, index->mesh, &tree);
        if (status == PROWL_OK) status = prowl_labelling_add(&labelling, &tree);
    }
    int64_t budget = INT64_MAX;
    bool done = false;
    if (status == PROWL_OK &&
        !prowl_labelling_pack(&labelling, prowl_sector_allowance(&labelling, SIZE_MAX), &budget, &done)) {
        status = PROWL_OUT_OF_MEMORY;
    }
    prowl_labelling_free(&labelling);
    prowl_array_free(&tree);
    return status;
}

ProwlStatus prowl_zone_restore_index(ProwlZone *zone, const void *bytes, size_t size, ProwlError *error) {
    ProwlReader reader;
    uint32_t version = 0;
    ProwlStatus status = prowl_open_save(&FORMAT, bytes, size, &reader, &version, error);
    if (status != PROWL_OK) return status;
    if (prowl_take_fixed(&reader, sizeof(uint64_t)) != mesh_checksum(&zone->base)) {
        return prowl_fail(error, PROWL_BAD_DATA, "the saved index was made for another mesh");
    }
    ProwlIndex *index = prowl_zone_bare_index(zone, version < 2 ? PROWL_INDEX_LABELLED : PROWL_INDEX_UNLABELLED);
    if (!index) return prowl_out_of_memory(error);
    if (prowl_index_stage(index) != PROWL_INDEX_UNLABELLED) return PROWL_OK;
    bool has_labels = prowl_take_varint(&reader, 1);
    if (has_labels) status = read_labels(&reader, &index->labels);
    if (status == PROWL_OK && (reader.failed || reader.left > 0)) status = PROWL_BAD_DATA;
    index->allowance = SIZE_MAX;
    prowl_index_finish(index, status != PROWL_OK ? PROWL_BUILD_FAILED
                              : has_labels       ? PROWL_BUILD_DONE
                                                 : PROWL_BUILD_TOO_LARGE);
    if (status == PROWL_OK) return PROWL_OK;
    return status == PROWL_BAD_DATA ? prowl_fail(error, status, "the saved index is damaged")
                                    : prowl_out_of_memory(error);
}
