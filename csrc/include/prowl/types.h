// The values that every part of Prowl's C interface shares.
// Inside the core a point is always (x, y) on the ground and a height; a ProwlFrame maps that to the user's axes.
#ifndef PROWL_TYPES_H
#define PROWL_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PROWL_VERSION "0.2.0"

#ifdef _WIN32
#define PROWL_EXPORT __declspec(dllexport)
#else
#define PROWL_EXPORT __attribute__((visibility("default")))
#endif

// Marks every public function. To build a shared library, compile with -DPROWL_API=PROWL_EXPORT.
#ifndef PROWL_API
#define PROWL_API
#endif

// A build of only some parts defines PROWL_SOME_PARTS, and each of these as 0 or 1.
// With PATHS alone a zone is opened, never changes and has no index. Its sources are NAV's, and the linker drops what
// is unreached.
#ifndef PROWL_SOME_PARTS
#define PROWL_WITH_PATHS 1
#define PROWL_WITH_NAV 1
#define PROWL_WITH_GRID 1
#define PROWL_WITH_SENSE 1
#define PROWL_WITH_CROWD 1
#define PROWL_WITH_FOG 1
#define PROWL_WITH_WORLD 1
#define PROWL_WITH_MOD 1
#endif

// No coordinate or length may be larger, so that products of a few of them stay finite.
#define PROWL_MAX_COORDINATE 1e15

typedef enum {
    PROWL_OK,
    // Faults. A function that takes a ProwlError describes these there.
    PROWL_OUT_OF_MEMORY,
    PROWL_BAD_ARGUMENT, // the caller's mistake
    PROWL_BAD_DATA,     // a malformed file, unusable geometry, or input past a stated limit
    // Questions with no answer.
    PROWL_OFF_MESH,
    PROWL_START_OFF_MESH,
    PROWL_GOAL_OFF_MESH,
    PROWL_UNREACHABLE,
    PROWL_CLEAR,
    PROWL_START_BLOCKED,
    PROWL_GOAL_BLOCKED,
    PROWL_OUTSIDE,
} ProwlStatus;

// The short name of a status, such as "start_off_mesh".
PROWL_API const char *prowl_status_name(ProwlStatus status);

typedef struct {
    char message[512];
} ProwlError;

// A place or a direction seen from above.
typedef struct {
    double x, y;
} ProwlVector;

typedef struct {
    double x, y, height;
} ProwlPoint;

// A rectangle seen from above. It is empty when min exceeds max.
typedef struct {
    ProwlVector min, max;
} ProwlBounds;

typedef enum {
    PROWL_FRAME_XY,   // 2D, from a vector's x and y
    PROWL_FRAME_XZ,   // 2D, from a vector's x and z
    PROWL_FRAME_Y_UP, // 3D
    PROWL_FRAME_Z_UP, // 3D
} ProwlFrame;

static inline int prowl_frame_dimensions(ProwlFrame frame) { return frame >= PROWL_FRAME_Y_UP ? 3 : 2; }

// Reads two or three of the user's coordinates.
static inline ProwlPoint prowl_point_from_coordinates(ProwlFrame frame, const double *coordinates) {
    ProwlPoint point = {coordinates[0], coordinates[1], 0};
    if (frame == PROWL_FRAME_Y_UP) {
        point.y = coordinates[2];
        point.height = coordinates[1];
    } else if (frame == PROWL_FRAME_Z_UP) {
        point.height = coordinates[2];
    }
    return point;
}

// Writes three numbers, of which the frame's dimensions count.
static inline void prowl_point_to_coordinates(ProwlFrame frame, ProwlPoint point, double *coordinates) {
    coordinates[0] = point.x;
    coordinates[1] = frame == PROWL_FRAME_Y_UP ? point.height : point.y;
    coordinates[2] = frame == PROWL_FRAME_Y_UP ? point.y : point.height;
}

// Names a member of an owner: an agent, an obstacle, an explorer. A zeroed or removed handle names nothing.
typedef struct {
    int32_t slot;
    uint32_t generation;
} ProwlHandle;

typedef enum { PROWL_ID_NONE, PROWL_ID_NUMBER, PROWL_ID_TEXT } ProwlIdKind;

// The user's name for a member, which is saved with it. A zeroed id asks the owner to choose a number.
typedef struct {
    ProwlIdKind kind;
    int64_t number;
    const char *text; // ends in NUL; an owner keeps its own copy
} ProwlId;

// Bytes that Prowl allocated for the caller.
typedef struct {
    uint8_t *data;
    size_t size;
} ProwlBytes;

PROWL_API void prowl_bytes_free(ProwlBytes *bytes);

// A host's own memory functions, with the meanings of realloc and free. Any of Prowl's threads may call them.
typedef struct {
    void *(*reallocate)(void *context, void *memory, size_t size); // `memory` may be NULL; `size` is never 0
    void (*free)(void *context, void *memory);                     // `memory` is never NULL
    void *context;
} ProwlAllocator;

// It holds for the whole process, so call it while Prowl owns no memory. NULL goes back to the C library's.
PROWL_API void prowl_set_allocator(const ProwlAllocator *allocator);

// The totals of one phase of an object's work, since the object was made. No result depends on them.
typedef struct {
    int64_t count;  // of the things that the phase handled
    double seconds; // by the wall clock
} ProwlPhase;

#ifdef __cplusplus
}
#endif
#endif
