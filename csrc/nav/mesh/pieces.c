// Keeping a view's pieces right after a patch, at the cost of the patch unless ground was parted or joined.
//
// A cavity is a connected set of removed triangles. If the new triangles connect its whole frontier again, nothing was
// parted. Otherwise searches spread from the frontier together, until they meet or all but one have run out of ground.
#include "nav/mesh/view.h"

static bool is_marked(const ProwlFlood *flood, int32_t triangle) {
    return flood->marks.items[triangle] == flood->stamp;
}

static void flood_cavity(const ProwlUpdate *update, int32_t seed, int32_t cavity) {
    ProwlWorkshop *shop = update->shop;
    int32_t *labels = shop->labels.items, *stack = shop->queue.items;
    labels[seed] = cavity;
    stack[0] = seed;
    for (int32_t count = 1; count > 0;) {
        const ProwlTriangle *triangle = &update->view->mesh.triangles.items[stack[--count]];
        for (int side = 0; side < 3; side++) {
            int32_t next = prowl_edge_triangle(triangle->twin[side]);
            if (triangle->twin[side] == PROWL_NONE || !is_marked(&update->zone->flood, next)) continue;
            if (labels[next] != PROWL_NONE) continue;
            labels[next] = cavity;
            stack[count++] = next;
        }
    }
}

bool prowl_survey_cavities(ProwlUpdate *update, int32_t slots) {
    ProwlWorkshop *shop = update->shop;
    ProwlLedger *ledger = update->ledger;
    int64_t pieces = (int64_t)ledger->piece_sizes.count + shop->staged.count;
    if (!prowl_array_reserve(&shop->labels, slots) || !prowl_array_reserve(&shop->queue, slots) ||
        !prowl_array_reserve(&ledger->piece_sizes, pieces) || !prowl_array_reserve(&ledger->free_pieces, pieces) ||
        !prowl_array_reserve(&update->zone->flood.marks, slots)) {
        return false;
    }
    for (int32_t i = 0; i < shop->removed.count; i++) shop->labels.items[shop->removed.items[i]] = PROWL_NONE;
    int32_t cavities = 0;
    for (int32_t i = 0; i < shop->frontier.count; i++) {
        int32_t inside = prowl_edge_triangle(prowl_twin(&update->view->mesh, shop->frontier.items[i].edge));
        if (shop->labels.items[inside] == PROWL_NONE) flood_cavity(update, inside, cavities++);
        shop->frontier.items[i].cavity = shop->labels.items[inside];
    }
    return prowl_array_resize(&shop->teams, cavities > shop->staged.count ? cavities : shop->staged.count);
}

static int32_t leader_of(ProwlTeam *teams, int32_t team) {
    while (teams[team].leader != team) team = teams[team].leader = teams[teams[team].leader].leader;
    return team;
}

static int32_t cavity_of(ProwlTeam *teams, int32_t cavity) {
    while (teams[cavity].cavity_leader != cavity) {
        cavity = teams[cavity].cavity_leader = teams[teams[cavity].cavity_leader].cavity_leader;
    }
    return cavity;
}

static ProwlTeam *team_of(const ProwlUpdate *update, int32_t triangle) {
    ProwlTeam *teams = update->shop->teams.items;
    return &teams[leader_of(teams, update->shop->labels.items[triangle])];
}

static void enlist(const ProwlUpdate *update, int32_t triangle, ProwlTeam *team) {
    ProwlWorkshop *shop = update->shop;
    update->zone->flood.marks.items[triangle] = update->zone->flood.stamp;
    shop->labels.items[triangle] = team->leader;
    shop->queue.items[shop->queue.count++] = triangle;
    team->waiting++;
}

static void search_from(const ProwlUpdate *update, int32_t triangle) {
    ProwlTeam *team = team_of(update, triangle);
    team->waiting--;
    for (int side = 0; side < 3; side++) {
        ProwlEdge twin = update->view->mesh.triangles.items[triangle].twin[side];
        if (twin == PROWL_NONE) continue;
        if (!is_marked(&update->zone->flood, prowl_edge_triangle(twin))) {
            enlist(update, prowl_edge_triangle(twin), team);
            continue;
        }
        ProwlTeam *other = team_of(update, prowl_edge_triangle(twin));
        if (other == team) continue;
        other->waiting += team->waiting;
        team->leader = other->leader;
        team = other;
    }
}

// Whether no cavity has two teams still searching. Ground that is now an island once connected the cavities round it,
// so those count as one.
static bool is_settled(const ProwlUpdate *update) {
    const ProwlWorkshop *shop = update->shop;
    ProwlTeam *teams = shop->teams.items;
    for (int32_t i = 0; i < shop->teams.count; i++) teams[i].rival = PROWL_NONE;
    for (int32_t i = 0; i < shop->frontier.count; i++) {
        ProwlTeam *team = team_of(update, prowl_edge_triangle(shop->frontier.items[i].edge));
        if (team->waiting > 0) continue;
        int32_t cavity = cavity_of(teams, shop->frontier.items[i].cavity);
        if (team->shore != PROWL_NONE) teams[cavity].cavity_leader = cavity_of(teams, team->shore);
        team->shore = cavity;
    }
    for (int32_t i = 0; i < shop->frontier.count; i++) {
        const ProwlTeam *team = team_of(update, prowl_edge_triangle(shop->frontier.items[i].edge));
        if (team->waiting == 0) continue;
        int32_t *rival = &teams[cavity_of(teams, shop->frontier.items[i].cavity)].rival;
        if (*rival != PROWL_NONE && *rival != team->leader) return false;
        *rival = team->leader;
    }
    return true;
}

static void set_piece(const ProwlUpdate *update, int32_t triangle, int32_t piece) {
    ProwlLedger *ledger = update->ledger;
    int32_t *own = &update->view->mesh.triangles.items[triangle].piece;
    if (*own >= 0 && --ledger->piece_sizes.items[*own] == 0)
        ledger->free_pieces.items[ledger->free_pieces.count++] = *own;
    ledger->piece_sizes.items[piece]++;
    *own = piece;
}

// Gives a piece to a triangle, and to all that it reaches without passing through that piece.
static void paint(const ProwlUpdate *update, int32_t seed, int32_t piece) {
    const ProwlTriangle *triangles = update->view->mesh.triangles.items;
    int32_t *stack = update->shop->queue.items;
    set_piece(update, seed, piece);
    stack[0] = seed;
    for (int32_t count = 1; count > 0;) {
        const ProwlTriangle *triangle = &triangles[stack[--count]];
        for (int side = 0; side < 3; side++) {
            int32_t next = prowl_edge_triangle(triangle->twin[side]);
            if (triangle->twin[side] == PROWL_NONE || triangles[next].piece == piece) continue;
            set_piece(update, next, piece);
            stack[count++] = next;
        }
    }
}

static int32_t new_piece(const ProwlUpdate *update) {
    ProwlLedger *ledger = update->ledger;
    if (ledger->free_pieces.count > 0) return ledger->free_pieces.items[--ledger->free_pieces.count];
    ledger->piece_sizes.items[ledger->piece_sizes.count++] = 0;
    return update->view->mesh.piece_count++;
}

void prowl_mend_pieces(ProwlUpdate *update) {
    ProwlWorkshop *shop = update->shop;
    const ProwlTriangle *triangles = update->view->mesh.triangles.items;
    prowl_flood_begin(&update->zone->flood, update->view->mesh.triangles.count); // there is room
    shop->queue.count = 0;
    for (int32_t i = 0; i < shop->teams.count; i++) {
        shop->teams.items[i] = (ProwlTeam){.leader = i, .cavity_leader = i, .shore = PROWL_NONE, .host = PROWL_NONE};
    }
    for (int32_t i = 0; i < shop->staged.count; i++) enlist(update, shop->staged.items[i].slot, &shop->teams.items[i]);
    int32_t searched = 0;
    for (int64_t budget = shop->staged.count;; budget += budget / 2 + 1) {
        while (searched < budget && searched < shop->queue.count) search_from(update, shop->queue.items[searched++]);
        if (is_settled(update)) break;
    }

    // A team that ran out of ground is a whole piece. The others take the largest piece that they touch.
    for (int32_t i = 0; i < shop->staged.count; i++) {
        int32_t slot = shop->staged.items[i].slot;
        bool is_island = triangles[slot].piece == PROWL_UNSORTED && team_of(update, slot)->waiting == 0;
        if (is_island) paint(update, slot, new_piece(update));
    }
    const int32_t *sizes = update->ledger->piece_sizes.items;
    for (int32_t i = 0; i < shop->frontier.count; i++) {
        int32_t outside = prowl_edge_triangle(shop->frontier.items[i].edge);
        ProwlTeam *team = team_of(update, outside);
        if (team->host == PROWL_NONE || sizes[triangles[outside].piece] > sizes[triangles[team->host].piece]) {
            team->host = outside;
        }
    }
    for (int32_t i = 0; i < shop->staged.count; i++) {
        int32_t slot = shop->staged.items[i].slot;
        if (triangles[slot].piece == PROWL_UNSORTED) paint(update, slot, triangles[team_of(update, slot)->host].piece);
    }
}

// Groups are numbered by the first of the base's triangles that each has a part of, and then by where that part lies.
static bool comes_before(const ProwlView *view, int32_t a, int32_t b) {
    const ProwlOrigin *origins = view->ledger->origins.items;
    if (origins[a].source != origins[b].source) return origins[a].source < origins[b].source;
    ProwlVector first = prowl_triangle_centre(&view->mesh, a), second = prowl_triangle_centre(&view->mesh, b);
    return first.x != second.x ? first.x < second.x : first.y < second.y;
}

static bool rank_pieces(ProwlZone *zone) {
    const ProwlView *view = &zone->plain;
    int32_t *firsts = zone->groups.items;
    for (int32_t triangle = 0; triangle < view->mesh.triangles.count; triangle++) {
        int32_t piece = view->mesh.triangles.items[triangle].piece;
        if (piece == PROWL_NONE) continue;
        if (firsts[piece] == PROWL_NONE || comes_before(view, triangle, firsts[piece])) firsts[piece] = triangle;
    }
    ProwlRecords *records = &zone->workshop->uses;
    records->count = 0;
    for (int32_t piece = 0; piece < zone->groups.count; piece++) {
        if (firsts[piece] == PROWL_NONE) continue;
        ProwlVector centre = prowl_triangle_centre(&view->mesh, firsts[piece]);
        ProwlRecord record = {0, view->ledger->origins.items[firsts[piece]].source, centre.x + centre.y / 1021, piece};
        if (!prowl_array_push(records, record)) return false;
    }
    if (!prowl_sort_records(records, 1)) return false;
    for (int32_t i = 0; i < records->count; i++) zone->groups.items[records->items[i].item] = i;
    return true;
}

bool prowl_zone_number_groups(ProwlZone *zone) {
    const ProwlMesh *mesh = &zone->plain.mesh;
    if (zone->groups_revision == mesh->revision + 1) return true;
    if (!prowl_array_resize(&zone->groups, mesh->piece_count)) return false;
    const ProwlLedger *ledger = zone->plain.ledger;
    bool is_single = ledger && mesh->piece_count - ledger->free_pieces.count == 1;
    for (int32_t piece = 0; piece < mesh->piece_count; piece++) {
        zone->groups.items[piece] = !ledger                                             ? piece
                                    : is_single && ledger->piece_sizes.items[piece] > 0 ? 0
                                                                                        : PROWL_NONE;
    }
    if (ledger && !is_single && !rank_pieces(zone)) return false;
    zone->groups_revision = mesh->revision + 1;
    return true;
}
