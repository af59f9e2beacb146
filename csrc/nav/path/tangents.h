// A cache of the visibility graph: the tangent segments from a port to other corners, and to the ends of links. A
// port's are found when first asked for, by any thread, and only a little past the bend that is asked for, since most
// paths barely turn. A change to the mesh costs nothing here until a port near it is next used, and then only the bends
// that face the change are looked at again.
#ifndef PROWL_NAV_PATH_TANGENTS_H
#define PROWL_NAV_PATH_TANGENTS_H

#include "nav/path/graph.h"
#include "nav/path/visibility.h"

typedef struct {
    int32_t onward; // the port through which a path goes on from the far end, or the complement of a site
    uint16_t bend;  // at this end
    uint16_t limit; // no greater bend is taut when going on
} ProwlTangent;

// Its tangents follow it in memory, by rising bend, and then one with PROWL_ANY_BEND.
typedef struct {
    float eye[2];
    float seen[4];     // bounds that hold all that it sees
    uint32_t revision; // at which it was last known to be true; atomic
    uint32_t kinds; // a prowl_kind_bit for all the ground that it touches or sees, and perhaps for some that has gone
    int16_t count;  // of its tangents; PROWL_NONE if it sees too much
    uint16_t bend;  // they are all there up to this one
} ProwlPort;

// A zeroed one is ready once it has a graph.
typedef struct {
    const ProwlGraph *graph;
    PROWL_ARRAY(ProwlPort *) ports;  // NULL until asked for
    int32_t most_cones;              // that a port may see
    size_t most_bytes, bytes;        // the second is atomic
    size_t misses;                   // ports that there was no room for, or that threads could not renew; atomic
    int32_t usual_cones;             // that the goals of searches have seen lately; atomic
    struct ProwlChangeGrid *changes; // where and when walls last changed; NULL before the first time
    double cells_a_length;
    uint32_t revision;
} ProwlTangents;

// One thread's memory for reading tangents. A zeroed one is ready.
typedef struct {
    ProwlExpansion expansion;
    PROWL_ARRAY(ProwlTangent) found;
    bool is_shared; // other threads are reading them too, so none may be freed
    bool failed;    // memory ran out
} ProwlTangentReader;

// Makes room for all of the graph's ports. False when memory runs out.
bool prowl_tangents_provide(ProwlTangents *tangents);
void prowl_drop_port(ProwlTangents *tangents, int32_t port);
void prowl_tangents_forget(ProwlTangents *tangents);
size_t prowl_tangents_bytes(const ProwlTangents *tangents);
void prowl_tangents_free(ProwlTangents *tangents);
// prowl_port_for, for a port that is not known to be true.
const ProwlPort *prowl_renew_port(ProwlTangents *tangents, int32_t port, int limit, ProwlTangentReader *reader);
void prowl_tangent_reader_free(ProwlTangentReader *reader);

// change_grid.c
// Makes stale the ports that may see into some bounds. False when memory runs out.
bool prowl_tangents_touch(ProwlTangents *tangents, ProwlBounds bounds);
size_t prowl_change_grid_bytes(const ProwlTangents *tangents);
// The bends of a cached port at which something may have changed since its tangents were found.
ProwlBends prowl_stale_bends(const ProwlTangents *tangents, int32_t port, const ProwlPort *cached);

static inline const ProwlTangent *prowl_port_tangents(const ProwlPort *port) {
    return (const ProwlTangent *)(port + 1);
}

static inline ProwlBounds prowl_port_bounds(const ProwlPort *port) {
    return (ProwlBounds){{port->seen[0], port->seen[1]}, {port->seen[2], port->seen[3]}};
}

// If not, its vertex has moved, or its number has gone to another.
static inline bool prowl_port_is_at(const ProwlPort *port, ProwlVector eye) {
    return port->eye[0] == (float)eye.x && port->eye[1] == (float)eye.y;
}

// A port if it is cached and known to be true; else NULL.
static inline const ProwlPort *prowl_fresh_port(const ProwlTangents *tangents, int32_t port) {
    const ProwlPort *cached = __atomic_load_n(&tangents->ports.items[port], __ATOMIC_ACQUIRE);
    bool is_fresh = cached && __atomic_load_n(&cached->revision, __ATOMIC_RELAXED) == tangents->revision;
    return is_fresh && cached->count >= 0 ? cached : NULL;
}

// A port whose tangents are all there up to a bend; or NULL.
static inline const ProwlPort *prowl_port_for(ProwlTangents *tangents, int32_t port, int limit,
                                              ProwlTangentReader *reader) {
    const ProwlPort *fresh = prowl_fresh_port(tangents, port);
    return fresh && fresh->bend >= limit ? fresh : prowl_renew_port(tangents, port, limit, reader);
}

#endif
