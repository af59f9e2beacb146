// Several threads decode and encode JSON at once, as the Lua states of a LÖVE game may, and each gets its own answer.
#include "base/threads.h"
#include "prowl/formats.h"

#include <stdio.h>
#include <string.h>

enum { JOBS = 2000 };

static bool decodes_triangle(int32_t job) {
    char text[128], spelled[32];
    (void)snprintf(text, sizeof text, "[[0,0,0, 0,0,2, %d.5,0,0], [0,1,2]]", (int)job);
    (void)snprintf(spelled, sizeof spelled, "%d.5,", (int)job);
    ProwlDecodeOptions options = prowl_decode_defaults();
    ProwlEncodeOptions encoding = prowl_encode_defaults();
    ProwlZone *zone = NULL;
    ProwlBytes saved = {0};
    bool right = prowl_zone_decode(text, strlen(text), &options, &zone, NULL) == PROWL_OK &&
                 prowl_zone_info(zone).area == job + 0.5 &&
                 prowl_zone_encode(zone, &encoding, &saved, NULL) == PROWL_OK;
    if (right) saved.data[saved.size - 1] = 0;
    right = right && strstr((const char *)saved.data, spelled);
    prowl_bytes_free(&saved);
    prowl_zone_release(zone);
    return right;
}

static bool finds_fault(int32_t job) {
    char text[128], place[32];
    int column = 2 + job % 100;
    (void)snprintf(text, sizeof text, "[%*s", column - 1, "?");
    (void)snprintf(place, sizeof place, "column %d:", column);
    ProwlDecodeOptions options = prowl_decode_defaults();
    ProwlZone *zone = NULL;
    ProwlError error;
    return prowl_zone_decode(text, strlen(text), &options, &zone, &error) == PROWL_BAD_DATA &&
           strstr(error.message, place);
}

static void run_jobs(void *context, int32_t first, int32_t last, int thread) {
    (void)thread;
    bool *passed = context;
    for (int32_t job = first; job < last; job++) passed[job] = decodes_triangle(job) && finds_fault(job);
}

int main(void) {
    bool passed[JOBS] = {0};
    ProwlPool *pool = prowl_pool_create(4);
    if (!pool) return 1;
    prowl_pool_run(pool, JOBS, 1, run_jobs, passed);
    prowl_pool_destroy(pool);
    for (int job = 0; job < JOBS; job++) {
        if (passed[job]) continue;
        (void)fprintf(stderr, "job %d went wrong\n", job);
        return 1;
    }
    return 0;
}
