// Everything that the survey allocates, which it does on the fog's own thread.
#include "fog/survey.h"

bool prowl_layers_start(ProwlLayers *layers, const ProwlExtent *extent) {
    size_t words = prowl_plane_words(extent);
    uint64_t *planes = prowl_allocate_zeroed(3 * words, sizeof *planes);
    if (planes) *layers = (ProwlLayers){planes, planes + words, planes + 2 * words};
    return planes != NULL;
}

void prowl_batch_clear(ProwlBatch *batch) {
    batch->rounds.count = batch->patches.count = batch->cells.count = batch->eyes.count = 0;
    batch->shares.count = batch->probes.count = batch->flares.count = 0;
}

void prowl_batch_free(ProwlBatch *batch) {
    prowl_array_free(&batch->rounds);
    prowl_array_free(&batch->patches);
    prowl_array_free(&batch->cells);
    prowl_array_free(&batch->eyes);
    prowl_array_free(&batch->shares);
    prowl_array_free(&batch->probes);
    prowl_array_free(&batch->flares);
}

#define USED(array) ((size_t)(array).count * sizeof *(array).items)

size_t prowl_batch_bytes(const ProwlBatch *batch) {
    return USED(batch->rounds) + USED(batch->patches) + USED(batch->cells) + USED(batch->eyes) + USED(batch->shares) +
           USED(batch->probes) + USED(batch->flares);
}

bool prowl_survey_start(ProwlSurvey *survey, ProwlTerrain *terrain, bool own_terrain, int threads) {
    survey->kernels = prowl_fog_kernels();
    survey->terrain = own_terrain ? &survey->copy : terrain;
    if (own_terrain && !prowl_terrain_start(&survey->copy, terrain->extent, terrain->left_walls != NULL)) return false;
    if (threads > 1) survey->pool = prowl_pool_create(threads);
    survey->scratch = prowl_allocate_zeroed((size_t)prowl_pool_size(survey->pool), sizeof *survey->scratch);
    survey->damage = prowl_allocate_zeroed((size_t)prowl_tile_count(&terrain->extent), sizeof *survey->damage);
    return (threads <= 1 || survey->pool) && survey->scratch && survey->damage;
}

static void free_team(ProwlTeamSurvey *team) {
    if (!team) return;
    prowl_free(team->own);
    prowl_free(team->layers.visible);
    prowl_free(team);
}

void prowl_survey_free(ProwlSurvey *survey) {
    for (int i = 0; survey->scratch && i < prowl_pool_size(survey->pool); i++) {
        prowl_array_free(&survey->scratch[i].beams);
    }
    for (int i = 0; i < PROWL_DEPTHS; i++) prowl_free(survey->shadows[i].memory);
    for (int32_t i = 0; i < survey->lookouts.count; i++) prowl_array_free(&survey->lookouts.items[i].window.words);
    for (int i = 0; i < PROWL_MAX_TEAMS; i++) free_team(survey->teams[i]);
    prowl_pool_destroy(survey->pool);
    prowl_terrain_free(&survey->copy);
    prowl_free(survey->scratch);
    prowl_free(survey->damage);
    prowl_array_free(&survey->lookouts);
    prowl_array_free(&survey->stale);
    prowl_batch_free(&survey->batch);
}

bool prowl_survey_add_team(ProwlSurvey *survey, int team) {
    if (survey->teams[team]) return true;
    ProwlTeamSurvey *added = prowl_allocate_zeroed(1, sizeof *added);
    if (added) added->own = prowl_new_plane(&survey->terrain->extent);
    if (!added || !added->own || !prowl_layers_start(&added->layers, &survey->terrain->extent)) {
        free_team(added);
        return false;
    }
    survey->teams[team] = added;
    return true;
}

static bool make_room_for(ProwlSurvey *survey, const ProwlEyeChange *change) {
    const ProwlTerrain *terrain = survey->terrain;
    int32_t depth = prowl_shadow_depth(&terrain->extent, &change->eye);
    ProwlWindow frame = prowl_window_frame(&change->eye, depth);
    ProwlShadows *shadows = depth ? &survey->shadows[depth / PROWL_DEPTH_STEP - 1] : NULL;
    if (shadows && !shadows->memory && !prowl_shadows_prepare(shadows, depth, terrain->left_walls)) return false;
    return prowl_array_reserve(&survey->lookouts.items[change->slot].window.words, frame.strips * frame.rows);
}

bool prowl_survey_accept(ProwlSurvey *survey, ProwlBatch *batch, int32_t slots, bool has_heights) {
    if (!prowl_array_reserve(&survey->lookouts, slots) || !prowl_array_reserve(&survey->stale, slots)) return false;
    while (survey->lookouts.count < slots) survey->lookouts.items[survey->lookouts.count++] = (ProwlLookout){0};
    if (has_heights && !prowl_terrain_add_heights(survey->terrain)) return false;
    for (int32_t i = 0; i < batch->eyes.count; i++) {
        if (!make_room_for(survey, &batch->eyes.items[i])) return false;
    }
    ProwlBatch empty = survey->batch;
    survey->batch = *batch;
    *batch = empty;
    return true;
}
