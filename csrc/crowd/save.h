// A crowd as bytes. One walk both writes and reads it, so its order and types are the format. Nothing is written that
// depends on the zone's numbering: kinds and keys go by name, and members by id.
// From version 3 an agent leaves out its settings if they are the last one's, the fields that are zero, and the height
// of a waypoint that is level with the last.
#ifndef PROWL_CROWD_SAVE_H
#define PROWL_CROWD_SAVE_H

#include "base/stream.h"
#include "crowd/crowd.h"

#define PROWL_CROWD_LETTERS "PRWC"
enum { PROWL_CROWD_VERSION = 3 };

#define PROWL_FARTHEST_SAVED (4 * PROWL_MAX_COORDINATE)

// What an agent needs in order to be put on the ground.
typedef struct {
    const uint8_t *settings; // NULL if they are the last agent's
    int32_t uncut;
    vec2s side;
    bool is_awake;
} ProwlLanding;

// A member of the zone that an agent names.
typedef struct {
    ProwlHandle *handle;
    ProwlId id;
    int role, or_role;
} ProwlNamedMember;

typedef struct {
    ProwlWriter *writer; // NULL when reading
    ProwlCrowd *crowd;   // when reading, the new one
    uint32_t version;

    // The rest is for reading.
    ProwlReader reader;
    const uint8_t *defaults, *end;
    PROWL_ARRAY(ProwlLanding) landings;
    PROWL_ARRAY(ProwlNamedMember) members;
    const ProwlRoster *old_roster;
    PROWL_ARRAY(ProwlHandle) handles; // by index
    ProwlAgentSettings settings;      // of the last agent
    bool lacks_memory;
} ProwlCrowdTransfer;

static inline bool prowl_require(ProwlCrowdTransfer *transfer, bool holds) {
    transfer->reader.failed |= !holds;
    return !transfer->reader.failed;
}

static inline bool prowl_require_memory(ProwlCrowdTransfer *transfer, bool has_memory) {
    transfer->lacks_memory |= !has_memory;
    return prowl_require(transfer, has_memory);
}

static inline bool prowl_require_status(ProwlCrowdTransfer *transfer, ProwlStatus status) {
    return prowl_require_memory(transfer, status != PROWL_OUT_OF_MEMORY) && prowl_require(transfer, status == PROWL_OK);
}

// Each of these writes its value and gives it back, or else gives one that it reads.
static inline uint64_t prowl_transfer_whole(ProwlCrowdTransfer *transfer, uint64_t value, uint64_t most) {
    return transfer->writer ? (prowl_write_varint(transfer->writer, value), value)
                            : prowl_take_varint(&transfer->reader, most);
}

static inline uint64_t prowl_transfer_word(ProwlCrowdTransfer *transfer, uint64_t value) {
    return transfer->writer ? (prowl_write_fixed(transfer->writer, value, 8), value)
                            : prowl_take_fixed(&transfer->reader, 8);
}

static inline double prowl_transfer_double(ProwlCrowdTransfer *transfer, double value, double least, double most) {
    return transfer->writer ? (prowl_write_double(transfer->writer, value), value)
                            : prowl_take_double(&transfer->reader, least, most);
}

// saved_fields.c
void prowl_transfer_point(ProwlCrowdTransfer *transfer, ProwlPoint *point);
void prowl_transfer_offset(ProwlCrowdTransfer *transfer, vec2s *offset, double least, double most);
void prowl_transfer_fields(ProwlCrowdTransfer *transfer, ProwlAgent *agent);
// save.c
void prowl_transfer_settings(ProwlCrowdTransfer *transfer, ProwlAgentSettings *settings);
void prowl_transfer_crowd(ProwlCrowdTransfer *transfer);
// restore.c. Makes room for the agents, and seats them.
void prowl_take_roster(ProwlCrowdTransfer *transfer, int32_t count);

#endif
