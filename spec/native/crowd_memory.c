// Fails each allocation of a crowd's life in turn. A failed call must work when it is made again, the agents must still
// arrive, and nothing may leak.
#include "failing_memory.h"
#include "prowl/crowd.h"
#include "zone_checks.h"

enum { AGENTS = 9 };

#define INSIST(call)                                                                                                   \
    do {                                                                                                               \
        ProwlStatus status = (call);                                                                                   \
        CHECK(status == PROWL_OK || (status == PROWL_OUT_OF_MEMORY && (call) == PROWL_OK));                            \
    } while (0)

static void advance(ProwlCrowd *crowd, int updates) {
    for (int update = 0; update < updates; update++) INSIST(prowl_crowd_update(crowd, 0.2));
}

static void play(const ProwlSoup *soup, int32_t plans) {
    ProwlZoneDefinition plain = prowl_zone_defaults();
    ProwlZone *zone = NULL;
    long left = allocations_left;
    allocations_left = -1;
    CHECK(prowl_zone_create(soup, &plain, &zone, NULL) == PROWL_OK);
    allocations_left = left;

    ProwlCrowdDefinition definition = prowl_crowd_defaults();
    definition.plans = plans;
    ProwlCrowd *crowd = NULL;
    INSIST(prowl_crowd_create(zone, &definition, &crowd, NULL));
    ProwlAgentSettings settings = prowl_agent_defaults();
    settings.radius = 0.4;
    settings.speed = 4;
    ProwlHandle agents[AGENTS];
    for (int i = 0; i < AGENTS; i++) {
        ProwlId id = i == 0 ? (ProwlId){PROWL_ID_TEXT, 0, "first"} : (ProwlId){0};
        INSIST(prowl_crowd_add(crowd, id, (ProwlPoint){1 + i, 2, 0}, 0, &settings, &agents[i], NULL));
    }
    CHECK(prowl_crowd_count(crowd) == AGENTS);
    settings.clearance = 0.2;
    INSIST(prowl_agent_set(crowd, agents[1], &settings, NULL));
    // A cornered flight leaves a small budget in debt, so that the others set off by rough routes.
    prowl_agent_flee(crowd, agents[0], (ProwlPoint){3, 2, 0}, (ProwlHandle){0}, 30);
    INSIST(prowl_crowd_update(crowd, 0));
    INSIST(prowl_crowd_move_group(crowd, agents, AGENTS, (ProwlPoint){19.5, 12, 0}, &(ProwlFormation){0}, NULL));
    advance(crowd, 5);
    ProwlBytes bytes;
    INSIST(prowl_crowd_encode(crowd, &bytes));
    INSIST(prowl_crowd_restore(crowd, bytes.data, bytes.size, NULL, NULL));
    prowl_bytes_free(&bytes);
    advance(crowd, 60);
    INSIST(prowl_crowd_near(crowd, (ProwlPoint){18, 12, 0}, 5));
    int32_t near = 0;
    prowl_crowd_nearby(crowd, &near);
    CHECK(near == AGENTS);
    for (int i = 0; i < AGENTS; i++) CHECK(prowl_agent_state(crowd, agents[i]) == PROWL_AGENT_ARRIVED);
    prowl_zone_release(zone);
    prowl_crowd_release(crowd);
}

int main(void) {
    use_failing_memory();
    ProwlSoup soup = {0};
    add_face(&soup, (const ProwlPoint[]){{0, 0, 0}, {20, 0, 0}, {20, 20, 0}, {15, 20, 0}, {15, 4, 0}, {0, 4, 0}}, 6);
    for (int32_t plans = 0; plans <= 1; plans++) {
        long held = blocks, failing = 0;
        do {
            allocations_left = failing++;
            play(&soup, plans);
            CHECK(blocks == held);
        } while (allocations_left < 0);
        CHECK(failing > 50);
    }
    prowl_soup_free(&soup);
    CHECK(blocks == 0);
    return 0;
}
