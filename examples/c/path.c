// Prowl from C, without Lua: reads a navmesh file and prints the shortest path between two points.
//
//     cc path.c $(pkg-config --cflags --libs prowl) -o path
//     ./path data/keep.obj  2 0 2  40 3 25
#include <prowl/formats.h>
#include <prowl/search.h>
#include <stdio.h>
#include <stdlib.h>

static ProwlZone *load_zone(const char *name) {
    FILE *file = fopen(name, "rb");
    if (!file) {
        perror(name);
        return NULL;
    }
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *bytes = size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size + 1) : NULL;
    ProwlZone *zone = NULL;
    ProwlError error = {"cannot be read"};
    if (bytes && fread(bytes, 1, (size_t)size, file) == (size_t)size) {
        ProwlDecodeOptions options = prowl_decode_defaults();
        prowl_zone_decode(bytes, (size_t)size, &options, &zone, &error);
    }
    if (!zone) (void)fprintf(stderr, "%s: %s\n", name, error.message);
    free(bytes);
    (void)fclose(file);
    return zone;
}

// The core keeps a point as ground and height; the zone's frame says which of the user's axes is which.
static ProwlPoint read_point(ProwlFrame frame, char **words) {
    double coordinates[3] = {strtod(words[0], NULL), strtod(words[1], NULL), strtod(words[2], NULL)};
    return prowl_point_from_coordinates(frame, coordinates);
}

int main(int count, char **words) {
    if (count != 8) {
        (void)fprintf(stderr, "usage: %s FILE X Y Z X Y Z\n", words[0]);
        return 2;
    }
    ProwlZone *zone = load_zone(words[1]);
    if (!zone) return 1;

    ProwlFrame frame = prowl_zone_info(zone).frame;
    ProwlPathOptions options = prowl_path_defaults();
    ProwlPath path = {0};
    ProwlPoint from = read_point(frame, words + 2), to = read_point(frame, words + 5);
    ProwlStatus status = prowl_zone_find_path(zone, from, to, &options, &path);
    for (int i = 0; i < path.waypoints.count; i++) {
        double coordinates[3];
        prowl_point_to_coordinates(frame, path.waypoints.items[i].point, coordinates);
        printf("%g %g %g\n", coordinates[0], coordinates[1], coordinates[2]);
    }
    if (status == PROWL_OK) printf("length %.3f\n", prowl_path_length(&path));
    if (status != PROWL_OK) (void)fprintf(stderr, "no path: %s\n", prowl_status_name(status));

    prowl_path_free(&path);
    prowl_zone_release(zone);
    return status != PROWL_OK;
}
