// Turns a flat triangle navmesh into the mesh that Detour is fastest on:
// convex polygons of up to six corners, with a bounding-volume tree.
#pragma once
#include "common.h"
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <map>

using Polygons = std::vector<std::vector<int>>;
using EdgeOwners = std::map<std::pair<int, int>, int>;

inline EdgeOwners edge_owners(const Polygons &polygons) {
    EdgeOwners owners;
    for (size_t p = 0; p < polygons.size(); p++)
        for (size_t i = 0, n = polygons[p].size(); i < n; i++) owners[{polygons[p][i], polygons[p][(i + 1) % n]}] = p;
    return owners;
}

inline bool is_convex(const Obj &obj, const std::vector<int> &ring) {
    for (size_t i = 0, n = ring.size(); i < n; i++) {
        const float *a = &obj.xyz[3 * ring[i]], *b = &obj.xyz[3 * ring[(i + 1) % n]],
                    *c = &obj.xyz[3 * ring[(i + 2) % n]];
        if (double(b[0] - a[0]) * (c[2] - a[2]) - double(c[0] - a[0]) * (b[2] - a[2]) >= 0) return false;
    }
    return true;
}

// Longest shared edge first, which is the order Recast merges in.
inline Polygons merge_triangles(const Obj &obj) {
    Polygons polygons = obj.faces;
    EdgeOwners owners = edge_owners(polygons);
    std::vector<std::pair<int, int>> shared;
    for (auto &[edge, owner] : owners)
        if (edge.first < edge.second && owners.count({edge.second, edge.first})) shared.push_back(edge);
    auto length = [&](std::pair<int, int> e) {
        return std::hypot(obj.xyz[3 * e.first] - obj.xyz[3 * e.second],
                          obj.xyz[3 * e.first + 2] - obj.xyz[3 * e.second + 2]);
    };
    std::stable_sort(shared.begin(), shared.end(), [&](auto a, auto b) { return length(a) > length(b); });
    for (auto [a, b] : shared) {
        int p = owners[{a, b}], q = owners[{b, a}];
        if (p == q || polygons[p].size() + polygons[q].size() - 2 > DT_VERTS_PER_POLYGON) continue;
        std::vector<int> ring = polygons[p], other = polygons[q];
        std::rotate(ring.begin(), std::find(ring.begin(), ring.end(), b), ring.end());
        std::rotate(other.begin(), std::find(other.begin(), other.end(), a), other.end());
        ring.insert(ring.end(), other.begin() + 1, other.end() - 1);
        if (!is_convex(obj, ring)) continue;
        for (size_t i = 0; i < ring.size(); i++) owners[{ring[i], ring[(i + 1) % ring.size()]}] = p;
        polygons[p] = ring;
        polygons[q].clear();
    }
    polygons.erase(std::remove(polygons.begin(), polygons.end(), std::vector<int>{}), polygons.end());
    return polygons;
}

inline dtNavMesh *detour_mesh(const Obj &obj) {
    const int corners = DT_VERTS_PER_POLYGON, count = obj.xyz.size() / 3;
    Polygons polygons = merge_triangles(obj);
    EdgeOwners owners = edge_owners(polygons);
    dtNavMeshCreateParams params{};
    for (int axis : {0, 2}) {
        params.bmin[axis] = INFINITY, params.bmax[axis] = -INFINITY;
        for (int v = 0; v < count; v++) {
            params.bmin[axis] = std::min(params.bmin[axis], obj.xyz[3 * v + axis]);
            params.bmax[axis] = std::max(params.bmax[axis], obj.xyz[3 * v + axis]);
        }
    }
    params.bmax[1] = 1;
    float span = std::max(params.bmax[0] - params.bmin[0], params.bmax[2] - params.bmin[2]);
    params.cs = params.ch = std::exp2(std::ceil(std::log2(span / 65000)));
    std::vector<unsigned short> verts(3 * count), polys(polygons.size() * 2 * corners, 0xffff),
        flags(polygons.size(), 1);
    std::vector<unsigned char> areas(polygons.size());
    for (int i = 0; i < 3 * count; i++) verts[i] = std::lround((obj.xyz[i] - params.bmin[i % 3]) / params.cs);
    for (size_t p = 0; p < polygons.size(); p++)
        for (size_t i = 0, n = polygons[p].size(); i < n; i++) {
            polys[p * 2 * corners + i] = polygons[p][i];
            auto twin = owners.find({polygons[p][(i + 1) % n], polygons[p][i]});
            if (twin != owners.end()) polys[p * 2 * corners + corners + i] = twin->second;
        }
    params.verts = verts.data(), params.vertCount = count;
    params.polys = polys.data(), params.polyCount = polygons.size(), params.nvp = corners;
    params.polyFlags = flags.data(), params.polyAreas = areas.data();
    params.walkableHeight = 2, params.walkableClimb = 0.5f, params.buildBvTree = true;
    unsigned char *data;
    int size;
    dtNavMesh *mesh = dtAllocNavMesh();
    if (!dtCreateNavMeshData(&params, &data, &size) || dtStatusFailed(mesh->init(data, size, DT_TILE_FREE_DATA)))
        fail("Detour refused the mesh");
    return mesh;
}
