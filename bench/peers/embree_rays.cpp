// embree_rays LEVEL.obj RAYS: occlusion rays, one at a time, through Embree and through Prowl's C interface.
// RAYS has six numbers a line. Embree builds its best tree and uses the widest vectors that the processor has.
#include "common.h"
#include "prowl/sense.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

struct Ray {
    float from[3], to[3];
};

static RTCScene embree_scene(const std::vector<float> &xyz, const std::vector<int32_t> &corners) {
    RTCDevice device = rtcNewDevice("threads=1");
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    void *points = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, xyz.size() / 3);
    void *faces = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, corners.size() / 3);
    std::copy(xyz.begin(), xyz.end(), static_cast<float *>(points));
    std::copy(corners.begin(), corners.end(), static_cast<int32_t *>(faces));
    rtcCommitGeometry(mesh);
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    rtcAttachGeometry(scene, mesh);
    rtcCommitScene(scene);
    return scene;
}

static bool embree_sees(RTCScene scene, const Ray &line) {
    const float *a = line.from, *b = line.to;
    RTCRay ray = {a[0], a[1], a[2], 0, b[0] - a[0], b[1] - a[1], b[2] - a[2], 0, 1, ~0U, 0, 0};
#if RTC_VERSION_MAJOR >= 4
    rtcOccluded1(scene, &ray);
#else
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcOccluded1(scene, &context, &ray);
#endif
    return ray.tfar > 0;
}

static ProwlPoint point_of(const float *xyz) { return {xyz[0], xyz[2], xyz[1]}; }

static ProwlSoup soup_of(std::vector<ProwlPoint> &points, std::vector<int32_t> &corners,
                         std::vector<ProwlFace> &faces) {
    for (size_t end = 3; end <= corners.size(); end += 3) faces.push_back({int32_t(end), 0});
    ProwlSoup soup = {};
    soup.points = {points.data(), int32_t(points.size()), 0};
    soup.corners = {corners.data(), int32_t(corners.size()), 0};
    soup.faces = {faces.data(), int32_t(faces.size()), 0};
    return soup;
}

// Rays do not look at the ground, so one triangle will do for that.
static ProwlZone *prowl_zone(const std::vector<float> &xyz, std::vector<int32_t> corners) {
    std::vector<ProwlPoint> points, ground_points = {{0, 0, 0}, {50, 0, 0}, {0, 50, 0}};
    for (size_t i = 0; i < xyz.size(); i += 3) points.push_back(point_of(&xyz[i]));
    std::vector<int32_t> ground_corners = {0, 1, 2};
    std::vector<ProwlFace> faces, ground_faces;
    ProwlSoup level = soup_of(points, corners, faces), ground = soup_of(ground_points, ground_corners, ground_faces);
    ProwlZoneDefinition definition = prowl_zone_defaults();
    ProwlZone *zone = nullptr;
    ProwlError error;
    if (prowl_zone_create(&ground, &definition, &zone, &error) ||
        prowl_zone_set_occluders(zone, &level, nullptr, &error)) {
        fail(error.message);
    }
    return zone;
}

int main(int argc, char **argv) {
    if (argc != 3) fail("usage: embree_rays LEVEL.obj RAYS");
    Obj level = read_obj(argv[1]);
    std::vector<int32_t> corners;
    for (const std::vector<int> &face : level.faces) {
        for (size_t i = 2; i < face.size(); i++) corners.insert(corners.end(), {face[0], face[i - 1], face[i]});
    }
    std::vector<Ray> rays;
    std::ifstream in(argv[2]);
    for (Ray r; in >> r.from[0] >> r.from[1] >> r.from[2] >> r.to[0] >> r.to[1] >> r.to[2];) rays.push_back(r);

    RTCScene theirs = nullptr;
    const ProwlScene *ours = nullptr;
    ProwlZone *zone = nullptr;
    double embree_build = best_seconds(1, [&] { theirs = embree_scene(level.xyz, corners); });
    double prowl_build = best_seconds(1, [&] { ours = prowl_zone_scene(zone = prowl_zone(level.xyz, corners)); });
    std::vector<unsigned char> embree_says(rays.size()), prowl_says(rays.size());
    double embree = INFINITY, prowl = INFINITY;
    for (int round = 0; round < 5; round++) {
        embree = std::min(embree, best_seconds(2, [&] {
                              for (size_t i = 0; i < rays.size(); i++) embree_says[i] = embree_sees(theirs, rays[i]);
                          }));
        prowl = std::min(prowl, best_seconds(2, [&] {
                             for (size_t i = 0; i < rays.size(); i++) {
                                 prowl_says[i] = prowl_scene_sees(ours, point_of(rays[i].from), point_of(rays[i].to));
                             }
                         }));
    }
    int differ = 0, open = 0;
    for (size_t i = 0; i < rays.size(); i++) differ += embree_says[i] != prowl_says[i], open += prowl_says[i];
    std::printf("triangles=%zu embree_ns=%.1f prowl_ns=%.1f differ=%d open=%d embree_ms=%.2f prowl_ms=%.2f bytes=%zu\n",
                corners.size() / 3, 1e9 * embree / rays.size(), 1e9 * prowl / rays.size(), differ, open,
                1e3 * embree_build, 1e3 * prowl_build, prowl_zone_bytes(zone));
}
