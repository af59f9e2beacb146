// Reading other programs' files into plain data. Nothing here makes a zone or a grid, so it links without them.
// A message gives the line or key and the cause; the caller knows the file's name.
#ifndef PROWL_IMPORT_H
#define PROWL_IMPORT_H

#include "prowl/formats.h"
#include "prowl/ground.h"
#include "prowl/occluders.h"

#ifdef __cplusplus
extern "C" {
#endif

struct cJSON;

// The runtime's functions that an importer calls, for where the two are separate libraries.
typedef struct {
    __typeof__(prowl_zone_defaults) *defaults;
    __typeof__(prowl_zone_create) *create;
    __typeof__(prowl_zone_release) *release;
    __typeof__(prowl_zone_replace_ground) *replace_ground;
    __typeof__(prowl_zone_set_occluders) *set_occluders;
    __typeof__(prowl_zone_add_occluders) *add_occluders;
    __typeof__(prowl_zone_remove_occluders) *remove_occluders;
    __typeof__(prowl_zone_set_body_height) *set_body_height;
} ProwlZoneFunctions;

#define PROWL_ZONE_FUNCTIONS                                                                                           \
    {                                                                                                                  \
        prowl_zone_defaults, prowl_zone_create, prowl_zone_release, prowl_zone_replace_ground,                         \
            prowl_zone_set_occluders, prowl_zone_add_occluders, prowl_zone_remove_occluders,                           \
            prowl_zone_set_body_height                                                                                 \
    }

// Reads a navmesh file into an empty soup, and sets the frame, weld, inset and step of `definition`.
PROWL_API ProwlStatus prowl_navmesh_decode(const void *bytes, size_t size, const ProwlDecodeOptions *options,
                                           ProwlSoup *soup, ProwlZoneDefinition *definition, ProwlError *error);

// Reads a level's file into an empty soup. It uses the options `up`, `scale`, `node`, `except` and `lend_file`.
PROWL_API ProwlStatus prowl_level_decode(const void *bytes, size_t size, const ProwlDecodeOptions *options,
                                         ProwlSoup *level, ProwlFrame *frame, ProwlError *error);

// Lists a glTF scene's nodes, each after its parent, and nothing for another mesh format. Each is an object with "node"
// and "parent" (numbers in the file), "name", "extras", "matrix" (the three axes and the origin in the scene, unscaled
// by the options), and for a mesh "min" and "max" in the node's own axes. Free the list with cJSON_Delete.
PROWL_API ProwlStatus prowl_scene_decode(const void *bytes, size_t size, const ProwlDecodeOptions *options,
                                         struct cJSON **nodes, ProwlError *error);

// Reads a MovingAI .map, rows of characters, or rows of numbers.
PROWL_API ProwlStatus prowl_text_map_decode(const void *bytes, size_t size, const ProwlMapSink *sink,
                                            ProwlError *error);

// Reads XML in UTF-8. An element is an object of its attributes, with "@tag", "@text" and the list "@children".
// A document that declares entities is refused. Free the root with cJSON_Delete.
PROWL_API ProwlStatus prowl_xml_parse(const char *text, struct cJSON **root, ProwlError *error);

typedef enum { PROWL_ZLIB, PROWL_GZIP, PROWL_ZSTD } ProwlCompression;

// Unpacks data that must come to exactly `unpacked_size` bytes, and stops as soon as it would give more.
PROWL_API ProwlStatus prowl_decompress(ProwlCompression compression, const ProwlBytes *packed, size_t unpacked_size,
                                       ProwlBytes *unpacked, ProwlError *error);

#ifdef __cplusplus
}
#endif
#endif
