#include "nav/path/posts.h"

#include "nav/path/spot.h"

bool prowl_posts_file(ProwlPosts *posts, const ProwlMesh *mesh) {
    posts->filed.count = 0;
    if (!prowl_array_resize(&posts->first, posts->places.count > 0 ? mesh->triangles.count : 0)) return false;
    for (int32_t triangle = 0; triangle < posts->first.count; triangle++) posts->first.items[triangle] = PROWL_NONE;
    for (int32_t post = posts->places.count - 1; post >= 0; post--) {
        ProwlPlace place = posts->places.items[post];
        if (place.triangle == PROWL_NONE) continue;
        for (ProwlSpot spot = prowl_spot(mesh, place); spot.edge != PROWL_NONE; prowl_spot_advance(&spot, mesh)) {
            int32_t *first = &posts->first.items[prowl_edge_triangle(spot.edge)];
            if (!prowl_array_push(&posts->filed, (ProwlFiledPost){post, *first})) return false;
            *first = posts->filed.count - 1;
        }
    }
    return true;
}

size_t prowl_posts_bytes(const ProwlPosts *posts) {
    return prowl_array_bytes(&posts->places) + prowl_array_bytes(&posts->first) + prowl_array_bytes(&posts->filed);
}

void prowl_posts_free(ProwlPosts *posts) {
    prowl_array_free(&posts->places);
    prowl_array_free(&posts->first);
    prowl_array_free(&posts->filed);
}
