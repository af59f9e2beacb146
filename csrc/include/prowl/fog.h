// Fog of war: a grid of cells that each team has never seen, has explored, or sees now.
// Cells, floors and teams count from 0. One thread at a time may call into a fog.
// Cell states and stalkers' visibility change in updates; questions about lines of sight are answered from the present.
#ifndef PROWL_FOG_H
#define PROWL_FOG_H

#include "prowl/geometry.h"
#include "prowl/perception.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PROWL_MAX_FOG_SIDE = 8192,
    PROWL_MAX_FOG_CELLS = 1 << 24,
    PROWL_MAX_TEAMS = 64,
    PROWL_MAX_FLOORS = 16,
    PROWL_MAX_BLUR = 8,
    PROWL_EYE_HEIGHT_IN_RADII = 4, // by default, in a 3D zone
};

typedef struct ProwlFog ProwlFog;
struct ProwlGrid;
struct ProwlZone;

typedef enum { PROWL_SIGHT_CIRCULAR, PROWL_SIGHT_BASIC, PROWL_SIGHT_ACCURATE } ProwlSightMode;
typedef enum { PROWL_HIDDEN, PROWL_EXPLORED, PROWL_VISIBLE } ProwlFogState;

typedef struct {
    int32_t column, row;
    int floor;
} ProwlFogCell;

typedef struct {
    // What the fog takes its place, size and opacity from, and then follows. Given both, it is made from the grid
    // and then given the zone, as by prowl_fog_set_zone. A grid whose cells are not squares is drawn as a zone is.
    struct ProwlZone *zone;
    struct ProwlGrid *grid;
    ProwlFrame frame;
    int32_t width, height; // in cells
    ProwlVector origin;    // the outer corner of cell 0, 0
    double cell_size;      // 0 for the default: 1, the grid's, or a 256th of the zone's longer side
    double margin;         // how far a zone's fog reaches past the ground, rounded up to whole cells
    double wall_depth;     // how deep a zone's walls are lit; 0 for the default: the zone's tiles, or else the margin
    ProwlSightMode mode;   // what explorers take by default
    double fade;           // the seconds in which a pixel goes from hidden to visible
    uint8_t color[4];      // of the overlay where it is hidden
    bool async;            // updates run on a worker thread
    int threads;
} ProwlFogDefinition;

PROWL_API ProwlFogDefinition prowl_fog_defaults(void);
PROWL_API ProwlStatus prowl_fog_create(const ProwlFogDefinition *definition, ProwlFog **fog, ProwlError *error);
PROWL_API void prowl_fog_destroy(ProwlFog *fog);
// With every default filled in. An update may move and resize the fog of a zone whose ground has changed.
PROWL_API const ProwlFogDefinition *prowl_fog_definition(const ProwlFog *fog);
PROWL_API size_t prowl_fog_bytes(const ProwlFog *fog);

// Makes the obstacles and doors of a 2D zone block in a fog that was not made from one. Any other fog stays as it is.
PROWL_API ProwlStatus prowl_fog_set_zone(ProwlFog *fog, struct ProwlZone *zone, ProwlError *error);

// They count a zone's changes and the game's edits, masks made, pairs tested by exact lines, and views drawn.
enum { PROWL_FOG_FOLLOW, PROWL_FOG_MASKS, PROWL_FOG_STALKERS, PROWL_FOG_VIEWS, PROWL_FOG_PHASES };
PROWL_API const ProwlPhase *prowl_fog_phases(const ProwlFog *fog);

// These give PROWL_OK or PROWL_OUT_OF_MEMORY, after which a later call catches up.
PROWL_API ProwlStatus prowl_fog_update(ProwlFog *fog, double seconds);
// What a perception has just found along the same lines of sight, which spares the fog the work.
typedef struct {
    const int32_t *bodies; // for each slot of the roster, the body that it looks or shows just as; or PROWL_NOBODY
    const ProwlSubject *subjects;
    const ProwlLookReport *looks;
} ProwlFogReports;

// A fog without a zone has no use for the reports.
PROWL_API ProwlStatus prowl_fog_update_with(ProwlFog *fog, double seconds, const ProwlFogReports *reports);
// Waits until every update so far has taken effect.
PROWL_API ProwlStatus prowl_fog_sync(ProwlFog *fog);

// Terrain. A cell that is set must lie in the fog.

// Only the fog of a 3D zone has more than one. An update may add some.
PROWL_API int prowl_fog_floor_count(const ProwlFog *fog);
// The floor of the ground under a point.
PROWL_API int prowl_fog_floor_at(const ProwlFog *fog, ProwlPoint point);
// Where a floor ends and the next begins; infinite below the first, which is floor -1, and above the last.
PROWL_API double prowl_fog_floor_top(const ProwlFog *fog, int floor);
// False outside the fog. The cell is on the first floor.
PROWL_API bool prowl_fog_to_cell(const ProwlFog *fog, ProwlVector place, ProwlFogCell *cell);
// The cell's centre, at its height.
PROWL_API ProwlPoint prowl_fog_to_world(const ProwlFog *fog, ProwlFogCell cell);
PROWL_API bool prowl_fog_is_opaque(ProwlFog *fog, ProwlFogCell cell);
// These two hold for the cell on every floor.
PROWL_API void prowl_fog_set_opaque(ProwlFog *fog, ProwlFogCell cell, bool opaque);
PROWL_API ProwlStatus prowl_fog_set_height(ProwlFog *fog, ProwlFogCell cell, double height);

// What the game has drawn on the fog, for those who see by a zone's own rays. In a fog that was not made from a zone,
// every opaque cell counts as drawn.

// Catches up with the grid and the zone. While it gives false, no line is affected.
PROWL_API bool prowl_fog_has_edits(ProwlFog *fog);
// These two are ProwlSightTests, which several threads may ask at once. In 2D the eye's height is that above its cell.
// False if an opaque cell or one higher than the eye is on the line; the eye's own cell never is.
PROWL_API bool prowl_fog_lets_through(void *fog, ProwlPoint eye, ProwlPoint point);
// Whether it lets through a line that the zone blocks only in cells that were cleared.
PROWL_API bool prowl_fog_opens(void *fog, ProwlPoint eye, ProwlPoint point);

// Teams.

PROWL_API ProwlFogState prowl_fog_cell(const ProwlFog *fog, ProwlFogCell cell, int team);
// The state of the cell that stands for a point: beside a zone's wall, a cell on the point's own side of it.
PROWL_API ProwlFogState prowl_fog_state_at(ProwlFog *fog, ProwlPoint point, int team);
PROWL_API double prowl_fog_explored_fraction(const ProwlFog *fog, int team, int floor);
// Whether `with` sees what the explorers of `team` see.
PROWL_API ProwlStatus prowl_fog_share(ProwlFog *fog, int team, int with, bool on);
PROWL_API bool prowl_fog_is_shared(const ProwlFog *fog, int team, int with);
// Marks as explored the cells whose centres lie in the shape.
PROWL_API ProwlStatus prowl_fog_reveal(ProwlFog *fog, const ProwlShape *shape, int team);
// Hides every cell and forgets every sighting. The next update shows what is still in view.
PROWL_API ProwlStatus prowl_fog_reset(ProwlFog *fog, int team);

// Sight.

typedef struct {
    ProwlSightMode mode;
    double radius;  // may be INFINITY
    double angle;   // the whole cone; a full turn or more sees all round
    double heading; // the middle of the cone
    double height;  // of the eye above the ground
} ProwlSight;

// All round and without limit, in the fog's mode and from its default eye height.
PROWL_API ProwlSight prowl_fog_default_sight(const ProwlFog *fog);
// Whether an eye with the default sight would see a point. Walls count in a circular fog too.
PROWL_API bool prowl_fog_line_of_sight(ProwlFog *fog, ProwlPoint from, ProwlPoint to);

// Explorers and stalkers. A handle that is passed must name a member in the right role.

// How a fog follows things that move, such as the agents of a crowd.
typedef struct {
    void (*retain)(void *owner);
    void (*release)(void *owner);
    // False once the thing is gone. `facing` is a unit vector.
    bool (*locate)(const void *owner, ProwlHandle handle, ProwlPoint *position, ProwlVector *facing);
    ProwlId (*id)(const void *owner, ProwlHandle handle);
    // A zeroed handle if there is none.
    ProwlHandle (*find)(const void *owner, ProwlId id);
} ProwlCarrierType;

// A zeroed carrier is none.
typedef struct {
    const ProwlCarrierType *type;
    void *owner;
    ProwlHandle handle;
} ProwlCarrier;

typedef enum { PROWL_ROLE_EXPLORER, PROWL_ROLE_STALKER } ProwlFogRole;

typedef struct {
    ProwlFogRole role;
    int team;
    ProwlPoint position;
    ProwlCarrier carrier;  // gives the position and the heading at each update
    bool absent;           // its carrier is gone, so it neither sees nor is seen
    ProwlSight sight;      // an explorer's
    double radius, height; // a stalker's
    double linger;         // the seconds for which a stalker stays visible once it is out of sight
} ProwlFogSettings;

PROWL_API ProwlStatus prowl_fog_add(ProwlFog *fog, const ProwlFogSettings *settings, ProwlId id, ProwlHandle *member,
                                    ProwlError *error);
PROWL_API void prowl_fog_remove(ProwlFog *fog, ProwlHandle member);
// The explorers and stalkers. A member's role is a ProwlFogRole.
PROWL_API const struct ProwlRoster *prowl_fog_roster(const ProwlFog *fog);
PROWL_API int32_t prowl_fog_stalker_count(const ProwlFog *fog);
// It rises whenever a member comes or goes, or has anything but its place changed, and past that of a fog it replaces.
PROWL_API uint64_t prowl_fog_settings_revision(const ProwlFog *fog);
// The pointer lasts until the next addition.
PROWL_API const ProwlFogSettings *prowl_fog_settings(const ProwlFog *fog, ProwlHandle member);
// The role must stay the same.
PROWL_API ProwlStatus prowl_fog_set(ProwlFog *fog, ProwlHandle member, const ProwlFogSettings *settings);
// Also lets go of the carrier.
PROWL_API void prowl_fog_set_position(ProwlFog *fog, ProwlHandle member, ProwlPoint position);

PROWL_API bool prowl_explorer_sees_point(ProwlFog *fog, ProwlHandle explorer, ProwlPoint point);
PROWL_API bool prowl_explorer_sees_stalker(ProwlFog *fog, ProwlHandle explorer, ProwlHandle stalker);

typedef struct {
    ProwlHandle stalker;
    double distance;
} ProwlSeenStalker;

// Lists the stalkers of other teams that an explorer sees, nearest first. The list lasts until the next such call.
PROWL_API ProwlStatus prowl_explorer_seen_stalkers(ProwlFog *fog, ProwlHandle explorer, const ProwlSeenStalker **list,
                                                   int32_t *count);
// One of that list, counted from 0; NULL past the last. It is for a caller that may have been interrupted.
PROWL_API const ProwlSeenStalker *prowl_fog_found_stalker(const ProwlFog *fog, int32_t number);

// False only if no stalker has any forced teams.
PROWL_API bool prowl_fog_may_force(const ProwlFog *fog);
// A bit for each team to which lingering or a forced reveal shows it.
PROWL_API uint64_t prowl_stalker_forced_teams(const ProwlFog *fog, ProwlHandle stalker);
PROWL_API bool prowl_stalker_is_visible(const ProwlFog *fog, ProwlHandle stalker, int team);
// False if the team has never seen it.
PROWL_API bool prowl_stalker_last_seen(const ProwlFog *fog, ProwlHandle stalker, int team, ProwlPoint *place,
                                       double *age);
PROWL_API ProwlStatus prowl_stalker_reveal(ProwlFog *fog, ProwlHandle stalker, double seconds, int team);

typedef struct {
    ProwlHandle stalker; // may have been removed since
    int team;
    bool revealed; // or else concealed
} ProwlFogEvent;

// The events of the last update, counted from 0; NULL past the last.
PROWL_API const ProwlFogEvent *prowl_fog_event(ProwlFog *fog, int32_t number);

// Pixels.

typedef enum { PROWL_LAYOUT_LIGHT, PROWL_LAYOUT_MASK, PROWL_LAYOUT_OVERLAY } ProwlPixelLayout;

typedef struct {
    int team;
    int blur; // in cells, up to PROWL_MAX_BLUR
    ProwlPixelLayout layout;
    int floor;
    int32_t column, row, width, height; // of a part, which must lie in the fog; a width of 0 is all of it
} ProwlPixelOptions;

PROWL_API size_t prowl_fog_pixels_size(const ProwlFog *fog, const ProwlPixelOptions *options);
// Fills that many bytes, row 0 first.
PROWL_API ProwlStatus prowl_fog_write_pixels(ProwlFog *fog, const ProwlPixelOptions *options, uint8_t *pixels);

// Saving.

// Syncs first. A zone's thin walls are slow to find, and serve only a fog that is opened without that zone.
PROWL_API ProwlStatus prowl_fog_encode(ProwlFog *fog, bool with_walls, ProwlBytes *bytes);

// What a save does not hold. All of it may be zero.
typedef struct {
    struct ProwlZone *zone;
    struct ProwlGrid *grid;
    // A fog that the new one is to replace. No handle of it will name a member of the new one.
    const ProwlFog *replaces;
    // A member's carrier is sought by id in the first of these that there is: `carriers`, wherever its namesake in
    // `replaces` has one, and `other_carriers`. Their handles are not used.
    ProwlCarrier carriers, other_carriers;
    bool async;
    int threads;
} ProwlFogTies;

// Its members have no carriers until prowl_fog_find_carriers, which reads the same bytes.
PROWL_API ProwlStatus prowl_fog_decode(const void *bytes, size_t size, const ProwlFogTies *ties, ProwlFog **fog,
                                       ProwlError *error);
PROWL_API void prowl_fog_find_carriers(ProwlFog *fog, const ProwlFogTies *ties);
// Whether its zone or grid has changed since it was decoded, in such a way that decoding again would give another fog.
PROWL_API bool prowl_fog_is_outdated(const ProwlFog *fog);

#ifdef __cplusplus
}
#endif
#endif
