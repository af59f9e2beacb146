// Prowl from C, without Lua: reads a navmesh file and prints the shortest path between two points, while another thread
// finds the way back. A host with one thread needs no query: it calls prowl_zone_find_path.
//
//     cc -pthread path.c $(pkg-config --cflags --libs prowl) -o path
//     ./path data/keep.obj  2 0 2  40 3 25
#include <prowl/formats.h>
#include <prowl/search.h>
#include <pthread.h>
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

typedef struct {
    const ProwlZone *zone;
    const ProwlPathOptions *options;
    ProwlPathRequest request;
} Task;

// Each thread searches with a query of its own. A game would keep it from one search to the next.
static void *search(void *context) {
    Task *task = context;
    ProwlPathRequest *request = &task->request;
    ProwlQuery *query = prowl_query_create(task->zone);
    request->status = query ? prowl_query_find_path(query, request->from, request->to, task->options, &request->path)
                            : PROWL_OUT_OF_MEMORY;
    prowl_query_destroy(query);
    return NULL;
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
    ProwlPoint from = read_point(frame, words + 2), to = read_point(frame, words + 5);
    Task there = {zone, &options, {.from = from, .to = to}}, back = {zone, &options, {.from = to, .to = from}};
    pthread_t thread;
    // Call this again after every change to the zone, and change nothing while threads search.
    if (prowl_zone_ready(zone, &options) != PROWL_OK || pthread_create(&thread, NULL, search, &back) != 0) return 1;
    search(&there);
    pthread_join(thread, NULL);

    ProwlStatus status = there.request.status;
    for (int i = 0; i < there.request.path.waypoints.count; i++) {
        double coordinates[3];
        prowl_point_to_coordinates(frame, there.request.path.waypoints.items[i].point, coordinates);
        printf("%g %g %g\n", coordinates[0], coordinates[1], coordinates[2]);
    }
    if (status == PROWL_OK) printf("length %.3f\n", prowl_path_length(&there.request.path));
    if (status != PROWL_OK) (void)fprintf(stderr, "no path: %s\n", prowl_status_name(status));
    if (back.request.status == PROWL_OK) printf("back %.3f\n", prowl_path_length(&back.request.path));

    prowl_path_free(&there.request.path);
    prowl_path_free(&back.request.path);
    prowl_zone_release(zone);
    return status != PROWL_OK;
}
