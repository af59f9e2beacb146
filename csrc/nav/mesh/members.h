// Adding a zone's members from a save or from an attached piece, as well as from the user.
#ifndef PROWL_NAV_MESH_MEMBERS_H
#define PROWL_NAV_MESH_MEMBERS_H

#include "nav/mesh/view.h"

// Who a new member is.
typedef struct {
    ProwlId id;
    int32_t slot;      // in the roster, or PROWL_NONE for the lowest free one
    ProwlHandle piece; // the piece that brings it, or a zeroed handle
} ProwlIdentity;

static inline ProwlIdentity prowl_new_identity(ProwlId id) { return (ProwlIdentity){id, PROWL_NONE, {0, 0}}; }

// `pose` may be NULL, and `door` is NULL but for a door.
ProwlStatus prowl_insert_obstacle(ProwlZone *zone, ProwlIdentity identity, const ProwlShape *shape,
                                  const ProwlPose *pose, const ProwlDoor *door, ProwlHandle *handle, ProwlError *error);
ProwlStatus prowl_insert_area(ProwlZone *zone, ProwlIdentity identity, const char *name, const ProwlShape *shape,
                              ProwlHandle *handle, ProwlError *error);
ProwlStatus prowl_insert_link(ProwlZone *zone, ProwlIdentity identity, const ProwlLinkDefinition *definition,
                              ProwlHandle *handle, ProwlError *error);

// Puts a member in the roster. `index` is its place in the list of its role.
ProwlStatus prowl_enrol_member(ProwlZone *zone, ProwlIdentity identity, int role, int32_t index, ProwlHandle *handle,
                               ProwlError *error);
// Takes back a member that could not be added, and the number that was chosen for it.
void prowl_withdraw_member(ProwlZone *zone, ProwlHandle handle, int64_t last_number);
// Takes an obstacle, a door, an area or a link out of its list and the roster. Its footprint must be gone already.
void prowl_drop_member(ProwlZone *zone, ProwlHandle handle);
// Checks a door, and notes its keys as ones that tell bodies apart.
ProwlStatus prowl_admit_door(ProwlZone *zone, const ProwlDoor *door, ProwlError *error);
ProwlStatus prowl_check_shape(const ProwlShape *shape, ProwlError *error);

static inline ProwlStatus prowl_refuse_handle(ProwlError *error, const char *wanted) {
    return prowl_fail(error, PROWL_BAD_ARGUMENT, "the handle is not %s of this zone", wanted);
}

// Marks the members that there are now as those that the zone came with.
ProwlStatus prowl_note_loaded_members(ProwlZone *zone, ProwlError *error);
void prowl_zone_free_members(ProwlZone *zone);
size_t prowl_zone_member_bytes(const ProwlZone *zone);

#endif
