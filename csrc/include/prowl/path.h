// A path: the points that a search of a zone or a grid gives. A zeroed path is empty, and a search reuses its memory.
#ifndef PROWL_PATH_H
#define PROWL_PATH_H

#include "prowl/types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    ProwlPoint point;
    double distance;  // from the start, seen from above
    ProwlHandle link; // the link that starts here, or a zeroed handle
} ProwlWaypoint;

typedef struct {
    struct {
        ProwlWaypoint *items;
        int32_t count, capacity;
    } waypoints;
    bool is_partial; // it ends as near the goal as it could
} ProwlPath;

PROWL_API void prowl_path_free(ProwlPath *path);
// Empties the path and keeps its memory.
PROWL_API void prowl_path_clear(ProwlPath *path);
// Adds a point and measures the way to it. False when memory runs out, here and below.
PROWL_API bool prowl_path_append(ProwlPath *path, ProwlPoint point);
PROWL_API bool prowl_path_copy(ProwlPath *path, const ProwlPath *source);

// Seen from above.
PROWL_API double prowl_path_length(const ProwlPath *path);
// With the climbing.
PROWL_API double prowl_path_surface_length(const ProwlPath *path);
// The point that far along, or the nearer end. The path must not be empty.
PROWL_API ProwlPoint prowl_path_at(const ProwlPath *path, double distance);

#ifdef __cplusplus
}
#endif
#endif
