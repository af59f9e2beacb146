// Several threads search one const zone, between changes and while it speeds itself up on another. Each finds what a
// zone that one thread searches does.
#include "base/random.h"
#include "base/threads.h"
#include "prowl/search.h"
#include "zone_checks.h"

enum { SIDE = 28, THREADS = 4, REQUESTS = 240, ROUNDS = 16, CRATES = 5 };

typedef struct {
    const ProwlZone *zone;
    ProwlPathOptions options;
    ProwlQuery *queries[THREADS];
    ProwlPathRequest requests[REQUESTS];
} Batch;

static void search(void *context, int32_t first, int32_t last, int thread) {
    Batch *batch = (Batch *)context;
    for (ProwlPathRequest *request = batch->requests + first; request < batch->requests + last; request++) {
        request->status = prowl_query_find_path(batch->queries[thread], batch->zone, request->from, request->to,
                                                &batch->options, &request->path);
    }
}

static ProwlPoint random_point(ProwlRandom *random) {
    double x = prowl_random_index(random, 8 * SIDE) / 8.0;
    return (ProwlPoint){x, prowl_random_index(random, 8 * SIDE) / 8.0, 0};
}

static ProwlZone *make_zone(const ProwlShape *crate, ProwlHandle crates[CRATES]) {
    ProwlSoup soup = {0};
    ProwlRandom random = {7};
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            double x = column, y = row;
            const ProwlPoint corners[] = {{x, y, 0}, {x + 1, y, 0}, {x + 1, y + 1, 0}, {x, y + 1, 0}};
            if (prowl_random_index(&random, 5) > 0) add_face(&soup, corners, 4);
        }
    }
    ProwlZoneDefinition definition = prowl_zone_defaults();
    ProwlZone *zone = NULL;
    CHECK(prowl_zone_create(&soup, &definition, &zone, NULL) == PROWL_OK);
    prowl_soup_free(&soup);
    for (int i = 0; i < CRATES; i++) {
        ProwlPose pose = {random_point(&random), i, true};
        CHECK(prowl_zone_add_obstacle(zone, crate, &pose, (ProwlId){0}, &crates[i], NULL) == PROWL_OK);
    }
    return zone;
}

static int compare(const Batch *batch, ProwlZone *alone) {
    ProwlPath path = {0};
    int found = 0;
    for (const ProwlPathRequest *request = batch->requests; request < batch->requests + REQUESTS; request++) {
        CHECK(prowl_zone_find_path(alone, request->from, request->to, &batch->options, &path) == request->status);
        if (request->status != PROWL_OK) continue;
        found++;
        CHECK(path.waypoints.count == request->path.waypoints.count);
        for (int32_t i = 0; i < path.waypoints.count; i++) {
            CHECK(prowl_same_place(prowl_ground(path.waypoints.items[i].point),
                                   prowl_ground(request->path.waypoints.items[i].point)));
        }
    }
    prowl_path_free(&path);
    return found;
}

int main(void) {
    static Batch batch;
    ProwlShape crate = {.bottom = -INFINITY, .top = INFINITY};
    CHECK(prowl_shape_add_ring(&crate, (const ProwlVector[]){{0, 0}, {1, 0}, {1, 1}, {0, 1}}, 4));
    ProwlHandle crates[CRATES];
    ProwlZone *shared = make_zone(&crate, crates), *alone = make_zone(&crate, crates);
    ProwlPool *pool = prowl_pool_create(THREADS);
    ProwlRandom random = {1};
    CHECK(pool != NULL);
    batch.zone = shared;
    batch.options = prowl_path_defaults();
    for (int i = 0; i < THREADS; i++) CHECK((batch.queries[i] = prowl_query_create()) != NULL);

    for (int round = 0; round < ROUNDS; round++) {
        ProwlPose pose = {random_point(&random), round, true};
        CHECK(prowl_zone_pose_obstacle(shared, crates[round % CRATES], pose, NULL) == PROWL_OK);
        CHECK(prowl_zone_pose_obstacle(alone, crates[round % CRATES], pose, NULL) == PROWL_OK);
        batch.options.clearance = round % 4 == 3 ? 0.1 : 0;
        search(&batch, 0, 1, 0);
        CHECK(batch.requests[0].status == PROWL_BAD_ARGUMENT);
        if (round == ROUNDS - 4) CHECK(prowl_zone_prepare(shared, &batch.options, false) == PROWL_OK);
        CHECK(prowl_zone_ready(shared, &batch.options) == PROWL_OK);
        for (int i = 0; i < REQUESTS; i++) {
            batch.requests[i].from = random_point(&random);
            batch.requests[i].to = random_point(&random);
        }
        prowl_pool_run(pool, REQUESTS, 1, search, &batch);
        CHECK(compare(&batch, alone) > REQUESTS / 4);
    }

    for (int i = 0; i < REQUESTS; i++) prowl_path_free(&batch.requests[i].path);
    for (int i = 0; i < THREADS; i++) prowl_query_destroy(batch.queries[i]);
    prowl_pool_destroy(pool);
    prowl_zone_release(shared);
    prowl_zone_release(alone);
    prowl_shape_free(&crate);
    return 0;
}
