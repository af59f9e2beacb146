// Fails each allocation of a fog's life in turn. The call must then work when it is repeated, the fog must end as if
// nothing had happened, and nothing may leak.
#include "base/stream.h"
#include "failing_memory.h"
#include "prowl/fog.h"
#include "zone_checks.h"

#define PERSIST(call) CHECK((call) == PROWL_OK || (call) == PROWL_OK)

enum { SIDE = 70 };

static void populate(ProwlFog *fog) {
    for (int i = 0; i < 12; i++) {
        ProwlFogSettings settings = {(ProwlFogRole)(i % 2), i % 3, {5 + 5 * i, 30 + i}, .radius = 1};
        settings.sight = prowl_fog_default_sight(fog);
        settings.sight.radius = 10 + 4 * i;
        ProwlHandle member;
        PERSIST(prowl_fog_add(fog, &settings, (ProwlId){0}, &member, NULL));
        const ProwlSeenStalker *seen = NULL;
        int32_t count = 0;
        PERSIST(i % 2 ? prowl_stalker_reveal(fog, member, 1, 5)
                      : prowl_explorer_seen_stalkers(fog, member, &seen, &count));
    }
    for (int i = 0; i < 200; i++) prowl_fog_set_opaque(fog, (ProwlFogCell){i * 37 % SIDE, i * i % 67}, true);
    PERSIST(prowl_fog_set_height(fog, (ProwlFogCell){9, 31}, 2));
    PERSIST(prowl_fog_share(fog, 0, 9, true));
}

// Gives a fingerprint of the end.
static uint64_t play(ProwlZone *zone) {
    ProwlFogDefinition definition = prowl_fog_defaults();
    definition.zone = zone;
    definition.cell_size = definition.fade = 1;
    ProwlFog *fog = NULL, *loaded = NULL;
    PERSIST(prowl_fog_create(&definition, &fog, NULL));
    populate(fog);
    PERSIST(prowl_fog_update(fog, 0));
    CHECK(prowl_fog_event(fog, 5) != NULL);
    PERSIST(prowl_fog_update(fog, 0)); // a repeated update would otherwise show in what was visible one update ago
    ProwlBytes bytes = {0};
    PERSIST(prowl_fog_encode(fog, true, &bytes));
    PERSIST(prowl_fog_decode(bytes.data, bytes.size, &(ProwlFogTies){zone, .replaces = fog}, &loaded, NULL));
    uint8_t pixels[SIDE * SIDE];
    PERSIST(prowl_fog_write_pixels(loaded, &(ProwlPixelOptions){.team = 9, .blur = 1}, pixels));
    uint64_t end = prowl_checksum(pixels, sizeof pixels) + prowl_checksum(bytes.data, bytes.size);
    prowl_bytes_free(&bytes);
    prowl_fog_destroy(fog);
    prowl_fog_destroy(loaded);
    return end;
}

int main(void) {
    use_failing_memory();
    ProwlSoup soup = {0};
    add_face(&soup, (const ProwlPoint[]){{0, 0, 0}, {SIDE, 0, 0}, {SIDE, SIDE, 1}, {0, SIDE, 1}}, 4);
    ProwlZoneDefinition definition = prowl_zone_defaults();
    ProwlZone *zone = NULL;
    CHECK(prowl_zone_create(&soup, &definition, &zone, NULL) == PROWL_OK);
    uint64_t expected = play(zone);
    long held = blocks, failing = 0;
    for (allocations_left = -1; allocations_left < 0; failing++) {
        allocations_left = failing;
        CHECK(play(zone) == expected && blocks == held);
    }
    CHECK(failing > 100);
    prowl_zone_release(zone);
    prowl_soup_free(&soup);
    CHECK(blocks == 0);
    return 0;
}
