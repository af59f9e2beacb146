// Pulling a string tight through a corridor of triangles.
#ifndef PROWL_NAV_PATH_FUNNEL_H
#define PROWL_NAV_PATH_FUNNEL_H

#include "nav/path/route.h"

// Scratch. A zeroed funnel is ready.
typedef PROWL_ARRAY(ProwlStop) ProwlFunnel;

// Adds the turns after the route's last stop on the way to `to`, and then `to`. `entries` are the edges through which
// the corridor enters each triangle after the first, as that triangle has them. False when memory runs out.
bool prowl_funnel_pull(ProwlFunnel *funnel, const ProwlMesh *mesh, const ProwlEdge *entries, int32_t count,
                       ProwlStop to, ProwlRoute *route);

#endif
