// Bakes a level's tiles, a batch at a time, and joins them in order, so that threads never change the result.
#include "import/bake/bake.h"

enum { MOST_ROUNDS = 16 };

typedef struct {
    const ProwlBake *bake;
    ProwlTileJob *jobs;
} TileBatch;

static void bake_tiles(void *context, int32_t first, int32_t last, int thread) {
    (void)thread;
    const TileBatch *batch = (const TileBatch *)context;
    for (int32_t i = first; i < last; i++) {
        prowl_tile_gather(batch->bake, &batch->jobs[i]);
        prowl_tile_bake(batch->bake, &batch->jobs[i]);
    }
}

ProwlStatus prowl_bake_step(ProwlBake *bake, int32_t rounds, ProwlError *error) {
    const ProwlLevel *level = &bake->level;
    int32_t count = (int32_t)prowl_clamp(rounds, 1, MOST_ROUNDS) * prowl_pool_size(bake->pool);
    if (count > level->work.count - bake->done) count = level->work.count - bake->done;
    if (count == 0) return PROWL_OK;
    if (!prowl_array_reserve(&bake->grounds, bake->grounds.count + count)) return prowl_out_of_memory(error);
    TileBatch batch = {bake, (ProwlTileJob *)prowl_allocate_zeroed((size_t)count, sizeof(ProwlTileJob))};
    if (!batch.jobs) return prowl_out_of_memory(error);
    for (int32_t i = 0; i < count; i++) {
        int32_t tile = level->work.items[bake->done + i];
        batch.jobs[i].ground.address = (ProwlTileAddress){tile % level->columns, tile / level->columns};
    }
    prowl_pool_run(bake->pool, count, 1, bake_tiles, &batch);
    ProwlStatus status = PROWL_OK;
    for (ProwlTileJob *job = batch.jobs; job < batch.jobs + count; job++) {
        if (status == PROWL_OK) status = prowl_tile_outcome(job, error);
        if (status != PROWL_OK) {
            prowl_tile_job_free(job);
            continue;
        }
        bake->grounds.items[bake->grounds.count++] = job->ground;
        bake->counts.with_headroom += job->counts.with_headroom;
        bake->counts.after_shrinking += job->counts.after_shrinking;
        bake->done++;
    }
    prowl_free(batch.jobs);
    return status;
}

static ProwlStatus explain_emptiness(const ProwlBake *bake, ProwlError *error) {
#define EXPLAIN(...) prowl_fail(error, PROWL_BAD_DATA, "nothing is walkable: " __VA_ARGS__)
    const ProwlLevel *level = &bake->level;
    const ProwlBakeOptions *options = &level->options;
    double largest = prowl_max(prowl_max(level->size.x, level->size.y), level->size.height);
    if (largest < options->height) {
        return EXPLAIN("the whole level is %.3g across, and the agent is %.3g high. Is the scale right? Pass 'scale', "
                       "or give 'radius' and 'height' in the level's units",
                       largest, options->height);
    }
    if (level->ceiling_area > 2 * level->floor_area && level->ceiling_area >= level->turned_area / 4) {
        return EXPLAIN("the flat faces point down. Is the winding reversed? Pass winding = \"%s\"",
                       options->winding == PROWL_CLOCKWISE ? "counterclockwise" : "clockwise");
    }
    if (level->turned_area > 4 * level->floor_area) {
        bool y_up = level->frame == PROWL_FRAME_Y_UP;
        return EXPLAIN("with %s up the level stands on edge. Is the up axis right? Pass up = \"%s\"", y_up ? "y" : "z",
                       y_up ? "z" : "y");
    }
    if (level->floor_area == 0) return EXPLAIN("no face is as flat as the 'slope' of %.3g radians", options->slope);
    if (bake->counts.with_headroom == 0) {
        return EXPLAIN("no floor is 3 cells wide with a 'height' of %.3g free above it. Lower 'height' or 'cell_size', "
                       "or check the level's scale",
                       options->height);
    }
    if (bake->counts.after_shrinking == 0) {
        return EXPLAIN("no floor is wide enough for a 'radius' of %.3g. Lower it, or check the level's scale",
                       options->radius);
    }
    return EXPLAIN("a 'radius' of %.3g leaves only scraps of under 64 cells. Lower it or 'cell_size', or check the "
                   "level's scale",
                   options->radius);
#undef EXPLAIN
}

static ProwlStatus make_zone(const ProwlBake *bake, ProwlZone **zone, ProwlError *error) {
    ProwlJoinedTiles joined = {{{NULL}}};
    ProwlBakedGround ground = {{{NULL}}};
    ProwlStatus status = PROWL_OK;
    for (int32_t i = 0; i < bake->grounds.count && status == PROWL_OK; i++) {
        status = prowl_joined_add(&joined, &bake->grounds.items[i], error);
    }
    if (status == PROWL_OK) status = prowl_joined_build(bake, &joined, error);
    if (status == PROWL_OK && !prowl_joined_copy(bake, &joined, NULL, &ground)) status = prowl_out_of_memory(error);
    prowl_joined_free(&joined);
    if (status == PROWL_OK) {
        status =
            ground.soup.faces.count > 0 ? prowl_baked_zone(bake, &ground, zone, error) : explain_emptiness(bake, error);
    }
    prowl_baked_ground_free(&ground);
    return status;
}

ProwlStatus prowl_bake_finish_with(ProwlBake *bake, const ProwlZoneFunctions *zones, ProwlZone **zone,
                                   ProwlError *error) {
    *zone = NULL;
    if (bake->is_finished) return prowl_fail(error, PROWL_BAD_ARGUMENT, "the bake has given its zone already");
    bake->zones = *zones;
    ProwlStatus status = PROWL_OK;
    while (status == PROWL_OK && bake->done < bake->level.work.count)
        status = prowl_bake_step(bake, MOST_ROUNDS, error);
    if (status == PROWL_OK) status = make_zone(bake, zone, error);
    if (status == PROWL_OK) status = zones->set_occluders(*zone, &bake->faces, NULL, error);
    if (status != PROWL_OK) {
        zones->release(*zone);
        *zone = NULL;
        return status;
    }
    zones->set_body_height(*zone, bake->level.options.height);
    prowl_soup_free(&bake->faces);
    if (bake->pool) prowl_pool_destroy(bake->pool);
    bake->pool = NULL;
    bake->is_finished = true;
    return PROWL_OK;
}

void prowl_bake_progress(const ProwlBake *bake, int32_t *done, int32_t *total) {
    *done = bake->done;
    *total = bake->level.work.count;
}

bool prowl_copy_faces(ProwlSoup *copy, const ProwlSoup *soup) {
    return prowl_array_copy(&copy->points, &soup->points) && prowl_array_copy(&copy->corners, &soup->corners) &&
           prowl_array_copy(&copy->faces, &soup->faces);
}

static bool start_threads(ProwlBake *bake) {
    int threads =
        (int)prowl_clamp(prowl_min(bake->level.options.threads, bake->level.work.count), 1, PROWL_MAX_THREADS);
    if (threads > 1) bake->pool = prowl_pool_create(threads);
    return bake->pool || threads == 1;
}

ProwlStatus prowl_bake_start(const ProwlBaker *baker, const ProwlSoup *level, ProwlFrame frame,
                             const ProwlBakeOptions *options, ProwlBake **bake, ProwlError *error) {
    *bake = NULL;
    if (baker->version != PROWL_BAKER_VERSION) {
        return prowl_fail(error, PROWL_BAD_DATA, "prowl_bake is from another version of Prowl; build it again");
    }
    ProwlBake *started = (ProwlBake *)prowl_allocate_zeroed(1, sizeof *started);
    if (!started) return prowl_out_of_memory(error);
    started->baker = baker;
    ProwlStatus status = prowl_level_plan(&started->level, level, frame, options, error);
    if (status == PROWL_OK && !(prowl_copy_faces(&started->faces, level) && start_threads(started)))
        status = prowl_out_of_memory(error);
    if (status == PROWL_OK) {
        *bake = started;
    } else {
        prowl_bake_free(started);
    }
    return status;
}

size_t prowl_bake_bytes(const ProwlBake *bake) {
    const ProwlLevel *level = &bake->level;
    size_t bytes =
        prowl_array_bytes(&level->points) + prowl_array_bytes(&level->triangles) + prowl_array_bytes(&level->members);
    for (int32_t i = 0; i < bake->grounds.count; i++) {
        bytes += prowl_array_bytes(&bake->grounds.items[i].points) + prowl_array_bytes(&bake->grounds.items[i].corners);
    }
    return bytes;
}

void prowl_bake_free(ProwlBake *bake) {
    if (!bake) return;
    prowl_rebake_free(bake);
    if (bake->pool) prowl_pool_destroy(bake->pool);
    prowl_level_free(&bake->level);
    prowl_soup_free(&bake->faces);
    for (int32_t i = 0; i < bake->grounds.count; i++) prowl_tile_ground_free(&bake->grounds.items[i]);
    prowl_array_free(&bake->grounds);
    prowl_free(bake);
}
