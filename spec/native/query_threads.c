// Several threads put every kind of query to one const zone, between changes and while it speeds itself up on another.
// Each gets the answers of a zone that one thread uses.
#include "base/random.h"
#include "base/threads.h"
#include "prowl/search.h"
#include "prowl/sense.h"
#include "zone_checks.h"

enum { SIDE = 28, THREADS = 4, REQUESTS = 240, ROUNDS = 16, CRATES = 5 };

typedef struct {
    ProwlStatus reach, grouped, walled, drawn, stepped, heard, led;
    ProwlHearing hearing;
    ProwlBearing bearing;
    int32_t group;
    ProwlWallHit wall;
    ProwlPoint random;
    ProwlStep step;
} Answers;

typedef struct {
    ProwlPathOptions options;
    ProwlQuery *queries[THREADS];
    ProwlField *fields[THREADS], *lone_field;
    ProwlPathRequest requests[REQUESTS];
    Answers answers[REQUESTS];
} Batch;

// Everything that is asked of a query in the same way on any number of threads.
static Answers ask(ProwlQuery *query, const ProwlPathRequest *request, int32_t number) {
    Answers answers = {.step = {request->from, -1}};
    uint64_t seed = (uint64_t)number;
    ProwlRandomOptions options = {number % 3 == 0 ? &request->from : NULL, 3, number % 3 == 1 ? 0 : -1, &seed};
    answers.grouped = prowl_query_group(query, request->from, &answers.group);
    answers.walled = prowl_query_nearest_wall(query, request->from, &answers.wall);
    answers.drawn = prowl_query_random_point(query, &options, &answers.random);
    int32_t noise = number / 16; // several ears hear each
    answers.heard =
        prowl_query_hear(query, (ProwlPoint){noise + 0.5, noise + 0.5, 0}, SIDE, request->from, &answers.hearing);
    return answers;
}

static void search(void *context, int32_t first, int32_t last, int thread) {
    Batch *batch = (Batch *)context;
    ProwlQuery *query = batch->queries[thread];
    for (int32_t i = first; i < last; i++) {
        ProwlPathRequest *request = &batch->requests[i];
        request->status = prowl_query_find_path(query, request->from, request->to, &batch->options, &request->path);
        Answers answers = ask(query, request, i);
        ProwlVector target = prowl_ground(request->to);
        answers.reach = prowl_query_reach(query, request->from, request->to, &batch->options);
        answers.stepped = prowl_query_clamp_steps(query, &answers.step, &target, 1, batch->options.clearance);
        answers.led = prowl_field_shared_bearing(batch->fields[thread], request->from, &answers.bearing);
        batch->answers[i] = answers;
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
    ProwlHandle door;
    CHECK(prowl_zone_add_door(zone, crate, &(ProwlDoor){PROWL_DOOR_SHUT}, (ProwlId){0}, &door, NULL) == PROWL_OK);
    for (int i = 0; i < CRATES; i++) {
        ProwlPose pose = {random_point(&random), i, true};
        CHECK(prowl_zone_add_obstacle(zone, crate, &pose, (ProwlId){0}, &crates[i], NULL) == PROWL_OK);
    }
    return zone;
}

static bool same_point(ProwlPoint a, ProwlPoint b) { return prowl_same_place(prowl_ground(a), prowl_ground(b)); }

static void compare_answers(const Batch *batch, ProwlZone *alone, int32_t number) {
    const ProwlPathRequest *request = &batch->requests[number];
    Answers got = batch->answers[number], right = ask(prowl_zone_query(alone), request, number);
    ProwlVector target = prowl_ground(request->to);
    CHECK(got.stepped == prowl_zone_clamp_steps(alone, &right.step, &target, 1, batch->options.clearance));
    CHECK(got.stepped == PROWL_OK && same_point(got.step.point, right.step.point) && got.step.hit == right.step.hit);
    CHECK(got.reach == request->status && got.grouped == right.grouped && got.group == right.group);
    CHECK(got.walled == right.walled && got.wall.distance == right.wall.distance);
    CHECK(got.drawn == right.drawn && same_point(got.random, right.random));
    CHECK(got.drawn == PROWL_OK || number % 3 == 0);
    CHECK(got.heard == right.heard && got.heard != PROWL_BAD_ARGUMENT);
    CHECK(fabs(got.hearing.loudness - right.hearing.loudness) < 1e-9);
    CHECK(got.led == prowl_field_bearing(batch->lone_field, request->from, &right.bearing));
    CHECK(fabs(got.bearing.distance - right.bearing.distance) < 1e-9);
}

static int compare(const Batch *batch, ProwlZone *alone) {
    ProwlPath path = {0};
    int found = 0, heard = 0, led = 0;
    for (const ProwlPathRequest *request = batch->requests; request < batch->requests + REQUESTS; request++) {
        compare_answers(batch, alone, (int32_t)(request - batch->requests));
        heard += batch->answers[request - batch->requests].heard == PROWL_OK;
        led += batch->answers[request - batch->requests].led == PROWL_OK;
        CHECK(prowl_zone_find_path(alone, request->from, request->to, &batch->options, &path) == request->status);
        if (request->status != PROWL_OK) continue;
        found++;
        CHECK(path.waypoints.count == request->path.waypoints.count);
        for (int32_t i = 0; i < path.waypoints.count; i++) {
            CHECK(same_point(path.waypoints.items[i].point, request->path.waypoints.items[i].point));
        }
    }
    prowl_path_free(&path);
    CHECK(heard > REQUESTS / 8 && led > REQUESTS / 8);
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
    batch.options = prowl_path_defaults();
    for (int i = 0; i < THREADS; i++) CHECK((batch.queries[i] = prowl_query_create(shared)) != NULL);
    const ProwlPoint goals[] = {{3.5, 3.5, 0}, {14.5, 14.5, 0}, {20.5, 9.5, 0}};
    CHECK(prowl_field_create(alone, goals, 3, &batch.options, &batch.lone_field) == PROWL_OK);
    for (int i = 0; i < THREADS; i++)
        CHECK(prowl_field_create(shared, goals, 3, &batch.options, &batch.fields[i]) == PROWL_OK);

    for (int round = 0; round < ROUNDS; round++) {
        ProwlPose pose = {random_point(&random), round, true};
        CHECK(prowl_zone_pose_obstacle(shared, crates[round % CRATES], pose, NULL) == PROWL_OK);
        CHECK(prowl_zone_pose_obstacle(alone, crates[round % CRATES], pose, NULL) == PROWL_OK);
        batch.options.clearance = round % 4 == 3 ? 0.1 : 0;
        search(&batch, 0, 1, 0);
        CHECK(batch.requests[0].status == PROWL_BAD_ARGUMENT && batch.answers[0].stepped == PROWL_BAD_ARGUMENT);
        CHECK(batch.answers[0].heard == PROWL_BAD_ARGUMENT && batch.answers[0].led == PROWL_BAD_ARGUMENT);
        CHECK(prowl_zone_scene(shared) && prowl_zone_scene(alone));
        CHECK(prowl_zone_ready(shared, &(ProwlPathOptions){.snap = -1}) == PROWL_OK); // for the fields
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
    for (int i = 0; i < THREADS; i++) prowl_field_destroy(batch.fields[i]);
    prowl_field_destroy(batch.lone_field);
    prowl_pool_destroy(pool);
    prowl_zone_release(shared);
    prowl_zone_release(alone);
    prowl_shape_free(&crate);
    return 0;
}
