// Ground that changes: added shapes, attached pieces, the cells of a grid, and parts that are baked again.
// The work follows the size of the change, though a zone's first change also copies its mesh. The ground that results
// depends only on what is there now. A change that fails changes nothing.
#ifndef PROWL_GROUND_H
#define PROWL_GROUND_H

#include "prowl/zone.h"

#ifdef __cplusplus
extern "C" {
#endif

// A 2D zone reads only `area`.
typedef struct {
    ProwlPoint anchor; // a point of its plane
    ProwlVector slope; // how much it rises for each unit of x and of y
    double step;       // it joins ground within this of its height; negative for the zone's climb
    double headroom;   // it clears this much above, and replaces ground within this; negative for a body's height
    const char *area;  // may be NULL
} ProwlGroundOptions;

// Whether all the ground is at one height, which is then given.
PROWL_API bool prowl_zone_is_flat(const ProwlZone *zone, double *height);
PROWL_API ProwlGroundOptions prowl_ground_defaults(void);
// Makes a shape walkable, less the zone's inset along its walls. Take it away with prowl_zone_remove.
PROWL_API ProwlStatus prowl_zone_add_ground(ProwlZone *zone, const ProwlShape *shape, const ProwlGroundOptions *options,
                                            ProwlId id, ProwlHandle *handle, ProwlError *error);
// NULL unless the handle names added ground. `options` may be NULL, and otherwise gets those in force.
PROWL_API const ProwlShape *prowl_zone_ground(const ProwlZone *zone, ProwlHandle handle, ProwlGroundOptions *options);

typedef struct {
    ProwlPoint offset;
    double step; // borders join where their heights differ by no more than this; negative for the zone's climb
    double gap;  // and where they face each other across no more than this; negative for what their insets left
} ProwlAttachOptions;

PROWL_API ProwlAttachOptions prowl_attach_defaults(void);
// Joins a copy of another zone's ground, occluders and members to this one. A member whose id is text gets the id
// "<the piece's id>/<its own>". PROWL_BAD_DATA for a piece that overlaps another, or has other axes or another inset.
PROWL_API ProwlStatus prowl_zone_attach(ProwlZone *zone, ProwlZone *piece, const ProwlAttachOptions *options,
                                        ProwlId id, ProwlHandle *handle, ProwlError *error);
// False unless the handle names an attached piece.
PROWL_API bool prowl_zone_piece(const ProwlZone *zone, ProwlHandle handle, ProwlPoint *offset, ProwlBounds *bounds);

// Takes away the ground and the occluders that the zone was made with, as if they were a piece, or brings them back.
// Its members stay. PROWL_BAD_DATA if it would overlap a piece, follows a grid, or has had ground replaced.
PROWL_API ProwlStatus prowl_zone_enable_level(ProwlZone *zone, bool enabled, ProwlError *error);

typedef enum { PROWL_CELL_AS_BUILT, PROWL_CELL_OPEN, PROWL_CELL_BLOCKED, PROWL_CELL_SEE_THROUGH } ProwlCellState;

enum { PROWL_MAX_CELL_CORNERS = 6 };

typedef struct {
    int64_t key; // names the cell, whose corners must be the same whenever it is named
    ProwlVector corners[PROWL_MAX_CELL_CORNERS];
    int corner_count;
    ProwlCellState state;
    const char *area; // of an open cell; may be NULL
} ProwlCellEdit;

// Sets any number of different cells of a 2D zone that was built from shapes or a grid, in one repair.
PROWL_API ProwlStatus prowl_zone_edit_cells(ProwlZone *zone, const ProwlCellEdit *edits, int32_t count,
                                            ProwlError *error);

typedef struct {
    ProwlBounds rectangle;
    ProwlZone *ground; // lies within the rectangle; NULL for none
} ProwlReplacement;

// Drops the zone's own triangles whose centres are in each rectangle, and puts another zone's triangles there, joined
// where their heights differ by no more than `step`. It takes the place of an earlier one with the same rectangle.
// The rectangles of one call must not overlap.
PROWL_API ProwlStatus prowl_zone_replace_ground(ProwlZone *zone, const ProwlReplacement *replacements, int32_t count,
                                                double step, ProwlError *error);

#ifdef __cplusplus
}
#endif
#endif
