// The Zone userdata, for the files that add to it or take it as an argument.
#ifndef PROWL_BINDING_NAV_ZONE_H
#define PROWL_BINDING_NAV_ZONE_H

#include "binding/object.h"
#include "prowl/zone.h"

// Its box's object is a ProwlZone.
extern const ProwlType PROWL_ZONE_TYPE;

// 0 where it is left out.
double prowl_read_clearance(lua_State *L, int index);
// Reads a table from area or link kind to a multiplier or false, which may be left out. It empties `costs->keys`.
// The zone keeps the numbers of those names for good, so the costs may be kept too.
void prowl_read_costs(lua_State *L, int index, const ProwlBox *zone, ProwlCosts *costs);
// The same for costs that are used before the zone next changes, which takes none of its names.
void prowl_read_passing_costs(lua_State *L, int index, const ProwlBox *zone, ProwlCosts *costs);
// Reads the options `keys`, a name or a list of names, and `doors`, which is false for a body that opens none.
// One that is left out leaves its part of `costs->keys` as it was.
void prowl_read_keys(lua_State *L, int keys, int doors, const ProwlBox *zone, ProwlCosts *costs);
// Pushes a list of the keys' names, in byte order: the table at `into`, or a new one for 0.
void prowl_push_keys(lua_State *L, int into, const ProwlBox *zone, ProwlKeys keys);

// The loader's options. Start the keys for prowl_read_options with these, and add your own after them.
#define PROWL_LOADER_KEYS "up", "dimensions", "plane", "scale", "weld", "inset", "step"
enum { PROWL_LOADER_KEY_COUNT = 7 };

typedef struct {
    int dimensions;           // 2 or 3; 0 where it was left out
    bool z_is_up;             // from `up`, or from `plane`
    bool has_up;              // one of those was given
    double scale;             // 1 where it was left out
    double weld, inset, step; // in the scaled units; negative where left out
} ProwlLoaderOptions;

// `found` is what prowl_read_options gave.
ProwlLoaderOptions prowl_read_loader_options(lua_State *L, const int *found);
// The frame in which to read a file's three coordinates.
static inline ProwlFrame prowl_loader_source_frame(const ProwlLoaderOptions *options) {
    return options->z_is_up ? PROWL_FRAME_Z_UP : PROWL_FRAME_Y_UP;
}

// Pushes scratch that owns an empty soup. prowl_soup_free releases its memory early.
ProwlSoup *prowl_push_soup(lua_State *L);
// Reads the lists `vertices` and `faces`, by stack index, into an empty soup, and gives the frame they were read in.
// Wrong types raise. An index out of range is left for prowl_zone_create to refuse.
ProwlFrame prowl_read_soup(lua_State *L, int vertices, int faces, const ProwlLoaderOptions *options, ProwlSoup *soup);
// Scales a soup that was read in the frame `definition->frame`, flattens it for `dimensions = 2`, and sets the
// definition's frame to match and its weld, inset and step where the options give them.
void prowl_apply_loader_options(const ProwlLoaderOptions *options, ProwlSoup *soup, ProwlZoneDefinition *definition);
// Makes a zone and pushes it, or nil and a message that starts with `source` unless that is NULL. Gives the number of
// values pushed. The soup is emptied.
int prowl_push_new_zone(lua_State *L, ProwlSoup *soup, const ProwlZoneDefinition *definition, const char *source);

// Between the files that make up the type.
int prowl_zone_new(lua_State *L);
// Sets a field of the table on top of the stack to a point, as an array.
void prowl_set_point(lua_State *L, const char *key, ProwlFrame frame, ProwlPoint point);
extern const luaL_Reg PROWL_ZONE_QUERIES[];
// The types of the members' handles, by role.
extern const ProwlType *const PROWL_ZONE_MEMBER_TYPES[];
extern const ProwlType PROWL_DOOR_TYPE, PROWL_GROUND_TYPE, PROWL_PIECE_TYPE;
int prowl_zone_bind_ground(lua_State *L);
int prowl_zone_bind_attach(lua_State *L);
int prowl_zone_bind_level(lua_State *L);
int prowl_zone_bind_door(lua_State *L);
void prowl_open_steps(lua_State *L);
// Ends a method that adds a member to the zone at index 1, whose handle was begun.
int prowl_push_added(lua_State *L, ProwlStatus status, ProwlHandle handle, const ProwlError *error);
// Ends a method that changes a member. It gives the handle back, so that calls can be chained.
int prowl_push_changed(lua_State *L, ProwlStatus status, const ProwlError *error);
// The methods `remove` and `type`, for a handle of one role.
int prowl_remove_member(lua_State *L, int role);
int prowl_push_member_type(lua_State *L, int role);
// Reads the options `see_through` and `muffling` into a shape.
void prowl_read_shape_options(lua_State *L, int see_through, int muffling, ProwlShape *shape);
// Pushes a table that reads back as the shape that `find` gives for a member.
int prowl_push_shape(lua_State *L, const ProwlBox *member, const ProwlShape *(*find)(const ProwlBox *member));

#endif
