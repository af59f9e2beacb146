// Skinned meshes, in the pose that their joints' nodes have. Quantisation keeps its scale in the inverse bind matrices.
#include "import/mesh/gltf.h"

#include <stdio.h>

enum { MOST_JOINTS = 1 << 16, MOST_SETS = 4 };

ProwlStatus prowl_gltf_read_skin(ProwlGltf *gltf, const cJSON *reference) {
    int32_t index = 0;
    gltf->joints.count = 0;
    ProwlStatus status = reference ? prowl_gltf_index(gltf, PROWL_GLTF_SKINS, reference, &index) : PROWL_OK;
    if (status != PROWL_OK || !reference) return status;
    const cJSON *skin = gltf->lists[PROWL_GLTF_SKINS].items[index].json;
    const cJSON *matrices = prowl_json_get(skin, "inverseBindMatrices");
    if (matrices) status = prowl_gltf_read_accessor(gltf, matrices, 16);
    for (const cJSON *joint = prowl_json_first(prowl_json_get(skin, "joints")); joint && status == PROWL_OK;
         joint = joint->next) {
        int32_t node = 0, count = gltf->joints.count;
        status = prowl_gltf_index(gltf, PROWL_GLTF_NODES, joint, &node);
        if (status != PROWL_OK) break;
        if (count == MOST_JOINTS || (matrices && 16 * count >= gltf->values.count)) {
            return prowl_refuse_file(gltf->file, "skins[%d] has more joints than matrices, or over 65536", (int)index);
        }
        ProwlTransform bind =
            matrices ? prowl_transform_from_matrix(gltf->values.items + 16 * count) : prowl_identity();
        if (!prowl_array_push(&gltf->joints, prowl_transform_combine(&gltf->transforms[node], &bind))) {
            return prowl_out_of_memory(gltf->file->error);
        }
    }
    return prowl_file_blame(gltf->file, status, "skins[%d]", (int)index);
}

typedef struct {
    double joints[4], sum[3], weight;
} SkinnedPoint;

static ProwlStatus read_quadruples(ProwlGltf *gltf, const cJSON *reference, int32_t count) {
    ProwlStatus status = prowl_gltf_read_accessor(gltf, reference, 4);
    if (status != PROWL_OK || gltf->values.count == 4 * count) return status;
    return prowl_refuse_file(gltf->file, "its joints and weights do not match its %d vertices", (int)count);
}

static ProwlStatus add_influences(ProwlGltf *gltf, const cJSON *joints, const cJSON *weights, int32_t first,
                                  SkinnedPoint *skinned) {
    const ProwlSoup *soup = &gltf->file->soup;
    int32_t count = soup->points.count - first;
    ProwlStatus status = read_quadruples(gltf, joints, count);
    for (int32_t i = 0; status == PROWL_OK && i < 4 * count; i++) skinned[i / 4].joints[i % 4] = gltf->values.items[i];
    if (status == PROWL_OK) status = read_quadruples(gltf, weights, count);
    for (int32_t i = 0; status == PROWL_OK && i < 4 * count; i++) {
        SkinnedPoint *point = &skinned[i / 4];
        double weight = gltf->values.items[i], joint = point->joints[i % 4], from[3], to[3];
        if (weight == 0) continue;
        if (!(joint >= 0 && joint < gltf->joints.count)) return prowl_refuse_file(gltf->file, "its skin lacks a joint");
        prowl_point_to_coordinates(PROWL_FRAME_Z_UP, soup->points.items[first + i / 4], from);
        prowl_transform_point(&gltf->joints.items[(int32_t)joint], from, to);
        for (int axis = 0; axis < 3; axis++) point->sum[axis] += weight * to[axis];
        point->weight += weight;
    }
    return status;
}

ProwlStatus prowl_gltf_skin_points(ProwlGltf *gltf, const cJSON *attributes, int32_t first) {
    ProwlSoup *soup = &gltf->file->soup;
    int32_t count = soup->points.count - first;
    SkinnedPoint *skinned = (SkinnedPoint *)prowl_allocate_zeroed((size_t)count, sizeof *skinned);
    if (!skinned) return prowl_out_of_memory(gltf->file->error);
    ProwlStatus status = PROWL_OK;
    for (int set = 0; set < MOST_SETS && status == PROWL_OK; set++) {
        char joints[24], weights[24];
        (void)snprintf(joints, sizeof joints, "JOINTS_%d", set);
        (void)snprintf(weights, sizeof weights, "WEIGHTS_%d", set);
        if (!prowl_json_get(attributes, joints)) break;
        status = add_influences(gltf, prowl_json_get(attributes, joints), prowl_json_get(attributes, weights), first,
                                skinned);
    }
    soup->points.count = first; // each is added again, which checks its range
    for (int32_t i = 0; i < count && status == PROWL_OK; i++) {
        double at[3];
        prowl_point_to_coordinates(PROWL_FRAME_Z_UP, soup->points.items[first + i], at);
        // Quantised weights add up to 1 only roughly.
        for (int axis = 0; axis < 3 && skinned[i].weight != 0; axis++)
            at[axis] = skinned[i].sum[axis] / skinned[i].weight;
        status = prowl_file_add_point(gltf->file, at);
    }
    prowl_free(skinned);
    return status;
}
