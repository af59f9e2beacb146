// Zones straight from files and bakes, for a C host that links the importers with the runtime.
// The module prowl_import leaves this file out, and has prowl_core make its zones.
#include "prowl/bake.h"

ProwlStatus prowl_zone_decode(const void *bytes, size_t size, const ProwlDecodeOptions *options, ProwlZone **zone,
                              ProwlError *error) {
    ProwlStatus status = prowl_zone_decode_saved(bytes, size, options, zone, error);
    if (status != PROWL_OK || *zone) return status;
    ProwlSoup soup = {0};
    ProwlZoneDefinition definition = prowl_zone_defaults();
    status = prowl_navmesh_decode(bytes, size, options, &soup, &definition, error);
    if (status == PROWL_OK) status = prowl_zone_create(&soup, &definition, zone, error);
    prowl_soup_free(&soup);
    return status == PROWL_BAD_ARGUMENT ? PROWL_BAD_DATA : status;
}

ProwlStatus prowl_bake_finish(ProwlBake *bake, ProwlZone **zone, ProwlError *error) {
    static const ProwlZoneFunctions ZONES = PROWL_ZONE_FUNCTIONS;
    return prowl_bake_finish_with(bake, &ZONES, zone, error);
}
