// Zones from and to files' bytes. Formats are recognised by content, and nothing here opens a file.
#ifndef PROWL_FORMATS_H
#define PROWL_FORMATS_H

#include "prowl/zone.h"

#ifdef __cplusplus
extern "C" {
#endif

// Lends the content of a file that the one being read names, such as a glTF's buffer, until reading ends.
// `name` is a relative path. False if there is no such file.
typedef bool ProwlFileLender(void *context, const char *name, const void **bytes, size_t *size);

typedef enum { PROWL_UP_UNSTATED, PROWL_UP_Y, PROWL_UP_Z } ProwlUp;

typedef struct {
    ProwlUp up;       // where it is unstated: what the file says, or else y
    int dimensions;   // 2 drops the up axis; 0 for what the file says, or else 3
    double scale;     // multiplies every length in the file
    double weld;      // as in ProwlZoneDefinition, after scaling
    double inset;     // after scaling; negative for what the file says
    double step;      // likewise
    bool force;       // accept a mesh that looks like a level's geometry
    bool skip_index;  // leave out a saved zone's index
    const char *node; // the object to read; NULL for all
    // Objects to leave out with their children. Each name ends in a zero byte, and an empty one ends the list.
    // A glTF node also answers to "nodes[N]". NULL for none.
    const char *except;
    ProwlFileLender *lend_file; // may be NULL
    void *context;              // for `lend_file`
} ProwlDecodeOptions;

PROWL_API ProwlDecodeOptions prowl_decode_defaults(void);

// What a saved zone has under "format".
#define PROWL_SAVED_FORMAT "prowl.zone"

static inline const char *prowl_frame_name(ProwlFrame frame) {
    static const char *const NAMES[] = {"xy", "xz", "y_up", "z_up"};
    return NAMES[frame];
}

static inline bool prowl_has_y_up(ProwlFrame frame) { return frame == PROWL_FRAME_Y_UP || frame == PROWL_FRAME_XZ; }

// The frame of a zone read with these options, from a file that states the frame `stated`.
static inline ProwlFrame prowl_decode_frame(const ProwlDecodeOptions *options, ProwlFrame stated) {
    bool y_up = options->up == PROWL_UP_UNSTATED ? prowl_has_y_up(stated) : options->up == PROWL_UP_Y;
    int dimensions = options->dimensions ? options->dimensions : prowl_frame_dimensions(stated);
    if (dimensions == 2) return y_up ? PROWL_FRAME_XZ : PROWL_FRAME_XY;
    return y_up ? PROWL_FRAME_Y_UP : PROWL_FRAME_Z_UP;
}

// Reads a navmesh file of any format. It needs the import part.
PROWL_API ProwlStatus prowl_zone_decode(const void *bytes, size_t size, const ProwlDecodeOptions *options,
                                        ProwlZone **zone, ProwlError *error);

// Reads a saved zone. Other content is no fault here: it gives PROWL_OK and no zone, and is for an importer to read.
// A message gives the line or key and the cause; the caller knows the file's name.
PROWL_API ProwlStatus prowl_zone_decode_saved(const void *bytes, size_t size, const ProwlDecodeOptions *options,
                                              ProwlZone **zone, ProwlError *error);

// Takes the cells of a text map as they are read. Rows and columns count from 0.
typedef struct {
    void *context;
    // Called first. In a MovingAI map, W is water.
    ProwlStatus (*begin)(void *context, int32_t columns, int32_t rows, bool is_movingai, ProwlError *error);
    // These two are false when memory runs out. `text` has a character for each column, and perhaps more.
    bool (*take_text)(void *context, int32_t row, const char *text, size_t size);
    bool (*take_number)(void *context, int32_t column, int32_t row, double number);
} ProwlMapSink;

typedef enum { PROWL_FORMAT_JSON, PROWL_FORMAT_OBJ } ProwlFormat;

enum { PROWL_MAX_DECIMALS = 15 };

typedef struct {
    ProwlFormat format;
    bool index;   // include the index of shortest paths, which is built if need be; JSON alone
    int decimals; // to round the mesh's coordinates to; negative to keep them exact
} ProwlEncodeOptions;

PROWL_API ProwlEncodeOptions prowl_encode_defaults(void);

// Free the bytes with prowl_bytes_free.
PROWL_API ProwlStatus prowl_zone_encode(ProwlZone *zone, const ProwlEncodeOptions *options, ProwlBytes *bytes,
                                        ProwlError *error);

// Everything that play can change in a zone: its members, the edits of its ground, and its muffling.
PROWL_API ProwlStatus prowl_zone_encode_changes(ProwlZone *zone, ProwlBytes *bytes, ProwlError *error);

typedef struct {
    bool only_checks; // leave the zone as it is, even if the changes are good
    // `distances` gets how far each of `points` is from the level as it was loaded; INFINITY past `within`.
    const ProwlPoint *points;
    double *distances;
    int32_t count;
    double within;
} ProwlRestoreOptions;

// Puts saved changes in the place of the zone's own, or fails and changes nothing. A member with the id and role of a
// saved one keeps its handle, and one that the level has gained since the save stays. NULL `bytes` change nothing.
PROWL_API ProwlStatus prowl_zone_restore_changes(ProwlZone *zone, const void *bytes, size_t size,
                                                 const ProwlRestoreOptions *options, ProwlError *error);

#ifdef __cplusplus
}
#endif
#endif
