// How a noise reaches a listener.
#include "sense/ray.h"

bool prowl_zone_make_noise(ProwlZone *zone, ProwlPoint source, double range) {
    ProwlScene *scene = prowl_update_scene(zone);
    if (!scene) return false;
    scene->noise = source;
    scene->noise_range = range;
    return true;
}

ProwlStatus prowl_zone_hear(ProwlZone *zone, ProwlPoint ear, ProwlHearing *hearing) {
    const ProwlScene *scene = prowl_zone_scene(zone);
    if (!scene) return PROWL_OUT_OF_MEMORY;
    ProwlPoint source = scene->noise;
    ProwlRayHit hit;
    bool is_muffled = prowl_scene_cast(scene, source, ear, &hit);
    ProwlMuffling muffling = prowl_zone_muffling(zone);
    double range = scene->noise_range * (1 - (!is_muffled ? 0 : hit.obstacle.generation ? muffling.door : muffling.wall));
    double distance = prowl_point_distance(source, ear);
    *hearing = (ProwlHearing){1 - distance / range, distance, source, is_muffled};
    return distance <= range ? PROWL_OK : PROWL_UNREACHABLE;
}
