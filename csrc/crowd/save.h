// What saving and restoring a crowd agree on. The order and the types of these fields are part of the saved format.
// From version 3 an agent leaves out its settings if they are the last one's, the fields that are zero, and the height
// of a waypoint that is level with the last.
#ifndef PROWL_CROWD_SAVE_H
#define PROWL_CROWD_SAVE_H

#include "base/stream.h"
#include "crowd/crowd.h"

#define PROWL_CROWD_LETTERS "PRWC"
enum { PROWL_CROWD_VERSION = 3 };

// How a link of the zone is named.
enum { PROWL_SAVED_NO_LINK, PROWL_SAVED_LOST_LINK, PROWL_SAVED_LINK_ID };

// The words, with a bit for each field, that say which are written.
enum { PROWL_FIELD_WORDS = 2 };

typedef enum {
    PROWL_FIELD_FLAG,
    PROWL_FIELD_BYTE,
    PROWL_FIELD_WORD,
    PROWL_FIELD_SIGNED_BYTE,
    PROWL_FIELD_FLOAT,
    PROWL_FIELD_OFFSET,
    PROWL_FIELD_DOUBLE,
    PROWL_FIELD_POINT,
} ProwlSavedType;

#define PROWL_NO_OFFSET SIZE_MAX

// A plain field of ProwlAgent, with the range of each of its numbers.
typedef struct {
    size_t offset; // PROWL_NO_OFFSET for one that agents no longer have, which is read and dropped
    double least, most;
    ProwlSavedType type;
    uint32_t since; // the first version that has it
} ProwlSavedField;

extern const ProwlSavedField PROWL_AGENT_FIELDS[];
extern const int PROWL_AGENT_FIELD_COUNT;

#endif
