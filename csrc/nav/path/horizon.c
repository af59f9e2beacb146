// How far an exact search looks. Without landmarks it first tries a few times for routes that are hardly longer than
// the straight way, as on open ground they are. Then it looks for routes half as long again, and farther at each try,
// until that is a good share of the whole mesh.
#include "nav/path/search.h"

enum { NARROW_TRIES = 3, HORIZON_GROWTH = 3, NARROW_GROWTH = 4, NARROW_WIN = 8, TRIANGLES_A_DETOUR = 40 };
static const double FIRST_EXCESS = 0.001, FIRST_HORIZON = 1.5, HORIZON_SHARE = 0.25;

// Narrow tries are left out for a while after they have failed.
static bool may_try_narrowly(ProwlSearch *search) {
    const ProwlSearchState *state = &search->state;
    if (search->tries == NARROW_TRIES) search->narrow_luck -= 3 * NARROW_WIN;
    if (search->tries > 0) return search->tries < NARROW_TRIES;
    if (state->bound.landmarks || !isinf(state->model.after_shortcut) || search->density == 0) return false;
    search->narrow_luck += search->narrow_luck < 0 ? 1 : search->narrow_luck < 8 * NARROW_WIN ? NARROW_WIN : 0;
    return search->narrow_luck > 0;
}

void prowl_choose_horizon(ProwlSearch *search) {
    ProwlSearchState *state = &search->state;
    double straight = prowl_straight_length(search);
    double triangle = 1 / sqrt(search->density), excess = FIRST_EXCESS, horizon = FIRST_HORIZON * straight + triangle;
    if (!may_try_narrowly(search) && search->tries < NARROW_TRIES) search->tries = NARROW_TRIES;
    for (int i = 0; i < search->tries; i++) {
        excess *= NARROW_GROWTH;
        horizon *= i < NARROW_TRIES ? 1 : HORIZON_GROWTH;
    }
    state->is_narrow = search->tries++ < NARROW_TRIES;
    const ProwlBounds *bounds = &state->model.graph->mesh->bounds;
    state->horizon = state->is_narrow ? straight + excess * (straight + TRIANGLES_A_DETOUR * triangle)
                     : horizon < HORIZON_SHARE * prowl_distance(bounds->min, bounds->max) ? horizon
                                                                                          : INFINITY;
}
