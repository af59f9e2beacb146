// Reads Detour's tile sets ("MSET") and single tiles, which are its structures as they lay in memory: in either byte
// order, and with references of 32 or 64 bits, which only the sizes give away.
#include "import/mesh/detour.h"
#include "base/number.h"
#include "base/stream.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SET_VERSION = 1, TILE_VERSION = 7, SET_HEADER_SIZE = 40, TILE_HEADER_SIZE = 100 };
enum { WALKABLE_AREA = 63, OFF_MESH_TYPE = 1 };

// The header's fields, by their offsets.
enum { VERSION_AT = 4, SET_COUNT_AT = 8, COLUMN_AT = 8, ROW_AT = 12, RADIUS_AT = 64, CLIMB_AT = 68 };
// A polygon's, a detail mesh's and an off-mesh connection's.
enum { CORNERS_AT = 4, NEIGHBOURS_AT = 16, POLYGON_FLAGS_AT = 28, CORNER_COUNT_AT = 30, AREA_AT = 31 };
enum { FIRST_TRIANGLE_AT = 4, POINT_COUNT_AT = 8, TRIANGLE_COUNT_AT = 9 };
enum { POLYGON_AT = 28, FLAGS_AT = 30 };

// The parts of a tile, in order.
enum { VERTICES, POLYGONS, LINKS, DETAILS, DETAIL_VERTICES, DETAIL_TRIANGLES, TREE, CONNECTIONS, PARTS };
static const struct {
    int count_at, item_size;
} LAYOUT[PARTS] = {{28, 12}, {24, 32}, {32, 12}, {36, 12}, {40, 12}, {44, 4}, {48, 16}, {52, 36}};

typedef struct {
    ProwlDetour *detour;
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

// No filter of Detour's passes a polygon without flags.
static bool is_disabled(const Tile *tile, const uint8_t *polygon) {
    return !tile->detour->ignores_flags && whole_at(tile, polygon + POLYGON_FLAGS_AT, 2) == 0;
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
    if (!bytes || bytes[AREA_AT] >> 6 == OFF_MESH_TYPE || is_disabled(tile, bytes)) return PROWL_OK;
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
    const ProwlSoup *soup = &tile->file->soup;
    int32_t first_point = soup->points.count, first_face = soup->faces.count;
    if (status == PROWL_OK) status = prowl_file_add_detailed(tile->file, polygon);
    if (status != PROWL_OK) return status;
    ProwlDetourSpan faces = prowl_detour_span(soup, first_point, first_face, soup->faces.count);
    return prowl_array_push(&tile->detour->polygons, faces) ? PROWL_OK : prowl_out_of_memory(tile->file->error);
}

static ProwlStatus read_connection(const Tile *tile, const uint8_t *bytes) {
    const uint8_t *polygon = item_of(tile, POLYGONS, whole_at(tile, bytes + POLYGON_AT, 2));
    double at[7]; // its two ends, and its radius
    bool is_whole = polygon != NULL;
    for (int i = 0; i < PROWL_COUNT(at); i++) {
        at[i] = float_at(tile, bytes + 4 * i);
        is_whole &= fabs(at[i]) <= PROWL_MAX_COORDINATE;
    }
    if (!is_whole) return prowl_refuse_file(tile->file, "an end is missing or not finite");
    if (is_disabled(tile, polygon)) return PROWL_OK;
    ProwlSoupLink link = {{at[0], at[1], at[2]}, {at[3], at[4], at[5]}, -1, 0, (bytes[FLAGS_AT] & 1) != 0};
    ProwlDetourConnection connection = {link, at[6], tile->detour->tiles.count};
    ProwlStatus status = read_area(tile, polygon, &connection.link.kind);
    if (status != PROWL_OK) return status;
    return prowl_array_push(&tile->detour->connections, connection) ? PROWL_OK : prowl_out_of_memory(tile->file->error);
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

static ProwlStatus read_tile(ProwlDetour *detour, const uint8_t *bytes, size_t size) {
    ProwlMeshFile *file = detour->file;
    Tile tile = {detour, file};
    int32_t first_point = file->soup.points.count, first_polygon = detour->polygons.count;
    ProwlDetailedPolygon polygon;
    ProwlStatus status = read_header(&tile, bytes, size);
    for (uint32_t i = 0; status == PROWL_OK && i < tile.counts[POLYGONS]; i++) {
        status = prowl_file_blame(file, read_polygon(&tile, i, &polygon), "polygon %lu", (unsigned long)i);
    }
    for (uint32_t i = 0; status == PROWL_OK && i < tile.counts[CONNECTIONS]; i++) {
        status = read_connection(&tile, item_of(&tile, CONNECTIONS, i));
        status = prowl_file_blame(file, status, "off-mesh connection %lu", (unsigned long)i);
    }
    if (status != PROWL_OK) return status;
    ProwlDetourTile record = {prowl_detour_span(&file->soup, first_point, first_polygon, detour->polygons.count),
                              (int32_t)whole_at(&tile, bytes + COLUMN_AT, 4),
                              (int32_t)whole_at(&tile, bytes + ROW_AT, 4), float_at(&tile, bytes + CLIMB_AT)};
    return prowl_array_push(&detour->tiles, record) ? PROWL_OK : prowl_out_of_memory(file->error);
}

static ProwlStatus read_set(ProwlDetour *detour, const uint8_t *bytes, size_t size) {
    ProwlMeshFile *file = detour->file;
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
        if (status == PROWL_OK && tile_size > 0) status = read_tile(detour, tile, tile_size);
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
    ProwlDetour detour = {file};
    ProwlStatus status = PROWL_OK;
    // A file in which no ground has flags was made without setting any, and is read again without them.
    for (int pass = 0; pass < 2 && status == PROWL_OK && file->soup.faces.count == 0; pass++) {
        detour.ignores_flags = pass > 0;
        detour.polygons.count = detour.tiles.count = detour.connections.count = 0;
        status = (has_magic(bytes, size, "MSET") ? read_set : read_tile)(&detour, bytes, size);
    }
    if (status == PROWL_OK) status = prowl_detour_join_links(&detour);
    prowl_array_free(&detour.polygons);
    prowl_array_free(&detour.tiles);
    prowl_array_free(&detour.connections);
    return status;
}
