// Reads Detour's tile sets ("MSET") and single tiles, which are its structures as they lay in memory: in either byte
// order, and with references of 32 or 64 bits, which only the sizes give away.
#include "base/number.h"
#include "base/stream.h"
#include "import/mesh/reader.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SET_VERSION = 1, TILE_VERSION = 7, SET_HEADER_SIZE = 40, TILE_HEADER_SIZE = 100 };
enum { WALKABLE_AREA = 63, OFF_MESH_TYPE = 1 };

// The header's fields, by their offsets.
enum { VERSION_AT = 4, SET_COUNT_AT = 8, RADIUS_AT = 64, CLIMB_AT = 68 };
// A polygon's, a detail mesh's and an off-mesh connection's.
enum { CORNERS_AT = 4, NEIGHBOURS_AT = 16, CORNER_COUNT_AT = 30, AREA_AT = 31 };
enum { FIRST_TRIANGLE_AT = 4, POINT_COUNT_AT = 8, TRIANGLE_COUNT_AT = 9 };
enum { POLYGON_AT = 28, FLAGS_AT = 30 };

// The parts of a tile, in order.
enum { VERTICES, POLYGONS, LINKS, DETAILS, DETAIL_VERTICES, DETAIL_TRIANGLES, TREE, CONNECTIONS, PARTS };
static const struct {
    int count_at, item_size;
} LAYOUT[PARTS] = {{28, 12}, {24, 32}, {32, 12}, {36, 12}, {40, 12}, {44, 4}, {48, 16}, {52, 36}};

typedef struct {
    ProwlMeshFile *file;
    bool is_big_endian;
    const uint8_t *parts[PARTS];
    uint32_t counts[PARTS];
} Tile;

static uint32_t whole_at(const Tile *tile, const uint8_t *bytes, int size) {
    uint32_t value = 0;
    for (int i = 0; i < size; i++) value = value << 8 | bytes[tile->is_big_endian ? i : size - 1 - i];
    return value;
}

static double float_at(const Tile *tile, const uint8_t *bytes) {
    uint32_t bits = whole_at(tile, bytes, 4);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// NULL past the part's end.
static const uint8_t *item_of(const Tile *tile, int part, uint64_t index) {
    return index < tile->counts[part] ? tile->parts[part] + index * (uint64_t)LAYOUT[part].item_size : NULL;
}

static bool read_point(const Tile *tile, int part, uint64_t index, double point[3]) {
    const uint8_t *bytes = item_of(tile, part, index);
    for (int axis = 0; bytes && axis < 3; axis++) {
        point[axis] = float_at(tile, bytes + 4 * axis);
        if (!(fabs(point[axis]) <= PROWL_MAX_COORDINATE)) return false;
    }
    return bytes != NULL;
}

static bool read_corner(const Tile *tile, const uint8_t *polygon, int corner, double point[3]) {
    return read_point(tile, VERTICES, whole_at(tile, polygon + CORNERS_AT + 2 * corner, 2), point);
}

// Plain ground is area 0 in Recast's demo, and 63 where no areas were assigned.
static ProwlStatus read_area(const Tile *tile, const uint8_t *polygon, ProwlKind *kind) {
    int area = polygon[AREA_AT] & WALKABLE_AREA;
    *kind = 0;
    if (area == 0 || area == WALKABLE_AREA) return PROWL_OK;
    char name[16];
    (void)snprintf(name, sizeof name, "area_%d", area);
    return prowl_file_add_kind(tile->file, name, kind);
}

static bool read_detail(const Tile *tile, const uint8_t *detail, ProwlDetailedPolygon *polygon) {
    uint64_t first_point = whole_at(tile, detail, 4), first_triangle = whole_at(tile, detail + FIRST_TRIANGLE_AT, 4);
    for (unsigned i = 0; i < detail[POINT_COUNT_AT]; i++) {
        if (!read_point(tile, DETAIL_VERTICES, first_point + i, polygon->points[polygon->point_count++])) return false;
    }
    for (unsigned i = 0; i < detail[TRIANGLE_COUNT_AT]; i++) {
        const uint8_t *triangle = item_of(tile, DETAIL_TRIANGLES, first_triangle + i);
        for (int corner = 0; corner < 3; corner++) {
            if (!triangle || triangle[corner] >= polygon->point_count) return false;
            polygon->triangles[i][corner] = triangle[corner];
        }
        polygon->triangle_count++;
    }
    return true;
}

static ProwlStatus read_polygon(const Tile *tile, uint32_t index, ProwlDetailedPolygon *polygon) {
    const uint8_t *bytes = item_of(tile, POLYGONS, index), *detail = item_of(tile, DETAILS, index);
    if (!bytes || bytes[AREA_AT] >> 6 == OFF_MESH_TYPE) return PROWL_OK;
    polygon->corner_count = polygon->point_count = bytes[CORNER_COUNT_AT];
    polygon->triangle_count = 0;
    polygon->walls = 0;
    if (polygon->corner_count < 3 || polygon->corner_count > PROWL_POLYGON_CORNERS) {
        return prowl_refuse_file(tile->file, "it has %d corners, and not 3 to 6", polygon->corner_count);
    }
    for (int corner = 0; corner < polygon->corner_count; corner++) {
        if (whole_at(tile, bytes + NEIGHBOURS_AT + 2 * corner, 2) == 0) polygon->walls |= 1U << corner;
        if (read_corner(tile, bytes, corner, polygon->points[corner])) continue;
        return prowl_refuse_file(tile->file, "a corner is missing or not finite");
    }
    if (detail && !read_detail(tile, detail, polygon))
        return prowl_refuse_file(tile->file, "its height detail is damaged");
    ProwlStatus status = read_area(tile, bytes, &polygon->area);
    return status == PROWL_OK ? prowl_file_add_detailed(tile->file, polygon) : status;
}

// The ends come from the connection's polygon, where Detour has moved them onto the mesh.
static ProwlStatus read_connection(const Tile *tile, const uint8_t *connection) {
    const uint8_t *polygon = item_of(tile, POLYGONS, whole_at(tile, connection + POLYGON_AT, 2));
    double from[3], to[3];
    if (!polygon || !read_corner(tile, polygon, 0, from) || !read_corner(tile, polygon, 1, to)) {
        return prowl_refuse_file(tile->file, "an end is missing or not finite");
    }
    ProwlSoupLink link = {
        {from[0], from[1], from[2]}, {to[0], to[1], to[2]}, -1, 0, (bool)(connection[FLAGS_AT] & 1) != 0};
    ProwlStatus status = read_area(tile, polygon, &link.kind);
    if (status != PROWL_OK) return status;
    return prowl_array_push(&tile->file->soup.links, link) ? PROWL_OK : prowl_out_of_memory(tile->file->error);
}

// Whether the parts fill the tile exactly, with links of this size.
static bool lay_out(Tile *tile, const uint8_t *bytes, size_t size, int link_size) {
    uint64_t at = TILE_HEADER_SIZE;
    for (int part = 0; part < PARTS && at <= size; part++) {
        tile->parts[part] = bytes + at;
        tile->counts[part] = whole_at(tile, bytes + LAYOUT[part].count_at, 4);
        at += (uint64_t)tile->counts[part] * (uint64_t)(part == LINKS ? link_size : LAYOUT[part].item_size);
    }
    return at == size;
}

static bool has_magic(const uint8_t *bytes, size_t size, const char *magic) {
    const char reversed[] = {magic[3], magic[2], magic[1], magic[0]};
    return size >= 4 && (memcmp(bytes, magic, 4) == 0 || memcmp(bytes, reversed, 4) == 0);
}

static ProwlStatus read_header(Tile *tile, const uint8_t *bytes, size_t size) {
    ProwlMeshFile *file = tile->file;
    if (size < TILE_HEADER_SIZE || !has_magic(bytes, size, "DNAV"))
        return prowl_refuse_file(file, "it is not a Detour tile");
    tile->is_big_endian = bytes[0] == 'D';
    unsigned long version = whole_at(tile, bytes + VERSION_AT, 4);
    if (version != TILE_VERSION) {
        return prowl_refuse_file(file, "Detour tile version 0x%lx is unknown; Prowl reads version 7", version);
    }
    if (!lay_out(tile, bytes, size, 12) && !lay_out(tile, bytes, size, 16)) {
        return prowl_refuse_file(file, "its counts do not match its %lu bytes", (unsigned long)size);
    }
    double radius = float_at(tile, bytes + RADIUS_AT), climb = float_at(tile, bytes + CLIMB_AT);
    if (!(radius >= 0 && radius <= PROWL_MAX_COORDINATE && climb >= 0 && climb <= PROWL_MAX_COORDINATE)) {
        return prowl_refuse_file(file, "its agent's radius or climb is negative or not finite");
    }
    file->inset = fmax(file->inset, prowl_float_as_written(radius));
    file->step = fmax(file->step, climb);
    return PROWL_OK;
}

static ProwlStatus read_tile(ProwlMeshFile *file, const uint8_t *bytes, size_t size) {
    Tile tile = {.file = file};
    ProwlDetailedPolygon polygon;
    ProwlStatus status = read_header(&tile, bytes, size);
    for (uint32_t i = 0; status == PROWL_OK && i < tile.counts[POLYGONS]; i++) {
        status = prowl_file_blame(file, read_polygon(&tile, i, &polygon), "polygon %lu", (unsigned long)i);
    }
    for (uint32_t i = 0; status == PROWL_OK && i < tile.counts[CONNECTIONS]; i++) {
        status = read_connection(&tile, item_of(&tile, CONNECTIONS, i));
        status = prowl_file_blame(file, status, "off-mesh connection %lu", (unsigned long)i);
    }
    return status;
}

static ProwlStatus read_set(ProwlMeshFile *file, const uint8_t *bytes, size_t size) {
    Tile order = {.is_big_endian = bytes[0] == 'M'};
    ProwlReader reader = {bytes, size};
    if (!prowl_take_bytes(&reader, SET_HEADER_SIZE)) return prowl_refuse_file(file, "the Detour tile set is cut short");
    unsigned long version = whole_at(&order, bytes + VERSION_AT, 4), count = whole_at(&order, bytes + SET_COUNT_AT, 4);
    if (version != SET_VERSION) {
        return prowl_refuse_file(file,
                                 "Detour tile set version 0x%lx is unknown; Prowl reads version 1, which "
                                 "recast4j writes in its C-compatible mode",
                                 version);
    }
    // Before each tile come its reference and its size, padded to twice the reference's size.
    size_t reference_size = reader.left >= 12 && has_magic(reader.data + 8, 4, "DNAV") ? 4 : 8;
    for (unsigned long number = 1; number <= count; number++) {
        const uint8_t *heading = prowl_take_bytes(&reader, 2 * reference_size);
        size_t tile_size = heading ? whole_at(&order, heading + reference_size, 4) : 0;
        const uint8_t *tile = prowl_take_bytes(&reader, tile_size);
        ProwlStatus status = reader.failed ? prowl_refuse_file(file, "the file is cut short") : PROWL_OK;
        if (status == PROWL_OK && tile_size > 0) status = read_tile(file, tile, tile_size);
        if (status != PROWL_OK) return prowl_file_blame(file, status, "tile %lu of %lu", number, count);
    }
    return PROWL_OK;
}

// A text file may start with the same letters, but no zero byte follows them.
bool prowl_is_detour(const uint8_t *bytes, size_t size) {
    bool known = has_magic(bytes, size, "MSET") || has_magic(bytes, size, "TSET") || has_magic(bytes, size, "DNAV");
    return known && memchr(bytes, 0, size < 8 ? size : 8);
}

ProwlStatus prowl_read_detour(ProwlMeshFile *file, const uint8_t *bytes, size_t size) {
    if (has_magic(bytes, size, "TSET")) {
        return prowl_refuse_file(file, "this is a Detour tile cache (TSET), which holds no polygons; "
                                       "export the navmesh without its tile cache");
    }
    if (file->options->up == PROWL_UP_Z) return prowl_refuse_file(file, "a Detour file has y up; leave out 'up'");
    file->is_navmesh = file->is_single = true;
    return has_magic(bytes, size, "MSET") ? read_set(file, bytes, size) : read_tile(file, bytes, size);
}
