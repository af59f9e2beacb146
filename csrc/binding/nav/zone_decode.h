// The services that the zone's binding lends to prowl_import.
#ifndef PROWL_BINDING_NAV_ZONE_DECODE_H
#define PROWL_BINDING_NAV_ZONE_DECODE_H

#include "binding/arguments.h"
#include "binding/nav/zone.h"
#include "binding/services.h"
#include "prowl/import.h"

// The options that pick from a file, by stack index.
typedef struct {
    int node, except, files;
} ProwlSourceOptions;

// Reads the options of prowl.zone.decode. It leaves `source` for an importer to read.
ProwlDecodeOptions prowl_read_decode_options(lua_State *L, int index, ProwlSourceOptions *source);

#define PROWL_ZONE_SERVICE_LIST(X)                                                                                     \
    X(read_decode_options)                                                                                             \
    X(read_loader_options)                                                                                             \
    X(apply_loader_options)                                                                                            \
    X(read_soup)                                                                                                       \
    X(push_box)                                                                                                        \
    X(read_box)                                                                                                        \
    X(read_point)                                                                                                      \
    X(report_memory)

#define PROWL_SERVICE_FIELD(name) __typeof__(prowl_##name) *name; // NOLINT(bugprone-macro-parentheses): a declarator

typedef struct {
    const char *version;
    const ProwlType *zone_type;
    ProwlZoneFunctions zones;
    PROWL_ZONE_SERVICE_LIST(PROWL_SERVICE_FIELD)
} ProwlZoneServices;

#endif
