// The inside of a search map.
#ifndef PROWL_SENSE_TACTICS_SEARCH_MAP_H
#define PROWL_SENSE_TACTICS_SEARCH_MAP_H

#include "base/heap.h"
#include "base/point.h"
#include "sense/tactics/cells.h"

typedef struct {
    double chance;
    double since;      // when the target could have got here; where there is no chance, when it was last seen empty
    bool was_searched; // it has had a chance, and lost it
    bool is_spent;     // it had nothing more to give its neighbours, and none of them has been cleared since
} ProwlCellChance;

// Working memory for a flood over the cells.
typedef struct {
    double mine, rivals; // distances, in spacings
    double weight, spare;
    int32_t parent;
} ProwlCellWork;

struct ProwlSearchMap {
    ProwlCellGraph graph;
    PROWL_ARRAY(ProwlCellChance) chances; // one for each cell, as `work` has
    ProwlPoint origin;                    // of the graph
    double spacing, radius, area, speed;
    double built_at, now;
    bool is_stale;                    // the zone has changed since the graph was built
    uint64_t revision, link_revision; // the zone's, as far as `is_stale` knows
    PROWL_ARRAY(ProwlCellWork) work;
    ProwlIndices order;
    ProwlHeap heap;
};

// Sets `is_stale` if the zone has changed in a way that matters.
void prowl_search_map_notice(ProwlSearchMap *map, const ProwlZone *zone);
// The nearest cell, or -1 in an empty map. With a zone, one that a straight walk leads to comes before any other.
int32_t prowl_search_map_locate(const ProwlSearchMap *map, const ProwlZone *zone, ProwlPoint point);

#endif
