// What the readers of mesh files share. Each adds a file's faces to a soup, in the file's own axes and units: a
// point's x, y and height are the file's x, y and z. Every corner names a point, and every point is within range.
#ifndef PROWL_FORMATS_READER_H
#define PROWL_FORMATS_READER_H

#include "base/array.h"
#include "base/error.h"
#include "prowl/formats.h"

enum { PROWL_MAX_FILE_POINTS = 1 << 24, PROWL_MAX_FILE_CORNERS = 3 << 24 };

typedef struct {
    const ProwlDecodeOptions *options;
    ProwlError *error;
    ProwlSoup soup;

    // What the file says of itself.
    ProwlFrame frame;
    double inset; // negative where it says nothing
    double step;
    bool is_navmesh; // the format holds nothing else
    bool has_seams;  // faces that touch without sharing their vertices have a wall between them

    bool found_node;
    char names[200]; // of the first objects, for a message
} ProwlMeshFile;

#define prowl_refuse_file(file, ...) prowl_fail((file)->error, PROWL_BAD_DATA, __VA_ARGS__)

// Puts a place, such as a line or a key, before the message of a fault in the data. Gives `status`.
ProwlStatus prowl_file_blame(ProwlMeshFile *file, ProwlStatus status, const char *format, ...) PROWL_PRINTF(3);

ProwlStatus prowl_file_add_point(ProwlMeshFile *file, const double coordinates[3]);
ProwlStatus prowl_file_add_corner(ProwlMeshFile *file, int32_t point);
// Makes a face of the corners since the last one.
ProwlStatus prowl_file_end_face(ProwlMeshFile *file, ProwlKind area);
ProwlStatus prowl_file_add_triangle(ProwlMeshFile *file, int32_t a, int32_t b, int32_t c, ProwlKind area);
ProwlStatus prowl_file_add_kind(ProwlMeshFile *file, const char *name, ProwlKind *kind);

// Whether the `node` option names this object. `name` may be NULL.
bool prowl_file_picks(ProwlMeshFile *file, const char *name);

// `text` is normalised, and is written over.
ProwlStatus prowl_read_obj(ProwlMeshFile *file, char *text);

#endif
