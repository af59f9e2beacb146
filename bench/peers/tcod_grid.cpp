// tcod_grid LEVEL.map LEVEL.map.scen: libtcod's field of view and grid A* on a MovingAI map.
#include "common.h"
#include <libtcod/fov.h>
#include <libtcod/path.h>

struct Trip {
    int x0, y0, x1, y1;
};

int main(int argc, char **argv) {
    if (argc != 3) fail("usage: tcod_grid LEVEL.map LEVEL.map.scen");
    std::ifstream level(argv[1]), scenarios(argv[2]);
    std::string word;
    int width, height;
    if (!(level >> word >> word >> word >> height >> word >> width >> word)) fail("cannot read the map");
    std::vector<std::string> rows(height);
    for (auto &row : rows) level >> row;
    auto open = [&](int x, int y) { return x >= 0 && y >= 0 && x < width && y < height && rows[y][x] == '.'; };
    std::vector<Trip> trips;
    scenarios >> word >> word;
    for (Trip t; scenarios >> word >> word >> word >> word >> t.x0 >> t.y0 >> t.x1 >> t.y1 >> word;) trips.push_back(t);

    // libtcod clears its whole map at every call, so each viewer gets a window of its own, filled off the clock.
    const int radius = 16, side = 2 * radius + 1;
    std::vector<TCOD_map_t> windows;
    for (size_t i = 0; i < 500; i++) {
        const Trip &t = trips[i * trips.size() / 500];
        windows.push_back(TCOD_map_new(side, side));
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++)
                TCOD_map_set_properties(windows.back(), x, y, open(t.x0 + x - radius, t.y0 + y - radius), true);
    }
    auto fov_us = [&](TCOD_fov_algorithm_t kind) {
        return 1e6 / windows.size() * best_seconds(10, [&] {
                   for (TCOD_map_t window : windows) TCOD_map_compute_fov(window, radius, radius, radius, true, kind);
               });
    };

    TCOD_map_t map = TCOD_map_new(width, height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) TCOD_map_set_properties(map, x, y, open(x, y), open(x, y));
    TCOD_path_t path = TCOD_path_new_using_map(map, std::sqrt(2.0f));
    size_t tried = 0;
    double path_s = best_seconds(1, [&] {
        for (size_t i = 0; i < trips.size(); i += 20, tried++)
            TCOD_path_compute(path, trips[i].x0, trips[i].y0, trips[i].x1, trips[i].y1);
    });
    std::printf("fov_shadow_us=%.2f fov_basic_us=%.2f path_us=%.0f\n", fov_us(FOV_SHADOW), fov_us(FOV_BASIC),
                1e6 * path_s / tried);
}
