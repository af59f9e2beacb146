// Places other than corners that a search must notice, such as the ends of links, filed by triangle.
#ifndef PROWL_PATH_POSTS_H
#define PROWL_PATH_POSTS_H

#include "nav/mesh/mesh.h"

typedef struct {
    int32_t post;
    int32_t next; // in the same triangle, or PROWL_NONE
} ProwlFiledPost;

typedef struct {
    PROWL_ARRAY(ProwlPlace) places; // a post that is off the mesh has the triangle PROWL_NONE
    ProwlIndices first;             // for each triangle, into `filed`; empty where there are no posts
    PROWL_ARRAY(ProwlFiledPost) filed;
} ProwlPosts;

// Files `places` anew. False when memory runs out.
bool prowl_posts_file(ProwlPosts *posts, const ProwlMesh *mesh);
size_t prowl_posts_bytes(const ProwlPosts *posts);
void prowl_posts_free(ProwlPosts *posts);

static inline int32_t prowl_first_post(const ProwlPosts *posts, int32_t triangle) {
    return posts->first.count > 0 ? posts->first.items[triangle] : PROWL_NONE;
}

#endif
