// Building an index in slices. A builder touches nothing but its own index, so it may run on another thread.
#ifndef PROWL_PATH_INDEX_BUILDER_H
#define PROWL_PATH_INDEX_BUILDER_H

#include "nav/path/index.h"

typedef struct ProwlIndexBuilder ProwlIndexBuilder;

// `copies` is as for prowl_index_create. NULL when memory runs out.
ProwlIndexBuilder *prowl_index_builder_create(const ProwlMesh *mesh, bool copies);
// Takes NULL.
void prowl_index_builder_destroy(ProwlIndexBuilder *builder);
// Works for about `budget` corners. True once it has ended, for good or ill.
bool prowl_index_builder_step(ProwlIndexBuilder *builder, int64_t *budget);
// From 0 to 1.
double prowl_index_builder_progress(const ProwlIndexBuilder *builder);
// Once it has ended: PROWL_OUT_OF_MEMORY, or PROWL_OK and the index, which is NULL where the mesh is too open for one.
ProwlStatus prowl_index_builder_take(ProwlIndexBuilder *builder, ProwlIndex **index);

#endif
