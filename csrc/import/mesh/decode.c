// From a file's faces to a zone's: the user's options, and the checks that the mesh is one to walk on.
#include "base/point.h"
#include "geometry/face.h"
#include "import/mesh/reader.h"

#include <string.h>

// A navmesh has next to no faces steeper than 80 degrees, and a level has its walls.
#define STEEP_COSINE 0.17364817766693033
#define MOST_STEEP_SHARE 0.05

static bool drop_unused_points(ProwlSoup *soup) {
    int32_t *numbers = (int32_t *)prowl_allocate_zeroed((size_t)soup->points.count, sizeof *numbers), kept = 0;
    if (!numbers) return false;
    for (int32_t i = 0; i < soup->corners.count; i++) numbers[soup->corners.items[i]] = 1;
    for (int32_t i = 0; i < soup->points.count; i++) {
        if (!numbers[i]) continue;
        soup->points.items[kept] = soup->points.items[i];
        numbers[i] = kept++;
    }
    for (int32_t i = 0; i < soup->corners.count; i++) soup->corners.items[i] = numbers[soup->corners.items[i]];
    soup->points.count = kept;
    prowl_free(numbers);
    return true;
}

static bool place_point(const ProwlMeshFile *file, ProwlPoint *point) {
    double scale = file->options->scale, coordinates[3] = {point->x * scale, point->y * scale, point->height * scale};
    *point =
        prowl_point_from_coordinates(prowl_has_y_up(file->frame) ? PROWL_FRAME_Y_UP : PROWL_FRAME_Z_UP, coordinates);
    return prowl_max(prowl_max(fabs(point->x), fabs(point->y)), fabs(point->height)) <= PROWL_MAX_COORDINATE;
}

// Drops unused points, scales, and turns the file's axes into the core's. Heights are kept in 2D.
static ProwlStatus place_file(ProwlMeshFile *file) {
    ProwlSoup *soup = &file->soup;
    if (!drop_unused_points(soup)) return prowl_out_of_memory(file->error);
    file->frame = prowl_decode_frame(file->options, file->frame);
    file->inset *= file->options->scale;
    file->step *= file->options->scale;
    bool in_range = file->inset <= PROWL_MAX_COORDINATE && file->step <= PROWL_MAX_COORDINATE;
    for (int32_t i = 0; i < soup->points.count; i++) in_range &= place_point(file, &soup->points.items[i]);
    for (int32_t i = 0; i < soup->links.count; i++) {
        in_range &= place_point(file, &soup->links.items[i].from) && place_point(file, &soup->links.items[i].to);
    }
    return in_range ? PROWL_OK : prowl_refuse_file(file, "at this 'scale' a coordinate is past the limit of 1e15");
}

static ProwlStatus check_walkable(ProwlMeshFile *file) {
    double whole = 0, steep = 0, steep_if_turned = 0;
    const ProwlSoup *soup = &file->soup;
    for (int32_t face = 0; face < soup->faces.count; face++) {
        int32_t start = prowl_face_start(soup, face), count = soup->faces.items[face].end - start;
        ProwlPoint normal = prowl_face_normal(soup->points.items, soup->corners.items + start, count);
        double area = prowl_point_length(normal);
        whole += area;
        if (fabs(normal.height) < STEEP_COSINE * area) steep += area;
        if (fabs(normal.y) < STEEP_COSINE * area) steep_if_turned += area;
    }
    if (steep <= MOST_STEEP_SHARE * whole) return PROWL_OK;
    const char *up = prowl_has_y_up(file->frame) ? "y" : "z", *other = prowl_has_y_up(file->frame) ? "z" : "y";
    if (steep_if_turned <= MOST_STEEP_SHARE * whole) {
        return prowl_refuse_file(file, "the mesh stands on edge with %s up; pass up = \"%s\"", up, other);
    }
    if (steep == whole) return prowl_refuse_file(file, "every face stands on edge, with %s up; turn the mesh flat", up);
    bool has_choice = !file->options->node && strchr(file->names, ',');
    return prowl_refuse_file(file,
                             "this looks like a level's geometry and not a navmesh: with %s up, %.0f%% of it is walls. "
                             "Make a zone from it with prowl.zone.bake%s%s, or pass force = true to take it as it is",
                             up, 100 * steep / whole, has_choice ? ", or pick its navmesh with 'node' from " : "",
                             has_choice ? file->names : "");
}

// The usual share of the extent, but no less than single precision can be off by so far from the origin.
static double single_precision_weld(const ProwlSoup *soup) {
    ProwlBounds bounds = prowl_empty_bounds();
    double farthest = 0;
    for (int32_t i = 0; i < soup->points.count; i++) {
        ProwlVector place = prowl_ground(soup->points.items[i]);
        prowl_bounds_include(&bounds, place);
        farthest = prowl_max(farthest, prowl_max(fabs(place.x), fabs(place.y)));
    }
    return prowl_max(1e-5 * prowl_bounds_extent(bounds), 0x1p-22 * farthest);
}

static void define_zone(ProwlMeshFile *file, ProwlZoneDefinition *definition) {
    const ProwlDecodeOptions *options = file->options;
    definition->frame = file->frame;
    definition->weld = options->weld < 0 && file->is_single ? single_precision_weld(&file->soup) : options->weld;
    definition->inset = options->inset >= 0 ? options->inset : file->inset;
    definition->step = options->step >= 0 ? options->step : file->step;
    if (prowl_frame_dimensions(file->frame) == 3) return;
    for (int32_t i = 0; i < file->soup.points.count; i++) file->soup.points.items[i].height = 0;
    for (int32_t i = 0; i < file->soup.links.count; i++) {
        file->soup.links.items[i].from.height = file->soup.links.items[i].to.height = 0;
    }
}

static ProwlStatus hand_over(ProwlMeshFile *file, ProwlStatus status, ProwlSoup *soup) {
    if (status != PROWL_OK) prowl_soup_free(&file->soup);
    *soup = file->soup;
    return status;
}

ProwlStatus prowl_navmesh_decode(const void *bytes, size_t size, const ProwlDecodeOptions *options, ProwlSoup *soup,
                                 ProwlZoneDefinition *definition, ProwlError *error) {
    ProwlMeshFile file = prowl_empty_file(options, error);
    ProwlStatus status = prowl_file_read(&file, bytes, size);
    if (status == PROWL_OK) status = place_file(&file);
    if (status == PROWL_OK && !file.is_navmesh && !options->force) status = check_walkable(&file);
    if (status == PROWL_OK) define_zone(&file, definition);
    return hand_over(&file, status, soup);
}

ProwlStatus prowl_level_decode(const void *bytes, size_t size, const ProwlDecodeOptions *options, ProwlSoup *level,
                               ProwlFrame *frame, ProwlError *error) {
    ProwlMeshFile file = prowl_empty_file(options, error);
    ProwlStatus status = prowl_file_read(&file, bytes, size);
    if (status == PROWL_OK) status = place_file(&file);
    if (status == PROWL_OK && prowl_frame_dimensions(file.frame) != 3) {
        status = prowl_refuse_file(&file, "this is a 2D mesh, which needs no baking; use prowl.zone.load");
    }
    *frame = file.frame;
    return hand_over(&file, status, level);
}

ProwlStatus prowl_scene_decode(const void *bytes, size_t size, const ProwlDecodeOptions *options, cJSON **nodes,
                               ProwlError *error) {
    ProwlMeshFile file = prowl_empty_file(options, error);
    file.nodes = cJSON_CreateArray();
    ProwlStatus status = file.nodes ? prowl_file_read(&file, bytes, size) : prowl_out_of_memory(error);
    prowl_soup_free(&file.soup);
    if (status != PROWL_OK) cJSON_Delete(file.nodes);
    *nodes = status == PROWL_OK ? file.nodes : NULL;
    return status;
}
