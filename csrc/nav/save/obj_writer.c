// Writes a zone's ground as OBJ, to be edited and loaded again. obj_names.h says how names carry the rest.
#include "nav/save/obj_names.h"
#include "nav/save/saved.h"

#include <stdio.h>

typedef struct {
    ProwlWriter *writer;
    ProwlFrame frame; // a 3D one
    ProwlRounding rounding;
    int32_t written;  // vertices so far
    int32_t *numbers; // for each edge, the OBJ's number for the point that it leaves
} Exporter;

static int32_t write_vertex(Exporter *exporter, ProwlPoint point) {
    prowl_write_text(exporter->writer, "v ");
    prowl_write_point(exporter->writer, exporter->frame, point, " ");
    prowl_write_text(exporter->writer, "\n");
    return ++exporter->written;
}

// A vertex is written again wherever its fan steps up or down.
static void write_vertices(Exporter *exporter) {
    const ProwlMesh *mesh = exporter->rounding.mesh;
    for (int32_t vertex = 0; vertex < mesh->vertices.count; vertex++) {
        ProwlEdge first = mesh->vertex_edges.items[vertex], last = PROWL_NONE;
        for (ProwlEdge edge = first; edge != PROWL_NONE && (edge != first || last == PROWL_NONE);) {
            ProwlPoint point = prowl_rounded_corner(&exporter->rounding, edge);
            if (last != PROWL_NONE && point.height == prowl_rounded_corner(&exporter->rounding, last).height) {
                exporter->numbers[edge] = exporter->numbers[last];
            } else if (last != PROWL_NONE && point.height == prowl_rounded_corner(&exporter->rounding, first).height) {
                exporter->numbers[edge] = exporter->numbers[first];
            } else {
                exporter->numbers[edge] = write_vertex(exporter, point);
            }
            last = edge;
            edge = prowl_edge_around(mesh, edge);
        }
    }
}

// With y up the core's left turn is clockwise to the user, so the order is reversed.
static void write_face(Exporter *exporter, const int32_t *corners, int count) {
    prowl_write_text(exporter->writer, "f");
    for (int i = 0; i < count; i++) {
        prowl_write_text(exporter->writer, " ");
        prowl_write_number(exporter->writer, corners[exporter->frame == PROWL_FRAME_Y_UP ? count - 1 - i : i]);
    }
    prowl_write_text(exporter->writer, "\n");
}

static ProwlPoint edge_middle(const ProwlRounding *rounding, ProwlEdge edge) {
    ProwlPoint a = prowl_rounded_corner(rounding, edge), b = prowl_rounded_corner(rounding, prowl_next_edge(edge));
    return (ProwlPoint){(a.x + b.x) / 2, (a.y + b.y) / 2, (a.height + b.height) / 2};
}

// The two sides of a slit would share both their vertices, so each gets a third of its own.
static void write_triangle(Exporter *exporter, int32_t triangle) {
    int32_t corners[6];
    int count = 0;
    for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
        corners[count++] = exporter->numbers[edge];
        if (prowl_is_slit(exporter->rounding.mesh, edge)) {
            corners[count++] = write_vertex(exporter, edge_middle(&exporter->rounding, edge));
        }
    }
    write_face(exporter, corners, count);
}

// An upright face joins two triangles that meet at a step.
static void write_riser(Exporter *exporter, ProwlEdge edge) {
    ProwlEdge twin = prowl_twin(exporter->rounding.mesh, edge);
    if (twin < edge) return;
    const int32_t *numbers = exporter->numbers;
    int32_t corners[4] = {numbers[prowl_next_edge(edge)], numbers[edge]};
    int count = 2;
    if (numbers[prowl_next_edge(twin)] != corners[1]) corners[count++] = numbers[prowl_next_edge(twin)];
    if (numbers[twin] != corners[0]) corners[count++] = numbers[twin];
    if (count > 2) write_face(exporter, corners, count);
}

static void write_material(ProwlWriter *writer, const char *area) {
    prowl_write_text(writer, area ? "usemtl " PROWL_OBJ_AREA : "usemtl ground");
    for (; area && *area; area++) {
        char spelled[4] = {*area};
        bool special = (uint8_t)*area <= ' ' || *area == '%' || *area == '.' || *area == '#' || *area == '\\';
        if (special) (void)snprintf(spelled, sizeof spelled, "%%%02X", (unsigned)(uint8_t)*area);
        prowl_write_text(writer, spelled);
    }
    prowl_write_text(writer, "\n");
}

static void write_faces(Exporter *exporter, const ProwlKinds *kinds) {
    const ProwlMesh *mesh = exporter->rounding.mesh;
    int area = kinds->count > 0 ? -1 : 0;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        if (!prowl_triangle_is_live(mesh, triangle)) continue;
        if (mesh->triangles.items[triangle].area != area) {
            area = mesh->triangles.items[triangle].area;
            write_material(exporter->writer, area ? kinds->names[area] : NULL);
        }
        write_triangle(exporter, triangle);
        for (int side = 0; side < 3; side++) write_riser(exporter, prowl_edge(triangle, side));
    }
}

// Whether any wall has ground right behind it, which loading would join.
static bool has_seams(const ProwlRounding *rounding) {
    const ProwlMesh *mesh = rounding->mesh;
    ProwlRounding exact = {mesh, -1, mesh->vertices.items};
    for (int32_t vertex = 0; vertex < mesh->vertices.count; vertex++) {
        ProwlEdge edge = mesh->vertex_edges.items[vertex];
        if (edge == PROWL_NONE || prowl_twin(mesh, edge) != PROWL_NONE) continue;
        ProwlPlace places[PROWL_MAX_PLACES];
        if (prowl_mesh_locate(mesh, edge_middle(&exact, edge), mesh->tolerance, places) > 1) return true;
    }
    return false;
}

static void write_heading(ProwlWriter *writer, const ProwlZone *zone, bool seams) {
    prowl_write_text(writer,
                     "# A Prowl zone. Keep the object's name, which holds its settings, and the materials' names,\n"
                     "# which are its areas.\no " PROWL_OBJ_SETTINGS "v");
    prowl_write_number(writer, PROWL_OBJ_VERSION);
    prowl_write_text(writer, ",");
    prowl_write_text(writer, prowl_frame_name(zone->frame));
    if (zone->inset_is_known) {
        prowl_write_text(writer, PROWL_OBJ_INSET);
        prowl_write_number(writer, zone->inset);
    }
    prowl_write_text(writer, seams ? PROWL_OBJ_SEAMS "]\n" : "]\n");
}

void prowl_write_obj(ProwlWriter *writer, ProwlZone *zone, int decimals) {
    ProwlBody bare = {.ignores_obstacles = true};
    const ProwlView *view = prowl_zone_view(zone, &bare);
    Exporter exporter = {writer, prowl_has_y_up(zone->frame) ? PROWL_FRAME_Y_UP : PROWL_FRAME_Z_UP};
    if (view)
        exporter.numbers =
            (int32_t *)prowl_allocate_zeroed((size_t)prowl_edge(view->mesh.triangles.count, 0), sizeof(int32_t));
    if (exporter.numbers && prowl_round_mesh(&exporter.rounding, &view->mesh, decimals)) {
        // Rounding may close a thin wall.
        write_heading(writer, zone, decimals >= 0 || has_seams(&exporter.rounding));
        write_vertices(&exporter);
        write_faces(&exporter, &zone->kinds);
    } else {
        writer->failed = true;
    }
    prowl_free(exporter.numbers);
    prowl_free(exporter.rounding.places);
}
