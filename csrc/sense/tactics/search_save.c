// A search map as bytes: its settings, then each cell with its chance and its edges.
#include "sense/tactics/search_map.h"

#include "base/stream.h"

static const double LARGEST = 1e300;

static void write_point(ProwlWriter *writer, ProwlPoint point) {
    prowl_write_double(writer, point.x);
    prowl_write_double(writer, point.y);
    prowl_write_double(writer, point.height);
}

static ProwlPoint take_point(ProwlReader *reader) {
    double coordinates[3];
    for (int i = 0; i < 3; i++)
        coordinates[i] = prowl_take_double(reader, -2 * PROWL_MAX_COORDINATE, 2 * PROWL_MAX_COORDINATE);
    return (ProwlPoint){coordinates[0], coordinates[1], coordinates[2]};
}

ProwlStatus prowl_search_map_encode(ProwlSearchMap *map, const ProwlZone *zone, ProwlBytes *bytes) {
    prowl_search_map_notice(map, zone);
    ProwlWriter writer = {NULL};
    prowl_write_varint(&writer, (uint64_t)map->chances.count);
    if (map->chances.count == 0) return prowl_writer_finish(&writer, bytes);
    write_point(&writer, map->origin);
    const double settings[] = {map->spacing, map->radius, map->area, map->speed, map->built_at, map->now};
    for (int i = 0; i < PROWL_COUNT(settings); i++) prowl_write_double(&writer, settings[i]);
    prowl_write_byte(&writer, (uint8_t)(map->is_stale + 2 * map->graph.is_whole));
    for (int32_t i = 0; i < map->chances.count; i++) {
        const ProwlFloodCell *cell = &map->graph.cells.items[i];
        write_point(&writer, cell->point);
        prowl_write_double(&writer, map->chances.items[i].chance);
        prowl_write_double(&writer, map->chances.items[i].since);
        prowl_write_byte(&writer, (uint8_t)(cell->is_narrow + 2 * map->chances.items[i].was_searched +
                                            4 * map->chances.items[i].is_spent));
        prowl_write_varint(&writer, (uint64_t)(cell->last_edge - cell->first_edge));
        for (int32_t at = cell->first_edge; at < cell->last_edge; at++) {
            prowl_write_varint(&writer, (uint64_t)map->graph.edges.items[at].to);
            prowl_write_float(&writer, map->graph.edges.items[at].length);
        }
    }
    return prowl_writer_finish(&writer, bytes);
}

static bool take_cell(ProwlSearchMap *map, ProwlReader *reader, int32_t count) {
    ProwlFloodCell cell = {take_point(reader), -1, map->graph.edges.count};
    ProwlCellChance chance = {prowl_take_double(reader, 0, 1)};
    chance.since = prowl_take_double(reader, -LARGEST, LARGEST);
    uint8_t flags = prowl_take_byte(reader);
    cell.is_narrow = flags & 1;
    chance.was_searched = flags & 2;
    chance.is_spent = flags & 4;
    for (uint64_t left = prowl_take_varint(reader, reader->left / 5); left > 0; left--) {
        ProwlFloodEdge edge = {(int32_t)prowl_take_varint(reader, (uint64_t)count - 1)};
        edge.length = prowl_take_float(reader, 0.01F, 1e35F);
        if (!prowl_array_push(&map->graph.edges, edge)) return false;
    }
    cell.last_edge = map->graph.edges.count;
    return prowl_array_push(&map->graph.cells, cell) && prowl_array_push(&map->chances, chance);
}

ProwlStatus prowl_search_map_decode(ProwlSearchMap *map, const void *bytes, size_t size) {
    ProwlReader reader = {(const uint8_t *)bytes, size};
    int32_t count = (int32_t)prowl_take_varint(&reader, PROWL_MAX_SEARCH_CELLS);
    if (count > 0) {
        map->origin = take_point(&reader);
        double *settings[] = {&map->spacing, &map->radius, &map->area, &map->speed, &map->built_at, &map->now};
        for (int i = 0; i < PROWL_COUNT(settings); i++)
            *settings[i] = prowl_take_double(&reader, i < 4 ? 1e-100 : 0, 1e100);
        uint8_t flags = prowl_take_byte(&reader);
        map->is_stale = flags & 1;
        map->graph.is_whole = flags & 2;
    }
    for (int32_t i = 0; i < count && !reader.failed; i++) {
        if (!take_cell(map, &reader, count)) return PROWL_OUT_OF_MEMORY;
    }
    return reader.failed || reader.left > 0 ? PROWL_BAD_DATA : PROWL_OK;
}
