// The names that a zone numbers: kinds of area and link, and keys.
#include "base/error.h"
#include "base/number.h"
#include "nav/mesh/zone.h"

#include <string.h>

ProwlKind prowl_zone_find_kind(const ProwlZone *zone, const char *name) {
    int kind = zone->kinds.count;
    while (kind > 0 && strcmp(zone->kinds.names[kind], name) != 0) kind--;
    return (ProwlKind)kind;
}

// 0 if every number is in use.
static ProwlKind unused_kind(const ProwlZone *zone) {
    bool used[PROWL_MAX_KINDS];
    memcpy(used, zone->kept_kinds, sizeof used);
    for (int32_t i = 0; i < zone->areas.count; i++) used[zone->areas.items[i].kind] = true;
    for (int32_t i = 0; i < zone->links.count; i++) used[zone->links.items[i].kind] = true;
    int kind = zone->kinds.count;
    while (kind > 0 && (used[kind] || zone->edit_kinds[kind] > 0)) kind--;
    return (ProwlKind)kind;
}

// The number in a name such as "cost 2.5", or 0.
static double rate_in(const char *name) {
    double rate = 0;
    const char *end = strncmp(name, "cost ", 5) == 0 ? prowl_parse_number(name + 5, '.', &rate) : NULL;
    return end && *end == '\0' && rate >= 1e-3 && rate <= 1e6 ? rate : 0;
}

ProwlStatus prowl_zone_add_kind(ProwlZone *zone, const char *name, bool kept, ProwlKind *kind, ProwlError *error) {
    bool lacks_room = zone->kinds.count == PROWL_MAX_KINDS - 1 && prowl_zone_find_kind(zone, name) == 0;
    ProwlKind unused = lacks_room ? unused_kind(zone) : 0;
    if (unused != 0) {
        char *copy = (char *)prowl_duplicate(name, strlen(name) + 1, 1);
        if (!copy) return prowl_out_of_memory(error);
        prowl_free(zone->kinds.names[unused]);
        zone->kinds.names[unused] = copy;
    }
    ProwlStatus status = prowl_kinds_add(&zone->kinds, name, kind, error);
    if (status != PROWL_OK) return status;
    zone->kept_kinds[*kind] |= kept;
    zone->rates[*kind] = rate_in(name);
    zone->has_rates |= zone->rates[*kind] > 0;
    return PROWL_OK;
}

const char *prowl_zone_kind_name(const ProwlZone *zone, ProwlKind kind) { return zone->kinds.names[kind]; }

ProwlStatus prowl_zone_add_key(ProwlZone *zone, const char *name, ProwlKeys *keys, ProwlError *error) {
    ProwlKind key = 0;
    ProwlStatus status = prowl_kinds_add(&zone->keys, name, &key, error);
    if (status == PROWL_OK) prowl_give_key(keys, key);
    if (status != PROWL_BAD_ARGUMENT) return status;
    return prowl_fail(error, status, "no room for the key '%.60s': a zone's keys may have %d names", name,
                      PROWL_MAX_KINDS - 1);
}

const char *prowl_zone_key_name(const ProwlZone *zone, int key) {
    return key > 0 && key <= zone->keys.count ? zone->keys.names[key] : NULL;
}
